# Trains the starter model that ships in the package.
#   ZHUPI_DATA=/path/to/corpora zhupi run pipelines/gec_starter.yaml
# docs/training.md shows where each corpus comes from. Run it again to resume.
version: 1
vars:
  data: ${oc.env:ZHUPI_DATA,data}
  run: runs/starter
  dev: {path: "${vars.data}/gec/mucgec/MuCGEC_dev.txt", format: mucgec, tables: "${vars.data}/gec/cherrant"}
  treebank: {path: "${vars.data}/clean-zh/zh_gsdsimp-ud-dev.conllu", format: conllu}
  held_out:
    - {path: "${vars.data}/gec/mucgec/MuCGEC_dev.txt", format: mucgec}
    - {path: "${vars.data}/gec/mucgec/MuCGEC_test.txt", format: mucgec}
    - {path: "${vars.data}/gec/mucgec/filter_sentences.txt", format: text}
    - {path: "${vars.data}/gec/cged/test_2021.xml", format: cged}
    - ${vars.treebank}
    - {path: tests/cases/correct.jsonl, format: jsonl}

steps:
  # First, everything at hand, with synthetic errors in every clean sentence.
  broad:
    kind: gec.prepare
    output: ${vars.run}/broad
    corpora:
      - &yaclc {path: "${vars.data}/gec/yaclc/yaclc-minimal_dev.para", format: mucgec}
      - &yacsc {path: "${vars.data}/gec/yaclc/YACSC-with_GE.jsonl", format: jsonl}
      - &cged18 {path: "${vars.data}/gec/cged/train_CGED2018.xml", format: cged}
      - &cged16 {path: "${vars.data}/gec/cged/CGED16_TrainingData.zip", format: cged}
      - &cged15 {path: "${vars.data}/gec/cged/NLPTEA15_CGED_Training.sgml", format: cged}
      - {path: "${vars.data}/gec/sighan/train13_error.txt", targets: "${vars.data}/gec/sighan/train13_correct.txt", format: sighan}
      - {path: "${vars.data}/gec/sighan/train14_error.txt", targets: "${vars.data}/gec/sighan/train14_correct.txt", format: sighan}
      - {path: "${vars.data}/gec/sighan/train15_error.txt", targets: "${vars.data}/gec/sighan/train15_correct.txt", format: sighan}
      - {path: "${vars.data}/gec/nacgec/nacgec.test.ref.para", format: mucgec}
      - &wikipedia {path: "${vars.data}/clean-zh/cmrc2018_dev.json", format: squad}
    exclude: ${vars.held_out}
    correct_share: 0.05
    follow_up_share: 0
    synthetic: {copies: 1}

  # Then real learners' errors alone, with correct sentences against false alarms.
  learners:
    kind: gec.prepare
    output: ${vars.run}/learners
    corpora: [*yaclc, *yacsc, *cged18, *cged16, *cged15, *wikipedia]
    exclude: ${vars.held_out}
    correct_share: 0.13
    follow_up_share: 0.5

  train:
    kind: gec.train
    output: ${vars.run}/train
    model: {encoder: google-bert/bert-base-chinese, system: tied, encoder_dropout: 0}
    data:
      - {path: "${steps.broad.output}", epochs: 0.2}
      - {path: "${steps.learners.output}", epochs: 1}
    lora: {rank: 16, alpha: 32, top_layers: 10}
    batch_tokens: 576
    learning_rate: 6e-4
    # Only at the end: the learning rate is still high at any earlier checkpoint.
    evaluate_every: 4000
    checkpoint_every: 50
    dev: ${vars.dev}
    decoding: {keep_bias: -0.2, min_confidence: 0.2}

  tune:
    kind: gec.tune
    model: ${steps.train.output}/best
    output: ${vars.run}/model
    dev: ${vars.dev}
    keep_bias: [0, -0.1, -0.2, -0.3]
    min_error_probability: [0, 0.4, 0.5]
    min_confidence: [0, 0.2, 0.25, 0.3, 0.35, 0.4, 0.45, 0.5]
    min_precision: 0.39
    clean: ${vars.treebank}
    max_clean_changed: 0.09
