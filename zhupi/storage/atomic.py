"""Files and folders that appear whole or not at all."""

import errno
import hashlib
import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from zhupi.errors import DISK_FULL, InputError

_LOCK = ".lock"


@contextmanager
def replacing(path: Path, is_lasting: bool = True) -> Iterator[Path]:
    """Yield a temporary path, and move the file or folder made there to `path` if the block succeeds.

    What `is_lasting` reaches the disk before it gets its name, so a power cut cannot leave it half written.
    """
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".{path.name}.{os.getpid()}.partial")
    displaced = scratch.with_suffix(".old")
    try:
        yield scratch
        if is_lasting:
            for made in (*scratch.rglob("*"), scratch):
                flush(made)
        if path.exists() and scratch.is_dir() == path.is_dir():
            shutil.copymode(path, scratch)
        if scratch.is_dir() and path.is_dir():
            path.rename(displaced)
        scratch.replace(path)
        if is_lasting:
            flush(path.parent)
        remove(displaced)
    except OSError as error:
        # A failed write names no file, and the user needs to know which disk is full.
        if error.errno in DISK_FULL and error.filename is None:
            error.filename = str(path)
        raise
    finally:
        remove(scratch)


def flush(path: Path) -> None:
    """Wait until a file's content, or a folder's list of names, is on the disk. Raises `OSError`."""
    try:
        descriptor = os.open(path, os.O_RDWR if os.name == "nt" else os.O_RDONLY)
    except PermissionError:
        # Windows opens no folder, and elsewhere one may be open for writing alone.
        return
    try:
        os.fsync(descriptor)
    except OSError as error:
        # Some mounts have nothing to flush to.
        if error.errno not in (errno.EINVAL, errno.ENOTSUP, errno.ENOSYS):
            raise
    finally:
        os.close(descriptor)


@contextmanager
def claimed(folder: Path, name: str | None = None) -> Iterator[None]:
    """Lock `folder` for the block, so that a second run cannot write to it.

    Raises `InputError` if another run holds the lock. The message calls the folder `name`, if that is given.
    """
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
    """Lock `folder` as `claimed` does, and yield a function that empties it.

    An emptied folder is removed only after the lock is released, as NFS and Windows cannot remove a folder
    that has an open file.
    """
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
    """Delete the file or folder at `path`, if there is one."""
    if path.is_dir():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    """Write `text` to `path` in UTF-8, whole or not at all, leaving its line ends as they are."""
    with replacing(path) as scratch:
        scratch.write_text(text, encoding="utf-8", newline="")


def file_digest(path: Path) -> str:
    """Return the SHA-256 of the file at `path`, in hexadecimal."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
