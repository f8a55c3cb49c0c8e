"""Cutting a job's rows into shards, and the marker that says that a shard is finished.

A shard's output is stored in the journal as a part. Its marker is filed under the job's identity, and is
named after the shard's rows and a digest of their input, so no other file of the input has a part in it.
"""

import hashlib
import json
import logging
import math
import re
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

from zhupi import __version__
from zhupi.errors import DamagedFile
from zhupi.inference.effort import Effort
from zhupi.inference.journal import Journal, checked_name
from zhupi.inference.scan import Source, Split
from zhupi.inference.stage import Stages

log = logging.getLogger(__name__)

MAX_SHARD_BYTES = 8 << 20
_MARKER = re.compile(r"\w+/(?P<stage>[\w-]+)\.(?P<start>\d+)\.(?P<rows>\d+)\.(?P<digest>\w+)\.crc-\w+\.json")


@dataclass(frozen=True)
class Job:
    """All that a worker needs to turn rows into output. It is picklable."""

    source: Source
    stages: Stages
    identity: str
    """A digest of the settings and the models that decide the output."""
    encode: Callable[[int, Sequence[Any], Sequence[Any]], tuple[bytes, dict[str, Any]]]
    """From the first row's number, the rows and their results to a part's content and its notes."""
    shard_characters: int
    """How much text a shard holds. A kill loses the shard that each worker has in hand."""
    admit: Callable[[Any], Any] | None = None
    """From a row to the first stage's input, or to a `Rejection`. Without it, the row is the input."""
    kept_as: str = ""
    """If the results are kept for a later run, a digest of all that decides them apart from their rows."""
    warms_up: bool = False
    """Whether a worker's first rows are a batch of their own, which does not count in its effort."""


class Shard(NamedTuple):
    """The rows that a worker takes at once, and writes as one part."""

    start: int
    rows: int
    slices: list[tuple[Split, int, int]]
    """Each split that has some of the rows, with their range in it."""

    @property
    def digest(self) -> str:
        """A digest of its input. A split that was never scanned has none; the job's identity covers it."""
        scanned = [(split.digest, start, end) for split, start, end in self.slices if split.digest]
        return hashlib.sha256(json.dumps(scanned).encode()).hexdigest()[:32]

    @property
    def origins(self) -> str:
        """A digest of where its rows came from."""
        places = [(split.name, split.first_row + start) for split, start, _ in self.slices]
        return hashlib.sha256(json.dumps(places).encode()).hexdigest()[:32]


class Part(NamedTuple):
    """The output of one finished shard."""

    start: int
    rows: int
    name: str
    """Its file in the journal."""
    notes: dict[str, Any]
    """What the job said about these rows, such as counts."""
    version: str
    """The release of zhupi that made them."""
    efforts: tuple[Effort, ...] = ()
    """One for each pool that worked on it. It has none if an earlier run computed its rows."""


class Numbering:
    """Numbers the rows of some splits from 0, and finds the splits in which a range of them lies."""

    def __init__(self, splits: Sequence[Split]) -> None:
        self.splits = [split for split in splits if split.rows]
        self._starts = [0, *accumulate(split.rows for split in self.splits)]
        self.rows = self._starts[-1]

    def shard(self, start: int, end: int) -> Shard:
        """The rows from `start` up to `end`, or up to the last row."""
        end = min(end, self.rows)
        slices = []
        index = bisect_right(self._starts, start) - 1
        while self._starts[index] < end:
            first = self._starts[index]
            split = self.splits[index]
            slices.append((split, max(start - first, 0), min(end - first, split.rows)))
            index += 1
        return Shard(start, end - start, slices)

    def plan(self, finished: Sequence[Part], characters: float, most_rows: float = math.inf) -> list[Shard]:
        """Cut the rows that no part holds into shards of about so many characters."""
        return self.gaps(finished, self._cuts(characters, most_rows))

    def gaps(self, finished: Sequence[Part], further_cuts: Iterable[int] = ()) -> list[Shard]:
        """The ranges of rows that no part holds, cut before each of the rows `further_cuts` too."""
        cuts = {0, self.rows, *further_cuts}
        cuts.update(part.start for part in finished)
        cuts.update(part.start + part.rows for part in finished)
        ends = {part.start: part.start + part.rows for part in finished}
        shards = []
        finished_until = 0
        for start, end in pairwise(sorted(cuts)):
            finished_until = ends.get(start, finished_until)
            if start >= finished_until:
                shards.append(self.shard(start, end))
        return shards

    def _cuts(self, characters: float, most_rows: float) -> Iterator[int]:
        """A large split is cut evenly by itself, and small ones share a shard."""
        filled = 0.0
        for split, start in zip(self.splits, self._starts, strict=False):
            share = max(split.weight / characters, split.size / MAX_SHARD_BYTES, split.rows / most_rows)
            if filled + share > 1:
                pieces = min(math.ceil(share), split.rows)
                yield from (start + split.rows * piece // pieces for piece in range(pieces))
                filled = 0.0
            filled += share


def save_part(
    journal: Journal,
    job: Job,
    shard: Shard,
    content: bytes,
    notes: dict[str, Any],
    version: str = __version__,
) -> Part:
    """Store a shard's output, and then the marker that says that it is whole."""
    stem = f"{work_folder(job.identity)}/{job.stages[-1].name}.{shard.start}.{shard.rows}.{shard.digest}"
    name = checked_name(stem, "part", content)
    marker = json.dumps({"part": name, "notes": notes, "version": version}).encode()
    journal.write({name: content, checked_name(stem, "json", marker): marker})
    return Part(shard.start, shard.rows, name, notes, version)


def finished_parts(journal: Journal, job: Job, numbering: Numbering) -> tuple[list[Part], list[str]]:
    """The job's whole parts, in order and without overlaps, and the markers of shards with other input."""
    markers = []
    for name in journal.names(work_folder(job.identity)):
        found = _MARKER.fullmatch(name)
        if found and found["stage"] == job.stages[-1].name:
            markers.append((int(found["start"]), int(found["rows"]), found["digest"], name))
    parts = []
    stale = []
    end = 0
    for start, rows, digest, name in sorted(markers, key=lambda marker: (marker[0], -marker[1])):
        shard = numbering.shard(start, start + rows)
        if shard.rows != rows or shard.digest != digest:
            stale.append(name)
        elif start >= end and (part := _if_whole(journal, shard, name)):
            parts.append(part)
            end = start + rows
    return parts, stale


def work_folder(identity: str) -> str:
    """The subfolder of the journal that holds the parts of jobs with this identity."""
    return identity[:32]


def check_files(journal: Journal, names: Sequence[str]) -> None:
    """Read these files of the journal, on any worker. Raises `DamagedFile` for one that has changed."""
    for name in names:
        journal.read(name)


def _if_whole(journal: Journal, shard: Shard, marker: str) -> Part | None:
    with suppress(OSError, DamagedFile):
        found = json.loads(journal.read(marker))
        if journal.location(found["part"]).exists():
            journal.read(found["part"])
            return Part(shard.start, shard.rows, found["part"], found["notes"], found["version"])
    log.warning("%s: the stored rows from %d on are damaged, and are redone", journal.output, shard.start)
    journal.delete(marker)
    return None
