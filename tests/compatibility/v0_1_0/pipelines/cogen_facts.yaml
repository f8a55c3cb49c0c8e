# Generates and selects facts for ART's training stories, on Ray Data. Run it again to resume.
version: 1
vars:
  preset: small
  data: ${oc.env:ZHUPI_DATA,data}/art
  run: runs/cogen
  size: ${vars.presets.${vars.preset}}
  presets:
    paper:
      corpora: ["${vars.data}/anli/train.jsonl"]
      comet: mismayil/comet-bart-ai2
      relations: paper
      max_stories: null
    small:
      corpora: ["${vars.data}/anli/train-a.jsonl", "${vars.data}/anli/train-b.jsonl"]
      comet: ${vars.run}/comet/train/best
      relations: gap
      max_stories: 2000

steps:
  facts:
    kind: cogen.facts
    output: ${vars.run}/facts
    corpora: ${vars.size.corpora}
    exclude:
      - ${vars.data}/anlg/dev_cleanup.json
      - ${vars.data}/anlg/test_cleanup_no_label.json
      - ${vars.data}/anli/dev.jsonl
    comet: ${vars.size.comet}
    relations: ${vars.size.relations}
    max_stories: ${vars.size.max_stories}
