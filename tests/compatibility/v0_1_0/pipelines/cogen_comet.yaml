# Trains a small COMET on ATOMIC's tuples, and scores it beside the published COMET-BART.
#   ZHUPI_DATA=/path/to/corpora zhupi run pipelines/cogen_comet.yaml
version: 1
vars:
  data: ${oc.env:ZHUPI_DATA,data}/atomic
  run: runs/cogen
  published: ${vars.data}/BART-atomic_2020.json

steps:
  prepare:
    kind: comet.prepare
    output: ${vars.run}/comet/data
    corpora: ["${vars.data}/atomic2020", "${vars.data}/v4/train_x.tsv"]
    exclude: ["${vars.published}"]
    max_per_relation: 4000

  train:
    kind: comet.train
    output: ${vars.run}/comet/train
    model: {base: google/flan-t5-small, prompt: "{head}. {question}", dropout: 0}
    data: [{path: "${steps.prepare.output}", epochs: 1}]
    lora: {rank: 16, alpha: 32}
    batch_size: 32
    learning_rate: 1e-3
    evaluate_every: 300
    checkpoint_every: 100

  score:
    kind: comet.score
    comet: ${steps.train.output}/best
    ref: ${vars.published}
    first: 500
    output: ${vars.run}/comet/score.json
