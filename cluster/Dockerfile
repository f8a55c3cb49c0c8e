# The image of every node, with or without a GPU: PyPI's torch brings its own CUDA libraries.
# They are CUDA 13, so a GPU node needs NVIDIA's driver 580 or later.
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

# `ray up` passes only --runtime=nvidia, which gives a container no GPU unless these ask for one.
ENV NVIDIA_VISIBLE_DEVICES=all NVIDIA_DRIVER_CAPABILITIES=compute,utility
# GKE mounts the driver here, and leaves it to the image to look there.
ENV LD_LIBRARY_PATH=/usr/local/nvidia/lib64 PATH=$PATH:/usr/local/nvidia/bin

ENV RAY_USAGE_STATS_ENABLED=0 RAY_USAGE_STATS_REPORT_URL=disabled: RAY_DATA_USAGE_DISABLED=1
