"""Rows that wait on disk."""

import pickle
import tempfile
from collections.abc import Iterator
from typing import Generic, Self, TypeVar

Item = TypeVar("Item")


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
