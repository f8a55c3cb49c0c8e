"""Dropping every sentence whose source came before. The workers share the search, by hash."""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, chain
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from zhupi.formats.parquet import from_bytes
from zhupi.formats.rows import batched
from zhupi.gec.data.prepare.clean import Pair
from zhupi.inference.jobs import Executor
from zhupi.inference.journal import Journal
from zhupi.inference.scan import Source, Split
from zhupi.inference.shards import Part
from zhupi.inference.shuffle import HASH, count_partitions, shuffle

_SCHEMA = pa.schema({"source": pa.string(), "target": pa.string(), HASH: pa.uint64()})
_SPLITS_A_TASK = 16


@dataclass(frozen=True)
class DistinctPairs(Source):
    """The source of cleaned pairs without duplicates.

    A split's origin is the name of its part, and a bit mask of the pairs that are kept.
    """

    def read(self, split: Split, journal: Journal) -> Iterator[Pair]:
        """Yield the pairs that `split` keeps of its part in `journal`."""
        table = _kept(journal, split)
        return map(Pair, table["source"].to_pylist(), table["target"].to_pylist())


def pairs_table(pairs: Sequence[Pair]) -> tuple[pa.Table, dict[str, Any]]:
    """Return `pairs` as a table with a hash of each source, and the counts that `distinct_splits` needs."""
    sources = [pair.source for pair in pairs]
    bare = ("".join(source.split()).encode() for source in sources)
    hashes = [int.from_bytes(hashlib.blake2b(text, digest_size=8).digest()) for text in bare]
    table = pa.table([sources, [pair.target for pair in pairs], hashes], _SCHEMA)
    return table, {"pairs": len(pairs), "characters": 2 * sum(map(len, sources))}


def distinct_splits(parts: Sequence[Part], executor: Executor) -> tuple[list[Split], int]:
    """Return splits with the first pair in `parts` for each source, and the number of duplicates dropped."""
    starts = [0, *accumulate(part.notes["pairs"] for part in parts)]
    if not starts[-1]:
        return [], 0
    partitions = count_partitions(starts[-1])
    placed = [(part.name, start) for part, start in zip(parts, starts, strict=False)]
    groups = list(batched(placed, -(-len(parts) // partitions)))
    is_kept = np.ones(starts[-1], bool)
    for repeats in shuffle(executor, groups, _hashes, _repeats, partitions)[1]:
        is_kept[repeats] = False
    splits = []
    for part, start in zip(parts, starts, strict=False):
        own = is_kept[start : start + part.notes["pairs"]]
        if rows := int(own.sum()):
            characters = part.notes["characters"] * rows // len(own)
            origin = part.name, np.packbits(own).tobytes()
            splits.append(Split(origin=origin, rows=rows, characters=characters, size=3 * characters))
    return splits, starts[-1] - int(is_kept.sum())


def sample_pairs(splits: Sequence[Split], most: int, executor: Executor) -> list[Pair]:
    """Return at most `most` of the pairs in `splits`, evenly spaced."""
    starts = [0, *accumulate(split.rows for split in splits)]
    step = starts[-1] // most + 1
    wanted = [
        (split, range(-start % step, split.rows, step)) for split, start in zip(splits, starts, strict=False)
    ]
    return list(chain.from_iterable(executor.map(_sample, list(batched(wanted, _SPLITS_A_TASK)))))


def _kept(journal: Journal, split: Split) -> pa.Table:
    name, bits = split.origin
    table = from_bytes(journal.read(name))
    return table.filter(np.unpackbits(np.frombuffer(bits, np.uint8), count=len(table)).astype(bool))


def _hashes(journal: Journal, parts: Sequence[tuple[str, int]]) -> tuple[pa.Table, None]:
    hashes = pa.concat_tables(from_bytes(journal.read(name)).select([HASH]) for name, _ in parts)
    return hashes.append_column("position", pa.array(np.arange(len(hashes)) + parts[0][1])), None


def _repeats(journal: Journal, table: pa.Table) -> NDArray[np.int64]:
    _, firsts = np.unique(table[HASH].to_numpy(), return_index=True)
    return np.delete(table["position"].to_numpy(), firsts)


def _sample(journal: Journal, wanted: Sequence[tuple[Split, range]]) -> list[Pair]:
    tables = (_kept(journal, split).take(pa.array(rows, pa.int64())) for split, rows in wanted)
    return [Pair(row["source"], row["target"]) for table in tables for row in table.to_pylist()]
