"""From the paths that a teacher names to essays' files, each with a name of its own."""

import os
import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from itertools import count
from pathlib import Path

from zhupi.errors import InputError
from zhupi.formats.listing import OFFICE_LOCK, list_files, list_folder
from zhupi.formats.values import without_bad_bytes
from zhupi.teaching.documents import EXTENSIONS, extension
from zhupi.teaching.folder import is_review

_OTHER_DOCUMENTS = (".doc", ".docm", ".odt", ".pages", ".pdf", ".rtf", ".wps")
"""These are surely somebody's essay, so they are listed as not reviewed instead of being passed over."""
_BESIDE_MARKED = (".html", ".csv")
_UNFIT = re.compile(r'[\x00-\x1f<>:"/\\|?*]')
_MAX_NAME_BYTES = 200


def find_essays(paths: Sequence[str]) -> dict[str, Path]:
    """Returns the essays' files by name. Raises `InputError` if a path is missing, or there is no essay."""
    found = _documents(paths, EXTENSIONS)
    if not found:
        raise InputError(f"{', '.join(paths)}: holds no essay; give .txt, .md or .docx files")
    return named(found)


def find_marked(paths: Sequence[str]) -> dict[str, Path]:
    """Returns marked DOCX files by name. Raises `InputError` if a path is missing, or there is none."""
    found = _documents(paths, [".docx"], _BESIDE_MARKED)
    if not found:
        raise InputError(f"{', '.join(paths)}: holds no DOCX; give the files that `zhupi review` wrote")
    return named(found)


def _documents(paths: Sequence[str], kinds: Sequence[str], expected: Sequence[str] = ()) -> list[Path]:
    """Each file once. A folder gives those of these `kinds`, and warns of any others but the `expected`."""

    def is_wanted(name: str) -> bool:
        return extension(Path(name)) in (*kinds, *_OTHER_DOCUMENTS)

    def is_ignored(path: Path) -> bool:
        if path.is_dir():
            return path.name.startswith("__MACOSX") or is_review(path)
        return extension(path) in expected

    found: dict[str, Path] = {}
    for path in paths:
        files = list_folder(path, is_wanted, is_ignored) if Path(path).is_dir() else _existing(path)
        for file in map(Path, files):
            if not file.name.startswith(OFFICE_LOCK):
                found.setdefault(os.path.realpath(file), file)
    return list(found.values())


def _existing(name_or_glob: str) -> list[str]:
    files = list_files([name_or_glob])
    for file in files:
        if not Path(file).exists():
            raise InputError(f"{file}: no such file or folder; check the path")
    return files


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
