"""The HTTP routes. The middleware has already read each request's body."""

import asyncio
import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from fastapi import FastAPI, Request, Response
from prometheus_client import CONTENT_TYPE_LATEST
from pydantic import ValidationError
from pydantic_core import ErrorDetails
from starlette.exceptions import HTTPException

import zhupi
from zhupi.errors import InputError, first_line
from zhupi.formats.arrow import to_dict
from zhupi.formats.read import is_deeper
from zhupi.formats.rows import result_record
from zhupi.formats.values import to_json, without_bad_bytes
from zhupi.gec.feedback.explanations import Language
from zhupi.gec.feedback.notes import notes
from zhupi.gec.spec import CORRECT
from zhupi.serve import openapi
from zhupi.serve.editors import add_languagetool
from zhupi.serve.metrics import Metrics
from zhupi.serve.middleware import CHECK, Admission
from zhupi.serve.openapi import Readiness, reply_model, request_model
from zhupi.serve.refusals import Refused, refusal
from zhupi.serve.service import Answer, Service
from zhupi.serve.settings import ServerSettings
from zhupi.serve.uploads import add_uploads
from zhupi.steps.spec import TaskSpec

_PAGE = Path(__file__).with_name("page")
_MEDIA_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript"}


def make_app(settings: ServerSettings, service: Service, admission: Admission, metrics: Metrics) -> FastAPI:
    """Return the FastAPI app, with the tasks' routes, LanguageTool's, the status routes and the web page."""
    # Swagger's and ReDoc's pages would load their scripts from outside.
    app = FastAPI(title="zhupi", version=zhupi.__version__, docs_url=None, redoc_url=None)
    app.add_middleware(admission.around)
    app.add_exception_handler(Refused, lambda request, error: error.response)
    for status in (404, 405):
        app.add_exception_handler(status, _no_such_route)  # type: ignore[arg-type]
    served = settings.served()
    for spec in settings.specs:
        if spec in served:
            _add_task(app, spec, settings, service)
        else:
            _add_absent(app, f"/v1/{spec.name}", spec.name)
    if CORRECT.name in (spec.name for spec in served):
        add_languagetool(app, settings, service)
    else:
        _add_absent(app, CHECK, CORRECT.name)
    add_uploads(app, settings, service, admission)
    _add_status(app, service, admission, metrics)
    for file in _PAGE.iterdir():
        _add_file(app, file)
    openapi.complete(app, served)
    return app


def _no_such_route(request: Request, error: HTTPException) -> Response:
    response = refusal(
        error.status_code, "not_found" if error.status_code == 404 else "wrong_method", error.detail
    )
    response.headers.update(error.headers or {})
    return response


def _add_task(app: FastAPI, spec: TaskSpec[Any], settings: ServerSettings, service: Service) -> None:
    shape = request_model(spec)
    name = getattr(settings, spec.name).model
    model = {
        "task": spec.name,
        "name": Path(name).name if Path(name).exists() else name,
        "zhupi": zhupi.__version__,
    }

    async def apply(request: Request) -> Response:
        body = await asyncio.to_thread(_parse, request.scope["zhupi.body"], shape, settings)
        if isinstance(body, Response):
            return body
        records = [record if isinstance(record, dict) else {} for record in body["inputs"]]
        rows = [spec.values(record, spec.columns()) for record in records]
        options = {name: value for name, value in (body.get("options") or {}).items() if value is not None}
        try:
            answers = await service.answers(spec, rows, options)
        except InputError as error:
            return refusal(422, "invalid_option", str(error), field=_option_at_fault(error))
        return await asyncio.to_thread(_reply, records, answers, model, body.get("notes"))

    app.post(f"/v1/{spec.name}", response_model=reply_model(spec), **openapi.of_task(spec, settings))(apply)


