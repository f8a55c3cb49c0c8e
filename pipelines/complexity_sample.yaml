# Draws words across frequency bands from a corpus, each with sentences, for raters to judge.
#   zhupi run pipelines/complexity_sample.yaml --set vars.corpus=articles/
version: 1
vars:
  corpus: examples/essays
  output: runs/to_rate.csv

steps:
  sample:
    kind: complexity.sample
    corpora: ["${vars.corpus}"]
    output: ${vars.output}
    band_edges: [2, 3, 4, 5]
    words_per_band: 50
    sentences_per_word: 3
    name_sources: true
