# What `zhupi finetune` runs. It fills in the variables, and saves the result beside the model.
version: 1
vars:
  pairs: ???
  dev: null
  test: null
  model: starter
  run: ???
  epochs: 2
  seed: 0
  workers: 1
  device: auto
  tables: null
  inherit_scorer: true
  heads: {system: tied, label_head: tied, scale_attention: true}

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
    corpora:
      - {path: "${steps.split.output}/train.jsonl", format: jsonl, encoding: utf-8}
    exclude:
      - {path: "${steps.split.output}/dev.jsonl", format: jsonl, encoding: utf-8}
      - {path: "${steps.split.output}/test.jsonl", format: jsonl, encoding: utf-8}
    # Formulaic text would lose all its pairs as near overlaps. The scores count the near ones instead.
    similarity: 1
    correct_share: 0.3
    seed: ${vars.seed}

  # The same pairs, and new errors in their correct sides. Few pairs would teach too little without these.
  augment:
    kind: gec.prepare
    output: ${vars.run}/augmented
    corpora: ${steps.prepare.corpora}
    exclude: ${steps.prepare.exclude}
    similarity: ${steps.prepare.similarity}
    synthetic: {min_rows: 1500, like_pairs: true}
    seed: ${vars.seed}

  train:
    kind: gec.train
    output: ${vars.run}/train
    model:
      encoder: ${vars.model}
      system: ${vars.heads.system}
      label_head: ${vars.heads.label_head}
      scale_attention: ${vars.heads.scale_attention}
      gamma: 1
    data:
      - {path: "${steps.augment.output}", epochs: 1}
      - {path: "${steps.prepare.output}", epochs: "${vars.epochs}"}
    lora: {rank: 16}
    batch_tokens: 512
    learning_rate: 5e-4
    seed: ${vars.seed}
    dev: {path: "${steps.split.output}/dev.jsonl", format: jsonl, encoding: utf-8, tables: "${vars.tables}"}
    decoding: {rounds: 3, keep_bias: -0.15, min_confidence: 0.4}
    checkpoint_every: 20
    log_every: 2
    resources: {workers: "${vars.workers}", device: "${vars.device}"}

  tune:
    kind: gec.tune
    model: ${steps.train.output}/best
    output: ${vars.run}/tuned
    dev: ${steps.train.dev}
    # A wider grid would fit the accidents of a small dev set. The first values win a tie.
    keep_bias: [-0.15, 0.2]
    min_error_probability: [0.5, 0]
    min_confidence: [0.5, 0.6, 0.4, 0.3, 0]
    if_spelling:
      pairs: ${steps.compare.trained_on}
      keep_bias: [-0.5]
      min_confidence: [0.07, 0.15, 0.04]
    clean: {path: "${steps.split.output}/dev_correct.txt", format: text, encoding: utf-8}
    max_clean_changed: 1
    device: ${vars.device}

  # With few pairs, none is fitted, but the old model's is kept if it beats the thresholds.
  scorer:
    kind: gec.scorer
    model: ${steps.tune.output}
    output: ${vars.run}/model
    inherit: ${vars.inherit_scorer}
    corpora:
      - ${steps.compare.tuned_on}
      - ${steps.tune.clean}
    reported_on: {path: "${steps.split.output}/test.jsonl", format: jsonl, encoding: utf-8}
    tables: ${vars.tables}
    device: ${vars.device}

  compare:
    kind: gec.compare
    baseline: ${vars.model}
    model: ${steps.scorer.output}
    output: ${vars.run}/scores
    test: {path: "${steps.split.output}/test.jsonl", format: jsonl, encoding: utf-8, tables: "${vars.tables}"}
    tuned_on: {path: "${steps.split.output}/dev.jsonl", format: jsonl, encoding: utf-8}
    trained_on: {path: "${steps.split.output}/train.jsonl", format: jsonl, encoding: utf-8}
    device: ${vars.device}
