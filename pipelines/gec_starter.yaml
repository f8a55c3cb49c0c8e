# Trains a corrector like the starter, on a GPU. Run it again to resume.
#   ZHUPI_DATA=/path/to/corpora zhupi run pipelines/gec_starter.yaml
# A trial that a CPU finishes in minutes, and that learns next to nothing:
#   ZHUPI_DATA=/path/to/corpora zhupi run pipelines/gec_starter.yaml --set vars.size=small
# docs/training.md explains the steps. For your own field, start from pipelines/gec_field.yaml.
version: 1
vars:
  data: ${oc.env:ZHUPI_DATA,data}
  run: runs/starter-${vars.size}
  encoder: google-bert/bert-base-chinese
  resources: {workers: 1}
  size: full
  sizes:
    full: {rows: null, picker_epochs: 2, broad_tokens: 210000000, broad_batch: 20480, careful_tokens: 9200000, batch: 8192}
    small: {rows: 30, picker_epochs: 0.5, broad_tokens: 6000, broad_batch: 512, careful_tokens: 3000, batch: 512}
  sized: ${vars.sizes.${vars.size}}
  pairs: ${vars.data}/gec/pairs
  prose: ${vars.data}/clean-zh/prose
  dev: {path: "${vars.data}/gec/mucgec/MuCGEC_dev.txt", format: mucgec, tables: "${vars.data}/gec/cherrant"}
  treebank: {path: "${vars.data}/clean-zh/zh_gsdsimp-ud-dev.conllu", format: conllu}
  # Everything that is tuned or reported on.
  held_out:
    - {path: "${vars.data}/gec/mucgec/MuCGEC_dev.txt", format: mucgec}
    - {path: "${vars.data}/gec/mucgec/MuCGEC_test.txt", format: mucgec}
    - {path: "${vars.data}/gec/mucgec/filter_sentences.txt", format: text}
    - {path: "${vars.data}/gec/cged/test_2021.xml", format: cged}
    - {path: "${vars.data}/gec/typing/nlpcc2023_task8.tsv", format: pairs}
    - {path: "${vars.data}/gec/typing/cscd_ns_test.tsv", format: pairs}
    - ${vars.treebank}
    - {path: tests/cases/correct.jsonl, format: jsonl}
  # Prose counts the more, the more it reads like an essay.
  correct_text: {everyday: 4, stories: 3, essays: 2, articles: 1, news: 0.7}

