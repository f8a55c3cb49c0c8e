"""Explaining and choosing over files."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

from zhupi.abduction.english import FIELDS, story_fault
from zhupi.abduction.story_files import read_rows
from zhupi.api.apply import Show, Summary, apply_to_files
from zhupi.config.abduction import ChooseStep, ExplainStep
from zhupi.formats.listing import list_files
from zhupi.formats.read import Reader
from zhupi.formats.rows import Row, choose_columns
from zhupi.formats.write import Writer
from zhupi.inference.stage import Chain
from zhupi.pipeline.engines import Engine
from zhupi.progress import Progress, silent


def apply_to_stories(
    step: ExplainStep | ChooseStep,
    engine: Engine,
    progress: Progress = silent,
    story: Sequence[str] | None = None,
    show: Show | None = None,
) -> Summary:
    """`story` stands in for the inputs."""
    return apply_to_files(_StoryJob(step, story, is_shown=show is not None), engine, progress, show)


@dataclass
class _Summary(Summary):
    all_rejected: int = 0

    def count(self, result: Any) -> None:
        super().count(result)
        self.all_rejected += getattr(result, "all_rejected", False)

    def details(self) -> list[str]:
        return [f"{self.all_rejected:,} with only contradictory candidates"] if self.all_rejected else []


class _StoryJob:
    def __init__(self, step: ExplainStep | ChooseStep, story: Sequence[str] | None, is_shown: bool) -> None:
        explains = isinstance(step, ExplainStep)
        self.label, self.result = ("Explaining", "hypothesis") if explains else ("Choosing", "choice")
        self.ray_from_characters = 30_000 if explains else 500_000
        self.columns: Sequence[str] = choose_columns(FIELDS[:2] if explains else FIELDS, step.column)
        self.writer = Writer(step.output, step.output_format, step.overwrite)
        self.reader = Reader(self.columns[0], step.encoding, step.max_json_depth)
        self.summary: Summary = _Summary()
        self.step, self._story, self._is_shown = step, story, is_shown

    def rows(self) -> Iterator[Row]:
        step = self.step
        rows: Iterable[Row]
        if self._story is None:
            files = list_files(step.inputs, step.output)
            rows = (
                row for file in files for row in read_rows(self.reader, file, self.columns, step.input_format)
            )
        else:
            rows = [Row(dict(zip(self.columns, self._story, strict=True)), "the story")]
        for row in islice(rows, step.first):
            # Only a rejected row's input is written to a line format.
            misfit = None if self._is_shown else self.writer.misfit(row, self.columns)
            if misfit and (row.error or story_fault(step.max_characters, *self.values(row))):
                raise misfit
            yield row

    def values(self, row: Row) -> Sequence[Any]:
        return [row.fields.get(column) for column in self.columns]

    def chain(self) -> Chain:
        return self.step.chain()
