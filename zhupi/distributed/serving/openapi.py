"""What /openapi.json says beyond what FastAPI sees, as the routes parse their own bodies."""

from collections.abc import Sequence
from typing import Any

from fastapi import FastAPI
from pydantic.json_schema import models_json_schema

from zhupi.distributed.serving.schemas import Problem, request_model
from zhupi.distributed.serving.settings import ServerSettings, TaskName

_REFERENCE = "#/components/schemas/{model}"
_SUMMARIES = {
    "correct": "Correct Chinese grammar and spelling",
    "complexity": "Rate how hard each word is",
    "explain": "Say what may have happened between two observations",
    "choose": "Pick the likelier of two hypotheses",
}
_FORM = ("language", "text", "data", "motherTongue", "disabledRules", "enabledRules", "enabledOnly", "apiKey")


def _route(summary: str, invalid: int, media_type: str, body: dict[str, Any]) -> dict[str, Any]:
    reasons = {401: "No valid API key", 413: "Over a limit", invalid: "Invalid input", 503: "See Retry-After"}
    return {
        "summary": summary,
        "responses": {status: {"model": Problem, "description": why} for status, why in reasons.items()},
        "openapi_extra": {
            "requestBody": {"required": True, "content": {media_type: {"schema": body}}},
            "security": [{}, {"key": []}],
        },
    }


OF_CHECK = _route(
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


def of_task(task: TaskName, settings: ServerSettings) -> dict[str, Any]:
    body = {"$ref": _REFERENCE.format(model=request_model(task).__name__)}
    limits = f"At most {settings.max_inputs} inputs and {settings.max_body_bytes:,} bytes."
    return _route(_SUMMARIES[task], 422, "application/json", body) | {
        "operation_id": task,
        "description": limits,
    }


def complete(app: FastAPI, tasks: Sequence[TaskName]) -> None:
    """Call it once all routes are added."""
    schema, models = app.openapi(), [(request_model(task), "validation") for task in tasks]
    _, definitions = models_json_schema(models, ref_template=_REFERENCE)  # type: ignore[arg-type]
    schema["components"]["schemas"] |= definitions["$defs"]
    schema["components"]["securitySchemes"] = {"key": {"type": "http", "scheme": "bearer"}}
    app.openapi = lambda: schema  # type: ignore[method-assign]
