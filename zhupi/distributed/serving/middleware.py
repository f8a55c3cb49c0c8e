"""The checks that a request passes before it reaches a route: its API key, the load, and its body's size."""

import asyncio
import hashlib
import hmac
import os
import time
from collections.abc import Mapping
from typing import Any
from urllib.parse import parse_qsl

from fastapi import Request, Response
from fastapi.responses import JSONResponse
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from zhupi.distributed.failures import log_without_text
from zhupi.distributed.serving.metrics import Metrics
from zhupi.distributed.serving.settings import ServerSettings

CHECK = "/v2/check"
_BODY_SECONDS = 60
_SAFETY_HEADERS = [
    (b"content-security-policy", b"default-src 'self'; img-src 'self' data:; frame-ancestors 'none'"),
    (b"x-content-type-options", b"nosniff"),
    (b"cache-control", b"no-store"),
]


def configured_key() -> bytes | None:
    """Return a digest of ZHUPI_API_KEY, or None if it is unset. Ray's records thus never hold the key."""
    key = os.environ.get("ZHUPI_API_KEY", "").strip()
    return _digest(key) if key else None


def refusal(status: int, detail: str, **more: Any) -> Response:
    """Return a JSON error response with this `status`, whose body has `detail` and the fields in `more`."""
    headers: Mapping[int, dict[str, str]] = {401: {"WWW-Authenticate": "Bearer"}, 503: {"Retry-After": "2"}}
    safe = detail.encode(errors="replace").decode()
    return JSONResponse({"detail": safe, **more}, status, headers.get(status))


def read_form(body: bytes) -> dict[str, str]:
    """Return the fields of a URL-encoded `body`."""
    return dict(parse_qsl(body.decode(errors="replace"), keep_blank_values=True))


class Admission:
    """Middleware that checks the API key, limits pending requests and body size, and counts the answers.

    `key` comes from `configured_key`. Once `is_closing` is set, new work is refused with 503.
    """

    def __init__(self, settings: ServerSettings, key: bytes | None, metrics: Metrics) -> None:
        self._settings, self._key, self._metrics = settings, key, metrics
        self._work_routes = {CHECK, *(f"/v1/{spec.name}" for spec in settings.specs)}
        self.pending, self.is_closing = 0, False
        metrics.pending.set_function(lambda: self.pending)

    def around(self, app: ASGIApp) -> ASGIApp:
        """Return `app` wrapped in these checks. An unexpected error in it is logged and answered with 500."""

        async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
            if scope["type"] != "http":
                return await app(scope, receive, send)
            route = scope["path"].removeprefix(scope.get("root_path", ""))
            started, status = time.monotonic(), 0

            async def observed(message: Message) -> None:
                nonlocal status
                if message["type"] == "http.response.start":
                    status, message["headers"] = message["status"], [*message["headers"], *_SAFETY_HEADERS]
                await send(message)

            try:
                await self._serve(app, route, Request(scope, receive), observed)
            except Exception as error:
                log_without_text(error)
                if not status:
                    await refusal(500, "the server failed; its log says where")(scope, receive, observed)
            label = route if route in self._work_routes else "other"
            return self._metrics.count_request(label, status, time.monotonic() - started)

        return guarded

    async def _serve(self, app: ASGIApp, route: str, request: Request, send: Send) -> None:
        scope, is_work = request.scope, route in self._work_routes
        has_key = self._accepts(request.headers.get("x-api-key", ""), _bearer(request))
        # LanguageTool's clients send their key in the form.
        if not has_key and (is_work or route == "/metrics") and route != CHECK:
            return await _ask_for_key(scope, request.receive, send)
        if not is_work:
            return await app(scope, request.receive, send)
        if self.is_closing or self.pending >= self._settings.max_pending_requests:
            reason = "is shutting down" if self.is_closing else "has too many pending requests"
            return await refusal(503, f"the server {reason}; try again")(scope, request.receive, send)
        self.pending += 1
        try:
            return await (await self._admitted(app, request, has_key))(scope, request.receive, send)
        finally:
            self.pending -= 1

    async def _admitted(self, app: ASGIApp, request: Request, has_key: bool) -> ASGIApp:
        """Read the body into the request's scope, and return `app`, or else a response that refuses it."""
        limit, body = self._settings.max_body_bytes, bytearray()
        too_large = refusal(413, f"the body is over the limit of {limit:,} bytes (max_body_bytes); send less")
        if int(request.headers.get("content-length", 0)) > limit:
            return too_large
        try:
            async with asyncio.timeout(_BODY_SECONDS):
                async for chunk in request.stream():
                    body += chunk
                    if len(body) > limit:
                        return too_large
        except (TimeoutError, ClientDisconnect):
            return refusal(408, f"the body did not arrive within {_BODY_SECONDS} seconds")
        request.scope["zhupi.body"] = bytes(body)
        form = {} if has_key else read_form(bytes(body))
        return (
            app
            if has_key or self._accepts(form.get("apiKey", ""), form.get("password", ""))
            else _ask_for_key
        )

    def _accepts(self, *offered: str) -> bool:
        """Return whether any key `offered` is right. Comparing digests hides the key's length from timing."""
        return self._key is None or any(hmac.compare_digest(_digest(key), self._key) for key in offered)


async def _ask_for_key(scope: Scope, receive: Receive, send: Send) -> None:
    await refusal(401, "give the API key, as `Authorization: Bearer KEY`")(scope, receive, send)


def _bearer(request: Request) -> str:
    scheme, _, key = request.headers.get("authorization", "").partition(" ")
    return key.strip() if scheme.lower() == "bearer" else ""


def _digest(key: str) -> bytes:
    return hashlib.sha256(key.encode(errors="surrogateescape")).digest()
