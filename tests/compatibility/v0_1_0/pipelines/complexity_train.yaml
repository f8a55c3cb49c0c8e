# Trains a rater on ratings of your own. Its scores on held-out rows are in the model's card.
#   zhupi run pipelines/complexity_train.yaml --set vars.ratings=runs/ratings --set vars.variety=cantonese
version: 1
vars:
  ratings: runs/ratings
  variety: mandarin
  # zero-to-one or fifths, for a table that has no column `scale`.
  scale: null
  encoder: google-bert/bert-base-chinese
  layers: [6, 8, -1]
  run: runs/rater

steps:
  features:
    kind: complexity.features
    output: ${vars.run}/features
    datasets: [{path: "${vars.ratings}", variety: "${vars.variety}", scale: "${vars.scale}"}]
    encoder: ${vars.encoder}
    layers: ${vars.layers}

  train:
    kind: complexity.train
    features: ${steps.features.output}
    output: ${vars.run}/model
