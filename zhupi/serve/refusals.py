"""How the server says no: a sentence for people, and a stable code for programs."""

from typing import Any

from fastapi import Response
from fastapi.responses import JSONResponse

from zhupi.errors import RowError, ZhupiError
from zhupi.formats.values import without_bad_bytes

_RETRY_SECONDS = 2


class Refused(ZhupiError):
    """A request cannot be done. The arguments are those of `refusal`."""

    def __init__(self, status: int, code: str, detail: str, **more: Any) -> None:
        super().__init__(detail, code=code, **more)
        self.response = refusal(status, code, detail, **more)

    @staticmethod
    def of_only_row(fault: RowError) -> "Refused":
        """Return the refusal of a request that has one text, which was rejected."""
        status = 413 if "limit" in fault.about else 500
        return Refused(status, str(fault.code), str(fault), **fault.about)


class Unavailable(Refused):
    """A task cannot answer now. The client gets 503, with the `code` and the fields in `more`."""

    def __init__(self, code: str, detail: str, **more: Any) -> None:
        super().__init__(503, code, detail, **more)


def refusal(status: int, code: str, detail: str, **more: Any) -> Response:
    """Return a JSON response with this `status`, whose body has `detail`, `code` and the fields in `more`."""
    headers = {}
    if status == 401:
        headers["WWW-Authenticate"] = "Bearer"
    if status == 503 and code != "task_failed":
        headers["Retry-After"] = str(_RETRY_SECONDS)
    return JSONResponse({"detail": without_bad_bytes(detail), "code": code, **more}, status, headers)
