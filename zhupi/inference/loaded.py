"""What the model classes share: pickling by their settings, and the check of a batch."""

import json
import os
import sys
from collections import deque
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any, Self
from weakref import WeakValueDictionary

from zhupi import __version__
from zhupi.errors import InputError, ModelError
from zhupi.inference.stage import Stages, model_folders
from zhupi.models.hub import portable_name
from zhupi.settings import Settings
from zhupi.storage.checksums import checksum_of

_ALIVE: "WeakValueDictionary[tuple[type, str, str], Any]" = WeakValueDictionary()
_RESTORED: deque[Any] = deque(maxlen=4)
"""A pool sends the pickle anew with every task, so its workers hold on to what they loaded."""


@dataclass(frozen=True)
class _Origin:
    options: str
    """The arguments of `load`, as JSON. Pickled objects would differ with the order of sets and with ids."""
    folders: list[Path]
    file_stats: list[tuple[Path, int, int]]
    """Each model file, with its size and the time of its last change."""

    @cached_property
    def version(self) -> str:
        """Names the code and the weights. It reads every model file, so it waits for the first pickling."""
        if _file_stats(self.folders) != self.file_stats:
            raise ModelError("the model's files have changed since it was loaded; load it again")
        return " ".join([__version__, *(checksum_of(file) for file, _, _ in self.file_stats)])


class PicklesBySettings:
    """A base for a class with a `load` method. Its pickle holds the settings, and none of the weights.

    Unpickling loads the model once in each process. The pickle is the same in every process, and changes with
    the settings, the model's files and zhupi's version, so it can serve as a cache's key.
    """

    _origin: _Origin | None = None

    def _loaded_from(self, settings: Settings, stages: Stages, **other_options: Any) -> Self:
        """Notes that `load` makes this object again from the settings' fields and `other_options`.

        A tuple among the latter is sorted, as it may come from a set, whose order differs between processes.
        """
        options = settings.model_dump(mode="json", exclude_defaults=True)
        options |= {name: sorted(v) if isinstance(v, tuple) else v for name, v in other_options.items()}
        options |= {key: portable_name(model) for key, model in settings.models().items() if key in options}
        folders = model_folders(stages)
        self._origin = _Origin(json.dumps(options, sort_keys=True), folders, _file_stats(folders))
        _prepare_for_forks()
        return self

    def __reduce_ex__(self, protocol: Any) -> Any:
        if self._origin is None:
            return super().__reduce_ex__(protocol)
        key = type(self), self._origin.options, self._origin.version
        _ALIVE[key] = self
        return restore, key


def restore(kind: Any, options: str, version: str) -> Any:
    """Returns the model that a pickle describes, and loads it unless this process has it already.

    Raises:
        ZhupiError: If the model cannot be loaded, or is no longer the one that was pickled.
    """
    found = _ALIVE.get((kind, options, version))
    if found is None:
        found = kind.load(**json.loads(options))
        # A later release may open the pickle. Other weights would give other results without a word.
        if found._origin.version.split()[1:] != version.split()[1:]:
            raise ModelError(
                f"the model's files have changed since this {kind.__name__} was pickled; "
                f"call {kind.__name__}.load again"
            )
        _ALIVE[kind, options, version] = found
        _RESTORED.append(found)
    return found


def as_names(options: Mapping[str, Any]) -> dict[str, Any]:
    """Returns `options` without those that are None, and with paths and torch devices as strings."""
    return {
        key: str(value) if isinstance(value, os.PathLike) or key == "device" else value
        for key, value in options.items()
        if value is not None
    }


def check_batch(batch: Any, method: str, instead: str = "one of its columns") -> None:
    """Refuses what would be iterated as something other than rows: a table, a dict or a lone string.

    Args:
        batch: What the caller passed.
        method: The method's name, which ends in `_batch`.
        instead: What to pass in place of a table.

    Raises:
        InputError: If `batch` is no collection of rows.
    """
    one = method.removesuffix("_batch")
    if isinstance(batch, str | bytes):
        raise InputError(f"{method} takes a list or a column, not one string; use {one} for one")
    if isinstance(batch, Mapping):
        raise InputError(f"{method} takes a list, not a dict; pass {instead}, or use {one} for one")
    # On the type, as a pandas Series answers to the labels of its index.
    if hasattr(type(batch), "columns"):
        raise InputError(f"{method} takes a list, not a table; pass {instead}")
    if not hasattr(batch, "__iter__") and not hasattr(batch, "__getitem__"):
        raise InputError(f"{method} takes a list or a column, not {type(batch).__name__}")


def _file_stats(folders: list[Path]) -> list[tuple[Path, int, int]]:
    stats = []
    for folder in folders:
        for file in sorted(filter(Path.is_file, folder.rglob("*"))):
            status = file.stat()
            stats.append((file, status.st_size, status.st_mtime_ns))
    return stats


@cache
def _prepare_for_forks() -> None:
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(after_in_child=_use_one_thread)


def _use_one_thread() -> None:
    """OpenMP's threads do not survive a fork, and torch would wait for them for ever."""
    if torch := sys.modules.get("torch"):
        torch.set_num_threads(1)
