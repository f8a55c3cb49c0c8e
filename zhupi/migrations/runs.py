"""Finding what 0.1.0 or 0.2.0 finished of a task's run over files. Today's code then does the rest.

Both filed a run under a digest of its stages' fields and of its whole input. This module spells those as they
did, so a field that is renamed today must keep its old name here.
"""

import hashlib
import json
import logging
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import Any, NamedTuple

import pyarrow as pa

from zhupi.abduction.explainer import DEFAULT_GENERATOR, PAPERS_NLI, PAPERS_NLI_THRESHOLD
from zhupi.abduction.judging import FilterStage
from zhupi.errors import ModelError
from zhupi.formats.rows import Origin
from zhupi.formats.subtitles import SUBTITLES
from zhupi.formats.write import Layout
from zhupi.gec.model.description import locate, read_description
from zhupi.inference.journal import Journal
from zhupi.inference.scan import Input, digest_of, read_split
from zhupi.inference.shards import Job, work_folder
from zhupi.inference.stage import Stages, model_folders
from zhupi.migrations import FIRST_CHOOSER, FIRST_CORRECTOR, STARTER_DIGESTS
from zhupi.migrations.journals import FIRST, OldFile, Refiling, old_files
from zhupi.migrations.results import completed, results_in
from zhupi.models.hub import STARTER, portable_name
from zhupi.settings import Settings
from zhupi.steps.files import FileRows
from zhupi.storage.fingerprints import fingerprint
from zhupi.storage.location import Location

log = logging.getLogger(__name__)

_ALWAYS = object()
_FIELDS: dict[str, dict[str, Any]] = {
    "correct": {
        "model": _ALWAYS,
        "decoding": _ALWAYS,
        "protected": _ALWAYS,
        "max_characters": _ALWAYS,
        "precision": "auto",
        "replacements": (),
    },
    "complexity": {"model": _ALWAYS},
    "choose": {"model": _ALWAYS},
    "facts": {"model": _ALWAYS, "prompt": _ALWAYS, "relations": _ALWAYS, "beams": _ALWAYS, "kept": _ALWAYS},
    "select": {"model": _ALWAYS},
    "generate": {
        "model": _ALWAYS,
        "beams": _ALWAYS,
        "prompt": "cogen",
        "drops_restatements": False,
        "precision": "mixed",
    },
    "rank": {"model": _ALWAYS},
    "filter": {"model": _ALWAYS, "threshold": None},
}
"""Each stage's fields in their order, with the value at which a field was left out."""
_ADDED = "skipped"
"""The field that a correction has gained since 0.2.0."""


class Frame(NamedTuple):
    """A cue's frame as 0.2.0 spelt it in the input's digest."""

    format: str
    before: str
    after: str
    newline: str
    mark: str
    is_last: bool


def take_over_run(journal: Journal, job: Job, source: FileRows, rows: Input, layout: Layout) -> None:
    """File under `job` what an earlier release finished of the same input with the same settings."""
    last = job.stages[-1].name
    left = [file for stage in job.stages for file in old_files(journal, "", stage.name)]
    if not left:
        return
    refiling = Refiling(journal, job, rows.splits, partial(completed, job.stages[-1]))
    # Lines of text hold too little of another task's results to be read back, and have gained nothing.
    decode = partial(results_in, source) if last == "correct" or source.settings.format != "txt" else None
    has_first = any(file.version == FIRST for file in left)
    first_digest = _first_digest(refiling) if has_first else ""
    second_digest = _second_digest(rows, journal)
    for version, stages in _possible_stages(source.settings, job.stages, has_first):
        described = describe(stages)
        first = _folder({"stages": described, "input_sha256": first_digest})
        made_by = {"stages": described, "input_sha256": second_digest}
        seconds = [
            _folder([made_by, source.settings.format, spelt])
            for spelt in _spellings(layout, last, source.is_traced)
        ]
        found = [folder for folder in (*seconds, first) if folder in journal.work_folders()]
        if not found:
            continue
        # If there are both, 0.2.0 went on with the run, and copied the first release's rows.
        files = old_files(journal, found[0], last)
        if found[0] == first:
            _take_first(refiling, files)
        else:
            refiling.take(files, decode)
        if version:
            log.warning(
                "%s: its finished rows have the model and method of version %s, and the rest get "
                "today's. To redo every row, choose another output",
                journal.output,
                version,
            )
        for folder in found:
            journal.delete(folder)
        return


def describe(stages: Stages) -> list[dict[str, Any]]:
    """The stages as both releases spelt them. A model's folder counted by all its files."""
    described = []
    for stage in stages:
        entry: dict[str, Any] = {"stage": stage.name}
        for name, default in _FIELDS[stage.name].items():
            value = getattr(stage, name)
            if isinstance(value, Settings):
                value = value.model_dump(mode="json", exclude_defaults=True)
            if value != default and (name, value) != ("precision", "auto"):
                entry[name] = value
        if stage.name == "correct":
            entry |= vars(stage)["switches"].model_dump(exclude_defaults=True)
        model = entry["model"]
        if model == STARTER and (digest := STARTER_DIGESTS.get(getattr(stage, "starter", ""))):
            entry["model"] = f"sha256:{digest}"
        elif model and (model == STARTER or Location(model).kind()):
            entry["model"] = f"sha256:{fingerprint('', model_folders([stage]))}"
        described.append(entry)
    return described


