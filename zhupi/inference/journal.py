"""The folder in which a run keeps its work until its output is written, so that a stopped run goes on."""

import json
import re
import tempfile
import uuid
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

from zhupi.errors import InputError, ZhupiError
from zhupi.storage.atomic import claimed_until_empty, remove
from zhupi.storage.location import Location
from zhupi.storage.versioned import parse_versioned

FORMAT_VERSION = 2
SCRATCH = "scratch"
"""The subfolder for what only this run reads."""
_OWNER = "journal.json"

Result = TypeVar("Result")


@dataclass(frozen=True)
class Journal:
    """A run's working folder. It travels to the workers, which read and write it themselves.

    A worker that cannot see the folder, or an input file, goes through `relay`, which calls a function on
    the driver's machine.
    """

    folder: str
    output: str | None = None
    """None if the folder is temporary, and nothing in it serves a later run."""
    claim: bytes = b""
    """What this run wrote into the folder, to tell it from any other folder at the same path."""
    relay: Callable[..., Any] | None = None

    def read(self, name: str) -> bytes:
        """The content of a file in the folder."""
        return self._near_folder(_read, name)

    def write(self, files: dict[str, bytes]) -> None:
        """Write files in this order, each whole or not at all.

        Raises:
            InputError: A later run has taken the output over.
        """
        self._near_folder(_write, files)

    def names(self, subfolder: str = "") -> list[str]:
        """The names of the files in a subfolder, or in the whole folder."""
        return self._near_folder(_names, subfolder)

    def delete(self, name: str) -> None:
        """Remove a file or a subfolder."""
        self._near_folder(_delete, name)

    def scratch_name(self) -> str:
        """A new name for a file that only this run reads."""
        return f"{SCRATCH}/{uuid.uuid4().hex}"

    def location(self, name: str) -> Location:
        """Where a file in the folder is, as the driver sees it."""
        return Location(self.folder) / name

    def check_owner(self) -> None:
        """Raise `InputError` if a later run has taken over. Object storage has no locks, so that run wins."""
        if Location(self.folder).is_uri and not _has_claim(self.folder, self.claim):
            raise InputError(f"{self.output}: a later run has taken this output over; use its result")

    def call(
        self, is_visible: Callable[[], bool], function: Callable[..., Result], *arguments: Any
    ) -> Result:
        """`function(journal, *arguments)`, here if what it needs is visible, else on the driver's machine."""
        if self.relay and not is_visible():
            return self.relay(function, replace(self, relay=None), *arguments)
        return function(self, *arguments)

    def _near_folder(self, function: Callable[..., Result], argument: Any) -> Result:
        return self.call(lambda: _is_shared(self.folder, self.claim), function, argument)


@contextmanager
def journal_for(output: str | None) -> Iterator[Journal]:
    """The journal beside an output, held against other runs, or without an output a temporary one.

    It is removed when the block ends well, or has finished no work.

    Raises:
        InputError: Another run is working on this output, or a later release left the journal.
    """
    if output is None:
        with tempfile.TemporaryDirectory(prefix="zhupi") as temporary:
            yield _open(Location(temporary), None)
        return
    folder = Location(output).sibling(".{}.unfinished")
    with ExitStack() as stack:
        empty: Callable[[], None] = folder.delete
        if not folder.is_uri:
            empty = stack.enter_context(claimed_until_empty(Path(str(folder)), output))
            _remove_partial_files(Path(output).resolve())
        journal = _open(folder, output)
        try:
            yield journal
        except BaseException:
            if not folder.is_uri:
                journal.delete(SCRATCH)
                if not any("/" in name for name in journal.names()):
                    empty()
            raise
        empty()


def _open(folder: Location, output: str | None) -> Journal:
    if (owner := folder / _OWNER).exists():
        parse_versioned(owner.read_bytes(), str(owner), FORMAT_VERSION)
    claim = json.dumps({"format_version": FORMAT_VERSION, "run": uuid.uuid4().hex}).encode()
    owner.write_bytes(claim)
    (folder / SCRATCH).delete()
    return Journal(str(folder), output, claim)


def _remove_partial_files(output: Path) -> None:
    """A kill leaves one."""
    for path in output.parent.iterdir():
        if re.fullmatch(rf"\.{re.escape(output.name)}\.\d+\.partial", path.name):
            remove(path)


def _has_claim(folder: str, claim: bytes) -> bool:
    try:
        return (Location(folder) / _OWNER).read_bytes() == claim
    except (OSError, ZhupiError):
        if Location(folder).is_uri and (Location(folder) / _OWNER).exists():
            raise
        return False


@cache
def _is_shared(folder: str, claim: bytes) -> bool:
    try:
        return _has_claim(folder, claim)
    except ZhupiError:
        # The driver may be alone in having the credentials.
        return False


def _read(journal: Journal, name: str) -> bytes:
    return journal.location(name).read_bytes()


def _write(journal: Journal, files: dict[str, bytes]) -> None:
    journal.check_owner()
    for name, content in files.items():
        journal.location(name).write_bytes(content)


def _names(journal: Journal, subfolder: str) -> list[str]:
    prefix = f"{subfolder}/" if subfolder else ""
    return [prefix + name for name in journal.location(subfolder).files()]


def _delete(journal: Journal, name: str) -> None:
    journal.location(name).delete()
