"""Loading with transformers, quietly, with one-line errors, and without running a model's own code."""

import logging
import os
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from typing import Any, NoReturn

from torch import nn
from transformers import AutoTokenizer, dynamic_module_utils
from transformers.integrations import hub_kernels
from transformers.utils import logging as transformers_logging

from zhupi.errors import ModelError, first_line
from zhupi.models.description import check_weights, record_weights

# Some layers would fetch their kernels only when they first run.
os.environ.setdefault("USE_HUB_KERNELS", "0")

_SIGN = "trust_remote_code"
"""The argument that transformers and sentence-transformers name when they refuse to run a model's code."""
_one_at_a_time = threading.RLock()


@contextmanager
def quietly() -> Iterator[None]:
    """Silence transformers' warnings and progress bars in the block. zhupi makes the checks that matter."""
    verbosity = transformers_logging.get_verbosity()
    bars = transformers_logging.is_progress_bar_enabled()
    transformers_logging.set_verbosity_error()
    transformers_logging.disable_progress_bar()
    try:
        yield
    finally:
        transformers_logging.set_verbosity(verbosity)
        if bars:
            transformers_logging.enable_progress_bar()


@contextmanager
def loading(folder: Path, what: str) -> Iterator[None]:
    """The block in which every model is loaded: in silence, and without running any code of the model's.

    Any error becomes a `ModelError` about `what` in `folder`.
    """
    try:
        with _without_own_code(), quietly():
            yield
    except Exception as error:  # Broken files surface as anything, down to a bare Exception from Rust.
        if _SIGN in str(error):
            raise ModelError(
                f"{folder}: the {what} needs code of its own, which zhupi never runs; "
                "give a model of a kind that is built into transformers"
            ) from None
        raise ModelError(
            f"{folder}: cannot load the {what} ({first_line(error)}); restore its files"
        ) from None


@contextmanager
def _without_own_code() -> Iterator[None]:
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


def _refuse_kernel(kernel_name: str, *arguments: Any, **options: Any) -> NoReturn:
    raise ValueError(f"the kernel {kernel_name} needs {_SIGN}")


def save_pretrained(model: Any, folder: Path) -> None:
    """Save a transformers model without printing, with the checksums of its weights.

    transformers imports DeepSpeed to save, which warns of a missing GPU and logs to standard output.
    """
    logger = logging.getLogger("DeepSpeed")
    was_disabled = logger.disabled
    logger.disabled = True
    try:
        with quietly(), redirect_stdout(sys.stderr):
            model.save_pretrained(folder)
    finally:
        logger.disabled = was_disabled
    record_weights(Path(folder))


def refuse_missing(folder: Path, report: dict[str, Any], spared: tuple[str, ...], remedy: str) -> None:
    """Raise `ModelError` if transformers' loading `report` lists a missing tensor, or a file is damaged.

    transformers would fill a gap with random numbers. Names that begin with one of `spared` may be missing,
    and `remedy` ends the message.
    """
    missing = sorted(key for key in report["missing_keys"] if not key.startswith(spared))
    if missing:
        raise ModelError(f"{folder}: lacks the tensor {missing[0]}; {remedy}")
    check_weights(folder)


def load_tokenizer(folder: Path) -> Any:
    """Return the tokenizer in `folder`. Raises `ModelError` if its files are missing or damaged."""
    with loading(folder, "tokenizer"):
        tokenizer = AutoTokenizer.from_pretrained(folder)
    # Without its files, transformers makes a tokenizer of special tokens alone.
    if len(tokenizer) <= len(tokenizer.all_special_ids):
        raise ModelError(f"{folder}: has no vocabulary; restore tokenizer.json or vocab.txt")
    return tokenizer


def max_tokens(tokenizer: Any, config: Any) -> int:
    """Return the most tokens that a model with this `tokenizer` and `config` can read."""
    # RoBERTa's first two positions are reserved for padding.
    return min(tokenizer.model_max_length, config.max_position_embeddings - 2)


def context_of(config: Any) -> int:
    """Return how many tokens a model reads. T5 has no such limit, and was trained on 512."""
    return getattr(config, "max_position_embeddings", 512)


def find_label(config: Any, beginning: str) -> int | None:
    """Return the index of the first label in `config` whose name has this `beginning`, or None."""
    names = config.id2label.items()
    return next((int(index) for index, name in names if name.lower().startswith(beginning)), None)


def set_dropout(model: nn.Module, probability: float) -> None:
    """Set every dropout in `model` to `probability`."""
    for module in model.modules():
        if isinstance(module, nn.Dropout):
            module.p = probability
        elif isinstance(getattr(module, "dropout", None), float):
            module.dropout = probability  # type: ignore[assignment]
