# Turns sentence pairs into training rows, and reports what was dropped and why.
#   zhupi run pipelines/gec_prepare.yaml --set vars.pairs=my_pairs.tsv --set vars.dev=my_dev.tsv
version: 1
vars:
  pairs: examples/pairs.tsv
  dev: examples/pairs_dev.tsv
  run: runs/mine

steps:
  prepare:
    kind: gec.prepare
    output: ${vars.run}/data
    corpora:
      - {path: "${vars.pairs}", format: pairs}
    exclude:
      - {path: "${vars.dev}", format: pairs}
    correct_share: 0.15
    synthetic: {copies: 1}
