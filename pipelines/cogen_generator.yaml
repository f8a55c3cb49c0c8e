# Trains the generator on the facts from cogen_facts.yaml, and scores the chain on αNLG test.
version: 1
vars:
  preset: small
  base: openai-community/gpt2
  name: gpt2
  # The chain that is scored. jobs/reproduce_cogen.py switches off one step at a time.
  variant: full
  data: ${oc.env:ZHUPI_DATA,data}/art
  run: runs/cogen
  test: ${vars.data}/anlg/test_cleanup_no_label.json
  size: ${vars.presets.${vars.preset}}
  presets:
    paper:
      corpora: ["${vars.data}/anli/train.jsonl"]
      comet: mismayil/comet-bart-ai2
      dropout: null
      lora: null
      epochs: 5
      batch_size: 64
      resources: {workers: 4, device: cuda, zero_stage: 2}
      first: null
      metrics: [bleu, ter, meteor, rouge, bertscore, bleurt]
    small:
      corpora: ["${vars.data}/anli/train-a.jsonl", "${vars.data}/anli/train-b.jsonl"]
      comet: ${vars.run}/comet/train/best
      dropout: 0
      lora: {rank: 16, alpha: 32}
      epochs: 1
      batch_size: 16
      resources: {workers: 1}
      first: 500
      metrics: [bleu, ter, meteor, rouge]

steps:
  prepare:
    kind: explain.prepare
    output: ${vars.run}/generator/data
    corpora: ${vars.size.corpora}
    exclude: ["${vars.data}/anlg/dev_cleanup.json", "${vars.test}", "${vars.data}/anli/dev.jsonl"]
    facts: ${vars.run}/facts
    dev_rows: 300

  train:
    kind: explain.train
    output: ${vars.run}/generator/${vars.name}/train
    model: {base: "${vars.base}", dropout: "${vars.size.dropout}"}
    data: [{path: "${steps.prepare.output}", epochs: "${vars.size.epochs}"}]
    lora: ${vars.size.lora}
    batch_size: ${vars.size.batch_size}
    learning_rate: 5e-4
    weight_decay: 0.01
    evaluate_every: 200
    checkpoint_every: 50
    resources: ${vars.size.resources}

  predict:
    kind: explain.predict
    model: ${steps.train.output}/best
    comet: ${vars.size.comet}
    paper: true
    inputs: ["${vars.test}"]
    first: ${vars.size.first}
    output: ${vars.run}/generator/${vars.name}/${vars.variant}.jsonl

  score:
    kind: explain.score
    ref: ${vars.test}
    hyp: ${steps.predict.output}
    first: ${vars.size.first}
    metrics: ${vars.size.metrics}
    output: ${vars.run}/generator/${vars.name}/${vars.variant}_score.json
