"""An exported tagger at work. It needs neither torch nor transformers, whose import takes seconds."""

import ctypes
import os
from collections.abc import Sequence
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import Any
from weakref import WeakSet

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from zhupi.gec.model.choices import Choices, Tags
from zhupi.gec.model.description import Architecture
from zhupi.gec.model.vocabulary import Vocabulary
from zhupi.inference.effort import thread_count
from zhupi.models.batching import TokenBatches
from zhupi.storage.versioned import read_json

GRAPH = "tagger.onnx"
TOKENIZER = "tokenizer.json"
DETAILS = "export.json"
SPECIAL_IDS = ("all_special_ids", "unk_token_id", "pad_token_id")
_BATCH_TOKENS = 1024
_PADDED_TO = 16
"""Attention pads a sentence to a multiple of this. Other padding would change the last digits of its sums,
and rounding to int8 would magnify that."""


class OnnxNetwork:
    """The `Network` that the export in `folder` holds."""

    def __init__(self, folder: Path) -> None:
        details = read_json(folder / DETAILS)
        self._shape = Architecture.model_validate(details["shape"])
        self.written = details["written"]
        self.vocabulary = Vocabulary(_Tokenizer(folder / TOKENIZER, details))
        self.batches = TokenBatches(_BATCH_TOKENS)
        self._session = _open(folder / GRAPH)

    def __call__(self, sentences: Sequence[tuple[str, ...]], keep_bias: float) -> Tags[NDArray]:
        """See `Network`. A sentence's tags do not depend on the others."""
        ids, mask, tagged = self.vocabulary.encode(sentences, self._shape)
        widths = -(-mask.sum(1) // _PADDED_TO) * _PADDED_TO
        cuts = [0, *(np.flatnonzero(np.diff(widths)) + 1), len(widths)]
        parts = []
        tags_before = 0
        for start, end in pairwise(cuts):
            inputs = _inputs(ids[start:end], mask[start:end], tagged[start:end], widths[start])
            inputs["keep_bias"] = np.array(keep_bias, np.float32)
            keep, contested, *rest = self._session.run(None, inputs)
            parts.append((keep, contested + tags_before, *rest))
            tags_before += len(keep)
        *choices, errors, gists = map(np.concatenate, zip(*parts, strict=True))
        return Tags(Choices(*choices), errors, gists)


def _inputs(ids: NDArray, mask: NDArray, tagged: NDArray, width: int) -> dict[str, NDArray]:
    real = mask.nonzero()
    mask = np.arange(width) < mask.sum(1, keepdims=True)
    return {
        "ids": ids[real],
        "positions": np.ascontiguousarray(real[1]),
        # Padding points at its sentence's last token, and is masked.
        "padded": mask.cumsum().reshape(mask.shape) - 1,
        "real": np.stack(real, axis=1),
        "mask": mask.astype(np.int32),
        "tagged": np.flatnonzero(tagged[real]),
    }


class _Tokenizer:
    """As much of a transformers tokenizer as `Vocabulary` uses."""

    def __init__(self, path: Path, details: dict[str, Any]) -> None:
        self._tokenizer = Tokenizer.from_file(str(path))
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()
        self.get_vocab = self._tokenizer.get_vocab
        self.all_special_ids, self.unk_token_id, self.pad_token_id = (details[name] for name in SPECIAL_IDS)

    def encode(self, text: str, add_special_tokens: bool) -> list[int]:
        return self._tokenizer.encode(text, add_special_tokens=add_special_tokens).ids


def import_runtime() -> Any:
    """Returns the module `onnxruntime`, with its telemetry switched off."""
    # ONNX Runtime reports its use to Microsoft, unless this is set when it is imported.
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    return onnxruntime


def _open(path: Path) -> Any:
    onnxruntime = import_runtime()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = thread_count()
    options.log_severity_level = 4
    # Between batches, the cores belong to the rest of the program.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    session = onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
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
