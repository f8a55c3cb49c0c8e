"""How many cores a model may use."""

import os

import psutil


def thread_count() -> int:
    """A model's threads, as torch counts them, so that Ray's share of the cores holds for any runtime."""
    asked = os.environ.get("OMP_NUM_THREADS", "")
    if asked.isdecimal() and int(asked):
        return int(asked)
    allowed = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(allowed, psutil.cpu_count(logical=False) or allowed)
