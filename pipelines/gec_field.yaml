# Adapts a corrector to your own field, from correct text of that field. It is meant for a GPU.
#   zhupi run pipelines/gec_field.yaml --set vars.prose=correct_text.txt --set vars.dev=my_dev.tsv
# With real errors too:  --set 'vars.pairs=[{path: my_pairs.tsv, format: pairs}]'
version: 1
vars:
  prose: ???
  dev: ???
  pairs: []
  model: starter
  run: runs/field
  tokens: 20000000
  batch_tokens: 8192
  tables: null
  dev_set: {path: "${vars.dev}", format: pairs, tables: "${vars.tables}"}

steps:
  collect:
    kind: gec.collect
    output: ${vars.run}/collection
    sets:
      pairs: ${vars.pairs}
      prose: [{path: "${vars.prose}", format: text}]
    exclude: [{path: "${vars.dev}", format: pairs}]
    tables: ${vars.tables}

  train:
    kind: gec.train
    output: ${vars.run}/train
    model: {encoder: "${vars.model}", gamma: 1}
    lora: {rank: 32, alpha: 32}
    batch_tokens: ${vars.batch_tokens}
    learning_rate: 3e-4
    data:
      - path: ${steps.collect.output}
        tokens: ${vars.tokens}
        # With only a few hundred pairs, lower their weight, or the model learns them by heart.
        mix:
          - {kind: real, sets: [pairs], weight: 10}
          - {kind: rule, sets: [prose], weight: 30}
          - {kind: typo, sets: [prose], weight: 20}
          - {kind: fragment, sets: [prose], weight: 5}
          - {kind: correct, sets: [prose], weight: 35}
    evaluate_every: 500
    dev: ${vars.dev_set}

  tune:
    kind: gec.tune
    model: ${steps.train.output}/best
    output: ${vars.run}/model
    dev: ${vars.dev_set}
