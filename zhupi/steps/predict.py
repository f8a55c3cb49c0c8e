"""A task's model over files: list and scan the input, run the shards, and join their outputs."""

import hashlib
import json
import logging
import pickle
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from itertools import islice
from pathlib import Path
from typing import Any, ClassVar, Self

from zhupi.errors import InputError
from zhupi.formats.destination import is_standard_output, is_stored
from zhupi.formats.listing import list_files
from zhupi.formats.rows import Row
from zhupi.formats.write import Layout, Writer
from zhupi.inference.checkpoints import Checkpoints, Part
from zhupi.inference.journal import Journal, journal_for
from zhupi.inference.scan import Input, Split, find_files, read_split
from zhupi.inference.shards import Job, JobRun
from zhupi.inference.stage import ModelStage, Rejection, model_folders
from zhupi.steps.base import Context, Outcome, Step
from zhupi.steps.files import WARNINGS, FileRows, FileWork
from zhupi.steps.manifest import describe, manifest_place, write_manifest
from zhupi.steps.provenance import fingerprint
from zhupi.steps.spec import FileSettings, Summary, TaskSpec
from zhupi.storage.location import Location

log = logging.getLogger(__name__)

_SHARDS_IN_MINUTES = 8
"""How many shards the few minutes' work of `ray_from_characters` is cut into."""

Show = Callable[[dict[str, Any], Sequence[str]], None]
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
    """Run a task over files, and write its results. A stopped run with a stored output goes on.

    Args:
        spec: The task.
        settings: Its model, its input and its output.
        context: The engine, and where progress goes.
        given: A row that stands in for the input files.
        show: Is given each record, and then nothing is written.

    Returns:
        The counts of the results. A row that cannot be used is counted as rejected, and the others are done.

    Raises:
        ZhupiError: A file, a setting or a model cannot be used, or a worker failed.
    """
    started, summary = time.monotonic(), spec.summary_type()
    writer = Writer(settings.output, settings.format, settings.overwrite or context.overwrite)
    stored = settings.output if is_stored(settings.output) else None
    prints_one_text = bool(given) and is_standard_output(settings.output) and writer.format == "txt"
    source = FileRows(spec, settings, None if show or prints_one_text else writer)
    files = [] if given else list_files(settings.inputs, settings.output)
    with journal_for(stored) as journal:
        # Another run may have finished since the writer looked.
        writer.check()
        rows = _listed(source, files, given, journal, context)
        is_large = rows.scan_until(spec.ray_from_characters)
        chain = settings.chain()
        with context.engine.executor(journal, is_large, settings.pools, chain.stages[0].device) as executor:
            rows.scan(executor)
            made_by = {"stages": describe(chain.stages) if stored else [], "input_sha256": rows.digest}
            work = FileWork(source, chain, source.layout(rows.findings), None if show else writer)
            identity = fingerprint(json.dumps([made_by, writer.format, repr(work.layout)]))
            shard_characters = spec.ray_from_characters // _SHARDS_IN_MINUTES
            job = Job(source, chain.stages, identity, work.encode, shard_characters, work.admit)
            _adopt_version_1(job, rows.splits, journal, made_by["stages"])
            Checkpoints(journal, identity).warn_of_other_runs()
            run = JobRun(job, rows.splits, journal)
            with closing(run.parts(executor, spec.label, context.progress)) as parts:
                _deliver(_counted(parts, journal, summary), work.layout, writer, show)
        if stored and (is_large or context.engine.uses_ray(bool(settings.pools)) or run.resumed_rows):
            timing = {"resumed_rows": run.resumed_rows, "seconds": round(time.monotonic() - started)}
            content = {"summary": summary.figures() | timing, "settings": settings.model_dump(mode="json")}
            log.info("Manifest: %s", write_manifest(stored, content | made_by))
        elif stored:
            Location(manifest_place(stored)).delete()
    for warning in spec.warnings(summary, settings, is_shown=bool(show)):
        log.warning("%s", warning)
    return summary


def _listed(
    source: FileRows, files: Sequence[str], given: Row | None, journal: Journal, context: Context
) -> Input:
    rows, found = Input(source, journal, context.progress), find_files(files)
    if given:
        rows.add_rows([given])
    elif limit := source.spec.row_limit(source.settings):
        rows.add_rows(islice((row for file in found for row in source.read(Split(file), journal)), limit))
    else:
        for file in found:
            rows.add(file, *source.plan(file))
    return rows


def _counted(parts: Iterator[Part], journal: Journal, summary: Summary) -> Iterator[Location]:
    for part in parts:
        yield journal.location(part.name)
        for rejection in part.notes["rejections"][: max(WARNINGS - summary.rejected, 0)]:
            log.warning("%s", rejection)
        summary.add(part.notes["summary"])
        if not journal.output:
            journal.delete(part.name)
    journal.check_owner()


def _deliver(parts: Iterator[Location], layout: Layout, writer: Writer, show: Show | None) -> None:
    if show is None:
        writer.join(parts, layout)
        return
    for part in parts:
        for record in pickle.loads(part.read_bytes()):
            show(record, layout.columns)


def _adopt_version_1(job: Job, splits: Sequence[Split], journal: Journal, stages: Any) -> None:
    """Refile what zhupi 0.1 finished. It digested and numbered only the rows that it did not reject."""
    last = job.stages[-1]
    if not any(name.count("/") == 1 and name.endswith(".parquet") for name in journal.names()):
        return

    def accepted() -> Iterator[tuple[int, Any]]:
        assert job.admit
        items = (job.admit(row) for split in splits for row in read_split(journal, job.source, split))
        return ((number, item) for number, item in enumerate(items) if not isinstance(item, Rejection))

    digest = hashlib.sha256()
    for _, item in accepted():
        digest.update(ascii([field for field in vars(item).items() if field[1]]).encode())
    old = Checkpoints(
        journal, fingerprint(json.dumps({"stages": stages, "input_sha256": digest.hexdigest()}))
    )
    items, position = accepted(), 0
    for chunk in sorted(old.chunks()):
        if chunk.start >= position and (results := old.read_chunk(chunk, last.output_type)):
            rows = islice(items, chunk.start - position, chunk.start - position + len(results))
            position = chunk.start + len(results)
            completed = {
                number: last.completed(item, result) if isinstance(last, ModelStage) else result
                for (number, item), result in zip(rows, results.values(), strict=True)
            }
            Checkpoints(journal, job.identity).save_chunk(last, min(completed), completed)
    journal.delete(old.folder)
