# ray job submit --working-dir . --runtime-env jobs/runtime_env.yaml -- python jobs/run_pipeline.py PIPELINE
# The nodes' image has the dependencies. The uploaded zhupi/ takes the place of the image's own.
# .rayignore lists what is uploaded: code, pipelines and starter models.
env_vars:
  PYTHONUNBUFFERED: "1"
  RAY_DATA_USAGE_DISABLED: "1"
  HF_HUB_DISABLE_TELEMETRY: "1"
