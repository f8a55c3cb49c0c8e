# Trains a tagger on the output of gec_prepare.yaml. The model ends up in runs/mine/train/best.
#   zhupi run pipelines/gec_train.yaml
#   zhupi run pipelines/gec_train.yaml --set steps.train.resources.workers=8 --address auto
version: 1
vars:
  # Any BERT-style encoder, a zhupi model's folder, or `starter`.
  encoder: google-bert/bert-base-chinese
  dev: examples/pairs_dev.tsv
  run: runs/mine

steps:
  train:
    kind: gec.train
    output: ${vars.run}/train
    model: {encoder: "${vars.encoder}", system: tied}
    data:
      - {path: "${vars.run}/data", epochs: 3}
    # null fine-tunes every weight; lower the learning rate to about 2e-5 with it.
    lora: {rank: 16, top_layers: 10}
    batch_tokens: 512
    learning_rate: 5e-4
    dev: {path: "${vars.dev}", format: pairs}
    resources: {workers: 1}
