"""Tables and sets that are kept in temporary files, for more rows than memory holds."""

import hashlib
import pickle
import sqlite3
from collections.abc import Iterator
from typing import Generic, Self, TypeVar

from zhupi.errors import ZhupiError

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
            raise no_temporary_space(error) from None


def no_temporary_space(error: Exception) -> ZhupiError:
    return ZhupiError(f"cannot write a temporary file ({error}); set TMPDIR to a larger disk")


class SeenTexts(_Database):
    def __init__(self) -> None:
        super().__init__("seen (key INTEGER PRIMARY KEY)")

    def add(self, text: str) -> bool:
        """Whether it is new."""
        key = int.from_bytes(hashlib.blake2b(text.encode(), digest_size=8).digest(), signed=True)
        return self._database.execute("INSERT OR IGNORE INTO seen VALUES (?)", (key,)).rowcount == 1


class DiskTable(_Database, Generic[Value]):
    """Iterating gives the values in the order in which they were stored."""

    def __init__(self) -> None:
        super().__init__("rows (key BLOB UNIQUE, value BLOB)")

    def add(self, key: bytes, value: Value) -> bool:
        """Whether the key is new. If not, the earlier value stays."""
        insert = "INSERT OR IGNORE INTO rows VALUES (?, ?)"
        return self._database.execute(insert, (key, pickle.dumps(value))).rowcount == 1

    def put(self, key: bytes, value: Value) -> None:
        self._database.execute("REPLACE INTO rows VALUES (?, ?)", (key, pickle.dumps(value)))

    def get(self, key: bytes) -> Value | None:
        return next(self._values("WHERE key = ?", key), None)

    def by_key(self) -> Iterator[Value]:
        return self._values("ORDER BY key")

    def __iter__(self) -> Iterator[Value]:
        return self._values("ORDER BY rowid")

    def __len__(self) -> int:
        return self._database.execute("SELECT count(*) FROM rows").fetchone()[0]

    def _values(self, clause: str, *parameters: bytes) -> Iterator[Value]:
        found = self._database.execute(f"SELECT value FROM rows {clause}", parameters)
        return (pickle.loads(value) for (value,) in found)
