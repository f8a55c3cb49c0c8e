"""Any pipeline as a Ray job, with the arguments and the exit codes of `zhupi run`.

ray job submit --working-dir . --runtime-env jobs/runtime_env.yaml -- \\
    python jobs/run_pipeline.py pipelines/gec_correct.yaml --set vars.output=s3://bucket/corrected/
"""

import sys

from zhupi.cli.app import main

if __name__ == "__main__":
    sys.argv.insert(1, "run")
    main()
