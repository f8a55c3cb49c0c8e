version: 1
steps:
  gec-data:
    kind: gec.prepare
    output: finished/gec-data
    corpora:
    - path: inputs/pairs.tsv
      format: pairs
    correct_share: 0.6
  adapter:
    kind: gec.train
    output: finished/adapter
    data:
    - path: finished/gec-data
      epochs: 3
    model:
      encoder: tiny/tagger
    dev:
      path: inputs/pairs.tsv
      format: pairs
    batch_size: 5
    learning_rate: 0.005
    resources:
      device: cpu
      precision: fp32
    lora:
      rank: 2
  second-adapter:
    kind: gec.train
    output: finished/second-adapter
    data:
    - path: finished/gec-data
      epochs: 3
    model:
      encoder: finished/adapter/best
    dev:
      path: inputs/pairs.tsv
      format: pairs
    batch_size: 5
    learning_rate: 0.005
    resources:
      device: cpu
      precision: fp32
    lora:
      rank: 2
    seed: 1
  tuned:
    kind: gec.tune
    output: finished/tuned
    model: finished/adapter/best
    dev:
      path: inputs/pairs.tsv
      format: pairs
    keep_bias:
    - 0.1
  corrected.para:
    kind: gec.correct
    output: finished/corrected.para
    model: models/tagger
    inputs:
    - inputs/texts.txt
    rounds: 2
  corrected/:
    kind: gec.correct
    output: finished/corrected/
    model: finished/tuned
    inputs:
    - inputs/texts.txt
  gec.json:
    kind: gec.score
    output: finished/gec.json
    ref: inputs/references.para
    hyp: finished/corrected.para
  submission.zip:
    kind: gec.submit
    output: finished/submission.zip
    leaderboard: mucgec
    predictions: finished/corrected.para
  comet-data:
    kind: comet.prepare
    output: finished/comet-data
    corpora:
    - inputs/tuples.tsv
    exclude: []
  comet:
    kind: comet.train
    output: finished/comet
    data:
    - path: finished/comet-data
      epochs: 3
    model:
      base: tiny/comet
      dropout: 0
    batch_size: 5
    learning_rate: 0.005
    resources:
      device: cpu
      precision: fp32
    lora:
      rank: 2
  comet.json:
    kind: comet.score
    output: finished/comet.json
    comet: finished/comet/best
    ref: inputs/tails.jsonl
  facts:
    kind: cogen.facts
    output: finished/facts
    corpora:
    - inputs/stories.jsonl
    exclude: []
    comet: models/comet
    selector: tiny/selector
    facts_per_relation: 2
  explain-data:
    kind: explain.prepare
    output: finished/explain-data
    corpora:
    - inputs/stories.jsonl
    exclude: []
    facts: finished/facts
  generator:
    kind: explain.train
    output: finished/generator
    data:
    - path: finished/explain-data
      epochs: 3
    model:
      base: tiny/generator
      dropout: 0
    batch_size: 5
    learning_rate: 0.001
    resources:
      device: cpu
      precision: fp32
    lora:
      rank: 2
  explained.jsonl:
    kind: explain.predict
    output: finished/explained.jsonl
    inputs:
    - inputs/stories.jsonl
    first: 2
    model: models/generator
    nli: tiny/nli
    comet: models/comet
    selector: tiny/selector
    facts_per_relation: 2
  explain.json:
    kind: explain.score
    output: finished/explain.json
    ref: inputs/stories.jsonl
    hyp: finished/explained.jsonl
    first: 2
    metrics:
    - bleu
  choose-data:
    kind: choose.prepare
    output: finished/choose-data
    corpora:
    - inputs/stories.jsonl
    exclude: []
  chooser:
    kind: choose.train
    output: finished/chooser
    data:
    - path: finished/choose-data
      epochs: 3
    model:
      base: tiny/chooser
      dropout: 0
    batch_size: 5
    learning_rate: 0.005
    resources:
      device: cpu
      precision: fp32
    lora:
      rank: 2
  chosen.jsonl:
    kind: choose.predict
    output: finished/chosen.jsonl
    inputs:
    - inputs/stories.jsonl
    model: finished/chooser/best
  choose.json:
    kind: choose.score
    output: finished/choose.json
    ref: inputs/stories.jsonl
    hyp: finished/chosen.jsonl
  to-rate.csv:
    kind: complexity.sample
    output: finished/to-rate.csv
    corpora:
    - inputs/texts.txt
    words_per_band: 2
  ratings:
    kind: complexity.ratings
    output: finished/ratings
    ratings:
    - inputs/answers.jsonl
    min_raters: 1
  features:
    kind: complexity.features
    output: finished/features
    datasets:
    - path: inputs/ratings.tsv
      variety: mandarin
      scale: fifths
    encoder: tiny/encoder
  rater:
    kind: complexity.train
    output: finished/rater
    features: finished/features
  rated.csv:
    kind: complexity.predict
    output: finished/rated.csv
    model: finished/rater
    inputs:
    - inputs/ratings.tsv
  rater.json:
    kind: complexity.score
    output: finished/rater.json
    ref: inputs/ratings.tsv
    hyp: finished/rated.csv
    ref_scale: fifths
