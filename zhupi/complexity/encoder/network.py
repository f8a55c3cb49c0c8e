"""What `Encoder` needs of a network, whichever runtime it is on."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple, Protocol

import numpy as np
from tokenizers import Tokenizer

from zhupi.models.batching import TokenBatches


class Details(NamedTuple):
    """`layers` count from the embeddings, and `window` is the most tokens in a row."""

    layers: Sequence[int]
    width: int
    window: int
    sums: Sequence[float]


class Network(Protocol):
    """A loaded encoder."""

    details: Details
    tokenizer: Tokenizer
    batches: TokenBatches

    def __call__(self, batch: Sequence[Sequence[int]]) -> Iterable[np.ndarray]:
        """Return the states of each row of ids, of shape (tokens, layers, width). Padding may follow them."""


def padded(batch: Sequence[Sequence[int]], padding: int = 0) -> tuple[np.ndarray, np.ndarray]:
    """Return the rows as a matrix of ids, and the mask of those that are real."""
    lengths = np.fromiter(map(len, batch), np.int64)
    mask = np.arange(lengths.max()) < lengths[:, None]
    ids = np.full(mask.shape, padding, np.int64)
    ids[mask] = np.concatenate(batch)
    return ids, mask
