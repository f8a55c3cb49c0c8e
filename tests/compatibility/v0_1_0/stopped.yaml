version: 1
steps:
  tagger:
    kind: gec.train
    output: stopped/tagger
    data:
    - path: finished/gec-data
      epochs: 10
    model:
      encoder: tiny/encoder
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
  comet:
    kind: comet.train
    output: stopped/comet
    data:
    - path: finished/comet-data
      epochs: 10
    model:
      base: tiny/comet
      dropout: 0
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
  generator:
    kind: explain.train
    output: stopped/generator
    data:
    - path: finished/explain-data
      epochs: 10
    model:
      base: tiny/generator
      dropout: 0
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
  chooser:
    kind: choose.train
    output: stopped/chooser
    data:
    - path: finished/choose-data
      epochs: 10
    model:
      base: tiny/chooser
      dropout: 0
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
  gec-data:
    kind: gec.prepare
    output: stopped/gec-data
    corpora:
    - path: large.jsonl
      format: jsonl
  facts:
    kind: cogen.facts
    output: stopped/facts
    corpora:
    - inputs/many-stories.jsonl
    exclude: []
    comet: models/comet
    selector: tiny/selector
    facts_per_relation: 2
