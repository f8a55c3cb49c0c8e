"""A task's model over files: list and scan the input, run the shards, and join their outputs."""

import logging
import pickle
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any, ClassVar, Self

from zhupi.errors import InputError
from zhupi.formats.listing import list_files
from zhupi.formats.rows import Row, batched
from zhupi.formats.text import can_reread
from zhupi.formats.write import Layout, Writer
from zhupi.inference.effort import Effort
from zhupi.inference.jobs import Executor, LocalExecutor, refuse_other_work, resume, reuse, run_job
from zhupi.inference.journal import Journal, journal_for
from zhupi.inference.kept import keep_only
from zhupi.inference.scan import Input, InputFile, Split, find_files
from zhupi.inference.shards import Job, Part, check_files
from zhupi.inference.stage import model_folders
from zhupi.migrations.runs import take_over_run
from zhupi.models.hub import is_here
from zhupi.settings import suggest
from zhupi.steps.base import Context, Outcome, Step
from zhupi.steps.files import WARNINGS, FileRows
from zhupi.steps.manifest import (
    describe_models,
    describe_workers,
    identities_of,
    manifest_place,
    rows_by_version,
    write_manifest,
)
from zhupi.steps.overwriting import files_to_read, mark_result
from zhupi.steps.sample import Estimate, draw
from zhupi.steps.spec import FileSettings, Summary, TaskSpec
from zhupi.steps.tree import Tree, files_with_rows
from zhupi.storage.location import Location
from zhupi.storage.outputs import SAME, Output, refuse_replacing, replaced_by, result_at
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
        """One file, a folder of shards, or a tree."""
        return result_at(self.output, self.settings.format)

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
        files = list_files(self.settings.inputs, self.output, is_tree=self.settings.format == SAME)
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
    stopwatch = _Stopwatch()
    overwrite = settings.overwrite or context.overwrite
    output = result_at(settings.output or "-", settings.format)
    check_output = partial(output.check, overwrite, is_step=context.is_step)
    check_output()
    is_tree = settings.format == SAME
    writer: Writer | Tree
    if is_tree:
        if given:
            raise InputError("the format same writes files again, and needs files or a folder as input")
        writer = Tree(spec, settings, overwrite or context.is_step)
        files = files_with_rows(spec, settings)
    else:
        writer = Writer(settings.output, settings.output_format or settings.format)
        is_read_whole = not (spec.row_limit(settings) or settings.sample)
        files = [] if given else files_to_read(settings.inputs, settings.output, is_read_whole)
    refuse_replacing(settings.output, spec.other_inputs(settings))
    stored = settings.output if is_stored(settings.output) else None
    prints_one_text = bool(given) and is_standard_output(settings.output) and writer.format == "txt"
    is_traced = is_tree or len(files) > 1 or files not in ([], list(settings.inputs))
    source = FileRows(spec, settings, None if show or prints_one_text else writer, is_traced)
    summary = spec.summary_type()
    # A sample leaves the whole run's finished work alone.
    with journal_for(None if settings.sample else stored) as journal:
        # Another run may have finished since the first look.
        check_output()
        replaced = find_files(replaced_by(stored, files))
        with stopwatch.scanning():
            whole = _listed(source, files, given, journal, context)
            is_large = whole.scan_until(spec.ray_from_characters)
        chain = settings.chain()
        if stored and Location(stored).exists():
            refuse_replacing(
                stored, (file for folder in model_folders(chain.stages) for file in folder.rglob("*"))
            )
        context.progress("Starting", 0, None)
        with context.engine.executor(journal, is_large, settings.pools, chain.stages[0].device) as executor:
            with stopwatch.scanning():
                whole.scan(executor)
            rows = (
                draw(whole, settings.sample, settings.seed, executor, journal) if settings.sample else whole
            )
            layout = source.layout(whole.findings)
            models = describe_models(chain.stages) if stored else []
            identity, kept_as = identities_of(spec, settings, models, layout) if stored else ("temporary", "")
            job = Job(
                source,
                chain.stages,
                identity,
                encode=partial(source.encode, None if show else writer, layout),
                shard_characters=getattr(chain.stages[0], "shard_characters", spec.shard_characters),
                admit=partial(source.admit, chain),
                kept_as=kept_as if journal.output and (is_traced or is_large) else "",
                warms_up=bool(settings.sample),
            )
            resumed = _earlier_work(executor, journal, job, source, rows, layout, overwrite, context)
            parts = run_job(executor, journal, job, rows.splits, resumed, spec.label, context.progress)
            delivered: list[Part] = []
            with closing(parts):
                finished = _checked(parts, executor) if _is_linked(stored) else parts
                finished = _while_replaceable(finished, check_output, replaced)
                _deliver(_counted(finished, journal, summary, delivered, bool(stored)), layout, writer, show)
            efforts = [effort for part in delivered for effort in part.efforts]
            seconds = stopwatch.phases(efforts)
            estimate = None
            if settings.sample:
                estimate = Estimate.of(whole, rows, summary, efforts, executor.pool_sizes(job))
        keep_only(journal, {name for part in delivered for name in part.notes.get("kept", ())})
        if stored:
            place = manifest_place(stored, settings.format)
            is_notable = is_large or resumed or context.engine.uses_ray(bool(settings.pools))
            if is_notable or is_traced or estimate:
                timing = {"resumed_rows": sum(part.rows for part in resumed), "seconds": stopwatch.total()}
                manifest = {
                    "summary": summary.figures() | timing,
                    "characters": rows.characters,
                    **describe_workers(efforts),
                    "seconds": seconds,
                    **({"estimate": estimate.figures()} if estimate else {}),
                    "settings": settings.model_dump(mode="json"),
                    "stages": models,
                    "input_sha256": whole.digest,
                    "rows_by_version": rows_by_version(resumed, rows.rows),
                }
                write_manifest(place, manifest)
                log.log(logging.INFO if is_notable else logging.DEBUG, "Manifest: %s", place)
            else:
                Location(place).delete()
        if not is_tree:
            mark_result(stored, settings.inputs)
    for warning in summary.warnings(is_shown=bool(show)):
        log.warning("%s", warning)
    if estimate:
        log.info("%s", estimate.described(seconds))
    return summary


