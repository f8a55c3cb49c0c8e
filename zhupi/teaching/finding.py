"""From the paths that a teacher names to essays' files, each with a name of its own."""

import logging
import os
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import count
from pathlib import Path

from zhupi.errors import InputError
from zhupi.formats.listing import OFFICE_LOCK, list_files, natural_order
from zhupi.formats.values import without_bad_bytes
from zhupi.progress import counted
from zhupi.teaching.documents import EXTENSIONS, extension
from zhupi.teaching.folder import is_review

log = logging.getLogger(__name__)

_OTHER_DOCUMENTS = (".doc", ".docm", ".odt", ".pages", ".pdf", ".rtf", ".wps")
"""These are surely somebody's essay, so they are listed as not reviewed instead of being passed over."""
_BESIDE_MARKED = (".html", ".csv")
_UNFIT = re.compile(r'[\x00-\x1f<>:"/\\|?*]')
_MAX_NAME_BYTES = 200


def find_essays(paths: Sequence[str]) -> dict[str, Path]:
    """Returns the essays' files by name. Raises `InputError` if a path is missing, or there is no essay."""
    if not (
        found := _distinct(file for path in paths for file in _files(path, (*EXTENSIONS, *_OTHER_DOCUMENTS)))
    ):
        raise InputError(f"{', '.join(paths)}: holds no essay; give .txt, .md or .docx files")
    return named(found)


def find_marked(paths: Sequence[str]) -> dict[str, Path]:
    """Returns marked DOCX files by name. Raises `InputError` if a path is missing, or there is none."""
    kinds = (".docx", *_OTHER_DOCUMENTS)
    if not (found := _distinct(file for path in paths for file in _files(path, kinds, _BESIDE_MARKED))):
        raise InputError(f"{', '.join(paths)}: holds no DOCX; give the files that `zhupi review` wrote")
    return named(found)


def _distinct(files: Iterable[Path]) -> list[Path]:
    found: dict[str, Path] = {}
    for file in files:
        if not file.name.startswith(OFFICE_LOCK):
            found.setdefault(os.path.realpath(file), file)
    return list(found.values())


def _files(path: str, kinds: Sequence[str], expected: Sequence[str] = ()) -> Iterator[Path]:
    """A folder gives its files of these `kinds`, with a warning of any others but the `expected`."""
    if not Path(path).is_dir():
        for file in map(Path, list_files([path])):
            if not file.exists():
                raise InputError(f"{file}: no such file or folder; check the path")
            yield file
        return
    files: list[Path] = []
    skipped: list[Path] = []
    for folder, subfolders, names in os.walk(path, onerror=_warn_unlisted):
        subfolders[:] = [
            n for n in subfolders if not n.startswith((".", "__MACOSX")) and not is_review(Path(folder, n))
        ]
        for file in (Path(folder, name) for name in names if not name.startswith(".")):
            if extension(file) not in expected:
                (files if extension(file) in kinds else skipped).append(file)
    if skipped:
        log.warning(
            "%s: skipped %s of another kind, such as %s",
            path,
            counted(len(skipped), "file"),
            min(skipped).name,
        )
    yield from sorted(files, key=lambda file: natural_order(str(file)))


def _warn_unlisted(error: OSError) -> None:
    log.warning("%s: cannot be listed (%s)", error.filename, error.strerror)


def named(files: Sequence[Path]) -> dict[str, Path]:
    """Returns files by their stems. Where one is shared, the folder or else the extension is added."""
    names = [fit_name(file.stem) for file in files]
    for tell_apart in (lambda file: file.absolute().parent.name, lambda file: extension(file)[1:]):
        marks = Counter(
            name for name, _ in {(_key(n), tell_apart(f)) for n, f in zip(names, files, strict=True)}
        )
        names = [
            fit_name(f"{name} ({tell_apart(file)})") if marks[_key(name)] > 1 else name
            for name, file in zip(names, files, strict=True)
        ]
    by_name: dict[str, Path] = {}
    taken: set[str] = set()
    for name, file in zip(names, files, strict=True):
        tried = (f"{name} ({number})" if number > 1 else name for number in count(1))
        free = next(candidate for candidate in tried if _key(candidate) not in taken)
        by_name[free] = file
        taken.add(_key(free))
    return by_name


def fit_name(name: str) -> str:
    """Returns a name that is fit for any file system, since the results get copied about."""
    fit = _UNFIT.sub("_", without_bad_bytes(name)).encode()[:_MAX_NAME_BYTES].decode(errors="ignore")
    return fit.strip(" .") or "essay"


def _key(name: str) -> str:
    """macOS and Windows take these for one name."""
    return unicodedata.normalize("NFC", name).casefold()