steps:
  collect:
    kind: gec.collect
    output: ${vars.run}/collection
    sets:
      learners:
        - {path: "${vars.data}/gec/yaclc/yaclc-minimal_dev.para", format: mucgec}
        - {path: "${vars.data}/gec/yaclc/YACSC-with_GE.jsonl", format: jsonl}
        - {path: "${vars.pairs}/hsk_llm4cgec.tsv", format: pairs}
        - {path: "${vars.pairs}/xcgec.tsv", format: pairs}
        - {path: "${vars.data}/gec/cged/train_CGED2018.xml", format: cged}
        - {path: "${vars.data}/gec/cged/CGED16_TrainingData.zip", format: cged}
        - {path: "${vars.data}/gec/cged/NLPTEA15_CGED_Training.sgml", format: cged}
        - {path: "${vars.pairs}/viscgec.tsv", format: pairs}
      noisy_learners:
        - {path: "${vars.pairs}/tocfl.tsv", format: pairs}
      natives:
        - {path: "${vars.pairs}/cctc.tsv", format: pairs}
        - {path: "${vars.pairs}/midu2022.tsv", format: pairs}
        - {path: "${vars.pairs}/ctc2021_val.tsv", format: pairs}
        - {path: "${vars.pairs}/cefe2023.tsv", format: pairs}
        - {path: "${vars.pairs}/cscd_ns_dev.tsv", format: pairs}
      # These targets mend only spelling, and would teach the last phase to keep errors of grammar.
      spelling:
        - {path: "${vars.data}/gec/sighan/train13_error.txt", targets: "${vars.data}/gec/sighan/train13_correct.txt", format: sighan}
        - {path: "${vars.data}/gec/sighan/train14_error.txt", targets: "${vars.data}/gec/sighan/train14_correct.txt", format: sighan}
        - {path: "${vars.data}/gec/sighan/train15_error.txt", targets: "${vars.data}/gec/sighan/train15_correct.txt", format: sighan}
      contrived:
        - {path: "${vars.data}/gec/nacgec/nacgec.test.ref.para", format: mucgec}
        - {path: "${vars.pairs}/csed_c.tsv", format: pairs}
        - {path: "${vars.pairs}/flacgec.tsv", format: pairs}
        - {path: "${vars.pairs}/hybridset_wang271k.tsv", format: pairs}
      everyday:
        - {path: "${vars.prose}/c3.txt.bz2", format: text}
        - {path: "${vars.prose}/tatoeba.txt.bz2", format: text}
      stories:
        - {path: "${vars.prose}/literature_prose.txt.bz2", format: text}
        - {path: "${vars.prose}/cmrc2017_children.txt.bz2", format: text}
        - {path: "${vars.prose}/cmrc2019_stories.txt.bz2", format: text}
        - {path: "${vars.prose}/cft_children.txt.bz2", format: text}
        - {path: "${vars.prose}/xiaolai_book.txt.bz2", format: text}
        - {path: "${vars.prose}/ruanyf_survivor.txt.bz2", format: text}
        - {path: "${vars.prose}/cmrc2018_wiki.txt.bz2", format: text}
      essays:
        - {path: "${vars.prose}/cncorpus_balanced.txt.bz2", format: text}
        - {path: "${vars.prose}/rmrb2020_features.txt.bz2", format: text}
        - {path: "${vars.prose}/ruanyf_weekly.txt.bz2", format: text}
        - {path: "${vars.prose}/yihui_blog.txt.bz2", format: text}
        - {path: "${vars.prose}/vgaokao.txt.bz2", format: text}
        - {path: "${vars.prose}/popsci_pidan.txt.bz2", format: text}
        - {path: "${vars.prose}/logiqa.txt.bz2", format: text}
      articles:
        - {path: "${vars.prose}/thoughtsmemo_translations.txt.bz2", format: text}
        - {path: "${vars.prose}/fudan_humanities.txt.bz2", format: text}
        - {path: "${vars.prose}/rmrb1998.txt.bz2", format: text}
        - {path: "${vars.prose}/kdconv.txt.bz2", format: text}
      news:
        - {path: "${vars.prose}/rmrb2020_news.txt.bz2", format: text}
        - {path: "${vars.prose}/crud_news2023.txt.bz2", format: text}
        - {path: "${vars.prose}/xinwenlianbo.txt.bz2", format: text}
        - {path: "${vars.prose}/lctt.txt.bz2", format: text}
    exclude: ${vars.held_out}
    limit: ${vars.sized.rows}
    mistakes_from: [learners, noisy_learners]
    typos_from: [natives, spelling]
    tables: ${vars.data}/gec/cherrant
    shapes: ${vars.pairs}/similar_shapes.txt

  picker:
    kind: gec.picker
    output: ${vars.run}/picker
    model: {encoder: "${vars.encoder}"}
    data:
      - {path: "${steps.collect.output}", sets: [learners, noisy_learners], epochs: "${vars.sized.picker_epochs}"}
    batch_tokens: ${vars.sized.batch}
    learning_rate: 6e-5
    warmup_share: 0.07
    resources: ${vars.resources}

  mark:
    kind: gec.mark
    output: ${vars.run}/marked
    collection: ${steps.collect.output}
    picker: ${steps.picker.output}/best

  train:
    kind: gec.train
    output: ${vars.run}/train
    model: {encoder: "${vars.encoder}", system: tied, max_characters: 4500, encoder_dropout: 0}
    lora: {rank: 96, alpha: 32}
    batch_tokens: ${vars.sized.batch}
    learning_rate: 1e-3
    data:
      # First a great many made errors, which teach the language.
      - path: ${steps.mark.output}
        tokens: ${vars.sized.broad_tokens}
        batch_tokens: ${vars.sized.broad_batch}
        decay_share: 0.7
        gamma: 2
        mix:
          - {kind: picked, sets: "${vars.correct_text}", weight: 52}
          - {kind: picked, sets: [learners, noisy_learners], weight: 5}
          - {kind: rule, sets: "${vars.correct_text}", weight: 26}
          - {kind: typo, sets: "${vars.correct_text}", weight: 6}
          - {kind: fragment, sets: "${vars.correct_text}", weight: 3}
          - {kind: correct, sets: "${vars.correct_text}", weight: 9}
          - {kind: real, sets: [learners, noisy_learners, natives], weight: 1}
          - {kind: real, sets: [spelling, contrived], weight: 1}
      # Then real errors, with much correct text against false alarms.
      - path: ${steps.mark.output}
        tokens: ${vars.sized.careful_tokens}
        learning_rate: 3e-4
        gamma: 1
        mix:
          - {kind: real, sets: [learners], weight: 42}
          - {kind: real, sets: [natives], weight: 2}
          - {kind: correct, sets: [learners], weight: 6}
          - {kind: correct, sets: [natives], weight: 1}
          - {kind: picked, sets: "${vars.correct_text}", weight: 3}
          - {kind: typo, sets: "${vars.correct_text}", weight: 9}
          - {kind: fragment, sets: "${vars.correct_text}", weight: 5}
          - {kind: correct, sets: "${vars.correct_text}", weight: 32}
    # Only at the end: the dev set alone would not reward the last phase for leaving correct text alone.
    evaluate_every: 1000000
    checkpoint_every: 500
    dev: ${vars.dev}
    decoding: {keep_bias: -0.2, min_confidence: 0.45}
    resources: ${vars.resources}

  tune:
    kind: gec.tune
    model: ${steps.train.output}/best
    output: ${vars.run}/model
    dev: ${vars.dev}
    keep_bias: [0, -0.1, -0.2, -0.3]
    min_error_probability: [0, 0.4, 0.5]
    min_confidence: [0, 0.2, 0.25, 0.3, 0.35, 0.4, 0.45, 0.5]
    clean: ${vars.treebank}
    max_clean_changed: 0.045