class _Stopwatch:
    """Divides a run's time into scanning, computing from the first shard on, and the rest, its start."""

    def __init__(self) -> None:
        self._began = time.time()
        self._scanning = 0.0

    @contextmanager
    def scanning(self) -> Iterator[None]:
        began = time.time()
        yield
        self._scanning += time.time() - began

    def total(self) -> int:
        return round(time.time() - self._began)

    def phases(self, efforts: Sequence[Effort]) -> dict[str, float]:
        now = time.time()
        starting = now - self._began - self._scanning
        # A worker's clock may differ from this one.
        computing = min(max(now - min((effort.began for effort in efforts), default=now), 0), starting)
        phases = {"starting": starting - computing, "scanning": self._scanning, "computing": computing}
        return {name: round(seconds, 2) for name, seconds in phases.items()}


def _listed(
    source: FileRows, files: Sequence[str], given: Row | None, journal: Journal, context: Context
) -> Input:
    rows = Input(source, journal, context.progress)
    limit = source.spec.row_limit(source.settings)
    if given:
        rows.add_rows([given])
    for file in find_files(files):
        if not limit:
            rows.add(file, *source.plan(file))
        elif rows.rows < limit:
            rows.add_rows(islice(source.read(Split(file), journal), limit - rows.rows), name=file.name)
            rows.scan(LocalExecutor(journal))
    return rows


def _earlier_work(
    executor: Executor,
    journal: Journal,
    job: Job,
    source: FileRows,
    rows: Input,
    layout: Layout,
    overwrite: bool,
    context: Context,
) -> list[Part]:
    """The parts that a stopped run has finished, and those that kept results give."""
    if journal.output and not journal.work_folders() and not Location(journal.output).exists():
        # Deleting an output asks for a fresh run.
        keep_only(journal, ())
    take_over_run(journal, job, source, rows, layout)
    refuse_other_work(journal, job.identity, overwrite)
    resumed = resume(journal, job, rows.splits, overwrite)
    return reuse(executor, journal, job, rows.splits, resumed, context.progress) if job.kept_as else resumed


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


def _counted(
    parts: Iterator[Part], journal: Journal, summary: Summary, delivered: list[Part], is_joined_last: bool
) -> Iterator[Location]:
    for part in parts:
        delivered.append(part)
        yield journal.location(part.name)
        for rejection in part.notes["rejections"][: max(WARNINGS - summary.rejected, 0)]:
            log.warning("%s", rejection)
        summary.add(part.notes["summary"])
        if not is_joined_last:
            journal.delete(part.name)
    journal.check_owner()


def _deliver(parts: Iterator[Location], layout: Layout, writer: Writer | Tree, show: Show | None) -> None:
    if show is None:
        writer.join(parts, layout)
        return
    for part in parts:
        for record in pickle.loads(part.read_bytes()):
            show(record, layout.columns)
