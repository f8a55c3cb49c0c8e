# The image of every node, with or without a GPU: PyPI's torch brings its own CUDA libraries.
#   docker build -f cluster/Dockerfile -t YOUR_REGISTRY/zhupi:latest .
FROM python:3.11-slim-bookworm

# The compiler is for the scorer and DeepSpeed; the rest is what `ray up` and KubeRay run in a node.
RUN apt-get update \
    && apt-get install -y --no-install-recommends g++ openssh-client procps rsync wget \
    && rm -rf /var/lib/apt/lists/*

WORKDIR /opt/zhupi
COPY pyproject.toml setup.py requirements.lock README.md LICENSE ./
COPY zhupi zhupi
RUN pip install --no-cache-dir --constraint requirements.lock . \
    && pip install --no-cache-dir boto3 cryptography google-api-python-client \
    && rm -rf build zhupi zhupi.egg-info
COPY jobs jobs
COPY pipelines pipelines
COPY examples examples

# With the encoder in the image, a new node downloads nothing before it works.
RUN zhupi correct --text 你好。

ENV RAY_USAGE_STATS_ENABLED=0 RAY_USAGE_STATS_REPORT_URL=disabled: RAY_DATA_USAGE_DISABLED=1
