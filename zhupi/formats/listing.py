"""From what a user names (a file, a folder, a glob, a URI) to files, and from a file's name to its format."""

import glob
import logging
import os
import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path, PurePath

from zhupi.errors import InputError, ZhupiError
from zhupi.formats.packed import compression_named
from zhupi.formats.text import STDIN
from zhupi.progress import counted
from zhupi.storage.location import Location

log = logging.getLogger(__name__)

OFFICE_LOCK = "~$"
_FORMATS = {
    ".txt": "txt",
    ".tsv": "tsv",
    ".csv": "csv",
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".json": "json",
    ".parquet": "parquet",
    **dict.fromkeys([".xlsx", ".xlsm", ".xls", ".ods"], "xlsx"),
    ".srt": "srt",
    ".vtt": "vtt",
    ".ass": "ass",
    ".ssa": "ass",
    ".para": "para",
}


def format_of(location: str) -> str | None:
    """Returns the format that a name's extension shows, with or without a compression's, or None."""
    return _FORMATS.get(_extension(location))


def is_markdown(location: str) -> bool:
    """Returns whether a name's extension shows Markdown. A folder's Markdown files are no data."""
    return _extension(location) in (".md", ".markdown", ".mdown", ".mdx", ".rmd", ".qmd")


def _extension(location: str) -> str:
    return PurePath(unpacked_name(Location(location).without_query)).suffix.lower().strip()


def unpacked_name(name: str) -> str:
    """Returns a file's name without a compression's extension, such as `.gz`."""
    return name.rpartition(".")[0] if compression_named(name) else name


def list_files(locations: Iterable[str], output: str | None = None, is_tree: bool = False) -> list[str]:
    """A folder or a glob leaves out `output`, so that a second run does not read the first one's result.

    With `is_tree`, a folder gives all its files that are not hidden, and not only its data.
    """
    # A URI counts as a path here: two of them resolve alike.
    written = Path(Location(output).without_query).resolve() if output else None
    return [
        file
        for location in locations
        for file in _expand(location, _all_files if is_tree else _data_files)
        if not written
        or file == location
        or Path(Location(location).without_query).resolve() == written
        or not Path(Location(file).without_query).resolve().is_relative_to(written)
    ]


def list_folder(
    folder: str, is_wanted: Callable[[str], object], is_ignored: Callable[[Path], bool], if_none: str = ""
) -> list[str]:
    """Returns the wanted files at any depth of a folder or a URI, in natural order, and warns of the others.

    Hidden files and folders, Office's locks, and whatever `is_ignored`, are passed over without a word.
    With `if_none`, a folder that has no wanted file raises `InputError` with those words.
    """

    def is_visible(path: Path) -> bool:
        return not path.name.startswith((".", OFFICE_LOCK)) and not is_ignored(path)

    location = Location(folder)
    if location.is_uri:
        names = [name for name in location.files() if all(map(is_visible, map(Path, name.split("/"))))]
    else:
        names = [file.relative_to(folder).as_posix() for file in _walk(folder, is_visible)]
    wanted = sorted(filter(is_wanted, names), key=_natural_order)
    others = set(names) - set(wanted)
    if if_none and not wanted:
        raise InputError(f"{folder}: {if_none}")
    if others:
        log.warning(
            "%s: skipped %s of another kind, such as %s", folder, counted(len(others), "file"), min(others)
        )
    base = location if location.is_uri else Path(folder)
    return [str(base / name) for name in wanted]


def _walk(folder: str, is_visible: Callable[[Path], bool]) -> Iterator[Path]:
    """A broken link is yielded, so that its reader reports it. A pipe is not, as it would wait for ever."""
    for parent, subfolders, names in os.walk(folder, onerror=_warn_unlisted):
        subfolders[:] = [name for name in subfolders if is_visible(Path(parent, name))]
        for name in names:
            file = Path(parent, name)
            if is_visible(file) and (file.is_file() or not file.exists()):
                yield file


def _warn_unlisted(error: OSError) -> None:
    log.warning("%s: cannot be listed (%s)", error.filename, error.strerror)


def _expand(location: str, files_in: Callable[[str], list[str]]) -> list[str]:
    if location == STDIN:
        return [location]
    if Location(location).is_uri:
        try:
            return files_in(location) if Location(location).kind() == "folder" else [location]
        except ZhupiError as error:
            raise InputError(str(error)) from None
    path = Path(location)
    if path.is_dir():
        return files_in(location)
    if path.exists() or not glob.has_magic(location):
        return [location]
    matches = [match for match in glob.glob(location, recursive=True) if Path(match).is_file()]  # noqa: PTH207
    matches = [match for match in matches if not Path(match).name.startswith(OFFICE_LOCK)]
    if not matches:
        raise InputError(f"{location}: no file matches; check the pattern")
    return sorted(matches, key=_natural_order)


def _all_files(folder: str) -> list[str]:
    return list_folder(folder, bool, lambda path: False, "holds no file")


def _data_files(folder: str) -> list[str]:
    """Parquet writers mark with an underscore what is no data."""
    if_none = f"holds no file that ends in {', '.join(_FORMATS)}; name the files"
    return list_folder(folder, format_of, lambda path: path.name.startswith("_"), if_none)


def _natural_order(name: str) -> list[str | int]:
    """Returns a sorting key that puts essay2 before essay10."""
    return [int(part) if index % 2 else part for index, part in enumerate(re.split(r"([0-9]+)", name))]
