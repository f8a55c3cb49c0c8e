# One of the paper's experiments: one system, trained on one corpus. jobs/reproduce_gec.py runs it
# once for each cell of the tables. docs/guide-researchers.md says which files it needs.
version: 1
vars:
  preset: small
  corpus: mucgec
  evaluate_on: ${vars.corpus}
  system: focal-decoupled
  gamma: 2
  data: ${oc.env:ZHUPI_DATA,data}/gec
  tables: null
  run: runs/${vars.preset}
  folder: ${vars.run}/${vars.corpus}/${vars.system}-gamma${vars.gamma}
  size: ${vars.presets.${vars.preset}}
  source: ${vars.benchmarks.${vars.corpus}}
  target: ${vars.benchmarks.${vars.evaluate_on}}
  dev:
    path: ${vars.source.dev.path}
    format: ${vars.source.dev.format}
    punctuation: ${vars.source.punctuation}
    tables: ${vars.tables}

  presets:
    # For a GPU cluster. The paper starts from MuCGEC's released StructBERT-large tagger: see `zhupi convert`.
    paper:
      encoder: ${vars.data}/seq2edit-structbert-large
      label_head: linear
      encoder_dropout: null
      lora: null
      learning_rate: 1e-5
      batch_size: 128
      batch_tokens: null
      epochs: 3
      max_steps: null
      correct_share: 0
      defer_neighbours: false
      resources: {workers: 4, device: cuda, zero_stage: 2}
      keep_bias: [0, 0.1, 0.2, 0.3, 0.4]
      min_error_probability: [0, 0.2, 0.25, 0.3, 0.35, 0.4, 0.45, 0.5, 0.6]
      learners:
        - {path: "${vars.data}/lang8/data.train", format: nlpcc}
        - {path: "${vars.data}/hsk/hsk.tsv", format: pairs}
    # For two CPU cores.
    small:
      encoder: google-bert/bert-base-chinese
      label_head: tied
      encoder_dropout: 0
      lora: {rank: 16, alpha: 32, top_layers: 10}
      learning_rate: 6e-4
      batch_size: null
      batch_tokens: 400
      epochs: 1
      max_steps: 1000
      correct_share: 0
      defer_neighbours: true
      resources: {workers: 1}
      keep_bias: [0, -0.15, -0.3]
      min_error_probability: [0, 0.3, 0.4, 0.5]
      learners:
        - {path: "${vars.data}/yaclc/yaclc-minimal_dev.para", format: mucgec}
        - {path: "${vars.data}/yaclc/YACSC-with_GE.jsonl", format: jsonl}
        - {path: "${vars.data}/cged/train_CGED2018.xml", format: cged}
        - {path: "${vars.data}/cged/CGED16_TrainingData.zip", format: cged}

  benchmarks:
    mucgec:
      train: ${vars.size.learners}
      dev: {path: "${vars.data}/mucgec/MuCGEC_dev.txt", format: mucgec}
      test: {path: "${vars.data}/mucgec/MuCGEC_test.txt", format: mucgec}
      exclude:
        - ${vars.benchmarks.mucgec.dev}
        - ${vars.benchmarks.mucgec.test}
        - {path: "${vars.data}/mucgec/filter_sentences.txt", format: text}
      punctuation: true
      leaderboard: mucgec
    fcgec:
      train: [{path: "${vars.data}/fcgec/FCGEC_train.json", format: fcgec}]
      dev: {path: "${vars.data}/fcgec/FCGEC_valid.json", format: fcgec}
      test: {path: "${vars.data}/fcgec/FCGEC_test.json", format: fcgec}
      exclude: ["${vars.benchmarks.fcgec.dev}", "${vars.benchmarks.fcgec.test}"]
      punctuation: false
      leaderboard: fcgec
    mcscset:
      train: [{path: "${vars.data}/mcscset/train.txt", format: mcscset}]
      dev: {path: "${vars.data}/mcscset/valid.txt", format: mcscset}
      test: {path: "${vars.data}/mcscset/test_gold.txt", format: mcscset}
      exclude: ["${vars.benchmarks.mcscset.dev}", "${vars.benchmarks.mcscset.test}"]
      punctuation: true
      # Its test references are public, so the job scores them and skips this step.
      leaderboard: mucgec
    # It is only evaluated on, in place of FCGEC.
    nacgec:
      dev: {path: "${vars.data}/nacgec/nacgec.dev.ref.para", format: mucgec}
      test: {path: "${vars.data}/nacgec/nacgec.test.ref.para", format: mucgec}
      punctuation: false
      leaderboard: mucgec
    # The job splits mcscset/valid.txt into these.
    mcscset-dev:
      train: [{path: "${vars.run}/mcscset-dev/split/train.jsonl", format: jsonl}]
      dev: {path: "${vars.run}/mcscset-dev/split/dev.jsonl", format: jsonl}
      test: {path: "${vars.run}/mcscset-dev/split/test.jsonl", format: jsonl}
      exclude: ["${vars.benchmarks.mcscset-dev.dev}", "${vars.benchmarks.mcscset-dev.test}"]
      punctuation: true
      leaderboard: mucgec

