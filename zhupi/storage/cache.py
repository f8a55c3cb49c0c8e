"""zhupi's cache folder, and copies in it of what lies in object storage, for code that needs a path."""

import hashlib
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from pathlib import Path
from typing import Any

from zhupi.errors import InputError
from zhupi.storage.atomic import remove
from zhupi.storage.checksums import checksum_of
from zhupi.storage.fingerprints import MANIFEST
from zhupi.storage.location import Location
from zhupi.storage.versioned import read_json, write_json

_CLOCK_GRAIN_NS = 2_000_000_000
"""Stores keep times to the second, so a file as young as this may change again and keep its time."""
_ITSELF = ""


def cache_folder() -> Path:
    """The folder that ZHUPI_CACHE names, else `zhupi` in the user's cache folder."""
    if chosen := os.environ.get("ZHUPI_CACHE"):
        return Path(chosen)
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "zhupi"


def local_copy(location: str | Path | Location) -> Path:
    """A path as it is, or the path of an up-to-date copy of what a URI names."""
    copy = CachedCopy(location)
    copy.pull()
    return copy.path


class CachedCopy:
    """A copy on this machine, at `path`, of a file or a folder in object storage.

    A location on a disk is its own copy, and `pull` and `push` do nothing. Of hidden files, only a folder's
    manifest is copied.
    """

    def __init__(self, location: str | Path | Location) -> None:
        self._remote, self.path = Location(location), Path(str(location))
        if self._remote.is_uri:
            key = hashlib.sha256(str(self._remote / "").encode()).hexdigest()[:24]
            self._home = cache_folder().resolve() / "mirrors" / key
            self.path = self._home / "copy" / self._remote.name

    def pull(self) -> None:
        """Download what has changed in the store or is damaged here, and remove what is no longer there."""
        if not self._remote.is_uri:
            return
        with self._index() as index:
            remote = self._remote_files()
            for name in self._local_files().keys() - remote.keys():
                remove(self.path / name)
            if not remote:
                remove(self.path)
            local = self._local_files()
            for name, entry in remote.items():
                there, known = [entry.size, entry.mtime_ns], index.get(name, {})
                is_current = (known.get("there"), known.get("here")) == (there, local.get(name))
                if not (is_current and _is_intact(self.path / name, known.get("crc32"))):
                    is_settled = time.time_ns() - (entry.mtime_ns or 0) > _CLOCK_GRAIN_NS
                    self._in_store(name).download(self.path / name)
                    index[name] = {
                        "there": there if is_settled else None,
                        "here": _mark(self.path / name),
                        "crc32": _checksum(self.path / name),
                    }

    def push(self) -> None:
        """Upload what has changed here, oldest first, so that a report arrives after the files it lists."""
        if not self._remote.is_uri:
            return
        with self._index() as index:
            local = self._local_files()
            for name in sorted(local, key=local.__getitem__):
                if index.get(name, {}).get("here") != local[name]:
                    self._in_store(name).upload(self.path / name)
                    index[name] = {"there": None, "here": local[name]}
            for name in index.keys() - local.keys():
                if name != _ITSELF:
                    self._in_store(name).delete()
                del index[name]

    @contextmanager
    def _index(self) -> Iterator[dict[str, Any]]:
        """How each file stood when it was last copied. The workers of one machine share it."""
        from filelock import FileLock

        self.path.parent.mkdir(parents=True, exist_ok=True)
        path = self._home / "index.json"
        with FileLock(self._home / "lock"):
            index: dict[str, Any] = {}
            # Without it, or with a damaged one, every file is copied again.
            with suppress(InputError):
                index = read_json(path)
            try:
                yield index
            finally:
                write_json(path, index)

    def _local_files(self) -> dict[str, list[int]]:
        if self.path.is_file():
            return {_ITSELF: _mark(self.path)}
        names = (file.relative_to(self.path).as_posix() for file in self.path.rglob("*") if file.is_file())
        return {name: _mark(self.path / name) for name in names if _is_visible(name)}

    def _remote_files(self) -> dict[str, Any]:
        if (entry := self._remote.info()).is_file:
            return {_ITSELF: entry}
        return {name: entry for name, entry in self._remote.files().items() if _is_visible(name)}

    def _in_store(self, name: str) -> Location:
        return self._remote if name == _ITSELF else self._remote / name


def _is_visible(name: str) -> bool:
    """This also keeps out a key with `..` in it, which would land outside the copy."""
    return name == MANIFEST or not any(part.startswith(".") for part in name.split("/"))


def _is_intact(file: Path, recorded: str | None) -> bool:
    """A copy that zhupi 0.1 made has no checksum, and is downloaded once more."""
    return recorded is not None and _checksum(file) == recorded


def _checksum(file: Path) -> str:
    return _checksum_at(file, file.stat().st_ctime_ns)


@lru_cache(maxsize=4096)
def _checksum_at(file: Path, changed: int) -> str:
    """A process asks for the same copy many times, and reads it once."""
    return checksum_of(file)


def _mark(file: Path) -> list[int]:
    status = file.stat()
    return [status.st_mtime_ns, status.st_size]
