"""The checks that a request passes before it reaches a route: its origin, its key, its size and the load."""

import asyncio
import hashlib
import hmac
import os
import re
import time
from urllib.parse import unquote_plus

from fastapi import Request, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from zhupi.distributed.failures import log_without_text
from zhupi.errors import InputError
from zhupi.serve.bodies import BodyLimit, BodyReader
from zhupi.serve.metrics import Metrics
from zhupi.serve.origins import OriginCheck, is_loopback
from zhupi.serve.refusals import refusal
from zhupi.serve.settings import ServerSettings

CHECK = "/v2/check"
_KEYS_IN_FORM = [re.compile(rb"&%s=([^&]{1,4096})" % name) for name in (b"apiKey", b"password")]
_SAFETY_HEADERS = [
    # The reviews and handouts that the page shows in a frame have their styles inline.
    (
        b"content-security-policy",
        b"default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; frame-ancestors 'none'",
    ),
    (b"x-content-type-options", b"nosniff"),
    (b"cache-control", b"no-store"),
]


def configured_key() -> bytes | None:
    """Return a digest of ZHUPI_API_KEY, or None if it is unset. Ray's records thus never hold the key."""
    key = os.environ.get("ZHUPI_API_KEY", "").strip()
    return _digest(key) if key else None


def refuse_if_unguarded(settings: ServerSettings, key: bytes | None, host: str) -> None:
    """Raise `InputError` if other machines could use a server on `host` without a key, and nobody said so."""
    if key is None and not is_loopback(host) and not settings.open_to_all:
        raise InputError(
            f"a server on {host} would be open to other machines; set the variable ZHUPI_API_KEY, or let "
            "everyone in with `--set open_to_all=true` (in a Serve config, `open_to_all: true` under `args`)"
        )


class Admission:
    """Middleware that decides which requests reach the models, and counts the answers.

    `key` comes from `configured_key`, and `host` is the address that the server listens on. A request takes
    one of the `max_pending_requests` places only once its whole body and the right key have arrived.
    Raises `InputError` as `refuse_if_unguarded` does, so that no way of starting a server skips that check.
    """

    def __init__(self, settings: ServerSettings, key: bytes | None, metrics: Metrics, host: str) -> None:
        refuse_if_unguarded(settings, key, host)
        self._settings = settings
        self._key = key
        self._metrics = metrics
        self._host = host
        self._bodies = BodyReader(settings.max_pending_requests * settings.max_body_bytes)
        self._limits: dict[str, BodyLimit] = {}
        self.pending = 0
        self.is_closing = False
        metrics.pending.set_function(lambda: self.pending)
        for route in (CHECK, *(f"/v1/{spec.name}" for spec in settings.specs)):
            self.guard(route, settings.max_body_bytes, "max_body_bytes")

    def guard(self, route: str, max_bytes: int, setting: str) -> None:
        """Make `route` need the key and a place, and limit its body to `max_bytes`, which `setting` raises.

        The route finds the body in `request.scope["zhupi.body"]`, and is cancelled if its client leaves.
        """
        self._limits[route] = BodyLimit(max_bytes, setting)
        # Room for a few of the largest bodies, so that they do not push one another out.
        self._bodies.max_bytes = max(self._bodies.max_bytes, 4 * max_bytes)

    async def drain(self) -> int:
        """Refuse new requests, wait up to `drain_seconds` for pending ones, and return how many are left."""
        self.is_closing = True
        deadline = time.monotonic() + self._settings.drain_seconds
        while self.pending and time.monotonic() < deadline:
            await asyncio.sleep(0.05)
        return self.pending

    def around(self, app: ASGIApp) -> ASGIApp:
        """Return `app` wrapped in these checks. An unexpected error in it is logged and answered with 500."""

        async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
            if scope["type"] != "http":
                return await app(scope, receive, send)
            route = scope["path"].removeprefix(scope.get("root_path", ""))
            started = time.monotonic()
            status = 0

            async def observed(message: Message) -> None:
                nonlocal status
                if message["type"] == "http.response.start":
                    status = message["status"]
                    message["headers"] = [*message["headers"], *_SAFETY_HEADERS]
                await send(message)

            try:
                refused = await self._serve(app, route, Request(scope, receive), observed)
            except Exception as error:
                log_without_text(error)
                refused = refusal(500, "internal_error", "the server failed; its log says where")
            if refused and not status:
                await refused(scope, receive, observed)
            label = route if route in self._limits else "other"
            # 499 is nginx's status for a client that left before its answer.
            return self._metrics.count_request(label, status or 499, time.monotonic() - started)

        return OriginCheck(guarded, self._settings, checks_host=self._key is None and is_loopback(self._host))

    async def _serve(self, app: ASGIApp, route: str, request: Request, send: Send) -> Response | None:
        """Let `app` answer the request, or else return the response that refuses it."""
        limit = self._limits.get(route)
        has_key = self._accepts(*_keys_in_headers(request))
        # LanguageTool's clients send their key in the form.
        if not has_key and (limit or route == "/metrics") and route != CHECK:
            return _ask_for_key("as `Authorization: Bearer KEY`")
        if not limit:
            await app(request.scope, request.receive, send)
            return None
        body = self._no_room() or await self._bodies.read(request, limit)
        if isinstance(body, Response):
            return body
        if not (has_key or self._accepts(*_keys_in_form(body))):
            return _ask_for_key("as `apiKey`; most editors send it only if a user name is filled in too")
        if refused := self._no_room():
            return refused
        self.pending += 1
        try:
            await _run_while_connected(app, request, body, send)
        finally:
            self.pending -= 1
        return None

    def _no_room(self) -> Response | None:
        if self.is_closing:
            return refusal(503, "shutting_down", "the server is shutting down; try again")
        if self.pending >= (limit := self._settings.max_pending_requests):
            return refusal(
                503, "overloaded", "the server has too many pending requests; try again", limit=limit
            )
        return None

    def _accepts(self, *offered: str) -> bool:
        """Return whether any key `offered` is right. Comparing digests hides the key's length from timing."""
        return self._key is None or any(hmac.compare_digest(_digest(key), self._key) for key in offered)


