"""Running a job: the driver hands out the unfinished shards, and a worker turns each into a part."""

import logging
import math
import pickle
import time
import uuid
from collections import Counter
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import closing
from functools import cached_property, partial
from typing import Any, NamedTuple, Protocol, TypeVar

from zhupi.errors import InputError
from zhupi.formats.rows import batched
from zhupi.inference.effort import Effort, PoolSize
from zhupi.inference.journal import Journal
from zhupi.inference.kept import Known, find_known, keep, kept_results
from zhupi.inference.scan import Source, Split, read_split, store_rows
from zhupi.inference.shards import Job, Numbering, Part, Shard, finished_parts, save_part, work_folder
from zhupi.inference.stage import Rejection, Stages, load_all
from zhupi.models.threads import thread_count
from zhupi.progress import Progress, counted, silent, tallying

log = logging.getLogger(__name__)

_SHARD_CHARACTERS = 20_000
_SHARDS_A_WORKER = 4
"""An input that would give fewer is cut finer, so that every worker gets some of it."""
_REUSED_A_TASK = 16
_WARM_UP_SHARE = 8
"""One in so many rows of a worker's first shard."""

Item = TypeVar("Item")
Result = TypeVar("Result")


class Executor(Protocol):
    """Where jobs run: in this process, or on Ray Data."""

    def map(self, function: Callable[[Journal, Item], Result], items: Sequence[Item]) -> Iterator[Result]:
        """`function(journal, item)` for each item, in order. It needs no model, and may run twice."""

    def workers(self, job: Job) -> int:
        """How many workers the job can have."""

    def pool_sizes(self, job: Job) -> list[PoolSize]:
        """The pools that a large job would begin with, in the order of its stages."""

    def run(
        self, job: Job, shards: Sequence[Shard], advance: Callable[[int], None]
    ) -> Generator[Part, None, None]:
        """Each shard's part, in any order. `advance` is told of further rows that are done."""


def refuse_other_work(journal: Journal, identity: str, overwrite: bool) -> None:
    """Raises `InputError` if the journal holds only work of other settings, unless that may be discarded."""
    folders = journal.work_folders()
    if folders and work_folder(identity) not in folders:
        _start_anew(journal, overwrite)


def resume(journal: Journal, job: Job, splits: Sequence[Split], overwrite: bool) -> list[Part]:
    """The parts that earlier runs of the job have finished.

    Raises:
        InputError: Some were made from other input, and may not be discarded.
    """
    parts, stale = finished_parts(journal, job, Numbering(splits))
    if stale:
        _start_anew(journal, overwrite)
        journal.delete(work_folder(job.identity))
        return []
    if parts:
        log.info("Going on after %s", counted(sum(part.rows for part in parts), "finished row"))
    return parts


def reuse(
    executor: Executor,
    journal: Journal,
    job: Job,
    splits: Sequence[Split],
    finished: Sequence[Part],
    progress: Progress = silent,
) -> list[Part]:
    """The `finished` parts, and new ones for the other rows whose results were kept. It loads no model."""
    numbering = Numbering(splits)
    # A part whose file has been renamed still has the old name in it.
    finished = [
        part
        for part in finished
        if part.notes.get("origins") in (None, numbering.shard(part.start, part.start + part.rows).origins)
    ]
    found = find_known(journal, job, numbering, finished)
    tasks = batched([(numbering.shard(known.start, known.end), known) for known in found], _REUSED_A_TASK)
    total = sum(known.end - known.start for known in found)
    reused: list[Part] = []
    done = 0
    for parts in executor.map(partial(_encode_known, job), list(tasks)):
        reused += parts
        done += sum(part.rows for part in parts)
        progress("Reusing", done, total)
    if reused:
        log.info("Reusing the results of %s from an earlier run", counted(done, "row"))
    return sorted([*finished, *reused], key=lambda part: part.start)


def _encode_known(job: Job, journal: Journal, shards: Sequence[tuple[Shard, Known]]) -> list[Part]:
    worker = ShardWorker(job, journal, 0, len(job.stages))
    parts = []
    for shard, known in shards:
        if kept := kept_results(journal, job, known):
            read = worker.read(shard)
            pairs = zip(read.values, kept, strict=True)
            values = [value if isinstance(value, Rejection) else result for value, result in pairs]
            if all(values):
                parts.append(worker.finish(read._replace(values=values)))
    return parts


def _start_anew(journal: Journal, overwrite: bool) -> None:
    reason = f"{journal.output}: an unfinished run had another input, model, setting or release of zhupi"
    if not overwrite:
        raise InputError(
            f"{reason}; restore that to go on with it, choose another output, or discard it with --overwrite"
        )
    log.warning("%s; starting anew", reason)


def run_job(
    executor: Executor,
    journal: Journal,
    job: Job,
    splits: Sequence[Split],
    finished: Sequence[Part] = (),
    label: str = "",
    progress: Progress = silent,
) -> Generator[Part, None, None]:
    """Every part in the order of the rows, each as soon as it and those before it are there.

    The rows of the `finished` parts are not done again.
    """
    numbering = Numbering(splits)
    waiting = {part.start: part for part in finished}
    done = sum(part.rows for part in finished)
    given = 0

    def advance(rows: int) -> None:
        nonlocal done
        done += rows
        progress(label, done, numbering.rows)

    def ready() -> Iterator[Part]:
        nonlocal given
        while given in waiting:
            part = waiting.pop(given)
            given += part.rows
            yield part

    advance(0)
    yield from ready()
    if done < numbering.rows:
        progress(label, done, numbering.rows, "waiting for the first results")
        shards = numbering.plan(finished, *_shard_size(job, splits, executor.workers(job), journal))
        with closing(executor.run(job, shards, advance)) as parts:
            for part in parts:
                waiting[part.start] = part
                yield from ready()
    assert given == numbering.rows


