"""The settings of the steps that rate words over files, and score the result."""

from typing import Self

from pydantic import Field, model_validator

from zhupi.complexity.rater import RaterSettings
from zhupi.complexity.scoring import RatingScoring
from zhupi.config.files import FileStep
from zhupi.formats.read import FORMATS
from zhupi.formats.write import choose_format


class RateStep(RaterSettings, FileStep):
    """Also the settings of `zhupi complexity`."""

    input_formats = (*FORMATS, "text")

    column: str | None = Field(default=None, min_length=1)
    """Unless given: `text`, or else `sentence`."""

    @property
    def format(self) -> str:
        return choose_format(self.output, self.output_format, usual="jsonl")

    @model_validator(mode="after")
    def _not_a_line_format(self) -> Self:
        if self.format in ("txt", "para"):
            raise ValueError(
                f"the format {self.format} cannot hold words and their scores; "
                "write .jsonl (-o OUT.jsonl or --output-format jsonl)"
            )
        return self


class RatingScoreStep(RatingScoring):
    output: str
