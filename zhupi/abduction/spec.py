"""The tasks `explain`, `choose` and `facts`: their settings, input formats, records and summaries."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Self

from pydantic import Field, model_validator

from zhupi.abduction.chooser import ChooserSettings
from zhupi.abduction.explainer import ExplainerSettings
from zhupi.abduction.fact_finder import FactFinderSettings
from zhupi.abduction.prompts import Preset
from zhupi.abduction.records import Choice, Explanation, Inferences
from zhupi.abduction.sentences import MORE_FIELDS, story_fault
from zhupi.abduction.story_files import FORMATS, choose_story_format, read_rows
from zhupi.errors import InputError
from zhupi.formats.read import Reader
from zhupi.formats.rows import Row, choose_columns, find_column
from zhupi.formats.write import Writer
from zhupi.inference.stage import Stages
from zhupi.models.endpoint import tokens_used
from zhupi.progress import counted
from zhupi.steps.base import Step
from zhupi.steps.spec import FileSettings, InputRecord, RequestOptions, Summary, TaskSpec

_STORY = ("It rained.", "We stayed dry.", "We had an umbrella.", "We swam.")


class _StoryFiles(FileSettings):
    input_formats = (*FORMATS, "text")

    column: tuple[str, ...] = ()
    """The columns that hold obs1, obs2 and so on, if they have other names."""
    first: int | None = Field(default=None, ge=1)

    @model_validator(mode="after")
    def _not_parallel_text(self) -> Self:
        if self.format == "para":
            raise ValueError("the format para holds corrections, not stories; write .jsonl")
        return self


class ExplainFiles(ExplainerSettings, _StoryFiles):
    """The settings of `zhupi explain`, and of the step `explain.predict`."""


class ChooseFiles(ChooserSettings, _StoryFiles):
    """The settings of `zhupi choose`, and of the step `choose.predict`."""


class ExplainInput(InputRecord):
    """Two observations. Other fields come back untouched."""

    obs1: str
    obs2: str


class ChooseInput(ExplainInput):
    """Two observations and two hypotheses, or more from `hyp3` on. Other fields come back untouched."""

    hyp1: str
    hyp2: str


class ChooseOptions(RequestOptions):
    """The settings that one request to choose may change."""

    facts: bool | None = None
    selection: bool | None = None
    relations: Preset | None = None


class ExplainOptions(ChooseOptions):
    """The settings that one request to explain may change."""

    rank: bool | None = None
    filter: bool | None = None
    filter_threshold: float | None = Field(default=None, gt=0, le=1)
    beams: int | None = Field(default=None, ge=2, le=10)


@dataclass
class _Summary(Summary):
    all_rejected: int = 0
    tally: Counter[str] = field(default_factory=Counter)
    """What the stages noted with `progress.tally`."""

    def count(self, result: Any) -> None:
        super().count(result)
        self.all_rejected += getattr(result, "all_rejected", False)

    def details(self) -> list[str]:
        details = [f"{self.all_rejected:,} with only contradictory candidates"] if self.all_rejected else []
        return details + tokens_used(self.tally)


class _StoryTask(TaskSpec[Any]):
    summary_type = _Summary

    def steps(self) -> Mapping[str, type[Step[Any]]]:
        from zhupi.abduction.steps import STEPS

        return STEPS[self.name]

    def columns(self, settings: _StoryFiles | None = None) -> Sequence[str]:
        return choose_columns(super().columns(), settings.column if settings else ())

    def format_of(self, file: str, settings: _StoryFiles) -> str:
        return choose_story_format(file, settings.input_format, settings.encoding)

    def read(self, reader: Reader, file: str, format: str, settings: _StoryFiles) -> Iterator[Row]:
        return read_rows(reader, file, self.columns(settings), format)

    def row_limit(self, settings: _StoryFiles) -> int | None:
        return settings.first

    def misfit(self, row: Row, writer: Writer, settings: ExplainFiles | ChooseFiles) -> InputError | None:
        """Report a misfit only for a rejected row, as a line format holds the input of no other row."""
        misfit = super().misfit(row, writer, settings)
        columns = self.columns(settings)
        if misfit and (row.error or story_fault(settings.max_characters, *self.values(row.fields, columns))):
            return misfit
        return None

    def request_settings(self, served: Any, options: Mapping[str, Any]) -> Any:
        """Apply a request's options. They may switch a step off, but not switch on one that is not served."""
        for name in filter(options.get, ("selection", "filter", "facts", "rank")):
            if not self._can_run(served, name):
                raise InputError(f"options.{name}: this server was started without that step", field=name)
        return super().request_settings(served, options)

    def _can_run(self, served: Any, name: str) -> bool:
        if getattr(served, name) is False:
            return False
        if name in ("selection", "filter"):
            return True
        return any(stage.name == name for stage in (*served.chain().stages, *self.spare_stages(served)))


