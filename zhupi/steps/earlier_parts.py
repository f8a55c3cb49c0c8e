"""Going on with a run that zhupi 0.2 left unfinished.

Its work is filed under another identity than today's if the task's records have gained `skipped` since, or
if the input is a subtitle or Markdown file, whose rows have other frames.
"""

import json
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache, partial
from typing import Any, NamedTuple

import pyarrow as pa

from zhupi.errors import DamagedFile
from zhupi.formats.rows import Row
from zhupi.formats.subtitles import SUBTITLES
from zhupi.formats.write import Layout
from zhupi.inference.checkpoints import Checkpoints
from zhupi.inference.journal import Journal
from zhupi.inference.scan import Input, digest_of, read_split
from zhupi.inference.shards import Job, first_rows, slices_of
from zhupi.inference.stage import Rejection
from zhupi.steps.earlier_records import corrections_in
from zhupi.steps.files import FileWork
from zhupi.steps.manifest import describe
from zhupi.storage.fingerprints import fingerprint

_ADDED = "skipped"


class Frame(NamedTuple):
    """A cue's frame as version 0.2 spelt it in the input's digest."""

    format: str
    before: str
    after: str
    newline: str
    mark: str
    is_last: bool


def take_over_parts(work: FileWork, job: Job, rows: Input, journal: Journal) -> None:
    """Refiles under `job` what version 0.2 finished of the same input with the same settings, if anything."""
    new = Checkpoints(journal, job.identity)
    others = journal.work_folders() - {new.folder}
    if not others:
        return
    has_frames = any(found.framed_files for found in rows.findings)
    digest = digest_of(_contents(rows, journal)) if has_frames else rows.digest
    made_by = {"stages": describe(job.stages), "input_sha256": digest}
    has_new_field = _ADDED in work.source.added.names
    for layout in _earlier_layouts(work.layout) if has_new_field else [work.layout]:
        identity = fingerprint(json.dumps([made_by, work.source.settings.format, repr(layout)]))
        old = Checkpoints(journal, identity)
        if old.folder not in others:
            continue
        if has_new_field:
            _complete(old, work, job, rows)
        else:
            _copy(old, new, job.stages[-1].name)
        journal.delete(old.folder)


def _contents(rows: Input, journal: Journal) -> Iterator[tuple[Any, ...]]:
    """What version 0.2 digested of each row. Only a cue had a frame, with its file's first line ending."""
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


def _earlier_layouts(layout: Layout) -> Iterator[Layout]:
    """Without the new field. An input column of its name now has a prefix, unless it came with that."""
    fields = [field for field in layout.schema if field.name != _ADDED]
    yield replace(layout, schema=pa.schema(fields))
    prefixed = f"input_{_ADDED}"
    columns = [_ADDED if name == prefixed else name for name in layout.columns]
    fields = [field.with_name(_ADDED) if field.name == prefixed else field for field in fields]
    if prefixed in (*layout.columns, *layout.schema.names):
        yield replace(layout, columns=columns, schema=pa.schema(fields))


def _copy(old: Checkpoints, new: Checkpoints, last_stage: str) -> None:
    journal = old.journal
    for part in old.parts(last_stage):
        new.save_part(last_stage, part.start, part.rows, journal.read(part.name), part.notes)
    for chunk in old.chunks():
        # One that is damaged is passed over, and its rows are redone.
        with suppress(DamagedFile):
            journal.write({chunk.name.replace(old.folder, new.folder): journal.read(chunk.name)})


def _complete(old: Checkpoints, work: FileWork, job: Job, rows: Input) -> None:
    """Stores the rows as results again, so that the workers write them with today's columns."""
    stage: Any = job.stages[0]
    read = lru_cache(maxsize=1)(partial(read_split, old.journal, rows.source))
    splits = [split for split in rows.splits if split.rows]
    starts = first_rows(splits)

    def rows_from(start: int, count: int) -> list[Row]:
        slices = slices_of(splits, starts, range(start, start + count))
        return [row for split, first, end in slices for row in read(split)[first:end]]

    def save(start: int, own: list[Row], results: Mapping[int, Any]) -> None:
        kept = {}
        for number, result in results.items():
            item = work.admit(own[number - start])
            if result.error or isinstance(item, Rejection):
                continue
            if completed := stage.completed(item, result):
                kept[number] = completed
        if kept:
            Checkpoints(old.journal, job.identity).save_chunk(stage, start, kept)

    for part in old.parts(stage.name):
        own = rows_from(part.start, part.rows)
        results = corrections_in(old.journal.read(part.name), own, work.source)
        save(part.start, own, dict(enumerate(results, part.start)))
    for chunk in sorted(old.chunks()):
        save(chunk.start, rows_from(chunk.start, chunk.rows), old.read_chunk(chunk, stage.output_type))
