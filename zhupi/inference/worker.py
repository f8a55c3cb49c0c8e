"""A worker's side of a job: it reads a shard, runs the stages, and writes the shard's output."""

import math
import time
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeVar

from zhupi.errors import ZhupiError
from zhupi.inference.checkpoints import Checkpoints, Part
from zhupi.inference.journal import Journal
from zhupi.inference.scan import Split, characters_in, read_split
from zhupi.inference.shards import Job, Shard, Sizing
from zhupi.inference.stage import Rejection, load_all

BATCH_SECONDS, SAVE_SECONDS = 10.0, 15.0
"""A kill loses at most the two together, unless a stage's `least_batch` takes longer."""
MAX_BATCH_CHARACTERS = 1 << 20
_GROWTH = 4
_ROW_WEIGHT = 8

Item = TypeVar("Item")
Result = TypeVar("Result")


@dataclass
class OpenShard:
    """A shard on its way through the stages."""

    shard: Shard
    rows: list[Any]
    values: list[Any]
    """For each row, what the next stage takes, or its result."""
    stages_done: list[int]


class ShardWorker:
    """Runs the stages of a job from `first` up to `end` on shards. It loads their models when it needs them.

    Ray Data gives each stage its own workers, and in process one worker runs them all.
    """

    def __init__(self, job: Job, journal: Journal, first: int, end: int) -> None:
        self._job, self._journal, self._first, self._end = job, journal, first, end
        self._checkpoints = Checkpoints(journal, job.identity)
        self._batch_weight: float = 0 if journal.output else MAX_BATCH_CHARACTERS
        self._last_split: tuple[Split, list[Any]] | None = None

    @cached_property
    def work(self) -> Callable[[list[Any]], list[Any]]:
        """The loaded stages."""
        return load_all(self._job.stages[self._first : self._end])

    def __call__(
        self, given: Shard | OpenShard, advance: Callable[[int], None] | None = None
    ) -> OpenShard | Part:
        """The shard for the next stage, or after the last one its part. `advance` counts finished rows."""
        job, current = self._job, given if isinstance(given, OpenShard) else self._open(given)
        start, has_chunks = current.shard.start, self._take_checkpoints(current)
        has_chunks |= self._apply(current, advance or (lambda rows: None))
        if self._end < len(job.stages):
            return current
        content, notes = job.encode(start, current.rows, current.values)
        part = self._checkpoints.save_part(job.stages[-1].name, start, len(current.rows), content, notes)
        if has_chunks or self._first:
            self._drop_chunks(current.shard)
        return part

    def _open(self, shard: Shard) -> OpenShard:
        rows = []
        for split, start, end in shard.slices:
            if not self._last_split or self._last_split[0] != split:
                self._last_split = split, read_split(self._journal, self._job.source, split)
            rows += self._last_split[1][start:end]
        admitted = list(map(self._job.admit, rows)) if self._job.admit else rows
        values = [item.result if isinstance(item, Rejection) else item for item in admitted]
        return OpenShard(
            shard, rows, values, [len(self._job.stages) * isinstance(i, Rejection) for i in admitted]
        )

    def _take_checkpoints(self, current: OpenShard) -> bool:
        if not self._journal.output:
            return False
        shard = current.shard
        chunks = {*shard.chunks, *self._checkpoints.chunks_of_shard(shard.start)}
        for done, stage in list(enumerate(self._job.stages, 1))[self._end - 1 :]:
            for chunk in sorted(chunk for chunk in chunks if chunk.stage == stage.name):
                for number, result in self._checkpoints.read_chunk(chunk, stage.output_type).items():
                    if (
                        0 <= (index := number - shard.start) < shard.rows
                        and current.stages_done[index] < done
                    ):
                        current.values[index], current.stages_done[index] = result, done
        return bool(chunks)

    def _apply(self, current: OpenShard, advance: Callable[[int], None]) -> bool:
        """Returns whether it stored a chunk."""
        left = [index for index, done in enumerate(current.stages_done) if done < self._end]
        advance(len(current.rows) - len(left))
        unsaved: dict[int, Any] = {}
        unsaved_seconds, has_saved = 0.0, False

        def save() -> None:
            if unsaved and self._journal.output:
                self._checkpoints.save_chunk(self._job.stages[self._end - 1], current.shard.start, unsaved)
            unsaved.clear()

        try:
            for indices, weight in self._batches(left, current.values):
                work, started = self.work, time.monotonic()
                results = work([current.values[index] for index in indices])
                seconds = max(time.monotonic() - started, 1e-6)
                grown = max(self._batch_weight, _GROWTH * weight)
                self._batch_weight = min(weight * BATCH_SECONDS / seconds, grown, MAX_BATCH_CHARACTERS)
                for index, result in zip(indices, results, strict=True):
                    current.values[index], current.stages_done[index] = result, self._end
                    unsaved[current.shard.start + index] = result
                if (unsaved_seconds := unsaved_seconds + seconds) >= SAVE_SECONDS:
                    save()
                    unsaved_seconds, has_saved = 0.0, True
                advance(len(indices))
        except KeyboardInterrupt:
            with suppress(OSError, ZhupiError):
                save()
            raise
        # Shards may queue for a slower stage, and a kill would lose all that wait there.
        if self._end < len(self._job.stages):
            save()
        return has_saved

    def _batches(self, indices: Sequence[int], values: Sequence[Any]) -> Iterator[tuple[list[int], int]]:
        """The first batch is small. Later ones go by the pace so far, within bounds on rows and text."""
        batch: list[int] = []
        stages, total = self._job.stages[self._first : self._end], 0
        most_rows, least_rows = stages[0].batch_size, max(getattr(s, "least_batch", 1) for s in stages)
        for index in indices:
            weight = _ROW_WEIGHT + characters_in(values[index])
            if len(batch) == most_rows or (len(batch) >= least_rows and total + weight > self._batch_weight):
                yield batch, total
                batch, total = [], 0
            batch.append(index)
            total += weight
        if batch:
            yield batch, total

    def _drop_chunks(self, shard: Shard) -> None:
        """An earlier run's shard may have begun at the same row and gone further, so its chunks stay."""
        for chunk in self._checkpoints.chunks_of_shard(shard.start) if self._journal.output else ():
            if chunk.start + chunk.rows <= shard.start + shard.rows:
                self._journal.delete(chunk.name)


class LocalExecutor:
    """Runs jobs in this process."""

    def __init__(self, journal: Journal) -> None:
        self._journal = journal

    def map(self, function: Callable[[Journal, Item], Result], items: Sequence[Item]) -> Iterator[Result]:
        """`function(journal, item)` for each item, in order."""
        return (function(self._journal, item) for item in items)

    def sizing(self, job: Job) -> Sizing:
        """Results that go to a terminal or a pipe come a batch at a time."""
        return Sizing(1, math.inf, math.inf if self._journal.output else job.stages[0].batch_size)

    def run(
        self, job: Job, shards: Sequence[Shard], advance: Callable[[int], None]
    ) -> Generator[Part, None, None]:
        """Each shard's part, in order."""
        worker = ShardWorker(job, self._journal, 0, len(job.stages))
        for shard in shards:
            part = worker(shard, advance)
            assert isinstance(part, Part)
            yield part
