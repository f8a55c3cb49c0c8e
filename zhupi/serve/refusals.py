"""How the server says no: a sentence for people, and a stable code for programs."""

import re
from typing import Any

from fastapi import Response
from fastapi.responses import JSONResponse

from zhupi.errors import ZhupiError
from zhupi.formats.values import without_bad_bytes

MODEL_FAILED = "the model failed on this input; the server's log says where"
_RETRY_SECONDS = 2
_ROW_CODES = {
    "text_too_long": r"(the )?(?P<field>\w+) has [\d,]+ characters, over the limit of (?P<limit>[\d,]+)",
    "invalid_field": r"(the )?(?P<field>\w+) is (missing|\w+, not a string)",
    "empty": r"(?P<field>\w+) is empty",
    "not_english": r"(?P<field>\w+) does not read as English",
    "invalid_unicode": "invalid bytes",
    "model_failed": MODEL_FAILED,
}
"""A row's `error` is the same sentence in files, Python and HTTP, so its code is read from that sentence."""


class Unavailable(ZhupiError):
    """A task cannot answer now. The client gets 503, with the `code` and the fields in `more`."""

    def __init__(self, code: str, detail: str, **more: Any) -> None:
        super().__init__(detail)
        self.response = refusal(503, code, detail, **more)


def refusal(status: int, code: str, detail: str, **more: Any) -> Response:
    """Return a JSON response with this `status`, whose body has `detail`, `code` and the fields in `more`."""
    headers = {}
    if status == 401:
        headers["WWW-Authenticate"] = "Bearer"
    if status == 503 and code != "task_failed":
        headers["Retry-After"] = str(_RETRY_SECONDS)
    return JSONResponse({"detail": without_bad_bytes(detail), "code": code, **more}, status, headers)


def classify_row_error(error: str) -> dict[str, Any]:
    """Return the `code` of a rejected row's `error`, with the `field` and the `limit` if it names them."""
    for code, pattern in _ROW_CODES.items():
        if match := re.match(pattern, error):
            found: dict[str, Any] = {"code": code, **match.groupdict()}
            if "limit" in found:
                found["limit"] = int(found["limit"].replace(",", ""))
            return found
    return {"code": "rejected"}
