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
  facts:
    kind: cogen.facts
    output: finished/facts
    corpora:
    - inputs/stories.jsonl
    exclude: []
    comet: models/comet
    selector: tiny/selector
    facts_per_relation: 2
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
  split:
    kind: gec.split
    output: finished/split
    pairs:
      path: texts/pairs.tsv
  collection:
    kind: gec.collect
    output: finished/collection
    sets:
      learners:
      - path: inputs/pairs.tsv
        format: pairs
      prose:
      - path: texts/prose.txt
        format: text
  questionnaires:
    kind: complexity.questionnaires
    output: finished/questionnaires
    samples: texts/to-rate.csv
    gold: texts/gold.csv
    raters_per_sample: 2
