"""A folder of prepared data: Parquet shards, a report, and for some tasks rows held out."""

import mmap
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from fnmatch import fnmatch
from itertools import chain
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from zhupi.errors import InputError, first_line
from zhupi.settings import Settings
from zhupi.storage.cache import local_copy
from zhupi.storage.checksums import checksums_in, damaged_files
from zhupi.storage.fingerprints import fingerprint
from zhupi.storage.location import Location
from zhupi.storage.outputs import SHARD_NAME, Changes, Kind
from zhupi.storage.temporary import no_temporary_space
from zhupi.storage.versioned import read_versioned, write_json

FORMAT_VERSION = 1
REPORT, DEV, TABLES = "_report.json", "_dev.parquet", "_tables.json"
"""The underscore makes Parquet readers pass over them."""
PREPARED = Kind(
    "prepared data",
    "prepared data",
    changes=Changes.DAMAGE,
    files=rf"{SHARD_NAME}|{REPORT}|{DEV}|{TABLES}",
)
_AGAIN = "run the step that prepares it again"
_BATCH_ROWS = 16_384


class Preparation(Settings):
    """The base of the settings of every step that writes prepared data."""

    output: str

    def inputs(self) -> list[str]:
        """The files whose change outdates the output."""
        raise NotImplementedError

    def fingerprint(self) -> str:
        """A digest of the settings and the inputs."""
        settings = self.model_dump_json(exclude={"output"}, exclude_defaults=True)
        return fingerprint(settings, self.inputs(), separator=b"")


def write_report(folder: Path, settings: Preparation, findings: Mapping[str, Any]) -> None:
    """Write the report of a folder whose other files are finished: `findings`, its origin and checksums."""
    made_from = {"settings": settings.model_dump(), "checksums": checksums_in(folder)}
    write_json(folder / REPORT, {"format_version": FORMAT_VERSION, **findings, **made_from})


def read_report(folder: str | Path) -> dict[str, Any]:
    """The report of a folder of prepared data. Raises `InputError` if it is missing or damaged."""
    if not (report := local_copy(str(Location(folder) / REPORT))).is_file():
        raise InputError(f"{folder}: holds no prepared data; run the pipeline's prepare step first")
    return read_versioned(report, FORMAT_VERSION, remedy=_AGAIN)


def checked_copy(folder: str | Path, pattern: str) -> Path:
    """The folder on this machine. Raises `InputError` if a file in it that matches `pattern` is damaged."""
    # What zhupi 0.1 prepared has no checksums.
    copy, recorded = local_copy(folder), read_report(folder).get("checksums", {})
    if damaged := damaged_files(
        copy, {name: crc for name, crc in recorded.items() if fnmatch(name, pattern)}
    ):
        raise InputError(f"{folder}: its file {damaged[0]} is damaged or missing; {_AGAIN}")
    return copy


def read_prepared(folder: str | Path) -> pa.Table:
    """Rows with a `length` column, which batching goes by.

    They are mapped from a temporary file, so the system keeps in memory only what it has room for.
    """
    expected, batches = read_report(folder)["rows"], _batches(folder)
    table = _mapped(first, batches) if (first := next(batches, None)) else pa.table({})
    if len(table) != expected:
        raise InputError(f"{folder}: has {len(table):,} of its {expected:,} rows; prepare it again")
    return table


def _batches(folder: str | Path) -> Iterator[pa.RecordBatch]:
    try:
        for shard in sorted(checked_copy(folder, "*").glob("part-*.parquet")):
            yield from pq.ParquetFile(shard, page_checksum_verification=True).iter_batches(_BATCH_ROWS)
    except (OSError, pa.ArrowException) as error:
        raise InputError(f"{folder}: cannot be read ({first_line(error)}); prepare it again") from None


def _mapped(first: pa.RecordBatch, rest: Iterable[pa.RecordBatch]) -> pa.Table:
    try:
        with tempfile.TemporaryFile() as file:
            with pa.ipc.new_stream(file, first.schema) as writer:
                for batch in chain([first], rest):
                    writer.write(batch)
            file.flush()
            mapping = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
    except OSError as error:
        raise no_temporary_space(error) from None
    return pa.ipc.open_stream(pa.py_buffer(mapping)).read_all()


def read_dev(folder: str | Path) -> list[dict[str, Any]]:
    """The rows that were held out. Raises `InputError` if they are damaged."""
    try:
        return pq.ParquetFile(checked_copy(folder, DEV) / DEV).read().to_pylist()
    except (OSError, pa.ArrowException) as error:
        raise InputError(
            f"{folder}: cannot be read ({first_line(error)}); remove it and prepare again"
        ) from None
