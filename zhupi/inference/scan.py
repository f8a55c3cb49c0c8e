"""The first pass over the input. It refuses a bad file before long work, and counts each split's rows.

A split is what one worker can read by itself: a file, or a section of a large one. The rows of a pipe, and of
a large file that has no sections, are stored in the journal in pieces, and each piece is a split.
"""

import hashlib
import logging
import pickle
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, islice
from logging.handlers import BufferingHandler
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from zhupi.errors import InputError, ZhupiError
from zhupi.formats import sections
from zhupi.formats.sections import Section
from zhupi.formats.text import can_reread
from zhupi.inference.journal import Journal
from zhupi.progress import Progress, silent
from zhupi.storage.location import Location

if TYPE_CHECKING:
    from zhupi.inference.jobs import Executor

log = logging.getLogger(__name__)

_SECTIONS_A_PIECE = 4
"""A piece is measured as escaped text with its columns' names, which is longer than in a file."""
_FILES_A_TASK = 256
_PRIME = (1 << 255) - 19
_BASE = (1 << 130) + 3


@dataclass(frozen=True)
class InputFile:
    """A file as the driver listed it."""

    name: str
    folder: str = ""
    """The driver's working folder."""
    size_and_mtime: tuple[int, int | None] | None = None
    """Its size and the time of its last change. None for a pipe, and for a file that is missing."""

    @classmethod
    def find(cls, name: str) -> "InputFile":
        """The file as it is now."""
        return cls(name, str(Path.cwd()), _size_and_mtime(name) if can_reread(name) else None)

    @property
    def size(self) -> int:
        """Its bytes, or 0 if they are not known."""
        return self.size_and_mtime[0] if self.size_and_mtime else 0

    @property
    def path(self) -> str:
        """Its name in this process, whose working folder may be another."""
        if Location(self.name).is_uri or self.folder == str(Path.cwd()):
            return self.name
        return str(Path(self.folder, self.name))

    def is_visible(self) -> bool:
        """Whether this machine has the same file under that name."""
        return self.size_and_mtime is not None and _size_and_mtime(self.path) == self.size_and_mtime


@dataclass(frozen=True)
class Split:
    """Rows that one worker can read by itself."""

    file: InputFile | None = None
    section: Section | None = None
    origin: Any = None
    """What else the source needs to read it, such as its format."""
    stored: str | None = None
    """The name of its pickled rows in the journal."""
    rows: int = 0
    characters: int = 0
    """How much text it gives the model."""
    size: int = 0
    """About the bytes of its rows, with all their columns."""
    digest: int = 0
    """A polynomial hash of its rows, as those of neighbouring splits combine."""
    key: str = ""
    """A digest of its rows, and of any others that were read with them and may bear on their results."""
    name: str = ""
    """The input that its rows came from, as results name it."""
    first_row: int = 0
    """How many rows of that input come before it."""

    @property
    def weight(self) -> int:
        """About the model's work on it, in characters. An empty row is some work too."""
        return self.characters + self.rows


class Source:
    """How a job's rows are read. It is picklable. This base class serves rows that a program already has."""

    def read(self, split: Split, journal: Journal) -> Iterator[Any]:
        """The split's rows. Raises `InputError` for a file that is broken."""
        raise NotImplementedError

    def placed(self, rows: list[Any], split: Split) -> list[Any]:
        """A scanned split's rows, with whatever they should say of where they came from."""
        return rows

    def content(self, row: Any) -> Any:
        """All of a row that decides its output."""
        return row

    def survey(self, rows: Sequence[Any]) -> tuple[int, Any]:
        """The rows' characters, and what the job must know before it starts. It may raise `InputError`."""
        return sum(map(_characters_in, rows)), None


class _Piece(NamedTuple):
    rows: list[Any]
    size: int
    digest: int


class _Scanned(NamedTuple):
    split: Split
    findings: Any


class _Scan(NamedTuple):
    pieces: list[_Scanned]
    warnings: list[str]
    lines: int = 0
    failure: InputError | None = None
    name: str = ""


