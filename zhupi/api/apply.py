"""A model over files: read, run on an engine, write."""

import logging
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from typing import Any, Protocol

import pyarrow as pa

from zhupi.api.engines import Placement
from zhupi.formats.arrow import schema_of, to_dict
from zhupi.formats.read import Reader
from zhupi.formats.rows import Row, kept_name
from zhupi.formats.write import Layout, Writer
from zhupi.progress import Progress
from zhupi.stage import Chain, Runner, around_rejections
from zhupi.storage import Spool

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

    def __str__(self) -> str:
        rejected = [f"{self.rejected:,} rejected"] if self.rejected else []
        return ", ".join([f"{self.rows:,} rows", *self.details(), *rejected])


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

    def rows(self) -> Iterable[Row]: ...

    def values(self, row: Row) -> Sequence[Any]:
        """What the chain accepts."""

    def chain(self) -> Chain: ...


def apply_to_files(job: Job, placement: Placement, progress: Progress, show: Show | None) -> Summary:
    characters = 0
    # All input is read before the model is loaded, so that a bad file fails at once and costs no work.
    with Spool[Row]() as rows:
        for row in job.rows():
            characters += sum(len(value) for value in job.values(row) if isinstance(value, str))
            rows.add(row)
        chain = job.chain()
        added = pa.schema([("row", pa.int64()), *schema_of(chain.stages[-1].output_type)])
        first = next(iter(rows)).fields if len(rows) else ()
        columns = [kept_name(column, added.names, first) for column in job.columns]
        # Ray assigns GPUs itself, so a numbered one means this process.
        is_large = characters >= job.ray_from_characters and ":" not in chain.stages[0].device
        with placement.runner(is_large) as run, closing(_results(job, rows, chain, run)) as results:
            progress(job.label, 0, len(rows))
            pairs = zip(rows, results, strict=True)
            records = _records(
                pairs, set(added.names), job.summary, lambda: progress(job.label, job.summary.rows, len(rows))
            )
            if show:
                for record in records:
                    show(record, columns)
            else:
                declared = job.reader.types
                types = {kept_name(name, added.names, declared): kinds for name, kinds in declared.items()}
                job.writer.write(records, Layout(columns, job.result, added, types))
    return job.summary


def _results(job: Job, rows: Spool[Row], chain: Chain, run: Runner) -> Generator[Any, None, None]:
    admitted = (chain.admit(job.values(row), row.error) for row in rows)
    return around_rejections(admitted, partial(run, chain.stages))


def _records(
    pairs: Iterable[tuple[Row, Any]], added: set[str], summary: Summary, advance: Callable[[], None]
) -> Iterator[Record]:
    for row, result in pairs:
        kept = {kept_name(name, added, row.fields): value for name, value in row.fields.items()}
        yield {"row": summary.rows, **kept, **to_dict(result)}
        summary.count(result)
        if result.error and summary.rejected <= _WARNINGS:
            log.warning("%s: %s", row.place, result.error)
        advance()
