"""Correcting files: read, run on an engine, write."""

import logging
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass
from typing import Any

import pyarrow as pa

from zhupi.api.engines import Placement
from zhupi.api.inputs import Inputs
from zhupi.config.steps import CorrectStep
from zhupi.formats.arrow import schema_of, to_dict
from zhupi.formats.destination import is_standard_output
from zhupi.formats.read import Reader
from zhupi.formats.rows import Row, kept_name
from zhupi.formats.text import read_clean_lines
from zhupi.formats.write import Layout, Writer
from zhupi.gec.corrector import CorrectStage, rejected
from zhupi.gec.records import Correction, Text
from zhupi.progress import Progress, silent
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
    protected = list(read_clean_lines(step.protect)) if step.protect else []
    if text is None:
        source = Inputs(reader, step.input_format, writer.format == "para").rows(step.inputs)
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

        def fault(row: Row) -> str | None:
            return row.error or stage.fault(row.fields.get(step.column))

        with placement.runner(characters >= RAY_FROM_CHARACTERS) as run:
            accepted = (Text(row.fields[step.column]) for row in rows if not fault(row))
            with closing(run(stage, accepted)) as results:
                pairs = (
                    (
                        row,
                        rejected(row.fields.get(step.column), why) if (why := fault(row)) else next(results),
                    )
                    for row in rows
                )
                progress("Correcting", 0, len(rows))
                records = _records(pairs, summary, lambda: progress("Correcting", summary.rows, len(rows)))
                if show:
                    for record in records:
                        show(record, _output_name(step.column, ()))
                else:
                    types = {_output_name(name, reader.types): found for name, found in reader.types.items()}
                    writer.write(records, Layout(_output_name(step.column, ()), "corrected", _ADDED, types))
    return summary


def _output_name(name: str, names: Iterable[str]) -> str:
    return kept_name(name, _ADDED.names, list(names))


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
