"""Correcting files."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from zhupi.api.apply import Show, Summary, apply_to_files
from zhupi.api.inputs import Inputs
from zhupi.config.gec import CorrectStep
from zhupi.errors import InputError
from zhupi.formats.destination import is_standard_output
from zhupi.formats.listing import list_files
from zhupi.formats.read import Reader
from zhupi.formats.rows import Row
from zhupi.formats.text import read_clean_lines
from zhupi.formats.write import Writer
from zhupi.gec.corrector import CorrectStage
from zhupi.gec.records import Correction
from zhupi.inference.stage import Chain
from zhupi.pipeline.engines import Engine
from zhupi.progress import Progress, counted, silent

RAY_FROM_CHARACTERS = 300_000


def correct_files(
    step: CorrectStep,
    engine: Engine,
    progress: Progress = silent,
    text: str | None = None,
    show: Show | None = None,
) -> Summary:
    """`text` stands in for the inputs."""
    return apply_to_files(_Correcting(step, text, is_shown=show is not None), engine, progress, show)


@dataclass
class _Summary(Summary):
    changed: int = 0
    edits: Counter[str] = field(default_factory=Counter)
    """By type."""

    def count(self, result: Correction) -> None:
        super().count(result)
        self.changed += bool(result.edits)
        self.edits.update(edit.type for edit in result.edits)

    def details(self) -> list[str]:
        by_type = ", ".join(f"{count:,} {kind.replace('_', ' ')}" for kind, count in self.edits.most_common())
        spread = f" in {self.changed:,} of them" if self.rows > 1 else ""
        return [counted(self.edits.total(), "edit") + spread + (by_type and f" ({by_type})")]


class _Correcting:
    label, result, ray_from_characters = "Correcting", "corrected", RAY_FROM_CHARACTERS

    def __init__(self, step: CorrectStep, text: str | None, is_shown: bool) -> None:
        self.writer = Writer(step.output, step.output_format, step.overwrite)
        self.reader = Reader(step.column, step.encoding, step.max_json_depth)
        self.columns: Sequence[str] = [step.column]
        self.summary: Summary = _Summary()
        self.step, self._text = step, text
        self._protected = read_terms(step.protect, step.encoding) if step.protect else []
        prints_one_text = text is not None and is_standard_output(step.output) and self.writer.format == "txt"
        self._must_fit = not is_shown and not prints_one_text

    def rows(self) -> Iterator[Row]:
        step = self.step
        if self._text is None:
            inputs = Inputs(self.reader, step.input_format, self.writer.format == "para")
            source = inputs.rows(list_files(step.inputs, step.output))
        else:
            source = iter([Row({step.column: self._text}, "--text")])
        for row in source:
            if self._must_fit and (misfit := self.writer.misfit(row, self.columns)):
                raise misfit
            yield row

    def values(self, row: Row) -> Sequence[Any]:
        return [row.fields.get(self.step.column)]

    def chain(self) -> Chain:
        return CorrectStage.describe(self.step, self._protected).chain


def read_terms(path: str, encoding: str | None) -> list[str]:
    """The list need not be in the input's encoding, but that is the best guess where its own is unclear."""
    try:
        return list(read_clean_lines(path))
    except InputError:
        if encoding is None:
            raise
        return list(read_clean_lines(path, encoding))
