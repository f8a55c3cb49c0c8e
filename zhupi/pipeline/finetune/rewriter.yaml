# What `zhupi finetune --base` runs. It fills in the variables, and saves the result beside the model.
version: 1
vars:
  pairs: ???
  dev: null
  test: null
  model: ???
  run: ???
  epochs: 2
  lora: {rank: 16}
  learning_rate: 2e-4
  seed: 0
  workers: 1
  device: auto
  tables: null

steps:
  split:
    kind: gec.split
    output: ${vars.run}/split
    pairs: ${vars.pairs}
    dev: ${vars.dev}
    test: ${vars.test}
    seed: ${vars.seed}

  prepare:
    kind: gec.prepare
    output: ${vars.run}/data
    rows: text
    corpora:
      - {path: "${steps.split.output}/train.jsonl", format: jsonl, encoding: utf-8}
    exclude:
      - {path: "${steps.split.output}/dev.jsonl", format: jsonl, encoding: utf-8}
      - {path: "${steps.split.output}/test.jsonl", format: jsonl, encoding: utf-8}
    # Formulaic text would lose all its pairs as near overlaps. The scores count the near ones instead.
    similarity: 1
    correct_share: 0.3
    follow_up_share: 0
    seed: ${vars.seed}

  train:
    kind: gec.train_rewriter
    output: ${vars.run}/train
    model: {base: "${vars.model}"}
    data:
      - {path: "${steps.prepare.output}", epochs: "${vars.epochs}"}
    lora: ${vars.lora}
    batch_size: 16
    learning_rate: ${vars.learning_rate}
    seed: ${vars.seed}
    dev: {path: "${steps.split.output}/dev.jsonl", format: jsonl, encoding: utf-8, tables: "${vars.tables}"}
    checkpoint_every: 100
    log_every: 2
    resources: {workers: "${vars.workers}", device: "${vars.device}"}

  compare:
    kind: gec.compare
    baseline: ${vars.model}
    model: ${steps.train.output}/best
    output: ${vars.run}/scores
    test: {path: "${steps.split.output}/test.jsonl", format: jsonl, encoding: utf-8, tables: "${vars.tables}"}
    tuned_on: {path: "${steps.split.output}/dev.jsonl", format: jsonl, encoding: utf-8}
    trained_on: {path: "${steps.split.output}/train.jsonl", format: jsonl, encoding: utf-8}
    device: ${vars.device}
