"""Running an export. It needs neither torch nor transformers, whose import takes seconds."""

import ctypes
import os
from collections.abc import Iterator
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import Any
from weakref import WeakSet

import numpy as np
from numpy.typing import NDArray

from zhupi.models.threads import thread_count

GRAPH = "model.onnx"
WEIGHTS = "model.weights"
TOKENIZER = "tokenizer.json"
DETAILS = "export.json"
BATCH_TOKENS = 1024
_PADDED_TO = 16
"""Attention pads a sentence to a multiple of this. Other padding would change the last digits of its sums,
and rounding to int8 would magnify that."""


def packed(ids: NDArray, mask: NDArray) -> Iterator[tuple[slice, dict[str, NDArray]]]:
    """Cut a padded batch into runs of sentences that are padded alike, and yield each with its inputs."""
    widths = -(-mask.sum(1) // _PADDED_TO) * _PADDED_TO
    for start, end in pairwise([0, *(np.flatnonzero(np.diff(widths)) + 1), len(widths)]):
        yield slice(start, end), _inputs(ids[start:end], mask[start:end], widths[start])


def _inputs(ids: NDArray, mask: NDArray, width: int) -> dict[str, NDArray]:
    real = mask.nonzero()
    mask = np.arange(width) < mask.sum(1, keepdims=True)
    return {
        "ids": ids[real],
        "positions": np.ascontiguousarray(real[1]),
        # Padding points at its sentence's last token, and is masked.
        "padded": mask.cumsum().reshape(mask.shape) - 1,
        "real": np.stack(real, axis=1),
        "mask": mask.astype(np.int32),
    }


def import_runtime() -> Any:
    """Returns the module `onnxruntime`, with its telemetry switched off."""
    # ONNX Runtime reports its use to Microsoft, unless this is set when it is imported.
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    return onnxruntime


def open_session(folder: Path) -> Any:
    """Return a session of the graph in `folder`."""
    onnxruntime = import_runtime()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = thread_count()
    options.log_severity_level = 4
    # Between batches, the cores belong to the rest of the program.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    session = onnxruntime.InferenceSession(folder / GRAPH, options, providers=["CPUExecutionProvider"])
    _never_freed_in_forks().add(session)
    return session


@cache
def _never_freed_in_forks() -> WeakSet[Any]:
    """Freeing a session waits for its threads, and a forked child has none of them."""
    sessions = WeakSet[Any]()

    def keep() -> None:
        for session in sessions:
            ctypes.pythonapi.Py_IncRef(ctypes.py_object(session))

    if hasattr(os, "register_at_fork"):
        os.register_at_fork(after_in_child=keep)
    return sessions
