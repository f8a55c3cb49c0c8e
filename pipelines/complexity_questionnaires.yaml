# Deals the samples of complexity_sample.yaml into one questionnaire for each rater, with validation questions.
#   zhupi run pipelines/complexity_questionnaires.yaml --set vars.gold=pilot.csv
version: 1
vars:
  samples: runs/to_rate.csv
  # The example was written by a model. For a real study, use questions on which a pilot's raters agreed.
  gold: examples/validation_questions.csv
  output: runs/questionnaires

steps:
  questionnaires:
    kind: complexity.questionnaires
    samples: ${vars.samples}
    gold: ${vars.gold}
    output: ${vars.output}
    questions: 100
    validation_questions: 2
    raters_per_sample: 6
