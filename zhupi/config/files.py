"""What the steps that run a model over files have in common."""

from collections.abc import Collection
from typing import ClassVar, Self

from pydantic import Field, model_validator

from zhupi.formats.read import MAX_JSON_DEPTH
from zhupi.formats.write import choose_format
from zhupi.inference.stage import PoolSettings
from zhupi.settings import Settings, suggest


class FileStep(Settings):
    input_formats: ClassVar[Collection[str]]

    inputs: tuple[str, ...] = ()
    output: str | None = None
    input_format: str | None = None
    output_format: str | None = None
    encoding: str | None = None
    max_json_depth: int = Field(default=MAX_JSON_DEPTH, ge=1, le=500)
    overwrite: bool = False
    pools: dict[str, PoolSettings] = Field(default_factory=dict)

    @model_validator(mode="after")
    def _known_formats(self) -> Self:
        if self.input_format and self.input_format not in self.input_formats:
            hint = suggest(self.input_format, self.input_formats)
            raise ValueError(f"{self.input_format!r} is not an input format; {hint}")
        choose_format(self.output, self.output_format)
        return self
