"""From tokens to an encoder's input."""

import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from zhupi.gec.model.description import Architecture

# Chinese BERT's vocabulary lacks these. They are folded for the model, never in the output.
_STAND_INS = {"“": "「", "”": "」", "‘": "『", "’": "』", "…": "⋯", "—": "─"}
_MAX_PIECES = 3


class Encoded(NamedTuple):
    input_ids: NDArray[np.int64]
    attention_mask: NDArray[np.int64]
    tagged: NDArray[np.bool_]
    """True at the start token and at the first piece of each token."""


class Vocabulary:
    def __init__(self, tokenizer: Any) -> None:
        self.tokenizer = tokenizer
        self._ids: dict[str, int] = tokenizer.get_vocab()
        self._special = set(tokenizer.all_special_ids)
        self.pieces = lru_cache(maxsize=1 << 16)(self._pieces)

    def id_of(self, character: str) -> int | None:
        return self._ids.get(character)

    def is_unknown(self, token: str) -> bool:
        return self.pieces(token) == (self.tokenizer.unk_token_id,)

    def encode(self, sentences: Sequence[Sequence[str]], shape: Architecture) -> Encoded:
        rows, firsts = [], []
        for sentence in sentences:
            ids, first = [shape.start_id], [True]
            for pieces in map(self.pieces, sentence):
                ids += pieces
                first += [True] + [False] * (len(pieces) - 1)
            rows.append(ids if shape.end_id is None else [*ids, shape.end_id])
            firsts.append(first)
        width, padding = max(map(len, rows)), self.tokenizer.pad_token_id
        return Encoded(
            np.array([row + [padding] * (width - len(row)) for row in rows]),
            np.array([[1] * len(row) + [0] * (width - len(row)) for row in rows]),
            np.array([first + [False] * (width - len(first)) for first in firsts]),
        )

    def _pieces(self, token: str) -> tuple[int, ...]:
        for form in (token, _STAND_INS.get(token, token), unicodedata.normalize("NFKC", token).lower()):
            if len(form) == 1 and form in self._ids:
                return (self._ids[form],)
            ids = self.tokenizer.encode(form[:40], add_special_tokens=False)[:_MAX_PIECES]
            # Text that spells a special token is plain text.
            if ids and self._special.isdisjoint(ids):
                return tuple(ids)
        return (self.tokenizer.unk_token_id,)