class _Explain(_StoryTask):
    name = "explain"
    label = "Explaining"
    description = "Say what may have happened between two observations"
    ray_from_characters = 30_000
    shard_characters = 1200
    """One batch of stories, which takes the default generator about a minute."""
    file_settings = ExplainFiles
    server_settings = ExplainerSettings
    input_record = ExplainInput
    request_options = ExplainOptions
    result_type = Explanation
    result_field = "hypothesis"
    example = _STORY[:2]

    def spare_stages(self, served: ExplainerSettings) -> Stages:
        """A request may ask for facts, unless the server was started with `facts` false."""
        is_spare = served.facts is None and served.chain().stages[0].name != "facts"
        return served.unfetched_fact_stages() if is_spare else ()


class _Choose(_StoryTask):
    name = "choose"
    label = "Choosing"
    description = "Pick the likeliest of two or more hypotheses"
    ray_from_characters = 500_000
    file_settings = ChooseFiles
    server_settings = ChooserSettings
    input_record = ChooseInput
    request_options = ChooseOptions
    result_type = Choice
    result_field = "choice"
    example = _STORY

    def columns(self, settings: _StoryFiles | None = None) -> Sequence[str]:
        fields = super().columns()
        chosen = settings.column if settings else ()
        return choose_columns([*fields, *MORE_FIELDS[: max(len(chosen) - len(fields), 0)]], chosen)

    def further_columns(self, fields: Mapping[str, Any], columns: Sequence[str]) -> Sequence[str]:
        """Return hyp3 and so on, up to the last that the record has, unless the user named other columns."""
        if columns[-1] != "hyp2" or not any(
            str(name).strip()[-1:].isdigit() for name in fields.keys() - columns
        ):
            return ()
        found = [find_column(fields, name) for name in MORE_FIELDS]
        count = max((number for number, name in enumerate(found, 1) if name), default=0)
        return [name or usual for name, usual in zip(found[:count], MORE_FIELDS, strict=False)]


class FactFiles(FactFinderSettings, FileSettings):
    """The settings of `zhupi facts`, and of the step `facts.predict`."""

    output_formats = ("jsonl", "csv", "tsv", "parquet")
    usual_output_format = "jsonl"

    column: str = Field(default="text", min_length=1)


class FactInput(InputRecord):
    """One English sentence. Other fields come back untouched."""

    text: str


class FactOptions(RequestOptions):
    """The settings that one request for facts may change."""

    relations: list[str] | None = None


@dataclass
class _FactSummary(Summary):
    facts: int = 0

    def count(self, result: Inferences) -> None:
        super().count(result)
        self.facts += len(result.facts)

    def details(self) -> list[str]:
        return [counted(self.facts, "fact")]


class _Facts(TaskSpec[FactFiles]):
    name = "facts"
    label = "Finding facts"
    description = "List COMET's inferences about a sentence"
    ray_from_characters = 20_000
    is_default = False
    file_settings = FactFiles
    server_settings = FactFinderSettings
    input_record = FactInput
    request_options = FactOptions
    result_type = Inferences
    result_field = "facts"
    summary_type = _FactSummary
    example = _STORY[:1]

    def columns(self, settings: FactFiles | None = None) -> Sequence[str]:
        return [settings.column if settings else "text"]


EXPLAIN = _Explain()
CHOOSE = _Choose()
FACTS = _Facts()
