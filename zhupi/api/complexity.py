"""Rating words over files."""

import logging
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from zhupi.api.apply import Show, Summary, apply_to_files
from zhupi.complexity.records import Rating
from zhupi.complexity.target import TEXT_COLUMNS, values_of
from zhupi.config.complexity import RateStep
from zhupi.formats.listing import format_of, list_files
from zhupi.formats.read import FORMATS, Reader
from zhupi.formats.rows import Row
from zhupi.formats.write import Writer
from zhupi.inference.stage import Chain
from zhupi.pipeline.engines import Engine
from zhupi.progress import Progress, counted, silent

log = logging.getLogger(__name__)


def rate_files(
    step: RateStep,
    engine: Engine,
    progress: Progress = silent,
    given: Mapping[str, Any] | None = None,
    show: Show | None = None,
) -> Summary:
    """`given` stands in for the inputs: a text, and perhaps a word and its start."""
    job = _Rating(step, given)
    summary = apply_to_files(job, engine, progress, show)
    for caveat in () if show else sorted(job.caveats):
        log.warning("some scores are %s", caveat)
    return summary


@dataclass
class _Summary(Summary):
    words: int = 0
    hard: int = 0
    caveats: set[str] = field(default_factory=set)

    def count(self, result: Rating) -> None:
        super().count(result)
        self.words += len(result.words)
        self.hard += result.summary.hard if result.summary else 0
        self.caveats.update(filter(None, [result.caveat]))

    def details(self) -> list[str]:
        return [counted(self.words, "word"), f"{self.hard:,} of them hard"]


class _Rating:
    label, result, ray_from_characters = "Rating", "words", 500_000

    def __init__(self, step: RateStep, given: Mapping[str, Any] | None) -> None:
        self.columns: Sequence[str] = [step.column] if step.column else TEXT_COLUMNS
        self.writer = Writer(step.output, step.format, step.overwrite)
        self.reader = Reader(self.columns[0], step.encoding, step.max_json_depth, self.columns[1:])
        summary = _Summary()
        self.summary: Summary = summary
        self.caveats, self.step, self._given = summary.caveats, step, given

    def rows(self) -> Iterator[Row]:
        step = self.step
        if self._given is not None:
            named = {self.columns[0] if name == "text" else name: v for name, v in self._given.items()}
            yield Row(named, "--text")
            return
        for file in list_files(step.inputs, step.output):
            format = step.input_format or format_of(file)
            yield from self.reader.read(file, format if format in FORMATS else "txt")

    def values(self, row: Row) -> Sequence[Any]:
        return values_of(row.fields, self.columns)

    def chain(self) -> Chain:
        return self.step.chain()