def _parse(raw: bytes, shape: Any, settings: ServerSettings) -> Any:
    """Return the request's JSON, or a response that refuses it. The Content-Type is ignored."""
    try:
        body = json.loads(raw)
    except RecursionError:
        return _too_deep(settings.max_json_depth)
    except ValueError as error:
        return refusal(422, "invalid_json", f"body: not valid JSON ({first_line(error)})", field="body")
    inputs = body.get("inputs") if isinstance(body, dict) else None
    if isinstance(inputs, list) and len(inputs) > (limit := settings.max_inputs):
        detail = f"inputs: over the limit of {limit} (max_inputs); send fewer"
        return refusal(413, "too_many_inputs", detail, limit=limit)
    # The limit applies to each record, as in files, and the records are two levels down.
    if is_deeper(body, settings.max_json_depth + 2):
        return _too_deep(settings.max_json_depth)
    try:
        shape.model_validate(body)
    except ValidationError as error:
        if problems := _of_whole_request(error.errors(include_input=False), inputs):
            field = without_bad_bytes(".".join(map(str, problems[0]["loc"][:3]))) or "body"
            code = "invalid_option" if field.startswith("options.") else "invalid_field"
            why = problems[0]["msg"].removeprefix("Value error, ")
            return refusal(422, code, f"{field}: {why}", field=field)
    return body


def _of_whole_request(problems: list[ErrorDetails], inputs: Any) -> list[ErrorDetails]:
    """Leave out what is wrong with single records, which the task's chain rejects one by one.

    As with a file that lacks a column, the request is wrong if none of its records has the task's fields.
    """
    of_request = []
    lacking_fields: dict[int | str, ErrorDetails] = {}
    for problem in problems:
        match problem["loc"]:
            case ("inputs", row, *field):
                if problem["type"] == "missing" or not field:
                    lacking_fields.setdefault(row, problem)
            case _:
                of_request.append(problem)
    if lacking_fields and len(lacking_fields) == len(inputs):
        of_request += lacking_fields.values()
    return of_request


def _too_deep(limit: int) -> Response:
    detail = f"body: nested deeper than the limit of {limit} (max_json_depth)"
    return refusal(422, "too_deep", detail, field="body", limit=limit)


def _option_at_fault(error: InputError) -> str:
    field = error.about.get("field")
    return f"options.{field}" if field else "options"


def _reply(
    records: Sequence[dict[str, Any]],
    answers: Sequence[Answer],
    model: dict[str, str],
    languages: Sequence[Language] | None,
) -> Response:
    rows = []
    rejections = []
    for number, (record, (result, fault)) in enumerate(zip(records, answers, strict=True)):
        if fault:
            rejections.append({"row": number, "code": fault.code, **fault.about})
        fields = to_dict(result)
        if languages:
            text = "" if result.error else record["text"]
            fields["notes"] = {
                language: [to_dict(note) for note in notes(text, result.edits, language)]
                for language in dict.fromkeys(languages)
            }
        rows.append(result_record(number, record, fields))
    reply: dict[str, Any] = {"results": rows, "model": model}
    if rejections:
        reply["rejections"] = rejections
    return Response(to_json(reply), media_type="application/json")


def _add_absent(app: FastAPI, route: str, task: str) -> None:
    @app.post(route, include_in_schema=False)
    async def absent() -> Response:
        return refusal(404, "task_absent", f"this server was started without the task `{task}`", task=task)


def _add_status(app: FastAPI, service: Service, admission: Admission, metrics: Metrics) -> None:
    @app.get("/healthz", summary="Whether the server is alive")
    async def healthz() -> dict[str, bool]:
        return {"alive": True}

    @app.get("/-/healthz", include_in_schema=False)
    async def as_rays_proxy() -> Response:
        """Load balancers that were set up for Serve's own proxy ask for this."""
        return Response("success", media_type="text/plain")

    @app.get("/readyz", summary="Whether every model is loaded", responses={503: {"model": Readiness}})
    async def readyz(response: Response) -> Readiness:
        tasks = await service.readiness()
        ready = all(tasks.values()) and not admission.is_closing
        response.status_code = 200 if ready else 503
        return Readiness(ready=ready, tasks=tasks, failed=list(service.failures))

    @app.get("/metrics", include_in_schema=False)
    async def prometheus() -> Response:
        return Response(metrics.render(), media_type=CONTENT_TYPE_LATEST)


def _add_file(app: FastAPI, file: Path) -> None:
    content = file.read_bytes()

    @app.get("/" if file.name == "index.html" else f"/page/{file.name}", include_in_schema=False)
    async def page() -> Response:
        return Response(content, media_type=_MEDIA_TYPES.get(file.suffix))
