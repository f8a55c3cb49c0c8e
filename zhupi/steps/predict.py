"""A task's model over files: list and scan the input, run the shards, and join their outputs."""

import logging
import pickle
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any, ClassVar, Self

from zhupi.errors import InputError
from zhupi.formats.listing import list_files
from zhupi.formats.rows import Row, batched
from zhupi.formats.text import can_reread
from zhupi.formats.write import Layout, Writer
from zhupi.inference.jobs import Executor, refuse_other_work, resume, run_job
from zhupi.inference.journal import Journal, journal_for
from zhupi.inference.scan import Input, InputFile, Split, find_files
from zhupi.inference.shards import Job, Part, check_files
from zhupi.inference.stage import model_folders
from zhupi.migrations.runs import take_over_run
from zhupi.models.hub import is_here
from zhupi.settings import suggest
from zhupi.steps.base import Context, Outcome, Step
from zhupi.steps.files import WARNINGS, FileRows
from zhupi.steps.manifest import describe_models, identity_of, manifest_place, rows_by_version, write_manifest
from zhupi.steps.overwriting import files_to_read, mark_result
from zhupi.steps.spec import FileSettings, Summary, TaskSpec
from zhupi.storage.location import Location
from zhupi.storage.outputs import Output, refuse_replacing, replaced_by, result_at
from zhupi.storage.paths import is_standard_output, is_stored

log = logging.getLogger(__name__)

_PARTS_A_CHECK = 256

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
        """The step with these keys. Raises `InputError` if one is wrong, or the files are not named."""
        step = super().parse(values, origin)
        if not (step.settings.inputs and step.settings.output):
            raise InputError(f"{origin}: give `inputs` and `output`")
        return step

    @property
    def destination(self) -> Output:
        """One file, or a folder of shards."""
        return result_at(self.output)

    def check(self, is_ready: Callable[[str], bool]) -> None:
        """Opens the models' descriptions, the files of terms, and the first row of each file that is named.

        What needs a download or a pipe is left for the run.
        """
        models = self.settings.models().values()
        files = self.spec.other_inputs(self.settings)
        if (
            all(map(is_ready, [*models, *files]))
            and all(map(is_here, models))
            and all(map(can_reread, files))
        ):
            names = [stage.name for stage in self.settings.chain().stages]
            if unknown := [name for name in self.settings.pools if name not in names]:
                raise InputError(f"pools: no stage is named {unknown[0]!r}; {suggest(unknown[0], names)}")
        spec = self.spec
        settings = self.settings
        for file in find_files([name for name in settings.inputs if is_ready(name)]):
            if file.size:
                format = spec.format_of(file.name, settings)
                next(iter(spec.read(spec.reader(settings), file.name, format, settings)), None)

    def inputs(self) -> Sequence[str | Path]:
        """The models' folders, the files of rows, and any files of terms."""
        files = list_files(self.settings.inputs, self.output)
        return [*model_folders(self.settings.chain().stages), *files, *self.spec.other_inputs(self.settings)]

    def run(self, context: Context) -> Outcome:
        """Run the task, as `predict` does. An output with rejected rows counts as incomplete."""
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
    started = time.monotonic()
    summary = spec.summary_type()
    overwrite = settings.overwrite or context.overwrite
    check_output = partial(result_at(settings.output or "-").check, overwrite, is_step=context.is_step)
    check_output()
    writer = Writer(settings.output, settings.format)
    is_partly_read = bool(spec.row_limit(settings))
    files = [] if given else files_to_read(settings.inputs, settings.output, is_read_whole=not is_partly_read)
    refuse_replacing(settings.output, spec.other_inputs(settings))
    stored = settings.output if is_stored(settings.output) else None
    prints_one_text = bool(given) and is_standard_output(settings.output) and writer.format == "txt"
    source = FileRows(spec, settings, None if show or prints_one_text else writer)
    with journal_for(stored) as journal:
        # Another run may have finished since the first look.
        check_output()
        replaced = find_files(replaced_by(stored, files))
        rows = _listed(source, files, given, journal, context)
        is_large = rows.scan_until(spec.ray_from_characters)
        chain = settings.chain()
        if stored and Location(stored).exists():
            refuse_replacing(
                stored, (file for folder in model_folders(chain.stages) for file in folder.rglob("*"))
            )
        with context.engine.executor(journal, is_large, settings.pools, chain.stages[0].device) as executor:
            rows.scan(executor)
            layout = source.layout(rows.findings)
            models = describe_models(chain.stages) if stored else []
            job = Job(
                source,
                chain.stages,
                identity=identity_of(spec, settings, models, layout) if stored else "temporary",
                encode=partial(source.encode, None if show else writer, layout),
                shard_characters=spec.shard_characters,
                admit=partial(source.admit, chain),
            )
            take_over_run(journal, job, source, rows, layout)
            refuse_other_work(journal, job.identity, overwrite)
            resumed = resume(journal, job, rows.splits, overwrite)
            parts = run_job(executor, journal, job, rows.splits, resumed, spec.label, context.progress)
            with closing(parts):
                finished = _checked(parts, executor) if _is_linked(stored) else parts
                finished = _while_replaceable(finished, check_output, replaced)
                _deliver(_counted(finished, journal, summary), layout, writer, show)
        if stored and (is_large or context.engine.uses_ray(bool(settings.pools)) or resumed):
            resumed_rows = sum(part.rows for part in resumed)
            timing = {"resumed_rows": resumed_rows, "seconds": round(time.monotonic() - started)}
            manifest = {
                "summary": summary.figures() | timing,
                "settings": settings.model_dump(mode="json"),
                "stages": models,
                "input_sha256": rows.digest,
                "rows_by_version": rows_by_version(resumed, rows.rows),
            }
            log.info("Manifest: %s", write_manifest(stored, manifest))
        elif stored:
            Location(manifest_place(stored)).delete()
        mark_result(stored, settings.inputs)
    for warning in summary.warnings(is_shown=bool(show)):
        log.warning("%s", warning)
    return summary


def _listed(
    source: FileRows, files: Sequence[str], given: Row | None, journal: Journal, context: Context
) -> Input:
    rows = Input(source, journal, context.progress)
    found = find_files(files)
    if given:
        rows.add_rows([given])
    elif limit := source.spec.row_limit(source.settings):
        rows.add_rows(islice((row for file in found for row in source.read(Split(file), journal)), limit))
    else:
        for file in found:
            rows.add(file, *source.plan(file))
    return rows


def _is_linked(output: str | None) -> bool:
    """The shards of a folder on a disk get their names without being read, so nothing else checks them."""
    return output is not None and Location(output).is_named_as_folder and not Location(output).is_uri


def _checked(parts: Iterator[Part], executor: Executor) -> Iterator[Part]:
    names = []
    for part in parts:
        names.append(part.name)
        yield part
    list(executor.map(check_files, list(batched(names, _PARTS_A_CHECK))))


def _while_replaceable(
    parts: Iterator[Part], check_output: Callable[[], None], inputs: Sequence[InputFile]
) -> Iterator[Part]:
    """The work takes a while, and somebody may save a file under the output's name meanwhile."""
    yield from parts
    check_output()
    for file in inputs:
        if not file.is_visible():
            raise InputError(f"{file.name}: has changed during the run; run the same command again")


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
