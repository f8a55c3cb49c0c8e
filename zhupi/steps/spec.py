"""A task's spec: all that the command, the pipeline runner and the server need to know about it."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, Generic, Self, TypeVar

from pydantic import BaseModel, ConfigDict, Field, create_model, model_validator

from zhupi.errors import InputError
from zhupi.formats import write
from zhupi.formats.listing import format_of
from zhupi.formats.read import FORMATS, MAX_JSON_DEPTH, Reader
from zhupi.formats.rows import Row
from zhupi.formats.write import Writer, choose_format
from zhupi.inference.stage import Chain, PoolSettings, Stages
from zhupi.models.adapter import base_of, is_adapter
from zhupi.progress import counted
from zhupi.settings import EncodingName, FilePattern, Settings, suggest
from zhupi.steps.base import Step
from zhupi.storage.outputs import SAME


class FileSettings(Settings):
    """Which files a model runs over, and where its results go. Each task adds its model's settings."""

    input_formats: ClassVar[Collection[str]] = (*FORMATS, "text")
    output_formats: ClassVar[Sequence[str]] = write.FORMATS
    usual_output_format: ClassVar[str] = "txt"
    """For standard output."""

    inputs: tuple[FilePattern, ...] = ()
    output: str | None = None
    input_format: str | None = None
    output_format: str | None = None
    encoding: EncodingName | None = None
    max_json_depth: int = Field(default=MAX_JSON_DEPTH, ge=1, le=500)
    sample: int | None = Field(default=None, ge=1)
    """Run only so many rows, drawn from the whole input, and estimate the whole run."""
    seed: int = 0
    """Picks the rows of `sample`."""
    overwrite: bool = False
    pools: dict[str, PoolSettings] = Field(default_factory=dict)

    @property
    def format(self) -> str:
        """The output's format."""
        return choose_format(self.output, self.output_format, self.usual_output_format, self.output_formats)

    def chain(self) -> Chain:
        """Check the settings and find the models, without loading them."""
        raise NotImplementedError

    @model_validator(mode="after")
    def _known_formats(self) -> Self:
        if self.input_format and self.input_format not in self.input_formats:
            hint = suggest(self.input_format, self.input_formats)
            raise ValueError(f"{self.input_format!r} is not an input format; {hint}")
        format = choose_format(self.output, self.output_format, taken=self.output_formats)
        if self.sample and format in (*write.FRAMED, SAME):
            raise ValueError(f"the format {format} needs every row, and a sample has some; write .jsonl")
        return self


class InputRecord(BaseModel):
    """Other fields come back untouched."""

    model_config = ConfigDict(extra="allow", strict=True)


class RequestOptions(BaseModel):
    """The settings that one request may change."""

    model_config = ConfigDict(extra="forbid", strict=True, allow_inf_nan=False)

    @classmethod
    def for_fields_of(cls, settings: type[Settings]) -> type[Self]:
        """A base class with an option for each field of `settings`. None leaves the server's value."""
        fields: dict[str, Any] = {}
        for name, field in settings.model_fields.items():
            kind: Any = field.rebuild_annotation()
            fields[name] = (kind | None, Field(default=None, description=field.description))
        return create_model(settings.__name__, __base__=cls, **fields)


@dataclass
class Summary:
    """Counts over a run's results. A task adds fields, each an `int` or a `Counter`, so that they add up."""

    rows: int = 0
    rejected: int = 0

    def count(self, result: Any) -> None:
        """Take in one row's result."""
        self.rows += 1
        self.rejected += bool(result.error)

    def add(self, figures: Mapping[str, Any]) -> None:
        """Take in the `figures()` of another part of the run."""
        for name, value in figures.items():
            setattr(self, name, getattr(self, name) + (Counter(value) if isinstance(value, dict) else value))

    def figures(self) -> dict[str, Any]:
        """The counts by name, fit for JSON."""
        return dict(vars(self))

    def scaled(self, factor: float) -> Self:
        """The counts that so many times the text would give."""
        scaled = type(self)()
        for name, value in self.figures().items():
            if isinstance(value, dict):
                scaled.add({name: {kind: round(count * factor) for kind, count in value.items()}})
            else:
                scaled.add({name: round(value * factor)})
        return scaled

    def details(self) -> list[str]:
        """The task's own parts of the closing line."""
        return []

    def warnings(self, is_shown: bool) -> list[str]:
        """What to warn of once, at the end. `is_shown` is true if a terminal has shown each result."""
        return []

    def __str__(self) -> str:
        rejected = [f"{self.rejected:,} rejected"] if self.rejected else []
        return ", ".join([counted(self.rows, "row"), *self.details(), *rejected])


