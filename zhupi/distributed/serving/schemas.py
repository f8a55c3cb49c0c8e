"""The bodies of the /v1 routes. A record of the wrong shape fails its request; bad content, its row."""

from typing import Any, Literal, Self, get_type_hints

from pydantic import BaseModel, ConfigDict, Field, create_model, model_validator

from zhupi.abduction.prompts import Preset
from zhupi.abduction.records import Choice, Explanation
from zhupi.complexity.records import Rating, VarietyChoice
from zhupi.distributed.serving.settings import TaskName
from zhupi.gec.records import Correction
from zhupi.gec.settings import KeepBias, Rounds, Share


class _Record(BaseModel):
    """Other fields come back untouched."""

    model_config = ConfigDict(extra="allow", strict=True)


class _Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, allow_inf_nan=False)


class CorrectInput(_Record):
    text: str


class ComplexityInput(_Record):
    text: str | None = None
    sentence: str | None = Field(default=None, description="Another name for `text`.")
    word: str | None = Field(default=None, description="Rate this alone.")
    start: int | str | None = Field(default=None, description="Where `word` begins, from 0.")
    index: int | str | None = Field(default=None, description="The same, from 1.")

    @model_validator(mode="after")
    def _has_text(self) -> Self:
        if self.text is None and self.sentence is None:
            raise ValueError("the field `text` is required")
        return self


class ExplainInput(_Record):
    obs1: str
    obs2: str


class ChooseInput(ExplainInput):
    hyp1: str
    hyp2: str


class CorrectOptions(_Strict):
    rounds: Rounds | None = None
    keep_bias: KeepBias | None = None
    min_error_probability: Share | None = None
    min_confidence: Share | None = None
    protect: list[str] | None = Field(default=None, max_length=10_000, description="Terms never to edit.")


class ComplexityOptions(_Strict):
    variety: VarietyChoice | None = None


class ChooseOptions(_Strict):
    facts: bool | None = None
    selection: bool | None = None
    relations: Preset | None = None


class ExplainOptions(ChooseOptions):
    filter: bool | None = None
    beams: int | None = Field(default=None, ge=2, le=10)


class ModelInfo(BaseModel):
    task: Literal["correct", "complexity", "explain", "choose"]
    name: str
    zhupi: str


class Problem(BaseModel):
    detail: str
    field: str | None = Field(default=None, description="With 422: the field at fault, as in inputs.0.text.")


class Readiness(BaseModel):
    ready: bool
    tasks: dict[str, bool]


_SHAPES: dict[TaskName, tuple[Any, Any, type]] = {
    "correct": (CorrectInput, CorrectOptions, Correction),
    "complexity": (ComplexityInput, ComplexityOptions, Rating),
    "explain": (ExplainInput, ExplainOptions, Explanation),
    "choose": (ChooseInput, ChooseOptions, Choice),
}


def request_model(task: TaskName) -> Any:
    record, options, _ = _SHAPES[task]
    fields: Any = {"inputs": (list[record], ...), "options": (options | None, None)}  # type: ignore[valid-type]
    return create_model(f"{task.title()}Request", __base__=_Strict, **fields)


def reply_model(task: TaskName) -> Any:
    fields: Any = {name: (hint, ...) for name, hint in get_type_hints(_SHAPES[task][2]).items()}
    result = create_model(f"{task.title()}Result", __base__=_Record, row=(int, ...), **fields)
    return create_model(f"{task.title()}Reply", results=(list[result], ...), model=(ModelInfo, ...))  # type: ignore[valid-type]
