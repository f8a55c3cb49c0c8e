"""The folder in which a run keeps its work until its output is written, so that a stopped run goes on."""

import json
import logging
import re
import uuid
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

from zhupi.errors import DamagedFile, InputError, ZhupiError
from zhupi.storage.atomic import claimed_until_empty, remove
from zhupi.storage.checksums import checksum
from zhupi.storage.location import Location
from zhupi.storage.temporary import temporary_folder
from zhupi.storage.versioned import parse_if_whole

log = logging.getLogger(__name__)

FORMAT_VERSION = 3
SCRATCH = "scratch"
"""The subfolder for what only this run reads."""
KEPT = "kept"
"""Stands for the folder of results that outlasts the run, as though it were a subfolder."""
_OWNER = "journal.json"
_CHECKSUM = re.compile(r"\.crc-([0-9a-f]{8})\.\w+$")

Result = TypeVar("Result")


def checked_name(stem: str, suffix: str, content: bytes) -> str:
    """A name that holds the checksum of `content`. Whoever reads it from a journal then notices damage."""
    return f"{stem}.crc-{checksum([content])}.{suffix}"


class _JournalFile(Location):
    def read_bytes(self) -> bytes:
        content = super().read_bytes()
        named = _CHECKSUM.search(self.without_query)
        if named and checksum([content]) != named[1]:
            raise DamagedFile(
                f"{self}: was damaged on the disk; run the same command again, and its rows are redone"
            )
        return content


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
    kept: str = ""
    """Where `KEPT` lies."""

    def read(self, name: str) -> bytes:
        """The content of a file in the folder. Raises `DamagedFile` if its name has another checksum."""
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

    def work_folders(self) -> set[str]:
        """The subfolders that hold finished work. Each is named after its job's identity."""
        return {name.partition("/")[0] for name in self.names() if "/" in name} - {SCRATCH}

    def delete(self, name: str) -> None:
        """Remove a file or a subfolder."""
        self._near_folder(_delete, name)

    def scratch_name(self, content: bytes) -> str:
        """A new name for a file with this content, which only this run reads."""
        return checked_name(f"{SCRATCH}/{uuid.uuid4().hex}", "bin", content)

    def location(self, name: str) -> Location:
        """Where a file in the folder is, as the driver sees it."""
        top, _, rest = name.partition("/")
        file = _JournalFile(Location(self.kept) / rest if top == KEPT else Location(self.folder) / name)
        file.is_lasting = bool(self.output) and top not in (SCRATCH, KEPT)
        return file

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
        with temporary_folder() as temporary:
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
    owner = folder / _OWNER
    owner.is_lasting = bool(output)
    if owner.exists() and not parse_if_whole(owner.read_bytes(), str(owner), FORMAT_VERSION):
        log.warning(
            "%s: is empty or damaged, and is written anew. Finished rows are checked and kept; "
            "to start again, delete its folder",
            owner,
        )
    claim = json.dumps({"format_version": FORMAT_VERSION, "run": uuid.uuid4().hex}).encode()
    owner.write_bytes(claim)
    (folder / SCRATCH).delete()
    kept = Location(output).sibling(".{}.zhupi-results") if output else folder / KEPT
    return Journal(str(folder), output, claim, kept=str(kept))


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
