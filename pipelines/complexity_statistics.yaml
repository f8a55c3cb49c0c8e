# A dataset's statistics by source. On CompLex-ZH's Mandarin ratings, they are the paper's Table 3.
#   zhupi run pipelines/complexity_statistics.yaml
#   zhupi run pipelines/complexity_statistics.yaml --set vars.dataset=runs/ratings --set vars.sources=null
version: 1
vars:
  dataset: ${oc.env:ZHUPI_DATA,data}/complexity/mandarin.tsv
  sources:
    Weibo: ["weibo_*"]
    People's Daily: ["people's daily"]
  output: runs/statistics.csv

steps:
  statistics:
    kind: complexity.statistics
    path: ${vars.dataset}
    sources: ${vars.sources}
    output: ${vars.output}
