"""The JSON files that describe what zhupi stores, and their format versions."""

import json
from pathlib import Path
from typing import Any

from zhupi.errors import InputError, ZhupiError, first_line
from zhupi.storage.atomic import write_text

_RESTORE = "restore the file"


def write_json(path: Path, content: Any) -> None:
    """Write `content` to `path` as indented JSON, whole or not at all."""
    write_text(path, json.dumps(content, ensure_ascii=False, indent=2) + "\n")


def read_json(path: Path, error: type[ZhupiError] = InputError, remedy: str = _RESTORE) -> dict[str, Any]:
    """Return the JSON object in `path`.

    Raises `error` if the file is unreadable, and with the `remedy` if it holds anything else.
    """
    try:
        return _parse_object(path.read_bytes(), str(path), error, remedy)
    except OSError as cause:
        raise error(f"{path}: cannot be read ({first_line(cause)})") from None


def read_versioned(
    path: Path, newest: int, error: type[ZhupiError] = InputError, remedy: str = _RESTORE
) -> dict[str, Any]:
    """Return the JSON object in `path`, whose `format_version` may be at most `newest`.

    Raises `error` if it cannot be read, has no version, or was written by a later release.
    """
    return _check_version(read_json(path, error, remedy), str(path), newest, error)


def parse_if_whole(text: bytes, name: str, newest: int) -> dict[str, Any] | None:
    """Return the JSON object in the `text` of a file called `name`, or None if it is damaged.

    It is for files that can be written anew. Raises `InputError` if a later release wrote this one.
    """
    try:
        content = _parse_object(text, name, InputError, _RESTORE)
    except InputError:
        return None
    has_version = isinstance(content.get("format_version"), int)
    return _check_version(content, name, newest, InputError) if has_version else None


def _parse_object(text: bytes, name: str, error: type[ZhupiError], remedy: str) -> dict[str, Any]:
    try:
        content = json.loads(text)
    except ValueError as cause:
        raise error(f"{name}: cannot be read ({first_line(cause)}); {remedy}") from None
    if not isinstance(content, dict):
        raise error(f"{name}: expected a JSON object; {remedy}")
    return content


def _check_version(
    content: dict[str, Any], path: str, newest: int, error: type[ZhupiError]
) -> dict[str, Any]:
    version = content.get("format_version")
    if not isinstance(version, int):
        raise error(f"{path}: has no format_version, so zhupi did not write it")
    if version > newest:
        raise error(f"{path}: format {version} is newer than this release reads ({newest}); upgrade zhupi")
    return content
