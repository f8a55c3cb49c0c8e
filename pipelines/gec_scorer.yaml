# Fits the scorer that chooses among a correction model's edits, as the starter's was fitted.
#   ZHUPI_DATA=/path/to/corpora zhupi run pipelines/gec_scorer.yaml --set vars.model=my_model
# The result is runs/scorer/model. docs/training.md shows where each corpus comes from.
version: 1
vars:
  data: ${oc.env:ZHUPI_DATA,data}
  model: starter
  run: runs/scorer
  edited: ${vars.data}/clean-zh/edited
  prose: ${vars.data}/clean-zh/prose

steps:
  scorer:
    kind: gec.scorer
    model: ${vars.model}
    output: ${vars.run}/model
    tables: ${vars.data}/gec/cherrant
    # It trades the recall on learners' text against changes to edited prose: see the starter's card.
    min_confidence: 0.23
    corpora:
      # The second half is kept for reporting.
      - {path: "${vars.data}/gec/cged/test_2021.xml", format: cged, rows: 1148, weight: 1.5}
      - {path: "${vars.data}/gec/typing/nlpcc2023_task8.tsv", format: pairs, weight: 2}
      - {path: "${vars.edited}/tune-law.txt", format: text, weight: 15, spoilt: 0.15}
      - {path: "${vars.edited}/tune-stories.txt", format: text, weight: 12, spoilt: 0.6}
      - {path: "${vars.edited}/tune-technical.txt", format: text, weight: 15, spoilt: 0.15}
      # Other kinds of text count for little, as many of the edits to them mend real errors.
      - {path: "${vars.data}/clean-zh/zh_gsdsimp-ud-dev.conllu", format: conllu, weight: 0.3}
      - {path: "${vars.prose}/c3.txt.bz2", format: text, rows: 4000, step: 50, weight: 0.3, spoilt: 0.7}
      - {path: "${vars.prose}/cmrc2019_stories.txt.bz2", format: text, rows: 4000, step: 50, weight: 0.3}
      - {path: "${vars.prose}/cncorpus_balanced.txt.bz2", format: text, rows: 4000, step: 50, weight: 0.3}
      - {path: "${vars.prose}/crud_news2023.txt.bz2", format: text, rows: 4000, step: 50, weight: 0.3}
      - {path: "${vars.prose}/fudan_humanities.txt.bz2", format: text, rows: 4000, step: 50, weight: 0.3}
      - {path: "${vars.prose}/kdconv.txt.bz2", format: text, rows: 4000, step: 50, weight: 0.3, spoilt: 0.7}
      - {path: "${vars.prose}/lctt.txt.bz2", format: text, rows: 4000, step: 50, weight: 0.3}
      - {path: "${vars.prose}/literature_prose.txt.bz2", format: text, rows: 4000, step: 50, weight: 0.3}
      - {path: "${vars.prose}/popsci_pidan.txt.bz2", format: text, rows: 4000, step: 50, weight: 0.3}
      - {path: "${vars.prose}/rmrb2020_features.txt.bz2", format: text, rows: 4000, step: 50, weight: 0.3}
      - {path: "${vars.prose}/ruanyf_weekly.txt.bz2", format: text, rows: 4000, step: 50, weight: 0.3}
      - {path: "${vars.prose}/tatoeba.txt.bz2", format: text, rows: 4000, step: 50, weight: 0.3, spoilt: 0.7}
      - {path: "${vars.prose}/vgaokao.txt.bz2", format: text, rows: 4000, step: 50, weight: 0.3}
      - {path: "${vars.prose}/xiaolai_book.txt.bz2", format: text, rows: 4000, step: 50, weight: 0.3}
      - {path: "${vars.prose}/yihui_blog.txt.bz2", format: text, rows: 4000, step: 50, weight: 0.3}
