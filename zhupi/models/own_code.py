"""Keeping transformers from running code that a model brings along, or names on the hub."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NoReturn

from transformers import dynamic_module_utils
from transformers.integrations import hub_kernels

# Some layers would fetch their kernels only when they first run.
os.environ.setdefault("USE_HUB_KERNELS", "0")

_SIGN = "trust_remote_code"
"""The argument that transformers and sentence-transformers name when they refuse to run a model's code."""
_one_at_a_time = threading.RLock()


@contextmanager
def without_own_code() -> Iterator[None]:
    """Within the block, a model that needs code of its own fails to load, and nothing is asked.

    Passing `trust_remote_code=False` is not enough. bert-score loads models without it, and neither it nor
    USE_HUB_KERNELS stops a kernel that a config.json names as its `attn_implementation`.
    """
    with _one_at_a_time:
        seconds_to_answer = dynamic_module_utils.TIME_OUT_REMOTE_CODE
        get_kernel = hub_kernels.get_kernel_hub
        dynamic_module_utils.TIME_OUT_REMOTE_CODE = 0
        hub_kernels.get_kernel_hub = _refuse_kernel
        try:
            yield
        finally:
            dynamic_module_utils.TIME_OUT_REMOTE_CODE = seconds_to_answer
            hub_kernels.get_kernel_hub = get_kernel


def needs_own_code(error: Exception) -> bool:
    """Return whether a load within `without_own_code` failed because code was refused."""
    return _SIGN in str(error)


def _refuse_kernel(kernel_name: str, *arguments: Any, **options: Any) -> NoReturn:
    raise ValueError(f"the kernel {kernel_name} needs {_SIGN}")