async def _run_while_connected(app: ASGIApp, request: Request, body: bytes, send: Send) -> None:
    """Run `app` on a request whose `body` has been read, and cancel it if the client leaves unanswered."""
    unread: list[Message] = [{"type": "http.request", "body": body, "more_body": False}]
    is_answered = False

    async def replay() -> Message:
        return unread.pop() if unread else await asyncio.shield(leaving)

    async def answer(message: Message) -> None:
        nonlocal is_answered
        is_answered = message["type"] == "http.response.body" and not message.get("more_body")
        await send(message)

    request.scope["zhupi.body"] = body
    # After the body, the only message that can come is the disconnect.
    leaving = asyncio.ensure_future(request.receive())
    working = asyncio.ensure_future(app(request.scope, replay, answer))
    try:
        await asyncio.wait([working, leaving], return_when=asyncio.FIRST_COMPLETED)
        if is_answered or working.done():
            await working
    finally:
        leaving.cancel()
        working.cancel()


def _ask_for_key(how: str) -> Response:
    return refusal(401, "key_required", f"give the API key, {how}")


def _keys_in_form(body: bytes) -> list[str]:
    """Find the key without parsing the whole form, on which a client without one could waste seconds."""
    found = (pattern.search(b"&" + body) for pattern in _KEYS_IN_FORM)
    written = [match[1].decode(errors="replace") for match in found if match]
    # LibreOffice 7.4 does not escape a key's `+`.
    return [*map(unquote_plus, written), *written]


def _keys_in_headers(request: Request) -> list[str]:
    """Starlette reads headers as Latin-1, as some clients write them. The page and curl write UTF-8."""
    scheme, _, bearer = request.headers.get("authorization", "").partition(" ")
    keys = [request.headers.get("x-api-key", ""), bearer.strip(" ") if scheme.lower() == "bearer" else ""]
    return [*keys, *(key.encode("latin-1").decode(errors="replace") for key in keys)]


def _digest(key: str) -> bytes:
    return hashlib.sha256(key.encode(errors="surrogateescape")).digest()
