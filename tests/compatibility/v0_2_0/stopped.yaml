version: 1
steps:
  adapter:
    kind: gec.train
    output: stopped/adapter
    data:
    - path: finished/gec-data
      epochs: 10
    model:
      encoder: tiny/tagger
    dev:
      path: inputs/pairs.tsv
      format: pairs
    batch_size: 5
    learning_rate: 0.001
    resources:
      device: cpu
      precision: fp32
    checkpoint_every: 4
    log_every: 1
    max_steps: 10
    lora:
      rank: 2
  mixed:
    kind: gec.train
    output: stopped/mixed
    data:
    - path: finished/collection
      tokens: 2000
      mix:
      - kind: real
        sets:
        - learners
      - kind: rule
        sets:
        - learners
        - prose
    model:
      encoder: tiny/tagger
    dev:
      path: inputs/pairs.tsv
      format: pairs
    batch_size: 5
    learning_rate: 0.001
    resources:
      device: cpu
      precision: fp32
    checkpoint_every: 4
    log_every: 1
    max_steps: 10
    lora:
      rank: 2