def first_stages(settings: Any, last: str) -> Stages:
    """The stages that the same command ran in 0.1.0, if they were others. `last` is a stage's name."""
    if last == "correct" and settings.model == STARTER:
        return settings.updated("", model=FIRST_CORRECTOR).chain().stages
    if last == "filter":
        model = STARTER if settings.model == DEFAULT_GENERATOR else settings.model
        # That run would have left its models in the cache, so without them the journal is another run's.
        with suppress(ModelError):
            return settings.updated("", paper=True, model=model).chain().stages
    return ()


def _possible_stages(settings: Any, todays: Stages, has_first: bool) -> Iterator[tuple[str, Stages]]:
    """Stages that the same command may have run, each after the version if its method was another."""
    yield "", todays
    if todays[-1].name == "correct" and settings.model == STARTER:
        thresholds = read_description(locate(STARTER)).thresholds_for(settings.spelling_only)
        yield (
            "0.2",
            settings.updated("", **settings.applied_to(thresholds).model_dump(include={"keep_bias"}))
            .chain()
            .stages,
        )
    if todays[-1].name in ("choose", "filter"):
        yield "0.2", second_story_stages(settings, todays)
    # Version 0.2.0 offered the first corrector under a name of its own, too.
    if has_first or todays[-1].name == "correct":
        yield "0.1", first_stages(settings, todays[-1].name)


def second_story_stages(settings: Any, todays: Sequence[Any]) -> Stages:
    """Both releases had another starter chooser, and for most generators fewer candidates and no filter."""
    stages = []
    for stage in todays:
        if stage.starter == "choose" and stage.model == STARTER:
            stage = replace(stage, model=FIRST_CHOOSER)
        elif stage.name == "generate" and stage.prompt != "cogen":
            stage = replace(stage, beams=settings.beams or 3)
        if getattr(stage, "ranks", True):
            stages.append(stage)
    if stages[-1].name == "filter":
        nli = settings.nli or PAPERS_NLI
        is_cogen = any(getattr(stage, "prompt", None) == "cogen" for stage in stages)
        is_usual = is_cogen or settings.paper or settings.filter_threshold or nli != PAPERS_NLI
        usual = PAPERS_NLI_THRESHOLD if nli == PAPERS_NLI and not settings.paper else None
        filtering = FilterStage(portable_name(nli), "cpu", settings.filter_threshold or usual)
        is_on = is_usual if settings.filter is None else settings.filter
        stages[-1] = filtering if is_on else FilterStage(None, "cpu")
    return stages


def _folder(made_by: Any) -> str:
    return work_folder(fingerprint(json.dumps(made_by)))


def _first_digest(refiling: Refiling) -> str:
    digest = hashlib.sha256()
    for _, item in refiling.items():
        digest.update(ascii([field for field in vars(item).items() if field[1]]).encode())
    return digest.hexdigest()


def _take_first(refiling: Refiling, files: Sequence[OldFile]) -> None:
    """Version 0.1.0 numbered only the rows that it did not reject."""
    numbers = (number for number, _ in refiling.items())
    position = 0
    for file in files:
        results = refiling.results_in(file)
        if results and file.start >= position:
            skipped = file.start - position
            own = islice(numbers, skipped, skipped + len(results))
            refiling.save(dict(zip(own, results.values(), strict=True)), FIRST)
            position = file.start + len(results)


def _second_digest(rows: Input, journal: Journal) -> str:
    if any(found.framed_files for found in rows.findings):
        return digest_of(_second_contents(rows, journal))
    return rows.digest


def _second_contents(rows: Input, journal: Journal) -> Iterator[tuple[Any, ...]]:
    """What 0.2.0 digested of each row. Only a cue had a frame, with its file's first line ending."""
    newline = ""
    for split in rows.splits:
        for row in read_split(journal, rows.source, split):
            frame = row.frame
            if not frame or frame.format not in SUBTITLES:
                yield row.fields, row.error
                continue
            newline = newline or frame.line_ends[0]
            earlier = Frame(frame.format, frame.before, frame.after, newline, frame.mark, frame.is_last)
            yield row.fields, row.error, earlier
            if frame.is_last:
                newline = ""


def _spellings(layout: Layout, stage: str, is_traced: bool) -> Iterator[str]:
    """The layout as 0.2.0 printed it.

    An input column with the name of an added field now has a prefix, unless it came with that.
    """
    added = [*(Origin._fields if is_traced else ()), *([_ADDED] if stage == "correct" else ())]
    for earlier in ({}, {f"input_{name}": name for name in added}):
        columns = [earlier.get(name, name) for name in layout.columns]
        fields = [field for field in layout.schema if field.name not in added]
        schema = pa.schema([field.with_name(earlier.get(field.name, field.name)) for field in fields])
        yield f"Layout(columns={columns!r}, result={layout.result!r}, schema={schema!r})"
