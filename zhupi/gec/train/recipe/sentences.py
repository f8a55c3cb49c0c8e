"""Reading the rows of a collection, and its report."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from zhupi.errors import InputError
from zhupi.gec.data.synthetic.sentences import FIRST_STAND_IN, CutSentence
from zhupi.gec.model.packing import Coded
from zhupi.settings import suggest
from zhupi.training.data import RowStore
from zhupi.training.prepared import read_report

COLLECTION = "gec.collect"
"""The `task` in a collection's report."""


def sentences_in(rows: pa.RecordBatch) -> list[CutSentence]:
    """Return the sentences in `rows` of a collection."""
    return list(map(CutSentence, *(rows[name].to_pylist() for name in CutSentence.__dataclass_fields__)))


def wrong_rows(store: RowStore, entry: Mapping[str, Any]) -> NDArray[np.int64]:
    """Return the row numbers of a set's pairs with an error. `entry` is the set's entry in the report."""
    sources = store.table["source"].slice(entry["start"], entry["rows"])
    return entry["start"] + np.flatnonzero(pc.binary_length(sources).to_numpy())


def tokens_of(texts: Sequence[str], sentences: Iterable[CutSentence]) -> Coded:
    """Return the tokens of `texts`, end to end. Each text uses the stand-ins of its one of `sentences`."""
    points = np.frombuffer("".join(texts).encode("utf-32-le"), np.uint32).astype(np.int64)
    long_tokens: list[str] = []
    offsets = []
    for sentence in sentences:
        offsets.append(len(long_tokens))
        long_tokens += sentence.long_tokens
    points += np.repeat(offsets, list(map(len, texts))) * (points >= FIRST_STAND_IN)
    encoded = pa.array(points).dictionary_encode()
    values = [
        chr(point) if point < FIRST_STAND_IN else long_tokens[point - FIRST_STAND_IN]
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
