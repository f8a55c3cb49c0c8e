"""Tables and sets that are kept in temporary files, for more rows than memory holds."""

import hashlib
import os
import pickle
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Generic, Self, TypeVar

from zhupi.errors import DISK_FULL, ZhupiError, first_line

Value = TypeVar("Value")


class _Database:
    def __init__(self, table: str) -> None:
        # The empty name makes a temporary file, of which only a cache is in memory.
        self._database = sqlite3.connect("", check_same_thread=False)
        self._database.executescript(
            f"PRAGMA journal_mode = OFF; PRAGMA cache_size = -32000; CREATE TABLE {table}"
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: object, traceback: object) -> None:
        self._database.close()
        if isinstance(error, sqlite3.OperationalError):
            raise no_temporary_space(error, _sqlite_folder()) from None


def no_temporary_space(error: Exception, folder: str | None = None) -> ZhupiError:
    """Returns the error that names the disk of the temporary `folder`, which by default is Python's."""
    folder = folder or _python_folder()
    return ZhupiError(
        f"cannot write a temporary file in {folder} ({first_line(error)}); "
        f"make room on the disk mounted at {disk_of(folder)}, or set TMPDIR to a folder on a larger one"
    )


def disk_of(path: str) -> Path:
    """Returns the mount point of the disk that holds `path`, which need not exist."""
    real = Path(os.path.realpath(path))
    return next((folder for folder in (real, *real.parents) if os.path.ismount(folder)), Path(real.anchor))


def lacks_temporary_folder(error: OSError) -> bool:
    """Returns whether `error` is Python's for a machine on which every temporary folder is full or closed."""
    return str(error.strerror).startswith("No usable temporary directory")


def _python_folder() -> str:
    try:
        return tempfile.gettempdir()
    except FileNotFoundError:
        return os.environ.get("TMPDIR") or "/tmp"


def _sqlite_folder() -> str | None:
    """SQLite has its own order of temporary folders."""
    folders = os.environ.get("SQLITE_TMPDIR"), os.environ.get("TMPDIR"), "/var/tmp", "/usr/tmp", "/tmp"
    return next((folder for folder in folders if folder and os.access(folder, os.W_OK)), None)


@contextmanager
def temporary_folder() -> Iterator[Path]:
    """Yields a new folder, and removes it afterwards. Raises `ZhupiError`, naming its disk, if that fills."""
    folder = None
    try:
        with tempfile.TemporaryDirectory(prefix="zhupi") as folder:
            yield Path(folder)
    except OSError as error:
        is_here = not folder or Path(str(error.filename)).is_relative_to(os.path.realpath(folder))
        if (error.errno in DISK_FULL and is_here) or lacks_temporary_folder(error):
            raise no_temporary_space(error) from None
        raise


class SeenTexts(_Database):
    """A set of texts, kept as hashes. Use it in a `with` block, which raises `ZhupiError` for a full disk."""

    def __init__(self) -> None:
        super().__init__("seen (key INTEGER PRIMARY KEY)")

    def add(self, text: str) -> bool:
        """Adds a text, and returns whether it is new."""
        key = int.from_bytes(hashlib.blake2b(text.encode(), digest_size=8).digest(), signed=True)
        return self._database.execute("INSERT OR IGNORE INTO seen VALUES (?)", (key,)).rowcount == 1


class DiskTable(_Database, Generic[Value]):
    """Values under keys, for use in a `with` block. Iterating gives them in the order of storing."""

    def __init__(self) -> None:
        super().__init__("rows (key BLOB UNIQUE, value BLOB)")

    def add(self, key: bytes, value: Value) -> bool:
        """Stores a value unless its key has one already, and returns whether the key is new."""
        insert = "INSERT OR IGNORE INTO rows VALUES (?, ?)"
        return self._database.execute(insert, (key, pickle.dumps(value))).rowcount == 1

    def put(self, key: bytes, value: Value) -> None:
        """Stores a value in place of any that its key had."""
        self._database.execute("REPLACE INTO rows VALUES (?, ?)", (key, pickle.dumps(value)))

    def get(self, key: bytes) -> Value | None:
        """Returns the key's value, or None if it has none."""
        return next(self._values("WHERE key = ?", key), None)

    def by_key(self) -> Iterator[Value]:
        """Returns the values in the order of their keys."""
        return self._values("ORDER BY key")

    def __iter__(self) -> Iterator[Value]:
        return self._values("ORDER BY rowid")

    def __len__(self) -> int:
        return self._database.execute("SELECT count(*) FROM rows").fetchone()[0]

    def _values(self, clause: str, *parameters: bytes) -> Iterator[Value]:
        found = self._database.execute(f"SELECT value FROM rows {clause}", parameters)
        return (pickle.loads(value) for (value,) in found)
