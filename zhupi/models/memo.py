"""A cache of recent results, which is looked up a batch at a time."""

from collections import OrderedDict
from collections.abc import Callable, Hashable, Sequence
from threading import Lock
from typing import Generic, TypeVar

Key = TypeVar("Key", bound=Hashable)
Value = TypeVar("Value")


class Memo(Generic[Key, Value]):
    """A cache of the `size` most recently used results.

    Threads may share it, and compute at the same time.
    """

    def __init__(self, size: int) -> None:
        self._size = size
        self._known = OrderedDict[Key, Value]()
        self._lock = Lock()

    def __reduce__(self) -> tuple[type, tuple[int]]:
        """A lock cannot be pickled, so a copy starts empty."""
        return Memo, (self._size,)

    def get(self, keys: Sequence[Key], compute: Callable[[list[Key]], Sequence[Value]]) -> list[Value]:
        """Return the value of each of `keys`, calling `compute` once with the distinct uncached ones."""
        with self._lock:
            values = {key: self._known.pop(key) for key in dict.fromkeys(keys) if key in self._known}
            self._known.update(values)
        new = [key for key in dict.fromkeys(keys) if key not in values]
        if new:
            computed = dict(zip(new, compute(new), strict=True))
            values |= computed
            with self._lock:
                self._known.update(computed)
                while len(self._known) > self._size:
                    self._known.popitem(last=False)
        return [values[key] for key in keys]
