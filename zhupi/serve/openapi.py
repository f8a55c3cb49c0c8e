"""The bodies of the routes, and what /openapi.json says about them.

The routes parse their own bodies, so FastAPI cannot see them. A record that does not fit its schema fails
only its own row.
"""

from collections.abc import Sequence
from typing import Any, get_type_hints

from fastapi import FastAPI
from pydantic import BaseModel, ConfigDict, Field, create_model
from pydantic.json_schema import models_json_schema

from zhupi.gec.feedback.explanations import Language
from zhupi.gec.feedback.notes import Note
from zhupi.gec.records import Correction
from zhupi.serve.settings import ServerSettings
from zhupi.steps.spec import InputRecord, TaskSpec

_REFERENCE = "#/components/schemas/{model}"
_FORM = (
    *("language", "text", "data", "motherTongue", "mode", "username", "apiKey", "password"),
    *("disabledRules", "enabledRules", "disabledCategories", "enabledCategories", "enabledOnly"),
)


class ModelInfo(BaseModel):
    """The model that gave a reply's results."""

    task: str
    name: str
    zhupi: str


class Problem(BaseModel):
    """Why a request was refused."""

    detail: str
    field: str | None = Field(default=None, description="With 422: the field at fault, as in inputs.0.text.")
    code: str = Field(description="A stable name for the reason, such as body_too_large or task_loading.")
    limit: int | None = Field(default=None, description="The value of the limit that was passed.")
    task: str | None = Field(default=None, description="The task that is absent, loading or failed.")


class RejectedRow(BaseModel):
    """Why a row has an `error`, for programs."""

    row: int
    code: str = Field(description="A stable name for the reason, such as text_too_long.")
    field: str | None = None
    limit: int | None = None


class Readiness(BaseModel):
    """Whether every model is loaded, and whether each task's are."""

    ready: bool
    tasks: dict[str, bool]
    failed: list[str] = Field(description="The tasks whose models could not be loaded.")


def request_model(spec: TaskSpec[Any]) -> Any:
    """The pydantic model of the body that a task's route takes."""
    record = spec.input_record
    options = spec.request_options
    fields: Any = {"inputs": (list[record], ...), "options": (options | None, None)}  # type: ignore[valid-type]
    if spec.result_type is Correction:
        about = "The languages in which to explain the edits."
        fields["notes"] = (list[Language] | None, Field(default=None, description=about))
    config = ConfigDict(extra="forbid", strict=True, allow_inf_nan=False)
    return create_model(f"{spec.name.title()}Request", __config__=config, **fields)


def reply_model(spec: TaskSpec[Any]) -> Any:
    """The pydantic model of the body that a task's route answers with."""
    fields: Any = {name: (hint, ...) for name, hint in get_type_hints(spec.result_type).items()}
    if spec.result_type is Correction:
        fields["notes"] = (
            dict[Language, list[Note]] | Any,
            Field(default=None, description="If the request asks for them."),
        )
    result = create_model(f"{spec.name.title()}Result", __base__=InputRecord, row=(int, ...), **fields)
    return create_model(
        f"{spec.name.title()}Reply",
        results=(list[result], ...),  # type: ignore[valid-type]
        model=(ModelInfo, ...),
        rejections=(list[RejectedRow], Field(default=[], description="Present if any row has an `error`.")),
    )


def of_route(summary: str, invalid: int, media_type: str, body: dict[str, Any]) -> dict[str, Any]:
    """The arguments of `app.post` that describe a route with this `body`, and its refusals."""
    reasons = {
        401: "No valid API key",
        403: "From another site's page",
        413: "Over a limit",
        invalid: "Invalid input",
        503: "Loading, overloaded or stopping; see Retry-After",
    }
    return {
        "summary": summary,
        "responses": {status: {"model": Problem, "description": why} for status, why in reasons.items()},
        "openapi_extra": {
            "requestBody": {"required": True, "content": {media_type: {"schema": body}}},
            "security": [{}, {"key": []}],
        },
    }


OF_CHECK = of_route(
    "Check a text, in LanguageTool's protocol",
    400,
    "application/x-www-form-urlencoded",
    {
        "type": "object",
        "required": ["language"],
        "properties": {name: {"type": "string"} for name in _FORM}
        | {"language": {"type": "string", "enum": ["zh-CN", "zh-TW", "zh", "auto"]}},
    },
)


def of_task(spec: TaskSpec[Any], settings: ServerSettings) -> dict[str, Any]:
    """The arguments of `app.post` that describe a task's route."""
    body = {"$ref": _REFERENCE.format(model=request_model(spec).__name__)}
    limits = f"At most {settings.max_inputs} inputs and {settings.max_body_bytes:,} bytes."
    return of_route(spec.description, 422, "application/json", body) | {
        "operation_id": spec.name,
        "description": limits,
    }


def complete(app: FastAPI, specs: Sequence[TaskSpec[Any]]) -> None:
    """Add the request bodies and the key to the schema. Call it once all routes are added."""
    schema = app.openapi()
    models = [(request_model(spec), "validation") for spec in specs]
    _, definitions = models_json_schema(models, ref_template=_REFERENCE)  # type: ignore[arg-type]
    schema["components"]["schemas"] |= definitions["$defs"]
    schema["components"]["securitySchemes"] = {"key": {"type": "http", "scheme": "bearer"}}
    app.openapi = lambda: schema  # type: ignore[method-assign]
