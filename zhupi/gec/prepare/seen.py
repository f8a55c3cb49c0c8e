"""Finding repeats among more sentences than memory holds."""

import hashlib
import sqlite3
from typing import Self

from zhupi.errors import ZhupiError


class SeenTexts:
    def __enter__(self) -> Self:
        # The empty name makes a temporary file, of which only a cache is in memory.
        self._database = sqlite3.connect("")
        self._database.executescript(
            "PRAGMA journal_mode = OFF; PRAGMA cache_size = -32000;"
            "CREATE TABLE seen (key INTEGER PRIMARY KEY)"
        )
        return self

    def __exit__(self, *details: object) -> None:
        self._database.close()

    def add(self, text: str) -> bool:
        """Whether it is new."""
        key = int.from_bytes(hashlib.blake2b(text.encode(), digest_size=8).digest(), signed=True)
        try:
            return self._database.execute("INSERT OR IGNORE INTO seen VALUES (?)", (key,)).rowcount == 1
        except sqlite3.OperationalError as error:
            raise ZhupiError(
                f"cannot write a temporary file ({error}); set TMPDIR to a larger disk"
            ) from None
