"""The task `complexity`: its settings, its records and its summary."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

from pydantic import Field, model_validator

from zhupi.complexity.folder import RaterDescription
from zhupi.complexity.rater import RaterSettings
from zhupi.complexity.records import Rating, VarietyChoice
from zhupi.complexity.target import TEXT_COLUMNS, values_of
from zhupi.formats.read import Reader
from zhupi.models.description import DESCRIPTION
from zhupi.progress import counted
from zhupi.steps.base import Step
from zhupi.steps.spec import FileSettings, InputRecord, RequestOptions, Summary, TaskSpec


class RateFiles(RaterSettings, FileSettings):
    """The settings of `zhupi complexity`, and of the step `complexity.predict`."""

    output_formats = ("jsonl", "csv", "tsv", "parquet")
    usual_output_format = "jsonl"

    column: str | None = Field(default=None, min_length=1)
    """The default is `text`, or else `sentence`."""


class ComplexityInput(InputRecord):
    """A text whose words are to be rated. Other fields come back untouched."""

    text: str | None = None
    sentence: str | None = Field(default=None, description="Another name for `text`.")
    word: str | None = Field(default=None, description="Rate this alone.")
    start: int | str | None = Field(default=None, description="Where `word` begins, from 0.")
    index: int | str | None = Field(default=None, description="The same, from 1.")

    @model_validator(mode="after")
    def _has_text(self) -> Self:
        if self.model_fields_set.isdisjoint(("text", "sentence")):
            raise ValueError("the field `text` is required")
        return self


class ComplexityOptions(RequestOptions):
    """The settings that one request to rate may change."""

    variety: VarietyChoice | None = None


@dataclass
class _Summary(Summary):
    words: int = 0
    hard: int = 0
    caveats: Counter[str] = field(default_factory=Counter)

    def count(self, result: Rating) -> None:
        super().count(result)
        self.words += len(result.words)
        self.hard += result.summary.hard if result.summary else 0
        self.caveats.update(filter(None, [result.caveat]))

    def details(self) -> list[str]:
        return [counted(self.words, "word"), f"{self.hard:,} of them hard"]

    def warnings(self, is_shown: bool) -> list[str]:
        return [] if is_shown else [f"some scores are {caveat}" for caveat in sorted(self.caveats)]


class _Complexity(TaskSpec[RateFiles]):
    name = "complexity"
    label = "Rating"
    description = "Rate how hard each word is"
    ray_from_characters = 500_000
    file_settings = RateFiles
    server_settings = RaterSettings
    input_record = ComplexityInput
    request_options = ComplexityOptions
    result_type = Rating
    result_field = "words"
    summary_type = _Summary
    example = ("你好。",)

    def steps(self) -> Mapping[str, type[Step[Any]]]:
        from zhupi.complexity.steps import STEPS

        return STEPS

    def columns(self, settings: RateFiles | None = None) -> Sequence[str]:
        """Return the columns that may hold the text. The first one that a file has is used."""
        return [settings.column] if settings and settings.column else TEXT_COLUMNS

    def values(self, fields: Mapping[str, Any], columns: Sequence[str]) -> Sequence[Any]:
        return values_of(fields, columns)

    def reader(self, settings: RateFiles) -> Reader:
        column, *aliases = self.columns(settings)
        return Reader(column, settings.encoding, settings.max_json_depth, aliases)

    def bases(self, folder: Path) -> Sequence[str]:
        """Return the encoder of the rater in `folder`. An encoder's own folder needs nothing more."""
        return [RaterDescription.read(folder).encoder] if (folder / DESCRIPTION).exists() else []


COMPLEXITY = _Complexity()
