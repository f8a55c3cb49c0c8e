"""The finished parcels of a run, kept beside its output until that is written, so that a rerun goes on."""

import json
import logging
import re
import uuid
from bisect import bisect_right
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from zhupi.errors import InputError
from zhupi.formats.arrow import from_dict, to_table
from zhupi.inference.chunks import Parcel, Shelf
from zhupi.inference.stage import Stages
from zhupi.storage.atomic import claimed_until_empty, remove
from zhupi.storage.location import Location
from zhupi.storage.versioned import parse_versioned

log = logging.getLogger(__name__)

FORMAT_VERSION = 1
_OWNER = "journal.json"
_SHARD = re.compile(r"(?P<identity>\w+)/(?P<stage>[\w-]+)\.(?P<start>\d+)\.(?P<rows>\d+)\.parquet")


@contextmanager
def journal_for(output: str, identity: str) -> Iterator["Journal"]:
    """Holds the output against other runs. `identity` is a digest of all that decides the results."""
    folder = str(Location(output).sibling(".{}.unfinished"))
    if Location(folder).is_uri:
        yield Journal(output, folder, identity[:32])
        Location(folder).delete()
        return
    with claimed_until_empty(Path(folder), output) as empty:
        _remove_partial_files(Path(output).resolve())
        journal = Journal(output, folder, identity[:32])
        try:
            yield journal
        except BaseException:
            if journal.is_empty:
                empty()
            raise
        empty()


def _remove_partial_files(output: Path) -> None:
    """A kill leaves one."""
    for path in output.parent.iterdir():
        if re.fullmatch(rf"\.{re.escape(output.name)}\.\d+\.partial", path.name):
            remove(path)


class Journal:
    def __init__(self, output: str, folder: str, identity: str) -> None:
        self._output, self._folder, self._identity = output, folder, identity
        names, self._owner = Location(folder).files(), str(Location(folder) / _OWNER)
        if _OWNER in names:
            parse_versioned(Location(self._owner).read_bytes(), self._owner, FORMAT_VERSION)
        self._claim = json.dumps({"format_version": FORMAT_VERSION, "run": uuid.uuid4().hex}).encode()
        Location(self._owner).write_bytes(self._claim)
        found = list(filter(None, map(_SHARD.fullmatch, names)))
        self._shards = [
            (s["stage"], int(s["start"]), int(s["rows"])) for s in found if s["identity"] == identity
        ]
        self.is_empty = not found
        self.resumed_rows = 0
        if found and not self._shards:
            log.warning("%s: an unfinished run had another input, model or settings; starting anew", output)

    def adopt(self, stages: Stages, results: Parcel) -> None:
        """Take in rows that were finished and stored elsewhere, before the shelf is made."""
        last = stages[-1]
        if not any(start <= results.start < start + rows for start, rows in self._spans_of(last.name)):
            self.save(last.name, last.output_type, results)
            self._shards.append((last.name, results.start, len(results.rows)))

    def save(self, stage: str, record_type: type, results: Parcel) -> None:
        self.check_owner()
        sink = pa.BufferOutputStream()
        pq.write_table(to_table(results.rows, record_type), sink, write_page_checksum=True)
        Location(self.place(stage, results.start, len(results.rows))).write_bytes(
            sink.getvalue().to_pybytes()
        )
        self.is_empty = False

    def shelf(self, stages: Stages) -> Shelf:
        last, spans, end = stages[-1], {}, 0
        for start, rows in sorted(self._spans_of(last.name)):
            if start >= end and self._is_whole(self.place(last.name, start, rows), rows):
                spans[start], end = rows, start + rows
        self.resumed_rows = sum(spans.values())
        if spans:
            log.info("Going on after %s finished rows", f"{self.resumed_rows:,}")
        return _StoredShelf(self, last.name, last.output_type, spans)

    def place(self, stage: str, start: int, rows: int) -> str:
        return str(Location(self._folder) / f"{self._identity}/{stage}.{start}.{rows}.parquet")

    def check_owner(self) -> None:
        """Object storage has no locks, so the run that started last wins, and the other stops."""
        if Location(self._folder).is_uri and (
            not Location(self._owner).kind() or Location(self._owner).read_bytes() != self._claim
        ):
            raise InputError(f"{self._output}: a later run has taken this output over; use its result")

    def _spans_of(self, stage: str) -> Iterator[tuple[int, int]]:
        return ((start, rows) for name, start, rows in self._shards if name == stage)

    @staticmethod
    def _is_whole(place: str, rows: int) -> bool:
        try:
            return len(_read(place)) == rows
        except (OSError, pa.ArrowException):
            return False


class _StoredShelf(Shelf):
    def __init__(self, journal: Journal, stage: str, record_type: type, spans: dict[int, int]) -> None:
        super().__init__()
        self._journal, self._stage, self._type = journal, stage, record_type
        self._spans, self._starts = spans, list(spans)

    def holds(self, row: int) -> bool:
        index = bisect_right(self._starts, row) - 1
        return index >= 0 and row < self._starts[index] + self._spans[self._starts[index]]

    def put(self, results: Parcel) -> None:
        self._journal.save(self._stage, self._type, results)
        super().put(results)

    def take(self, start: int) -> list[Any]:
        if start not in self._spans:
            return super().take(start)
        table = _read(self._journal.place(self._stage, start, self._spans[start]))
        return [from_dict(row, self._type) for row in table.to_pylist()]


def _read(place: str) -> pa.Table:
    return pq.ParquetFile(
        pa.BufferReader(Location(place).read_bytes()), page_checksum_verification=True
    ).read()