class Input:
    """A job's rows. Add splits, and scan them all before reading `splits`, `findings` and `digest`.

    Args:
        source: Reads the splits.
        journal: Takes the rows that cannot be read again in parts.
        progress: Is told how many rows have been read.
    """

    def __init__(self, source: Source, journal: Journal, progress: Progress = silent) -> None:
        self.source = source
        self._journal = journal
        self._progress = progress
        self.rows = 0
        self.characters = 0
        self.splits: list[Split] = []
        self.findings: list[Any] = []
        """What the source's survey found in each split."""
        self._waiting: list[Split | _Scan] = []
        self._digest = 0
        self._lines = 0
        self._rows_before_file = 0

    @property
    def digest(self) -> str:
        """A digest of all the rows in order, however they were split."""
        return _spelt(self.rows, self._digest)

    def add(self, file: InputFile, origin: Any = None, parts: Sequence[Section] = ()) -> None:
        """Add a file, whole or in the sections `parts`. One that cannot be read twice is read now."""
        if file.size_and_mtime is None:
            self.add_rows(self.source.read(Split(file, origin=origin), self._journal), origin, file.name)
        else:
            self._waiting += [Split(file, section, origin) for section in parts or [None]]  # type: ignore[list-item]

    def add_rows(self, rows: Iterable[Any], origin: Any = None, name: str = "") -> None:
        """Add rows that pass through the driver. `name` is that of their input."""
        pieces = []
        for piece in _pieces(self.source, rows):
            pieces.append(_stored(self._journal, self.source, Split(origin=origin), piece))
            self._progress("Reading", self.rows + sum(found.split.rows for found in pieces), None)
        self._waiting.append(_Scan(pieces, [], name=name))

    def scan_until(self, characters: int) -> bool:
        """Scan in this process until so many characters are found. Returns whether there are so many."""
        done = 0
        for done, split in enumerate(self._waiting, 1):  # noqa: B007
            self._take(split, split if isinstance(split, _Scan) else _scan(self._journal, self.source, split))
            if self.characters >= characters:
                break
        del self._waiting[:done]
        return self.characters >= characters

    def scan(self, executor: "Executor") -> None:
        """Scan all that is left, on the executor's workers."""
        left = [split for split in self._waiting if isinstance(split, Split)]
        scans = chain.from_iterable(executor.map(partial(_scan_all, self.source), list(_tasks(left))))
        for split in self._waiting:
            self._take(split, split if isinstance(split, _Scan) else next(scans))
        self._waiting = []

    def _take(self, split: Split | _Scan, scan: _Scan) -> None:
        section = split.section if isinstance(split, Split) else None
        if section and section.encoding:
            self._lines = self._lines if section.start else 0
            section = replace(section, first_line=self._lines + 1)
            self._lines += scan.lines
        if scan.failure:
            # Only now is the number of the section's first line known, which the message needs.
            assert isinstance(split, Split)
            raise _scan(self._journal, self.source, replace(split, section=section)).failure or scan.failure
        for warning in scan.warnings:
            log.warning("%s", warning)
        if not (section and section.start):
            self._rows_before_file = self.rows
        name = source_name(split.file.name if isinstance(split, Split) and split.file else scan.name)
        together = hashlib.sha256(str([piece.digest for piece, _ in scan.pieces]).encode()).hexdigest()[:32]
        for index, (piece, findings) in enumerate(scan.pieces):
            first_row = self.rows - self._rows_before_file
            key = f"{together}.{index}"
            self.splits.append(replace(piece, section=section, key=key, name=name, first_row=first_row))
            self.findings.append(findings)
            self.rows += piece.rows
            self.characters += piece.characters
            self._digest = (self._digest * pow(_BASE, piece.rows, _PRIME) + piece.digest) % _PRIME
        self._progress("Reading", self.rows, None)


def source_name(file: str) -> str:
    """What results call a file. A URI's options may hold secrets, and are left out."""
    return Location(file).without_query


def find_files(names: Sequence[str]) -> list[InputFile]:
    """Each file's size and time. A store is asked about many at once."""
    if not any(Location(name).is_uri for name in names):
        return list(map(InputFile.find, names))
    with ThreadPoolExecutor(16) as pool:
        return list(pool.map(InputFile.find, names))


def read_split(journal: Journal, source: Source, split: Split) -> list[Any]:
    """A scanned split's rows, on any worker. Raises `InputError` if its file has changed since."""
    if split.stored:
        rows = pickle.loads(journal.read(split.stored))[: split.rows]
    else:
        rows = journal.call(split.file.is_visible if split.file else lambda: True, _read_again, source, split)
    return source.placed(rows, split)


def store_rows(journal: Journal, rows: Iterable[Any]) -> list[Split]:
    """Put rows into the journal, and return the splits that hold them."""
    source = Source()
    return [_stored(journal, source, Split(), piece).split for piece in _pieces(source, rows)]


