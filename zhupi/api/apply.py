"""A model over files: read, run on an engine, write."""

import hashlib
import json
import logging
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass
from functools import partial
from typing import Any, Protocol

import pyarrow as pa

from zhupi.api.manifest import describe, manifest_place, write_manifest
from zhupi.api.stamps import digest_of
from zhupi.config.files import FileStep
from zhupi.formats.arrow import schema_of, to_dict
from zhupi.formats.destination import is_stored
from zhupi.formats.read import Reader
from zhupi.formats.rows import Row, kept_name, result_record
from zhupi.formats.write import Layout, Writer
from zhupi.inference.journal import Journal, journal_for
from zhupi.inference.stage import Chain, Rejection, around_rejections
from zhupi.pipeline.engines import Engine
from zhupi.progress import Progress, counted
from zhupi.storage.location import Location
from zhupi.storage.temporary import DiskList

log = logging.getLogger(__name__)

_WARNINGS = 5

Record = dict[str, Any]
Show = Callable[[Record, Sequence[str]], None]
"""Takes the writer's place, and gets each record and the names of its input columns."""


@dataclass
class Summary:
    rows: int = 0
    rejected: int = 0

    def count(self, result: Any) -> None:
        self.rows += 1
        self.rejected += bool(result.error)

    def details(self) -> list[str]:
        return []

    def figures(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if isinstance(value, int | dict)}

    def __str__(self) -> str:
        rejected = [f"{self.rejected:,} rejected"] if self.rejected else []
        return ", ".join([counted(self.rows, "row"), *self.details(), *rejected])


class Job(Protocol):
    """What differs from one model command to the next."""

    label: str
    result: str
    """The field that the line formats write."""
    ray_from_characters: int
    """Minutes of work for a laptop. Below it, Ray's start would be a large part of the time."""
    columns: Sequence[str]
    reader: Reader
    writer: Writer
    summary: Summary

    @property
    def step(self) -> FileStep: ...

    def rows(self) -> Iterable[Row]: ...

    def values(self, row: Row) -> Sequence[Any]:
        """What the chain accepts."""

    def chain(self) -> Chain: ...


def apply_to_files(job: Job, engine: Engine, progress: Progress, show: Show | None) -> Summary:
    characters, started, step = 0, time.monotonic(), job.step
    # All input is read before the model is loaded, so that a bad file fails at once and costs no work.
    with DiskList[Row]() as rows, DiskList[Any]() as admitted, ExitStack() as stack:
        for row in job.rows():
            characters += sum(len(value) for value in job.values(row) if isinstance(value, str))
            rows.add(row)
            progress("Reading", len(rows), None)
        chain, digest, journal = job.chain(), hashlib.sha256(), None
        for row in rows:
            admitted.add(item := chain.admit(job.values(row), row.error))
            if not isinstance(item, Rejection):
                digest.update(ascii([field for field in vars(item).items() if field[1]]).encode())
        if step.output and is_stored(step.output):
            made_by = {"stages": describe(chain.stages), "input_sha256": digest.hexdigest()}
            journal = stack.enter_context(journal_for(step.output, digest_of([], json.dumps(made_by))))
            # Another run may have finished while this one was reading.
            job.writer.check()
        is_large = characters >= job.ray_from_characters
        with (
            engine.runner(is_large, journal, step.pools, chain.stages[0].device) as run,
            closing(around_rejections(admitted, partial(run, chain.stages))) as results,
        ):
            _deliver(job, rows, chain, results, progress, show, journal)
        if step.output and journal:
            if is_large or engine.uses_ray(bool(step.pools)) or journal.resumed_rows:
                timing = {"resumed_rows": journal.resumed_rows, "seconds": round(time.monotonic() - started)}
                content = {
                    "summary": job.summary.figures() | timing,
                    "settings": step.model_dump(mode="json"),
                }
                log.info("Manifest: %s", write_manifest(step.output, content | made_by))
            else:
                Location(manifest_place(step.output)).delete()
    return job.summary


def _deliver(
    job: Job,
    rows: DiskList[Row],
    chain: Chain,
    results: Iterable[Any],
    progress: Progress,
    show: Show | None,
    journal: Journal | None,
) -> None:
    added = pa.schema([("row", pa.int64()), *schema_of(chain.stages[-1].output_type)])
    first = next(iter(rows)).fields if len(rows) else ()
    columns = [kept_name(column, added.names, first) for column in job.columns]

    def advance() -> None:
        progress(job.label, max(job.summary.rows, journal.resumed_rows if journal else 0), len(rows))

    def records() -> Iterator[Record]:
        advance()
        yield from _records(zip(rows, results, strict=True), job.summary, advance)
        if journal:
            journal.check_owner()

    if show:
        for record in records():
            show(record, columns)
    else:
        declared = job.reader.types
        types = {kept_name(name, added.names, declared): kinds for name, kinds in declared.items()}
        job.writer.write(records(), Layout(columns, job.result, added, types))


def _records(
    pairs: Iterable[tuple[Row, Any]], summary: Summary, advance: Callable[[], None]
) -> Iterator[Record]:
    for row, result in pairs:
        yield result_record(summary.rows, row.fields, to_dict(result))
        summary.count(result)
        if result.error and summary.rejected <= _WARNINGS:
            log.warning("%s: %s", row.place, result.error)
        advance()
