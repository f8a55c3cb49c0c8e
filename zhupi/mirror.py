"""A copy on this machine of a file or a folder in object storage, for code that needs a path."""

import hashlib
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from zhupi import places
from zhupi.storage import cache_folder, remove
from zhupi.versioned import read_json, write_json

_CLOCK_GRAIN_NS = 2_000_000_000
"""Stores keep times to the second, so a file as young as this may change again and keep its time."""
_ITSELF = ""


def local_copy(place: str | Path) -> Path:
    """A path as it is, or an up-to-date copy of what a URI names."""
    mirror = Mirror(str(place))
    mirror.pull()
    return mirror.path


@contextmanager
def on_disk(step: Any) -> Iterator[tuple[Any, "Mirror"]]:
    """For a step that writes to a path: an output in object storage is made in a copy, and then sent."""
    mirror = Mirror(step.output)
    mirror.pull()
    yield step.model_copy(update={"output": str(mirror.path)}) if places.is_uri(step.output) else step, mirror
    mirror.push()


class Mirror:
    """For a path, `pull` and `push` do nothing. Hidden files are never copied."""

    def __init__(self, place: str) -> None:
        self._uri = place if places.is_uri(place) else None
        if self._uri:
            key = hashlib.sha256(places.inside(place, "").encode()).hexdigest()[:24]
            self._home = cache_folder().resolve() / "mirrors" / key
        self.path = self._home / "copy" / places.name_of(place) if self._uri else Path(place)

    def pull(self) -> None:
        if not self._uri:
            return
        with self._index() as index:
            remote = self._remote_files(self._uri)
            for name in self._local_files().keys() - remote.keys():
                remove(self.path / name)
            if not remote:
                remove(self.path)
            local = self._local_files()
            for name, entry in remote.items():
                there = [entry.size, entry.mtime_ns]
                if index.get(name) != {"there": there, "here": local.get(name)}:
                    is_settled = time.time_ns() - (entry.mtime_ns or 0) > _CLOCK_GRAIN_NS
                    places.download(self._place(self._uri, name), self.path / name)
                    index[name] = {"there": there if is_settled else None, "here": _mark(self.path / name)}

    def push(self) -> None:
        """In the order of writing, so that a report or a checkpoint arrives after what it vouches for."""
        if not self._uri:
            return
        with self._index() as index:
            local = self._local_files()
            for name in sorted(local, key=local.__getitem__):
                if index.get(name, {}).get("here") != local[name]:
                    places.upload(self.path / name, self._place(self._uri, name))
                    index[name] = {"there": None, "here": local[name]}
            for name in index.keys() - local.keys():
                if name != _ITSELF:
                    places.delete(self._place(self._uri, name))
                del index[name]

    @contextmanager
    def _index(self) -> Iterator[dict[str, Any]]:
        """How each file stood when it was last copied. The workers of one machine share it."""
        from filelock import FileLock

        self.path.parent.mkdir(parents=True, exist_ok=True)
        path = self._home / "index.json"
        with FileLock(self._home / "lock"):
            index = read_json(path) if path.exists() else {}
            try:
                yield index
            finally:
                write_json(path, index)

    def _local_files(self) -> dict[str, list[int]]:
        if self.path.is_file():
            return {_ITSELF: _mark(self.path)}
        names = (file.relative_to(self.path).as_posix() for file in self.path.rglob("*") if file.is_file())
        return {name: _mark(self.path / name) for name in names if _is_visible(name)}

    @staticmethod
    def _remote_files(uri: str) -> dict[str, Any]:
        with places.reaching(uri) as (filesystem, path):
            entry = filesystem.get_file_info(path)
        if entry.is_file:
            return {_ITSELF: entry}
        return {name: entry for name, entry in places.files_in(uri).items() if _is_visible(name)}

    @staticmethod
    def _place(uri: str, name: str) -> str:
        return uri if name == _ITSELF else places.inside(uri, name)


def _is_visible(name: str) -> bool:
    """This also keeps out a key with `..` in it, which would land outside the copy."""
    return not any(part.startswith(".") for part in name.split("/"))


def _mark(file: Path) -> list[int]:
    status = file.stat()
    return [status.st_mtime_ns, status.st_size]
