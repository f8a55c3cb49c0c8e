# Distils the corrector that pipelines/gec_starter.yaml made into a small whole model, on a GPU.
#   ZHUPI_DATA=/path/to/corpora zhupi run pipelines/gec_student.yaml
# No student has been trained at this size, so take these settings as a starting point.
version: 1
vars:
  data: ${oc.env:ZHUPI_DATA,data}
  run: runs/starter-full
  teacher: ${vars.run}/model
  collection: ${vars.run}/marked
  shape: {width: 384, layers: 6, heads: 6}
  tokens: 200000000
  batch_tokens: 24576
  dev: {path: "${vars.data}/gec/mucgec/MuCGEC_dev.txt", format: mucgec, tables: "${vars.data}/gec/cherrant"}
  correct_text: {everyday: 4, stories: 3, essays: 2, articles: 1, news: 0.7}
  mix:
    - {kind: picked, sets: "${vars.correct_text}", weight: 42}
    - {kind: picked, sets: [learners, noisy_learners], weight: 7}
    - {kind: rule, sets: "${vars.correct_text}", weight: 22}
    - {kind: typo, sets: "${vars.correct_text}", weight: 10}
    - {kind: fragment, sets: "${vars.correct_text}", weight: 5}
    - {kind: correct, sets: "${vars.correct_text}", weight: 11}
    - {kind: real, sets: [learners, noisy_learners, natives], weight: 5}
    - {kind: real, sets: [spelling, contrived], weight: 3}

steps:
  distil:
    kind: gec.distil
    output: ${vars.run}/student
    model: {teacher: "${vars.teacher}", width: "${vars.shape.width}", layers: "${vars.shape.layers}", heads: "${vars.shape.heads}"}
    batch_tokens: ${vars.batch_tokens}
    learning_rate: 1e-3
    # The teacher's hidden states guide the first half. In the second, its probabilities matter most.
    data:
      - {path: "${vars.collection}", tokens: "${vars.tokens}", mix: "${vars.mix}", imitation: 0.15, decay_share: 0.7}
      - {path: "${vars.collection}", tokens: "${vars.tokens}", mix: "${vars.mix}", imitation: 0.01}
    evaluate_every: 4000
    checkpoint_every: 1000
    dev: ${vars.dev}

  tune:
    kind: gec.tune
    model: ${steps.distil.output}/best
    output: ${vars.run}/student-model
    dev: ${vars.dev}
