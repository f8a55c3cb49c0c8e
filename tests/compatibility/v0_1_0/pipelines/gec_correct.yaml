# Corrects files, with the settings of `zhupi correct`.
#   zhupi run pipelines/gec_correct.yaml --set vars.input=corpus/ --set vars.output=corrected/
version: 1
vars:
  input: examples/essays
  output: runs/essays.jsonl
  model: starter

steps:
  correct:
    kind: gec.correct
    model: ${vars.model}
    inputs: ["${vars.input}"]
    output: ${vars.output}
