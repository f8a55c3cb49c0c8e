# Turns raters' answers, 1 to 5, into a dataset. docs/complexity.md describes the columns.
#   zhupi run pipelines/complexity_ratings.yaml --set vars.answers=answers.csv
#   zhupi run pipelines/complexity_ratings.yaml --set vars.answers=returned/ --set vars.questionnaires=runs/questionnaires
version: 1
vars:
  answers: answers.csv
  questionnaires: null
  output: runs/ratings

steps:
  ratings:
    kind: complexity.ratings
    ratings: ["${vars.answers}"]
    questionnaires: ${vars.questionnaires}
    output: ${vars.output}
    min_raters: 5
    scale: zero-to-one
