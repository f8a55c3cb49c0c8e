"""A task's model over files: read the rows, run the chain on an engine, and write the results."""

import hashlib
import json
import logging
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any, ClassVar, Self

import pyarrow as pa

from zhupi.errors import InputError
from zhupi.formats.arrow import schema_of, to_dict
from zhupi.formats.destination import is_standard_output, is_stored
from zhupi.formats.listing import list_files
from zhupi.formats.rows import Row, kept_name, result_record
from zhupi.formats.write import Layout, Writer
from zhupi.inference.journal import journal_for
from zhupi.inference.stage import Rejection, around_rejections
from zhupi.steps.base import Context, Outcome, Step
from zhupi.steps.manifest import describe, manifest_place, model_folders, write_manifest
from zhupi.steps.provenance import fingerprint
from zhupi.steps.spec import FileSettings, Summary, TaskSpec
from zhupi.storage.location import Location
from zhupi.storage.temporary import DiskList

log = logging.getLogger(__name__)

_WARNINGS = 5

Record = dict[str, Any]
Show = Callable[[Record, Sequence[str]], None]
"""Takes the writer's place, and gets each record and the names of its input columns."""


class PredictStep(Step[FileSettings]):
    """Runs a task over files. `PredictStep.of(spec)` is the class for one task."""

    spec: ClassVar[TaskSpec[Any]]

    @classmethod
    def of(cls, spec: TaskSpec[Any]) -> type[Self]:
        """The step whose kind is `spec.predict_kind`."""
        return type(cls.__name__, (cls,), {"spec": spec, "settings_type": spec.file_settings})

    @classmethod
    def parse(cls, values: Any, origin: str) -> Self:
        step = super().parse(values, origin)
        if not (step.settings.inputs and step.settings.output):
            raise InputError(f"{origin}: give `inputs` and `output`")
        return step

    def inputs(self) -> Sequence[str | Path]:
        files = list_files(self.settings.inputs, self.output)
        return [*model_folders(self.settings.chain().stages), *files, *self.spec.other_inputs(self.settings)]

    def run(self, context: Context) -> Outcome:
        summary = predict(self.spec, self.settings, context)
        return Outcome(str(summary), not summary.rejected, summary.rejected)


def predict(
    spec: TaskSpec[Any],
    settings: FileSettings,
    context: Context,
    given: Row | None = None,
    show: Show | None = None,
) -> Summary:
    """Run a task over `settings.inputs`, or over the row that is `given`."""
    characters, started, step = 0, time.monotonic(), settings
    writer = Writer(step.output, step.format, step.overwrite or context.overwrite)
    reader, columns, summary = spec.reader(step), spec.columns(step), spec.summary_type()
    prints_one_text = given and is_standard_output(step.output) and step.format == "txt" and len(columns) == 1
    source: Iterable[Row] = (
        [given]
        if given
        else (
            row
            for file in list_files(step.inputs, step.output)
            for row in spec.read(reader, file, spec.format_of(file, step), step)
        )
    )
    with DiskList[Row]() as rows, DiskList[Any]() as admitted, ExitStack() as stack:
        for row in islice(source, spec.row_limit(step)):
            if not show and not prints_one_text and (misfit := spec.misfit(row, writer, step)):
                raise misfit
            characters += sum(len(v) for v in spec.values(row.fields, columns) if isinstance(v, str))
            rows.add(row)
            context.progress("Reading", len(rows), None)
        chain, digest, journal = step.chain(), hashlib.sha256(), None
        for row in rows:
            admitted.add(item := chain.admit(spec.values(row.fields, columns), row.error))
            if not isinstance(item, Rejection):
                digest.update(ascii([field for field in vars(item).items() if field[1]]).encode())
        if step.output and is_stored(step.output):
            made_by = {"stages": describe(chain.stages), "input_sha256": digest.hexdigest()}
            journal = stack.enter_context(journal_for(step.output, fingerprint(json.dumps(made_by))))
            writer.check()
        is_large = characters >= spec.ray_from_characters
        added = pa.schema([("row", pa.int64()), *schema_of(spec.result_type)])
        kept = [kept_name(c, added.names, next(iter(rows)).fields if len(rows) else ()) for c in columns]

        def records() -> Iterator[Record]:
            for row, result in zip(rows, results, strict=True):
                yield result_record(summary.rows, row.fields, to_dict(result))
                summary.count(result)
                if result.error and summary.rejected <= _WARNINGS:
                    log.warning("%s: %s", row.place, result.error)
                context.progress(
                    spec.label, max(summary.rows, journal.resumed_rows if journal else 0), len(rows)
                )
            if journal:
                journal.check_owner()

        with (
            context.engine.runner(is_large, journal, step.pools, chain.stages[0].device) as run,
            closing(around_rejections(admitted, partial(run, chain.stages))) as results,
        ):
            if show:
                for record in records():
                    show(record, kept)
            else:
                types = {kept_name(n, added.names, reader.types): t for n, t in reader.types.items()}
                writer.write(records(), Layout(kept, spec.result_field, added, types))
        if step.output and journal:
            if is_large or context.engine.uses_ray(bool(step.pools)) or journal.resumed_rows:
                timing = {"resumed_rows": journal.resumed_rows, "seconds": round(time.monotonic() - started)}
                content = {"summary": summary.figures() | timing, "settings": step.model_dump(mode="json")}
                log.info("Manifest: %s", write_manifest(step.output, content | made_by))
            else:
                Location(manifest_place(step.output)).delete()
    for warning in summary.warnings(is_shown=bool(show)):
        log.warning("%s", warning)
    return summary
