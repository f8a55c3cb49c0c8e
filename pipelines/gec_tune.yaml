# Chooses a correction model's thresholds, as the starter's were chosen.
#   ZHUPI_DATA=/path/to/corpora zhupi run pipelines/gec_tune.yaml --set vars.model=my_model
# The result is runs/tune/model. docs/training.md shows where each corpus comes from.
version: 1
vars:
  data: ${oc.env:ZHUPI_DATA,data}
  model: starter
  run: runs/tune
  treebank: {path: "${vars.data}/clean-zh/zh_gsdsimp-ud-dev.conllu", format: conllu}

steps:
  grammar:
    kind: gec.tune
    model: ${vars.model}
    output: ${vars.run}/grammar
    precision: fp32
    dev: {path: "${vars.data}/gec/mucgec/MuCGEC_dev.txt", format: mucgec, tables: "${vars.data}/gec/cherrant"}
    # Five rounds score the same as three, and take longer.
    rounds: 3
    keep_bias: [-0.1, -0.15, -0.2]
    min_error_probability: [0, 0.45, 0.5, 0.525, 0.55]
    min_confidence: [0.3, 0.325, 0.35, 0.375, 0.4, 0.425, 0.45]
    clean: ${vars.treebank}
    max_clean_changed: 0.04

  # Few characters are like the one that was typed, so far lower probabilities are worth acting on.
  spelling:
    kind: gec.tune
    model: ${steps.grammar.output}
    output: ${vars.run}/model
    precision: fp32
    spelling_only: true
    dev: {path: "${vars.data}/gec/typing/nlpcc2023_task8.tsv", format: pairs, tables: "${vars.data}/gec/cherrant"}
    rounds: 1
    keep_bias: [-0.7, -0.8, -0.9, -0.95]
    min_error_probability: [0, 0.2]
    min_confidence: [0.03, 0.05, 0.07, 0.1, 0.15, 0.2]
    clean: ${vars.treebank}
    max_clean_changed: 0.06
