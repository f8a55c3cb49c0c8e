"""Reading requests' bodies, so that a client that stalls costs the others nothing."""

import asyncio
from typing import NamedTuple

from fastapi import Request, Response
from starlette.requests import ClientDisconnect

from zhupi.serve.refusals import refusal

MAX_ARRIVING = 512
"""The most bodies that may be on their way at once."""
_SILENT_SECONDS = 60


class BodyLimit(NamedTuple):
    """The most bytes that a route takes, and the setting that raises it."""

    size: int
    setting: str

    def refusal(self) -> Response:
        """Return the response to a body that is over this limit."""
        detail = f"the body is over the limit of {self.size:,} bytes ({self.setting}); send less"
        return refusal(413, "body_too_large", detail, limit=self.size)


class BodyReader:
    """Reads bodies into memory, up to `max_bytes` for all the unfinished ones together.

    When room runs out, a newcomer is never turned away. The body that has been silent longest is given up.
    """

    def __init__(self, max_bytes: int) -> None:
        self.max_bytes = max_bytes
        self._arriving: dict[asyncio.Timeout, int] = {}
        """The size so far of each unfinished body, by its timer. The one that was heard last comes last."""

    async def read(self, request: Request, limit: BodyLimit) -> bytes | Response:
        """Return the body of `request`, or a response that refuses it."""
        if int(request.headers.get("content-length", 0)) > limit.size:
            return limit.refusal()
        body = bytearray()
        timer = asyncio.timeout(None)
        try:
            async with timer:
                self._heard(timer, 0)
                async for chunk in request.stream():
                    body += chunk
                    if len(body) > limit.size:
                        return limit.refusal()
                    self._heard(timer, len(body))
        except (TimeoutError, ClientDisconnect):
            detail = "the body stopped arriving; send the request again"
            return refusal(408, "body_timeout", detail, limit=_SILENT_SECONDS)
        finally:
            self._arriving.pop(timer, None)
        return bytes(body)

    def _heard(self, timer: asyncio.Timeout, size: int) -> None:
        now = asyncio.get_running_loop().time()
        timer.reschedule(now + _SILENT_SECONDS)
        self._arriving.pop(timer, None)
        while self._arriving and (
            len(self._arriving) >= MAX_ARRIVING or size + sum(self._arriving.values()) > self.max_bytes
        ):
            del self._arriving[oldest := next(iter(self._arriving))]
            if not oldest.expired():
                oldest.reschedule(now)
        self._arriving[timer] = size
