"""A value of any input format as text, for the output formats that have no type for it."""

import base64
import json
import math
import re
from typing import Any

from zhupi.formats.text import is_encodable

_SURROGATE = re.compile("[\ud800-\udfff]")


def to_json(value: Any) -> str:
    """Returns a value as JSON, with null for NaN, ISO text for a date and Base64 for bytes."""
    try:
        text = json.dumps(value, ensure_ascii=False, allow_nan=False, default=_spell)
    except ValueError:
        text = json.dumps(_finite(value), ensure_ascii=False, default=_spell)
    return without_bad_bytes(text)


def to_cell(value: Any) -> str:
    """Returns a value as the text of a table's cell. None is empty, and a list or an object is JSON."""
    if value is None or isinstance(value, str):
        return without_bad_bytes(value or "")
    return to_json(value) if isinstance(value, dict | list | bool) else _spell(value)


def without_bad_bytes(text: str) -> str:
    """Returns a text with U+FFFD for each lone surrogate, so that it can be encoded."""
    return text if is_encodable(text) else _SURROGATE.sub("\ufffd", text)


def _spell(value: Any) -> str:
    if isinstance(value, bytes):
        return base64.b64encode(value).decode()
    return value.isoformat() if hasattr(value, "isoformat") else str(value)


def _finite(value: Any) -> Any:
    """JSON has no NaN or infinity."""
    if isinstance(value, dict):
        return {name: _finite(inner) for name, inner in value.items()}
    if isinstance(value, list | tuple):
        return [_finite(inner) for inner in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value
