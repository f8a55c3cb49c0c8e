"""Loading with transformers, quietly and with one-line errors."""

import logging
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from typing import Any

from torch import nn
from transformers import AutoTokenizer
from transformers.utils import logging as transformers_logging

from zhupi.errors import ModelError, first_line
from zhupi.models.description import check_weights, record_weights
from zhupi.models.own_code import needs_own_code, without_own_code


@contextmanager
def quietly() -> Iterator[None]:
    """Silence transformers' warnings and progress bars in the block. zhupi makes the checks that matter."""
    verbosity, bars = transformers_logging.get_verbosity(), transformers_logging.is_progress_bar_enabled()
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
        with without_own_code(), quietly():
            yield
    except Exception as error:  # Broken files surface as anything, down to a bare Exception from Rust.
        if needs_own_code(error):
            raise ModelError(
                f"{folder}: the {what} needs code of its own, which zhupi never runs; "
                "give a model of a kind that is built into transformers"
            ) from None
        raise ModelError(
            f"{folder}: cannot load the {what} ({first_line(error)}); restore its files"
        ) from None


def save_pretrained(model: Any, folder: Path) -> None:
    """Save a transformers model without printing, with the checksums of its weights.

    transformers imports DeepSpeed to save, which warns of a missing GPU and logs to standard output.
    """
    logger = logging.getLogger("DeepSpeed")
    was_disabled, logger.disabled = logger.disabled, True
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
    if missing := sorted(key for key in report["missing_keys"] if not key.startswith(spared)):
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


def set_dropout(model: nn.Module, probability: float) -> None:
    """Set every dropout in `model` to `probability`."""
    for module in model.modules():
        if isinstance(module, nn.Dropout):
            module.p = probability
        elif isinstance(getattr(module, "dropout", None), float):
            module.dropout = probability  # type: ignore[assignment]
