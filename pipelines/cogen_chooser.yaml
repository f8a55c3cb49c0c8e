# Trains the chooser, and scores it on αNLI dev. The preset `paper` needs the facts from cogen_facts.yaml.
version: 1
vars:
  preset: small
  data: ${oc.env:ZHUPI_DATA,data}/art
  run: runs/cogen
  dev: ${vars.data}/anli/dev.jsonl
  size: ${vars.presets.${vars.preset}}
  presets:
    paper:
      corpora: ["${vars.data}/anli/train.jsonl"]
      dev_rows: 500
      unlike_pairs: false
      pointwise_weight: 0
      base: FacebookAI/roberta-large
      facts: ${vars.run}/facts
      comet: mismayil/comet-bart-ai2
      dropout: null
      lora: null
      epochs: 3
      batch_size: 32
      learning_rate: 1e-5
      warmup_share: 0.2
      resources: {workers: 4, device: cuda, zero_stage: 2}
    small:
      corpora: ["${vars.data}/anli/train-a.jsonl", "${vars.data}/anli/train-b.jsonl"]
      dev_rows: 500
      unlike_pairs: false
      pointwise_weight: 0
      base: cross-encoder/nli-deberta-v3-small
      facts: null
      comet: starter
      dropout: 0
      lora: {rank: 16, alpha: 32}
      epochs: 2
      batch_size: 32
      learning_rate: 3e-4
      warmup_share: 0.05
      resources: {workers: 1}
    # One pass, through the upper layers of a large encoder.
    starter:
      corpora: ${vars.presets.small.corpora}
      dev_rows: 1000
      unlike_pairs: true
      pointwise_weight: 2
      base: cross-encoder/nli-deberta-v3-large
      facts: null
      comet: starter
      dropout: 0
      lora: {rank: 12, alpha: 24, top_layers: 16}
      epochs: 1
      batch_size: 16
      learning_rate: 3e-4
      warmup_share: 0.05
      resources: {workers: 1}

steps:
  prepare:
    kind: choose.prepare
    output: ${vars.run}/chooser/data
    corpora: ${vars.size.corpora}
    exclude: ["${vars.data}/anlg/dev_cleanup.json", "${vars.data}/anlg/test_cleanup_no_label.json", "${vars.dev}"]
    facts: ${vars.size.facts}
    dev_rows: ${vars.size.dev_rows}
    unlike_pairs: ${vars.size.unlike_pairs}

  train:
    kind: choose.train
    output: ${vars.run}/chooser/train
    model:
      base: ${vars.size.base}
      dropout: ${vars.size.dropout}
      pointwise_weight: ${vars.size.pointwise_weight}
    data: [{path: "${steps.prepare.output}", epochs: "${vars.size.epochs}"}]
    lora: ${vars.size.lora}
    batch_size: ${vars.size.batch_size}
    learning_rate: ${vars.size.learning_rate}
    warmup_share: ${vars.size.warmup_share}
    evaluate_every: 250
    checkpoint_every: 40
    resources: ${vars.size.resources}

  predict:
    kind: choose.predict
    model: ${steps.train.output}/best
    comet: ${vars.size.comet}
    inputs: ["${vars.dev}"]
    output: ${vars.run}/chooser/dev.jsonl

  score:
    kind: choose.score
    ref: ${vars.dev}
    hyp: ${steps.predict.output}
    output: ${vars.run}/chooser/score.json
