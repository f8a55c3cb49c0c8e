"""The routes that take documents: `/v1/review`, `/v1/gloss` and the page's own."""

import asyncio
import base64
import logging
import threading
from collections.abc import AsyncIterator
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, NamedTuple

from fastapi import FastAPI, Request, Response
from fastapi.responses import StreamingResponse

from zhupi.complexity.spec import COMPLEXITY
from zhupi.distributed.failures import log_without_text
from zhupi.formats.values import to_json
from zhupi.gec.spec import CORRECT
from zhupi.serve import openapi
from zhupi.serve.middleware import Admission
from zhupi.serve.refusals import Refused, Unavailable, refusal
from zhupi.serve.service import Service
from zhupi.serve.settings import ServerSettings
from zhupi.serve.uploads_forms import (
    MEDIA_TYPES,
    GlossForm,
    HandBackForm,
    MarkForm,
    Upload,
    invalid,
    read_upload,
    schema_of,
)
from zhupi.serve.uploads_job import Job, Product, Step
from zhupi.settings import Settings
from zhupi.steps.spec import TaskSpec
from zhupi.teaching.review.settings import ReviewChoices

EVENTS = "application/x-ndjson"


class _Route(NamedTuple):
    name: str
    work: str
    """The function that does it, as `module:name`."""
    summary: str
    """It is empty for a route that only the page uses, which /openapi.json leaves out."""
    form: type[Settings]
    list_field: str
    about_list: str
    formats: tuple[str, ...]
    needs: tuple[TaskSpec[Any], ...]


_ROUTES = (
    _Route(
        "review",
        "zhupi.serve.uploads_work:review",
        "Mark up essays, as `zhupi review` does",
        ReviewChoices,
        "protect",
        "Names never to edit",
        ("zip",),
        (CORRECT, COMPLEXITY),
    ),
    _Route(
        "gloss",
        "zhupi.serve.uploads_work:gloss",
        "Make a reading handout, as `zhupi gloss` does",
        GlossForm,
        "known",
        "More words that the class knows",
        ("html", "docx", "csv"),
        (),
    ),
    _Route(
        "marking/essays", "zhupi.serve.marking:mark", "", MarkForm, "protect", "", (), (CORRECT, COMPLEXITY)
    ),
    _Route("marking/files", "zhupi.serve.marking:hand_back", "", HandBackForm, "", "", (), ()),
)


def add_uploads(app: FastAPI, settings: ServerSettings, service: Service, admission: Admission) -> None:
    """Add the routes to `app`. One that needs a task that is not served answers 404."""
    # The parser would log each malformed form, with bytes of it. Its client is told instead.
    logging.getLogger("python_multipart").setLevel(logging.CRITICAL)
    for route in _ROUTES if {CORRECT, COMPLEXITY} <= set(settings.specs) else ():
        admission.guard(f"/v1/{route.name}", settings.max_upload_bytes, "max_upload_bytes")
        _add_route(app, route, settings, service)


def _add_route(app: FastAPI, route: _Route, settings: ServerSettings, service: Service) -> None:
    absent = [spec.name for spec in route.needs if spec not in settings.served()]
    # Each route has its own places, so that long reviews keep no handout waiting.
    places = threading.Semaphore(settings.max_uploads)
    is_listed = bool(route.summary) and not absent

    @app.post(f"/v1/{route.name}", include_in_schema=is_listed, **_described(route, settings))
    async def take(request: Request) -> Response:
        if absent:
            detail = f"this server was started without the task `{absent[0]}`"
            return refusal(404, "task_absent", detail, task=absent[0])
        for spec in route.needs:
            await service.require(spec)
        upload = await read_upload(request, route.form, route.list_field, settings.max_upload_files)
        if not places.acquire(blocking=False):
            detail = "the server is busy with other uploads (max_uploads); try again"
            raise Unavailable("overloaded", detail, limit=settings.max_uploads)
        job = Job(service)
        job.start(lambda job, folder: _work(route, settings, upload, job, folder), places.release)
        # This task also sends the answer, and is cancelled if the client leaves.
        if task := asyncio.current_task():
            task.add_done_callback(lambda _: job.cancel())
        if EVENTS in request.headers.get("accept", ""):
            return StreamingResponse(_lines(job), media_type=EVENTS, headers={"X-Accel-Buffering": "no"})
        (product,) = [event async for event in job.events() if isinstance(event, Product)]
        return _as_file(product)


def _work(route: _Route, settings: ServerSettings, upload: Upload, job: Job, folder: Path) -> Product:
    # Imported on first use, so that the page appears sooner.
    return resolve_name(route.work)(settings, upload, job, folder)


def _as_file(product: Product) -> Response:
    failures = product.facts["failures"]
    if product.content is None and failures:
        raise invalid("files", f"{failures[0]['file']}: {failures[0]['detail']}")
    if product.content is None:
        return Response(to_json(product.facts), media_type="application/json")
    headers = {
        "Content-Disposition": f'attachment; filename="{product.name}"',
        "Zhupi-Failures": str(len(failures)),
    }
    return Response(product.content, headers=headers, media_type=product.media_type)


async def _lines(job: Job) -> AsyncIterator[bytes]:
    """The status has been sent by now, so a refusal becomes the last line."""
    try:
        async for event in job.events():
            if isinstance(event, Step):
                yield _line({"progress": event._asdict()})
            else:
                yield await asyncio.to_thread(_result_line, event)
        return
    except Refused as error:
        refused = error.response
    except Exception as error:
        log_without_text(error)
        refused = refusal(500, "internal_error", "the server failed; its log says where")
    yield b'{"error":%s}\n' % bytes(refused.body)


def _result_line(product: Product) -> bytes:
    content = product.content and base64.b64encode(product.content).decode()
    about = {"name": product.name, "media_type": product.media_type, **product.facts}
    return _line({"result": about | {"content": content}})


def _line(event: dict[str, Any]) -> bytes:
    return f"{to_json(event)}\n".encode()


def _described(route: _Route, settings: ServerSettings) -> dict[str, Any]:
    """The arguments of `app.post` that describe a route in /openapi.json."""
    body = schema_of(route.form, route.list_field, route.about_list)
    described = openapi.of_route(route.summary, 422, "multipart/form-data", body)
    file = {"schema": {"type": "string", "format": "binary"}}
    described["responses"][200] = {
        "description": f"The file. With `Accept: {EVENTS}`, lines of JSON instead: each has `progress`, and "
        "the last has `error`, or `result` with the file as Base64 in `content`.",
        "content": {MEDIA_TYPES[name].partition(";")[0]: file for name in route.formats}
        | {EVENTS: {"schema": {"type": "string"}}},
        "headers": {
            "Zhupi-Failures": {"description": "How many files were left out.", "schema": {"type": "integer"}}
        },
    }
    limits = (
        f"At most {settings.max_upload_files} files, {settings.max_upload_bytes:,} bytes and "
        f"{settings.max_upload_characters:,} characters. Nothing uploaded stays on the server."
    )
    return described | {"operation_id": route.name, "description": limits, "response_class": Response}
