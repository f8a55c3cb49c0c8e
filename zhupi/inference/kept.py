"""A run's results, kept beside its output, so that the next run gives the model only what is new.

A part holds its rows' numbers and columns, which change when a file is added. So each shard also leaves its
bare results, and an index that names its rows by the content of their splits.
"""

import hashlib
import json
from collections.abc import Collection, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple

import pyarrow as pa

from zhupi.errors import DamagedFile
from zhupi.formats.arrow import from_dict, to_dict
from zhupi.formats.packed import compress
from zhupi.inference.journal import KEPT, Journal, checked_name
from zhupi.inference.shards import Job, Numbering, Part, Shard, work_folder


class Known(NamedTuple):
    """Rows of today's input whose results are in one kept file, from `offset` on."""

    start: int
    end: int
    name: str
    offset: int


def keep(journal: Journal, job: Job, shard: Shard, results: Sequence[Any]) -> list[str]:
    """Store a shard's results, and return the files' names. None stands for one that is not to be reused."""
    slices = [(split.key, start, end) for split, start, end in shard.slices]
    stem = f"{_folder(job)}/{hashlib.sha256(json.dumps(slices).encode()).hexdigest()[:32]}"
    content = compress(json.dumps([result and to_dict(result) for result in results]).encode(), "zstd")
    name = checked_name(stem, "zst", content)
    index = json.dumps({"results": name, "slices": slices}).encode()
    files = {name: content, checked_name(stem, "json", index): index}
    journal.write(files)
    return list(files)


def kept_results(journal: Journal, job: Job, known: Known) -> list[Any] | None:
    """The results of these rows, or None if their file is damaged."""
    with suppress(OSError, ValueError, DamagedFile):
        stream = pa.input_stream(pa.py_buffer(journal.read(known.name)), "zstd")
        records = json.loads(stream.read())[known.offset : known.offset + known.end - known.start]
        return [record and from_dict(record, job.stages[-1].output_type) for record in records]
    return None


def find_known(journal: Journal, job: Job, numbering: Numbering, finished: Sequence[Part]) -> list[Known]:
    """The ranges of rows that have kept results and are in no finished part, in order."""
    by_split = _indexes(journal, job)
    found: list[Known] = []
    for shard in numbering.gaps(finished):
        for known in _known_in(shard, by_split):
            last = found[-1] if found else None
            if last and known[::2] == (last.end, last.name) and known.offset == last.offset + _rows(last):
                found[-1] = last._replace(end=known.end)
            else:
                found.append(known)
    return found


def keep_only(journal: Journal, names: Collection[str]) -> None:
    """Delete all the other kept files."""
    if not names:
        journal.delete(KEPT)
        return
    others = set(journal.names(KEPT)) - set(names)
    folders = {name.rpartition("/")[0] for name in others} - {name.rpartition("/")[0] for name in names}
    with ThreadPoolExecutor(16) as pool:
        list(pool.map(journal.delete, others))
    for folder in folders:
        journal.delete(folder)


def _rows(known: Known) -> int:
    return known.end - known.start


def _folder(job: Job) -> str:
    return f"{KEPT}/{work_folder(job.kept_as)}"


def _indexes(journal: Journal, job: Job) -> dict[str, list[Known]]:
    """For each split's key, the ranges of its own rows that are kept."""
    names = sorted(name for name in journal.names(_folder(job)) if name.endswith(".json"))
    by_split: dict[str, list[Known]] = {}
    with ThreadPoolExecutor(16) as pool:
        for index in filter(None, pool.map(partial(_index, journal), names)):
            offset = 0
            for key, start, end in index["slices"]:
                by_split.setdefault(key, []).append(Known(start, end, index["results"], offset))
                offset += end - start
    return by_split


def _index(journal: Journal, name: str) -> dict[str, Any] | None:
    with suppress(OSError, ValueError, DamagedFile):
        return json.loads(journal.read(name))
    return None


def _known_in(shard: Shard, by_split: dict[str, list[Known]]) -> Iterator[Known]:
    number = shard.start
    for split, start, end in shard.slices:
        shift = number - start
        number += end - start
        for kept in sorted(by_split.get(split.key, ())):
            first = max(kept.start, start)
            last = min(kept.end, end)
            if first < last:
                yield Known(first + shift, last + shift, kept.name, kept.offset + first - kept.start)
                start = last