def digest_of(contents: Iterable[Any]) -> str:
    """The `digest` of an input whose rows have these contents."""
    rows = digest = 0
    for content in contents:
        rows += 1
        digest = _extended(digest, ascii(content).encode())
    return _spelt(rows, digest)


def _characters_in(row: Any) -> int:
    """The length of a dataclass's text fields together."""
    return sum([len(value) for value in vars(row).values() if isinstance(value, str)])


def _read_again(journal: Journal, source: Source, split: Split) -> list[Any]:
    with warnings_kept():
        rows = list(source.read(split, journal))
    if split.file and (len(rows) != split.rows or not split.file.is_visible()):
        raise InputError(f"{split.file.name}: has changed during the run; run the same command again")
    return rows


def _tasks(splits: Iterable[Split]) -> Iterator[list[Split]]:
    task = []
    size = 0
    for split in splits:
        assert split.file
        task.append(split)
        size += sections.SECTION_BYTES if split.section else split.file.size
        if size >= 2 * sections.SECTION_BYTES or len(task) == _FILES_A_TASK:
            yield task
            task = []
            size = 0
    if task:
        yield task


def _scan_all(source: Source, journal: Journal, splits: Sequence[Split]) -> list[_Scan]:
    return [journal.call(split.file.is_visible, _scan, source, split) for split in splits if split.file]


def _scan(journal: Journal, source: Source, split: Split) -> _Scan:
    assert split.file
    is_lines = bool(split.section and split.section.encoding)
    try:
        with warnings_kept() as warnings:
            pieces = _pieces(source, source.read(split, journal), is_bounded=is_lines)
            first = list(islice(pieces, 2))
            if len(first) < 2:
                found = [_surveyed(source, split, piece) for piece in first]
            else:
                found = [_stored(journal, source, split, piece) for piece in chain(first, pieces)]
        lines = 0
        if split.section and is_lines:
            lines = sum(1 for _ in sections.read_section(split.file.path, split.section))
    except InputError as error:
        if not is_lines:
            raise
        return _Scan([], [], failure=error)
    return _Scan(found, [record.getMessage() for record in warnings], lines)


def _pieces(source: Source, rows: Iterable[Any], is_bounded: bool = False) -> Iterator[_Piece]:
    """Runs of rows that are bounded in bytes. Rows that are known to be few make one run."""
    piece: list[Any] = []
    size = digest = 0
    for row in rows:
        text = ascii(source.content(row)).encode()
        piece.append(row)
        size += len(text)
        digest = _extended(digest, text)
        if size >= _SECTIONS_A_PIECE * sections.SECTION_BYTES and not is_bounded:
            yield _Piece(piece, size, digest)
            piece = []
            size = digest = 0
    if piece:
        yield _Piece(piece, size, digest)


def _extended(digest: int, text: bytes) -> int:
    return (digest * _BASE + int.from_bytes(hashlib.blake2b(text, digest_size=32).digest())) % _PRIME


def _spelt(rows: int, digest: int) -> str:
    return hashlib.sha256(f"{rows} {digest}".encode()).hexdigest()


def _surveyed(source: Source, split: Split, piece: _Piece) -> _Scanned:
    characters, findings = source.survey(piece.rows)
    split = replace(split, rows=len(piece.rows), characters=characters, size=piece.size, digest=piece.digest)
    return _Scanned(split, findings)


def _stored(journal: Journal, source: Source, split: Split, piece: _Piece) -> _Scanned:
    split, findings = _surveyed(source, split, piece)
    content = pickle.dumps(piece.rows)
    name = journal.scratch_name(content)
    journal.write({name: content})
    return _Scanned(replace(split, file=None, stored=name), findings)


def _size_and_mtime(name: str) -> tuple[int, int | None] | None:
    try:
        found = Location(name).info()
    except (OSError, ZhupiError):
        return None
    return (found.size, found.mtime_ns) if found.is_file else None


@contextmanager
def warnings_kept() -> Iterator[list[logging.LogRecord]]:
    """Holds the block's warnings back. A split is read several times, and each should be shown once."""
    logger = logging.getLogger("zhupi")
    kept = BufferingHandler(1 << 30)
    kept.setLevel(logging.WARNING)
    earlier = logger.handlers, logger.propagate
    logger.handlers, logger.propagate = [kept], False
    try:
        yield kept.buffer
    finally:
        logger.handlers, logger.propagate = earlier