def _shard_size(job: Job, splits: Sequence[Split], workers: int, journal: Journal) -> tuple[float, float]:
    """The most characters and the most rows."""
    characters = max(job.shard_characters, 1)
    if workers > 1:
        fair_share = sum(split.weight for split in splits) / (_SHARDS_A_WORKER * workers)
        return min(characters, fair_share), math.inf
    if journal.output:
        return characters, math.inf
    # Results that go to a terminal or a pipe come a batch at a time.
    return characters, job.stages[0].batch_size


def results_of(
    executor: Executor, journal: Journal, stages: Stages, rows: Iterable[Any]
) -> Generator[Any, None, None]:
    """Each row's result, in order, for rows that the driver already has."""
    job = Job(Source(), stages, uuid.uuid4().hex, _pickled, _SHARD_CHARACTERS)
    with closing(run_job(executor, journal, job, store_rows(journal, rows))) as parts:
        for part in parts:
            yield from pickle.loads(journal.read(part.name))
            journal.delete(part.name)


def _pickled(start: int, rows: Sequence[Any], results: Sequence[Any]) -> tuple[bytes, dict[str, Any]]:
    return pickle.dumps(results), {}


class ReadShard(NamedTuple):
    """A shard on its way from one stage to the next."""

    shard: Shard
    rows: list[Any]
    values: list[Any]
    """For each row, what the next stage takes, or its `Rejection`."""
    tally: Counter[str]
    """What the stages have counted on the way, such as tokens."""
    efforts: tuple[Effort, ...] = ()


class ShardWorker:
    """Runs the stages of a job from `first` up to `end` on shards. It loads their models when it needs them.

    Ray Data gives each stage its own workers, and in process one worker runs them all.
    """

    def __init__(self, job: Job, journal: Journal, first: int, end: int) -> None:
        self._job = job
        self._journal = journal
        self._stages = job.stages[first:end]
        self._is_last = end == len(job.stages)
        self._is_cold = job.warms_up
        self._last_split: tuple[Split, list[Any]] | None = None

    @cached_property
    def work(self) -> Callable[[list[Any]], list[Any]]:
        """The loaded stages."""
        return load_all(self._stages)

    def __call__(
        self, given: Shard | ReadShard, advance: Callable[[int], None] = lambda rows: None
    ) -> ReadShard | Part:
        """The shard for the next stage, or after the last one its part. `advance` counts finished rows."""
        read = given if isinstance(given, ReadShard) else self.read(given)
        accepted = [index for index, value in enumerate(read.values) if not isinstance(value, Rejection)]
        advance(len(read.rows) - len(accepted))
        warm_up = 0
        if self._is_cold and len(accepted) > 1:
            warm_up = math.ceil(len(accepted) / _WARM_UP_SHARE)
            self._is_cold = False
        if accepted:
            _ = self.work  # Loading is no part of the effort.
        with tallying(read.tally):
            self._compute(read.values, accepted[:warm_up], advance)
            began = time.time()
            self._compute(read.values, accepted[warm_up:], advance)
        done = self.finish(read) if self._is_last else read
        names = "+".join(stage.name for stage in self._stages)
        return done._replace(
            efforts=(*read.efforts, Effort.until_now(names, began, len(read.rows) - warm_up))
        )

    def finish(self, read: ReadShard) -> Part:
        """Store the part of a shard whose values are results."""
        job = self._job
        results = [value.result if isinstance(value, Rejection) else value for value in read.values]
        content, notes = job.encode(read.shard.start, read.rows, results)
        if read.tally:
            notes["summary"] = notes.get("summary", {}) | {"tally": dict(read.tally)}
        if job.kept_as:
            # A model's own failure may pass, as a server's does.
            lasting = [None if result.error else result for result in results]
            notes |= {"kept": keep(self._journal, job, read.shard, lasting), "origins": read.shard.origins}
        return save_part(self._journal, job, read.shard, content, notes)

    def _compute(self, values: list[Any], indexes: Sequence[int], advance: Callable[[int], None]) -> None:
        for batch in batched(indexes, self._stages[0].batch_size):
            for index, result in zip(batch, self.work([values[index] for index in batch]), strict=True):
                values[index] = result
            advance(len(batch))

    def read(self, shard: Shard) -> ReadShard:
        """The shard with its rows, as the first stage takes them."""
        rows = []
        for split, start, end in shard.slices:
            if not self._last_split or self._last_split[0] != split:
                self._last_split = split, read_split(self._journal, self._job.source, split)
            rows += self._last_split[1][start:end]
        admit = self._job.admit
        return ReadShard(shard, rows, [admit(row) if admit else row for row in rows], Counter())


class LocalExecutor:
    """Runs jobs in this process."""

    def __init__(self, journal: Journal) -> None:
        self._journal = journal

    def map(self, function: Callable[[Journal, Item], Result], items: Sequence[Item]) -> Iterator[Result]:
        """`function(journal, item)` for each item, in order."""
        return (function(self._journal, item) for item in items)

    def workers(self, job: Job) -> int:
        """This process alone."""
        return 1

    def pool_sizes(self, job: Job) -> list[PoolSize]:
        """This process, with one GPU if it uses any."""
        return [PoolSize(1, thread_count(), 1)]

    def run(
        self, job: Job, shards: Sequence[Shard], advance: Callable[[int], None]
    ) -> Generator[Part, None, None]:
        """Each shard's part, in order."""
        worker = ShardWorker(job, self._journal, 0, len(job.stages))
        for shard in shards:
            part = worker(shard, advance)
            assert isinstance(part, Part)
            yield part
