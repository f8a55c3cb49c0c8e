"""Correcting files: read, run on an engine, write."""

import logging
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass
from typing import Any

import pyarrow as pa

from zhupi.api.engines import Placement
from zhupi.api.inputs import Inputs
from zhupi.config.steps import CorrectStep
from zhupi.errors import InputError
from zhupi.formats.arrow import schema_of, to_dict
from zhupi.formats.destination import is_standard_output
from zhupi.formats.locations import list_files
from zhupi.formats.read import Reader
from zhupi.formats.rows import Row, kept_name
from zhupi.formats.text import read_clean_lines
from zhupi.formats.write import Layout, Writer
from zhupi.gec.corrector import CorrectStage, rejected
from zhupi.gec.records import Correction, Text
from zhupi.progress import Progress, silent
from zhupi.stage import Runner
from zhupi.storage import Spool

log = logging.getLogger(__name__)

RAY_FROM_CHARACTERS = 300_000
"""Minutes of work for a laptop. Below it, Ray's start would be a large part of the time."""
_ADDED = pa.schema([("row", pa.int64()), *schema_of(Correction)])
_WARNINGS = 5

Record = dict[str, Any]


@dataclass
class Summary:
    rows: int = 0
    changed: int = 0
    edits: int = 0
    rejected: int = 0

    def __str__(self) -> str:
        done = f"{self.rows:,} rows, {self.edits:,} edits in {self.changed:,} of them"
        return f"{done}, {self.rejected:,} rejected" if self.rejected else done


def correct_files(
    step: CorrectStep,
    placement: Placement,
    progress: Progress = silent,
    text: str | None = None,
    show: Callable[[Record, str], None] | None = None,
) -> Summary:
    """`text` stands in for the inputs. `show`, for the writer, gets each record and its column."""
    writer = Writer(step.output, step.output_format, step.overwrite)
    reader = Reader(step.column, step.encoding, step.max_json_depth)
    protected = _read_terms(step.protect, step.encoding) if step.protect else []
    if text is None:
        source = Inputs(reader, step.input_format, writer.format == "para").rows(
            list_files(step.inputs, step.output)
        )
    else:
        source = iter([Row({step.column: text}, "--text")])
    prints_one_text = text is not None and is_standard_output(step.output) and writer.format == "txt"
    summary, characters = Summary(), 0
    # All input is read before the model is loaded, so that a bad file fails at once and costs no work.
    with Spool[Row]() as rows:
        for row in source:
            if not show and not prints_one_text:
                writer.check(row, step.column)
            characters += len(value) if isinstance(value := row.fields.get(step.column), str) else 0
            rows.add(row)
        stage = CorrectStage.describe(step, protected)

        column = kept_name(step.column, _ADDED.names, next(iter(rows)).fields if len(rows) else ())
        # Ray assigns GPUs itself, so a numbered one means this process.
        with placement.runner(characters >= RAY_FROM_CHARACTERS and ":" not in step.device) as run:
            progress("Correcting", 0, len(rows))
            with closing(_results(rows, step.column, stage, run)) as pairs:
                records = _records(pairs, summary, lambda: progress("Correcting", summary.rows, len(rows)))
                if show:
                    for record in records:
                        show(record, column)
                else:
                    types = {
                        kept_name(name, _ADDED.names, reader.types): t for name, t in reader.types.items()
                    }
                    writer.write(records, Layout(column, "corrected", _ADDED, types))
    return summary


def _read_terms(path: str, encoding: str | None) -> list[str]:
    """The list need not be in the input's encoding, but that is the best guess where its own is unclear."""
    try:
        return list(read_clean_lines(path))
    except InputError:
        if encoding is None:
            raise
        return list(read_clean_lines(path, encoding))


def _results(
    rows: Spool[Row], column: str, stage: CorrectStage, run: Runner
) -> Generator[tuple[Row, Correction], None, None]:
    """Only sound rows go to the engine, as Arrow cannot hold the others."""

    def fault(row: Row) -> str | None:
        return row.error or stage.fault(row.fields.get(column))

    with closing(run(stage, (Text(row.fields[column]) for row in rows if not fault(row)))) as results:
        for row in rows:
            reason = fault(row)
            yield row, rejected(row.fields.get(column), reason) if reason else next(results)


def _records(
    pairs: Iterable[tuple[Row, Correction]], summary: Summary, advance: Callable[[], None]
) -> Iterator[Record]:
    added = set(_ADDED.names)
    for row, result in pairs:
        kept = {kept_name(name, added, row.fields): value for name, value in row.fields.items()}
        yield {"row": summary.rows, **kept, **to_dict(result)}
        summary.rows += 1
        summary.changed += bool(result.edits)
        summary.edits += len(result.edits)
        summary.rejected += bool(result.error)
        if result.error and summary.rejected <= _WARNINGS:
            log.warning("%s: %s", row.place, result.error)
        advance()
