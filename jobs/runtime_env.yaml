# ray job submit --working-dir . --runtime-env jobs/runtime_env.yaml -- python jobs/run_pipeline.py PIPELINE
# The nodes' image has the dependencies. The uploaded zhupi/ takes the place of the image's own.
# Everything else in the folder is uploaded, unless .gitignore names it. Data and secrets must stay behind.
excludes: [/.git, /benchmarks, /cluster, /corpus, /docs, "*.env"]
env_vars:
  PYTHONUNBUFFERED: "1"
  RAY_DATA_USAGE_DISABLED: "1"
  HF_HUB_DISABLE_TELEMETRY: "1"
