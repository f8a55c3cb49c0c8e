"""Laying sentences out in the rows of a training batch, one to a row or several.

Packed sentences do not see one another, and each counts its positions from 0, so packing changes no result.
"""

import heapq
import math
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import torch
from numpy.typing import NDArray
from torch import Tensor

from zhupi.gec.model.vocabulary import Vocabulary

PACKABLE = ("bert", "roberta", "xlm-roberta", "electra")
"""The encoder families that take explicit positions and a mask for each pair of tokens."""
_ROW_TOKENS = 128
_ALIGNMENT = 8
"""GPUs compute attention fastest on a width that is a multiple of 8."""
_UNSEEN = -1e4


class Coded(NamedTuple):
    """A dictionary-encoded list of strings: the distinct `values`, and each string's index among them."""

    values: list[str]
    codes: NDArray[Any]

    @classmethod
    def of(cls, lists: pa.ListArray) -> "Coded":
        """Return the strings of all the `lists`, end to end."""
        encoded = lists.flatten().dictionary_encode()
        return cls(encoded.dictionary.to_numpy(zero_copy_only=False).tolist(), encoded.indices.to_numpy())


class TaggedSentences(NamedTuple):
    """The tokens and tags of a batch's sentences, end to end."""

    tokens: Coded
    sizes: NDArray[Any]
    """The number of tokens in each sentence."""
    tags: Coded
    """For each sentence, one for the start token and then one for each token."""


class BatchLayout(NamedTuple):
    """A batch as the encoder takes it, and where its tagged tokens lie."""

    inputs: dict[str, Tensor]
    """`input_ids` and `attention_mask`. If packed, `position_ids` too, and the mask numbers the sentences."""
    indices: NDArray[np.int64]
    """Where each start token and each token's first piece lie in the flattened batch."""

    def spread(self, values: NDArray[Any], elsewhere: int) -> Tensor:
        """Return a tensor shaped like the batch, with `values` at `indices`, padded with `elsewhere`."""
        return _spread(values, self.indices, self.inputs["input_ids"].shape, elsewhere)


def lay_out(
    tokens: Coded, sizes: NDArray[Any], vocabulary: Vocabulary, ends: tuple[int, int | None], pack: bool
) -> BatchLayout:
    """Return the batch for sentences whose `tokens` lie end to end, and which have these `sizes`.

    `ends` has the ids of the start token and of the end token, if any. With `pack`, a row holds several
    sentences.
    """
    start_id, end_id = ends
    pieces = [*map(vocabulary.pieces, tokens.values), (start_id,), () if end_id is None else (end_id,)]
    piece_counts = np.fromiter(map(len, pieces), np.int64)
    piece_ids = np.fromiter(chain.from_iterable(pieces), np.int64)

    start_code = len(pieces) - 2
    end_code = len(pieces) - 1
    starts = _offsets(sizes + 2)
    codes = np.full(starts[-1] + sizes[-1] + 2, end_code)
    codes[starts] = start_code
    codes[_ranges(starts + 1, sizes)] = tokens.codes
    counts = piece_counts[codes]
    ids = piece_ids[_ranges(_offsets(piece_counts)[codes], counts)]
    lengths = np.add.reduceat(counts, starts)

    if pack:
        rows, columns, width = _pack(lengths)
    else:
        rows = np.arange(len(sizes))
        columns = np.zeros_like(rows)
        width = int(lengths.max())
    indices = _ranges(rows * width + columns, lengths)
    shape = (int(rows.max()) + 1, width)
    numbers = np.repeat(np.arange(len(sizes)) + 1, lengths) if pack else np.ones_like(ids)
    inputs = {
        "input_ids": _spread(ids, indices, shape, vocabulary.tokenizer.pad_token_id),
        "attention_mask": _spread(numbers, indices, shape, 0),
    }
    if pack:
        inputs["position_ids"] = _spread(_ranges(np.zeros_like(lengths), lengths), indices, shape, 0)
    return BatchLayout(inputs, indices[_offsets(counts)[codes != end_code]])


def encode(
    encoder: Any, input_ids: Tensor, attention_mask: Tensor, position_ids: Tensor | None, **options: Any
) -> tuple[Any, Tensor]:
    """Run `encoder` on a batch, which is packed if it has `position_ids`, and pass `options` on to it.

    Returns its output, and the mask that `DetectionHead.forward` takes.
    """
    if position_ids is None:
        return encoder(input_ids=input_ids, attention_mask=attention_mask, **options), attention_mask.bool()
    together = attention_mask[:, :, None] == attention_mask[:, None, :]
    bias = (~together[:, None]).to(encoder.get_input_embeddings().weight.dtype) * _UNSEEN
    # RoBERTa's positions begin after its padding's.
    positions = position_ids + getattr(encoder.embeddings, "padding_idx", -1) + 1
    return encoder(input_ids=input_ids, attention_mask=bias, position_ids=positions, **options), together


def _pack(lengths: NDArray[np.int64]) -> tuple[NDArray[np.int64], NDArray[np.int64], int]:
    """Each sentence's row and column, and the width. Longest first, each goes to the emptiest row."""
    # The slack keeps the fullest row within the intended width, as a rule.
    count = min(math.ceil(int(lengths.sum()) / (_ROW_TOKENS - _ALIGNMENT // 2)), len(lengths))
    filled = [(0, row) for row in range(count)]
    order = np.argsort(-lengths, kind="stable")
    found = []
    for length in lengths[order].tolist():
        column, row = filled[0]
        heapq.heapreplace(filled, (column + length, row))
        found.append((column, row))
    columns, rows = np.array(found)[np.argsort(order)].T
    widest, _ = max(filled)
    return rows, columns, math.ceil(widest / _ALIGNMENT) * _ALIGNMENT


def _offsets(sizes: NDArray[Any]) -> NDArray[np.int64]:
    return sizes.cumsum() - sizes


def _ranges(starts: NDArray[Any], sizes: NDArray[Any]) -> NDArray[np.int64]:
    """`range(start, start + size)` for each start and size, end to end."""
    shifts = (starts - _offsets(sizes)).repeat(sizes)
    return shifts + np.arange(len(shifts))


def _spread(
    values: NDArray[Any], indices: NDArray[np.int64], shape: tuple[int, ...], elsewhere: int
) -> Tensor:
    flat = np.full((shape[0] * shape[1], *values.shape[1:]), elsewhere, np.int64)
    flat[indices] = values
    return torch.from_numpy(flat.reshape(*shape, *values.shape[1:]))
