"""The rows of a collection: sentences written with one character for each token.

In that form, making an error is slicing a string, and finding the tags is comparing two.
"""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from zhupi.chinese.mandarin import _tokenizer as jieba_tokenizer
from zhupi.errors import InputError
from zhupi.gec.model.packing import Coded
from zhupi.gec.tokens import token_texts
from zhupi.settings import suggest
from zhupi.training.data import RowStore
from zhupi.training.prepared import read_report

COLLECTION = "gec.collect"
"""The `task` in a collection's report."""
_FIRST_STAND_IN = 0xF0000
"""A private-use plane. Its characters stand for tokens such as Latin words and numbers."""

is_editable = re.compile("[\u3400-\u4dbf\u4e00-\u9fff，。、；：？！]*").fullmatch
is_all_hanzi = re.compile("[\u3400-\u4dbf\u4e00-\u9fff]+").fullmatch


@dataclass(frozen=True)
class Sentence:
    """One row of a collection. A token of several characters is written as a one-character stand-in."""

    source: str
    """What a real writer wrote. It is empty if that was correct."""
    target: str
    long_tokens: list[str]
    """What the stand-ins of both sides stand for."""
    cuts: bytes
    """The target's word boundaries, from 0 to its length."""
    length: int
    """The target's tokens, with the start and the end token."""
    picks: bytes = b""
    """Errors that a picker finds likely here."""

    def __len__(self) -> int:
        return len(self.target)

    def words(self) -> Iterator[str]:
        """Yield the words of the target."""
        return (self.target[start:end] for start, end in pairwise(self.cuts))


def sentences_in(rows: pa.RecordBatch) -> list[Sentence]:
    """Return the sentences in `rows` of a collection."""
    return list(map(Sentence, *(rows[name].to_pylist() for name in Sentence.__dataclass_fields__)))


def wrong_rows(store: RowStore, entry: Mapping[str, Any]) -> NDArray[np.int64]:
    """Return the row numbers of a set's pairs with an error. `entry` is the set's entry in the report."""
    sources = store.table["source"].slice(entry["start"], entry["rows"])
    return entry["start"] + np.flatnonzero(pc.binary_length(sources).to_numpy())


class Segmenter:
    """Turns a pair of texts into a `Sentence`."""

    def __init__(self) -> None:
        self._jieba = jieba_tokenizer()

    def __call__(self, source: str, target: str) -> Sentence:
        stand_ins: dict[str, str] = {}

        def shortened(text: str) -> str:
            return "".join(
                token
                if len(token) == 1 and ord(token) < _FIRST_STAND_IN
                else stand_ins.setdefault(token, chr(_FIRST_STAND_IN + len(stand_ins)))
                for token in token_texts(text)
            )

        right = shortened(target)
        wrong = right if source == target else shortened(source)
        cuts = bytes(accumulate(map(len, self._jieba.cut(right, HMM=False)), initial=0))
        return Sentence("" if wrong == right else wrong, right, list(stand_ins), cuts, len(right) + 2)


def tokens_of(texts: Sequence[str], sentences: Iterable[Sentence]) -> Coded:
    """Return the tokens of `texts`, end to end. Each text uses the stand-ins of its one of `sentences`."""
    points = np.frombuffer("".join(texts).encode("utf-32-le"), np.uint32).astype(np.int64)
    long_tokens: list[str] = []
    offsets = []
    for sentence in sentences:
        offsets.append(len(long_tokens))
        long_tokens += sentence.long_tokens
    points += np.repeat(offsets, list(map(len, texts))) * (points >= _FIRST_STAND_IN)
    encoded = pa.array(points).dictionary_encode()
    values = [
        chr(point) if point < _FIRST_STAND_IN else long_tokens[point - _FIRST_STAND_IN]
        for point in encoded.dictionary.to_numpy().tolist()
    ]
    return Coded(values, encoded.indices.to_numpy())


def read_collection_report(folder: str, names: Iterable[str] = ()) -> Mapping[str, Any]:
    """Return the report of the collection in `folder`.

    Raises `InputError` if the folder is not a collection, or lacks a set that is in `names`.
    """
    report = read_report(folder)
    if report.get("task") != COLLECTION:
        raise InputError(f"{folder}: is not a collection of sentences; make one with a `{COLLECTION}` step")
    for name in names:
        if name not in report["sets"]:
            raise InputError(f"{folder}: has no set named {name!r}; {suggest(name, report['sets'])}")
    return report
