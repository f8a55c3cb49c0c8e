"""From tokens to an encoder's input."""

import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from zhupi.gec.model.description import Architecture

# Chinese BERT's vocabulary lacks these. They are folded for the model, never in the output.
_STAND_INS = {"“": "「", "”": "」", "‘": "『", "’": "』", "…": "⋯", "—": "─"}
_MAX_PIECES = 3


class Encoded(NamedTuple):
    """A batch as an encoder takes it, with a row for each sentence and padding on the right."""

    input_ids: NDArray[np.int64]
    attention_mask: NDArray[np.int64]
    tagged: NDArray[np.bool_]
    """True at the start token and at the first piece of each token."""


class Vocabulary:
    """Turns tokens into the ids of a Hugging Face tokenizer. A token has at most three pieces."""

    def __init__(self, tokenizer: Any) -> None:
        self.tokenizer = tokenizer
        self._ids: dict[str, int] = tokenizer.get_vocab()
        characters = {ord(piece): number for piece, number in self._ids.items() if len(piece) == 1}
        self._by_code = np.full(max(characters, default=0) + 2, -1, np.int32)
        self._by_code[list(characters)] = list(characters.values())
        self._special = set(tokenizer.all_special_ids)
        self._unknown = (tokenizer.unk_token_id,)
        self.pieces = lru_cache(maxsize=1 << 16)(self._pieces)

    def id_of(self, character: str) -> int | None:
        """Returns the character's id, or None if the vocabulary lacks it."""
        return self._ids.get(character)

    def is_unknown(self, token: str) -> bool:
        """Return whether the encoder would read `token` as its unknown token."""
        return self.pieces(token) == self._unknown

    def encode(self, sentences: Sequence[Sequence[str]], shape: Architecture) -> Encoded:
        """Return the padded batch for `sentences`, each between the start and end ids of `shape`."""
        tokens = list(chain.from_iterable(sentences))
        ids = self._character_ids(tokens)
        lengths = np.fromiter(map(len, sentences), np.int64)
        firsts = np.ones(len(tokens), np.bool_)
        # Nearly every token is one character with an id of its own. Only the others take Python's time.
        others = np.flatnonzero(ids < 0).tolist()
        if others:
            pieces = [self.pieces(tokens[index]) for index in others]
            counts = np.ones(len(tokens), np.int64)
            counts[others] = list(map(len, pieces))
            ids = ids.repeat(counts)
            starts = np.append(0, counts.cumsum())
            ids[ids < 0] = list(chain.from_iterable(pieces))
            lengths = np.diff(starts[lengths.cumsum()], prepend=0)
            firsts = np.zeros(len(ids), np.bool_)
            firsts[starts[:-1]] = True
        ends = lengths + 1 + (shape.end_id is not None)
        columns = np.arange(ends.max())
        inside = (columns > 0) & (columns <= lengths[:, None])
        input_ids = np.full(inside.shape, self.tokenizer.pad_token_id, np.int64)
        tagged = inside.copy()
        input_ids[inside] = ids
        tagged[inside] = firsts
        input_ids[:, 0] = shape.start_id
        tagged[:, 0] = True
        if shape.end_id is not None:
            input_ids[np.arange(len(ends)), ends - 1] = shape.end_id
        return Encoded(input_ids, (columns < ends[:, None]).astype(np.int64), tagged)

    def _character_ids(self, tokens: list[str]) -> NDArray[np.int64]:
        """The id of each token that is one character of the vocabulary, and -1 for the others."""
        text = "".join(tokens)
        codes = np.frombuffer(text.encode("utf-32-le", "surrogatepass"), "<u4")
        ids = self._by_code.take(codes, mode="clip").astype(np.int64)
        if len(text) == len(tokens):
            return ids
        sizes = np.fromiter(map(len, tokens), np.int64, len(tokens))
        return np.where(sizes == 1, ids[sizes.cumsum() - 1], -1)

    def _pieces(self, token: str) -> tuple[int, ...]:
        for form in (token, _STAND_INS.get(token, token), unicodedata.normalize("NFKC", token).lower()):
            if len(form) == 1 and form in self._ids:
                return (self._ids[form],)
            ids = self.tokenizer.encode(form[:40], add_special_tokens=False)[:_MAX_PIECES]
            # Text that spells a special token is plain text.
            if ids and self._special.isdisjoint(ids):
                return tuple(ids)
        return self._unknown