Files = TypeVar("Files", bound=FileSettings)


class TaskSpec(Generic[Files]):
    """Describes one task. A subclass sets the attributes, and overrides the methods in which it differs."""

    name: str
    """The name of its command, its route and its section of the server's settings."""
    description: str
    label: str
    """What the progress bar calls the work."""
    ray_from_characters: int
    """A few minutes' work for a laptop. For less, starting Ray would take much of the time."""
    is_default = True
    """Whether `zhupi serve` and `zhupi download` take it when no task is named."""
    has_light_starter = False
    """Whether its starter is one stage that loads in a second, which a server runs while Ray starts."""

    file_settings: type[Files]
    """The settings of its command, and of the step that runs it over files."""
    server_settings: type[Settings]
    """Its model's settings in the server. They have `model`, `device` and `chain()`."""
    input_record: type[InputRecord]
    request_options: type[RequestOptions] = RequestOptions
    result_type: type
    """A dataclass whose last field is `error`."""
    result_field: str
    """The field that the line formats write."""
    summary_type: type[Summary] = Summary
    example: Sequence[str]
    """A row's values, to warm a server's model with."""

    def steps(self) -> Mapping[str, type[Step[Any]]]:
        """Its pipeline steps, by their `kind`, apart from the one that `predict_kind` names."""
        return {}

    @property
    def predict_kind(self) -> str:
        """The `kind` of the step that runs it over files."""
        return f"{self.name}.predict"

    @property
    def shard_characters(self) -> int:
        """How much text a shard holds: about half a minute's work for one core, and all that a kill costs."""
        return self.ray_from_characters // 16

    def columns(self, settings: Files | None = None) -> Sequence[str]:
        """The columns that hold its input. Without settings, their usual names."""
        return list(self.input_record.model_fields)

    def further_columns(self, fields: Mapping[str, Any], columns: Sequence[str]) -> Sequence[str]:
        """The columns after `columns` that this record has as input too."""
        return ()

    def values(self, fields: Mapping[str, Any], columns: Sequence[str]) -> Sequence[Any]:
        """What the chain accepts, taken from a record."""
        return [fields.get(column) for column in (*columns, *self.further_columns(fields, columns))]

    def reader(self, settings: Files) -> Reader:
        """The reader of general formats that looks for its columns."""
        return Reader(self.columns(settings)[0], settings.encoding, settings.max_json_depth)

    def format_of(self, file: str, settings: Files) -> str:
        """The format that an input file is read in."""
        format = settings.input_format or format_of(file)
        return format if format and format in FORMATS else "txt"

    def read(self, reader: Reader, file: str, format: str, settings: Files) -> Iterator[Row]:
        """A file's rows. A broken row carries its error, and a broken file raises `InputError`."""
        return reader.read(file, format)

    def row_limit(self, settings: Files) -> int | None:
        """How many of the first rows to read, if not all."""
        return None

    def other_inputs(self, settings: Files) -> Sequence[str]:
        """Files apart from the rows and the models that decide the results."""
        return []

    def bases(self, folder: Path) -> Sequence[str]:
        """The models, by hub name or folder, that the model in `folder` needs beside its own files."""
        return [base_of(folder)] if is_adapter(folder) else []

    def misfit(self, row: Row, writer: Writer, settings: Files) -> InputError | None:
        """The refusal of a row whose result the output's format could not hold."""
        return writer.misfit(row, self.columns(settings))

    def spare_stages(self, served: Any) -> Stages:
        """Stages that the `served` chain lacks, but that a request's options may switch on.

        The server loads each on its first use. This downloads nothing.
        """
        return ()

    def request_settings(self, served: Any, options: Mapping[str, Any]) -> Any:
        """The server's settings with a request's options. Raises `InputError` for one that cannot be used."""
        return served.updated("options", **options)
