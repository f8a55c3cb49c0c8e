"""The finished rows in a journal of 0.1.0 or 0.2.0, filed again as today's parts.

Version 0.1.0 stored only results, in Parquet files that numbered the rows that it had not rejected. Version
0.2.0 stored parts with markers, and results for the shards under way. The results of any stage but the last
are no finished rows, and are passed over.
"""

import json
import logging
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import groupby
from typing import Any, NamedTuple

import pyarrow as pa

from zhupi.errors import DamagedFile
from zhupi.formats.arrow import from_dict
from zhupi.formats.parquet import from_bytes
from zhupi.inference.jobs import ShardWorker
from zhupi.inference.journal import Journal
from zhupi.inference.scan import Split
from zhupi.inference.shards import Job, Numbering, save_part, work_folder
from zhupi.inference.stage import Rejection

log = logging.getLogger(__name__)

FIRST = "0.1.0"
SECOND = "0.2.0"
_NAME = re.compile(
    r"\w+/(?:\d+/)?(?P<stage>[\w-]+)\.(?P<start>\d+)\.(?P<rows>\d+)(?P<crc>\.crc-\w+)?\.(?P<kind>parquet|json)"
)
_ROW = "_row"
"""The column with each result's row number. Version 0.1.0 lacks it, as its rows follow without a gap."""

Decode = Callable[[bytes, list[Any]], list[Any]]
"""From a part's content and its rows to their results."""


class OldFile(NamedTuple):
    """A file of results, or the marker of a part, for some of the rows from `start` up to `end`."""

    start: int
    end: int
    name: str
    version: str
    is_marker: bool


def old_files(journal: Journal, folder: str, stage: str) -> list[OldFile]:
    """What a stage of an earlier release left in a subfolder, or anywhere in the journal, in order."""
    files = []
    for name in journal.names(folder):
        found = _NAME.fullmatch(name)
        if found and found["stage"] == stage:
            version = SECOND if found["crc"] else FIRST
            is_marker = found["kind"] == "json"
            start = int(found["start"])
            files.append(OldFile(start, start + int(found["rows"]), name, version, is_marker))
    return sorted(files)


class Refiling:
    """Files an earlier release's rows under a job.

    Args:
        journal: Holds the old files, and takes the parts.
        job: Today's job.
        splits: Its input.
        complete: From the first stage's input and a stored result to today's, or to None to redo the row.
    """

    def __init__(
        self,
        journal: Journal,
        job: Job,
        splits: Sequence[Split],
        complete: Callable[[Any, Any], Any] = lambda item, result: result,
    ) -> None:
        self._journal = journal
        self._job = job
        self._numbering = Numbering(splits)
        self._reader = ShardWorker(job, journal, 0, len(job.stages))
        self._complete = complete

    def take(self, files: Sequence[OldFile], decode: Decode | None = None) -> None:
        """Refile files that number all rows. Parts are copied, unless `decode` reads their results back."""
        parts = [file for file in files if file.is_marker]
        for file in parts:
            self._take_part(file, decode)
        for file in files:
            if not file.is_marker:
                results = self.results_in(file)
                # A shard that was cut anew may have left results for rows that a part holds.
                for part in parts:
                    for number in range(max(part.start, file.start), min(part.end, file.end)):
                        results.pop(number, None)
                self.save(results, file.version)

    def _take_part(self, marker: OldFile, decode: Decode | None) -> None:
        shard = self._numbering.shard(marker.start, marker.end)
        stored = self._part_of(marker)
        if not stored:
            self._warn_of(marker)
        elif decode:
            results = decode(stored[0], self._reader.read(shard).rows)
            self.save(dict(enumerate(results, marker.start)), marker.version)
        else:
            save_part(self._journal, self._job, shard, *stored, marker.version)

    def _part_of(self, marker: OldFile) -> tuple[bytes, dict[str, Any]] | None:
        with suppress(OSError, DamagedFile):
            found = json.loads(self._journal.read(marker.name))
            if self._journal.location(found["part"]).exists():
                return self._journal.read(found["part"]), found["notes"]
        return None

    def results_in(self, file: OldFile) -> dict[int, Any]:
        """A file's results by their number. A damaged one has none, so that its rows are done again."""
        results = {}
        with suppress(OSError, ValueError, pa.ArrowException, DamagedFile):
            for number, row in enumerate(from_bytes(self._journal.read(file.name)).to_pylist(), file.start):
                number = row.pop(_ROW, number)
                results[number] = from_dict(row, self._job.stages[-1].output_type)
        # The checksums of 0.1.0 leave out the footer, which says how many rows there are.
        if file.end - 1 in results:
            return results
        self._warn_of(file)
        return {}

    def save(self, results: Mapping[int, Any], version: str) -> None:
        """Store results, by row number, as a part for each unbroken range of rows that they finish."""
        if not results:
            return
        whole = self._reader.read(self._numbering.shard(min(results), max(results) + 1))
        finished = []
        for number, (row, item) in enumerate(zip(whole.rows, whole.values, strict=True), whole.shard.start):
            if isinstance(item, Rejection):
                finished.append((number, row, item.result))
            elif number in results:
                finished.append((number, row, self._complete(item, results[number])))
            else:
                finished.append((number, row, None))
        for is_open, group in groupby(finished, key=lambda each: each[2] is None):
            if not is_open:
                numbers, rows, kept = zip(*group, strict=True)
                content, notes = self._job.encode(numbers[0], rows, kept)
                shard = self._numbering.shard(numbers[0], numbers[-1] + 1)
                save_part(self._journal, self._job, shard, content, notes, version)

    def items(self) -> Iterator[tuple[int, Any]]:
        """The number and the first stage's input of each row that is not rejected."""
        for shard in self._numbering.plan([], self._job.shard_characters):
            for number, item in enumerate(self._reader.read(shard).values, shard.start):
                if not isinstance(item, Rejection):
                    yield number, item

    def _warn_of(self, file: OldFile) -> None:
        log.warning("%s: %s is damaged, so its rows are redone", self._journal.output, file.name)


def take_over_step(journal: Journal, job: Job, splits: Sequence[Split]) -> None:
    """Refile the rows of a step whose identity is what it was, and which rejects none."""
    files = old_files(journal, work_folder(job.identity), job.stages[-1].name)
    Refiling(journal, job, splits).take(files)
    for file in files:
        journal.delete(file.name)
