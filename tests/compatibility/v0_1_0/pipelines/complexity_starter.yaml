# Trains the starter rater on CompLex-ZH's official training split, and scores it on the test split.
#   ZHUPI_DATA=/path/to/corpora zhupi run pipelines/complexity_starter.yaml
version: 1
vars:
  ratings: ${oc.env:ZHUPI_DATA,data}/complexity/mandarin.tsv
  encoder: google-bert/bert-base-chinese
  run: runs/complexity

steps:
  features:
    kind: complexity.features
    output: ${vars.run}/features
    datasets: [{path: "${vars.ratings}", variety: mandarin, scale: fifths}]
    encoder: ${vars.encoder}
    # Training takes the best of these.
    layers: [4, 6, 8, 10, -1]

  train:
    kind: complexity.train
    features: ${steps.features.output}
    output: ${vars.run}/model

  predict:
    kind: complexity.predict
    model: ${steps.train.output}
    inputs: ["${vars.ratings}"]
    output: ${vars.run}/predictions.jsonl

  score:
    kind: complexity.score
    ref: ${vars.ratings}
    hyp: ${steps.predict.output}
    split: test
    ref_scale: fifths
    output: ${vars.run}/test.json
