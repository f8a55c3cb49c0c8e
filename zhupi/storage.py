"""Files and folders that appear whole or not at all, and the versioned JSON that describes them."""

import hashlib
import json
import os
import pickle
import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, Generic, Self, TypeVar

from zhupi.errors import InputError, ZhupiError, first_line

Item = TypeVar("Item")
_LOCK = ".lock"


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch name, and move the file or folder made there to `path` on success."""
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".{path.name}.{os.getpid()}.partial")
    displaced = scratch.with_suffix(".old")
    try:
        yield scratch
        if path.exists() and scratch.is_dir() == path.is_dir():
            shutil.copymode(path, scratch)
        if scratch.is_dir() and path.is_dir():
            path.rename(displaced)
        scratch.replace(path)
        remove(displaced)
    finally:
        remove(scratch)


@contextmanager
def claimed(folder: Path, name: str | None = None) -> Iterator[None]:
    """Hold a folder that is filled over a long time against a second run. `name` is the user's for it."""
    from filelock import FileLock, Timeout

    folder.mkdir(parents=True, exist_ok=True)
    lock = FileLock(folder / _LOCK)
    try:
        lock.acquire(timeout=0)
    except Timeout:
        raise InputError(
            f"{name or folder}: another run is working here; wait, or choose another output"
        ) from None
    try:
        yield
    finally:
        lock.release()


@contextmanager
def claimed_until_empty(folder: Path, name: str) -> Iterator[Callable[[], None]]:
    """Like `claimed`, with a function that empties the folder. An empty one goes with the lock's release,
    as NFS and Windows remove no folder that has an open file."""
    is_emptied = False

    def empty() -> None:
        nonlocal is_emptied
        for path in set(folder.iterdir()) - {folder / _LOCK}:
            remove(path)
        is_emptied = True

    try:
        with claimed(folder, name):
            yield empty
    finally:
        if is_emptied:
            with suppress(OSError):
                remove(folder / _LOCK)
                folder.rmdir()


def remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    with replacing(path) as scratch:
        scratch.write_text(text, encoding="utf-8", newline="")


def write_json(path: Path, content: Any) -> None:
    write_text(path, json.dumps(content, ensure_ascii=False, indent=2) + "\n")


def read_json(path: Path, error: type[ZhupiError] = InputError) -> dict[str, Any]:
    try:
        return _parse_object(path.read_bytes(), str(path), error)
    except OSError as cause:
        raise error(f"{path}: cannot be read ({first_line(cause)})") from None


def read_versioned(path: Path, newest: int, error: type[ZhupiError] = InputError) -> dict[str, Any]:
    """A JSON description, refused if a later release wrote it."""
    return _check_version(read_json(path, error), str(path), newest, error)


def parse_versioned(text: bytes, name: str, newest: int) -> dict[str, Any]:
    return _check_version(_parse_object(text, name, InputError), name, newest, InputError)


def _parse_object(text: bytes, name: str, error: type[ZhupiError]) -> dict[str, Any]:
    try:
        content = json.loads(text)
    except ValueError as cause:
        raise error(f"{name}: cannot be read ({first_line(cause)})") from None
    if not isinstance(content, dict):
        raise error(f"{name}: expected a JSON object")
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


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def cache_folder() -> Path:
    if chosen := os.environ.get("ZHUPI_CACHE"):
        return Path(chosen)
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "zhupi"


class Spool(Generic[Item]):
    """A sequence kept in a nameless temporary file: fill it, then read it any number of times."""

    def __enter__(self) -> Self:
        self._file, self._length = tempfile.TemporaryFile(), 0
        return self

    def __exit__(self, *details: object) -> None:
        self._file.close()

    def __len__(self) -> int:
        return self._length

    def add(self, item: Item) -> None:
        pickle.dump(item, self._file)
        self._length += 1

    def __iter__(self) -> Iterator[Item]:
        position = 0
        for _ in range(self._length):
            self._file.seek(position)
            item = pickle.load(self._file)
            position = self._file.tell()
            yield item
