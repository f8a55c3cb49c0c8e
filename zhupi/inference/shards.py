"""The driver's side of a job: planning shards, and taking their outputs in order."""

import logging
import pickle
import uuid
from bisect import bisect_right
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from itertools import accumulate
from typing import Any, NamedTuple, Protocol, TypeVar

from zhupi.inference.checkpoints import Checkpoints, Chunk, Part
from zhupi.inference.journal import Journal
from zhupi.inference.scan import Source, Split, store_rows
from zhupi.inference.stage import Stages
from zhupi.progress import Progress, counted, silent

log = logging.getLogger(__name__)

MAX_SHARD_BYTES = 8 << 20
_SHARD_CHARACTERS = 20_000
_SHARDS_A_WORKER = 4
_SMALLEST_SHARE = 1 / 16

Item = TypeVar("Item")
Result = TypeVar("Result")


@dataclass(frozen=True)
class Job:
    """All that a worker needs to turn rows into output. It is picklable."""

    source: Source
    stages: Stages
    identity: str
    """A digest of all that decides the output. Finished work is filed under it."""
    encode: Callable[[int, Sequence[Any], Sequence[Any]], tuple[bytes, dict[str, Any]]]
    """From the first row's number, the rows and their results to a part's content and its notes."""
    shard_characters: int
    """About a minute's work for one core."""
    admit: Callable[[Any], Any] | None = None
    """From a row to the first stage's input, or to a `Rejection`. Without it, the row is the input."""


class Slice(NamedTuple):
    """A split's rows from `start` up to `end`."""

    split: Split
    start: int
    end: int


class Shard(NamedTuple):
    """The rows that a worker takes at once, and writes as one part."""

    start: int
    rows: int
    slices: list[Slice]
    chunks: list[Chunk]
    """Results that an earlier run stored for some of them."""


class Sizing(NamedTuple):
    """How shards are cut for an executor."""

    workers: int
    max_characters: float
    max_rows: float = float("inf")


class Executor(Protocol):
    """Where jobs run: in this process, or on Ray Data."""

    def map(self, function: Callable[[Journal, Item], Result], items: Sequence[Item]) -> Iterator[Result]:
        """`function(journal, item)` for each item, in order. It needs no model, and may run twice."""

    def sizing(self, job: Job) -> Sizing:
        """How large the job's shards should be."""

    def run(
        self, job: Job, shards: Sequence[Shard], advance: Callable[[int], None]
    ) -> Generator[Part, None, None]:
        """Each shard's part, in any order. `advance` is told of further rows that are done."""


class JobRun:
    """A job over some splits. It goes on from the work that the journal has.

    Attributes:
        resumed_rows: The rows that an earlier run finished.
    """

    def __init__(self, job: Job, splits: Sequence[Split], journal: Journal) -> None:
        self._job, self._splits, last = job, splits, job.stages[-1]
        checkpoints = Checkpoints(journal, job.identity)
        self._parts = checkpoints.parts(last.name)
        self._rows = sum(split.rows for split in splits)
        self._gaps = list(_gaps(self._parts, self._rows))
        names = [stage.name for stage in job.stages]
        self._chunks = [
            chunk for chunk in checkpoints.chunks() if chunk.stage in names and self._is_open(chunk)
        ]
        self._begun = 0
        end = 0
        for chunk in sorted(chunk for chunk in self._chunks if chunk.stage == last.name):
            numbers = checkpoints.read_chunk(chunk, last.output_type)
            if not numbers:
                log.warning(
                    "%s: the stored rows from %d on are damaged, and are redone", journal.output, chunk.start
                )
            self._begun += sum(n >= end and self._is_open(chunk._replace(start=n, rows=1)) for n in numbers)
            end = max(end, chunk.start + chunk.rows)
        self.resumed_rows = self._begun + sum(part.rows for part in self._parts)
        if self.resumed_rows:
            log.info("Going on after %s", counted(self.resumed_rows, "finished row"))

    def parts(
        self, executor: Executor, label: str = "", progress: Progress = silent
    ) -> Generator[Part, None, None]:
        """Every part in the order of the rows, each as soon as it and those before it are finished."""
        waiting, given = {part.start: part for part in self._parts}, 0
        done = self.resumed_rows - self._begun

        def advance(rows: int) -> None:
            nonlocal done
            progress(label, max(done := done + rows, self.resumed_rows), self._rows)

        def ready() -> Iterator[Part]:
            nonlocal given
            while part := waiting.pop(given, None):
                given += part.rows
                yield part

        advance(0)
        yield from ready()
        if self._gaps:
            shards = plan_shards(self._splits, self._gaps, self._chunks, executor.sizing(self._job))
            with closing(executor.run(self._job, shards, advance)) as finished:
                for part in finished:
                    waiting[part.start] = part
                    yield from ready()
        assert given == self._rows

    def _is_open(self, chunk: Chunk) -> bool:
        index = bisect_right(self._gaps, chunk.start, key=lambda gap: gap.stop)
        return index < len(self._gaps) and self._gaps[index].start < chunk.start + chunk.rows