steps:
  prepare:
    kind: gec.prepare
    output: ${vars.run}/${vars.corpus}/data
    corpora: ${vars.source.train}
    exclude: ${vars.source.exclude}
    correct_share: ${vars.size.correct_share}
    follow_up_share: 0

  train:
    kind: gec.train
    output: ${vars.folder}/train
    model:
      encoder: ${vars.size.encoder}
      system: ${vars.system}
      label_head: ${vars.size.label_head}
      encoder_dropout: ${vars.size.encoder_dropout}
      gamma: ${vars.gamma}
    data: [{path: "${steps.prepare.output}", epochs: "${vars.size.epochs}"}]
    lora: ${vars.size.lora}
    learning_rate: ${vars.size.learning_rate}
    batch_size: ${vars.size.batch_size}
    batch_tokens: ${vars.size.batch_tokens}
    max_steps: ${vars.size.max_steps}
    checkpoint_every: 100
    dev: ${vars.dev}
    decoding: {rounds: 5, defer_neighbours: "${vars.size.defer_neighbours}"}
    resources: ${vars.size.resources}

  dev:
    kind: gec.correct
    model: ${steps.train.output}/best
    inputs: ["${vars.target.dev.path}"]
    input_format: ${vars.target.dev.format}
    output: ${vars.folder}/${vars.evaluate_on}_dev.para

  test:
    kind: gec.correct
    model: ${steps.dev.model}
    inputs: ["${vars.target.test.path}"]
    input_format: ${vars.target.test.format}
    output: ${vars.folder}/${vars.evaluate_on}_test.para

  submit:
    kind: gec.submit
    leaderboard: ${vars.target.leaderboard}
    predictions: ${steps.test.output}
    output: ${vars.folder}/${vars.evaluate_on}_test.zip

  tune:
    kind: gec.tune
    model: ${steps.dev.model}
    output: ${vars.folder}/tuned
    dev: ${vars.dev}
    keep_bias: ${vars.size.keep_bias}
    min_error_probability: ${vars.size.min_error_probability}

  tuned_dev:
    kind: gec.correct
    model: ${steps.tune.output}
    inputs: ${steps.dev.inputs}
    input_format: ${steps.dev.input_format}
    output: ${vars.folder}/${vars.evaluate_on}_dev_tuned.para

  tuned_test:
    kind: gec.correct
    model: ${steps.tune.output}
    inputs: ${steps.test.inputs}
    input_format: ${steps.test.input_format}
    output: ${vars.folder}/${vars.evaluate_on}_test_tuned.para

  tuned_submit:
    kind: gec.submit
    leaderboard: ${vars.target.leaderboard}
    predictions: ${steps.tuned_test.output}
    output: ${vars.folder}/${vars.evaluate_on}_test_tuned.zip

  score:
    kind: gec.score
    ref: ${vars.target.dev.path}
    hyp: ${steps.dev.output}
    punctuation: ${vars.target.punctuation}
    tables: ${vars.tables}
    output: ${vars.folder}/${vars.evaluate_on}_dev.json