def results_of(
    executor: Executor, journal: Journal, stages: Stages, rows: Iterable[Any]
) -> Generator[Any, None, None]:
    """Each row's result, in order, for rows that the driver already has."""
    job = Job(Source(), stages, uuid.uuid4().hex, _pickled, _SHARD_CHARACTERS)
    with closing(JobRun(job, store_rows(journal, rows), journal).parts(executor)) as parts:
        for part in parts:
            yield from pickle.loads(journal.read(part.name))
            journal.delete(part.name)


def _pickled(start: int, rows: Sequence[Any], results: Sequence[Any]) -> tuple[bytes, dict[str, Any]]:
    return pickle.dumps(results), {}


def plan_shards(
    splits: Sequence[Split], gaps: Sequence[range], chunks: Sequence[Chunk], sizing: Sizing
) -> list[Shard]:
    """Cut the rows in `gaps` into shards. They shrink towards the end, so that workers finish together."""

    def cost(split: Split) -> float:
        """The share of the largest shard that one of its rows takes."""
        shares = (split.characters + split.rows) / sizing.max_characters, split.size / MAX_SHARD_BYTES
        return max(max(shares) / split.rows, 1 / sizing.max_rows, 1e-9)

    splits = [split for split in splits if split.rows]
    starts = first_rows(splits)
    runs = [(gap.start, list(slices_of(splits, starts, gap))) for gap in gaps]
    left = sum(cost(split) * (end - start) for _, slices in runs for split, start, end in slices)
    smallest = min(_SMALLEST_SHARE, left / sizing.workers)
    shards: list[Shard] = []
    for number, slices in runs:
        room = 0.0
        for split, start, end in slices:
            while start < end:
                if room < cost(split):
                    even = left / (_SHARDS_A_WORKER * sizing.workers) if sizing.workers > 1 else 1
                    room = min(max(even, smallest), 1) + 1e-9
                    shards.append(Shard(number, 0, [], []))
                rows = min(max(int(room / cost(split)), 1), end - start)
                shards[-1].slices.append(Slice(split, start, start + rows))
                shards[-1] = shards[-1]._replace(rows=shards[-1].rows + rows)
                start, number = start + rows, number + rows
                room, left = room - rows * cost(split), left - rows * cost(split)
    for chunk in chunks:
        index = bisect_right(shards, chunk.start, key=lambda shard: shard.start + shard.rows)
        while index < len(shards) and shards[index].start < chunk.start + chunk.rows:
            shards[index].chunks.append(chunk)
            index += 1
    return shards


def first_rows(splits: Sequence[Split]) -> list[int]:
    """The number of each split's first row, and then the number of all rows."""
    return [0, *accumulate(split.rows for split in splits)]


def slices_of(splits: Sequence[Split], starts: Sequence[int], gap: range) -> Iterator[Slice]:
    """Where the rows in `gap` lie. No split is empty, and `starts` are their `first_rows`."""
    index = bisect_right(starts, gap.start) - 1
    while (first := starts[index]) < gap.stop:
        yield Slice(splits[index], max(gap.start - first, 0), min(gap.stop - first, splits[index].rows))
        index += 1


def _gaps(parts: Sequence[Part], rows: int) -> Iterator[range]:
    ends, starts = [0, *(part.start + part.rows for part in parts)], [*(part.start for part in parts), rows]
    return filter(None, map(range, ends, starts))
