"""From what a user names (a file, a folder, a glob, a URI) to files, and from a file's name to its format."""

import glob
import logging
import re
from collections.abc import Iterable
from pathlib import Path, PurePath

from zhupi.errors import InputError, ZhupiError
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
    """Returns the format that a name's extension shows, with or without `.gz` or `.bz2`, or None."""
    return _FORMATS.get(_extension(location))


def is_markdown(location: str) -> bool:
    """Returns whether a name's extension shows Markdown. A folder's Markdown files are no data."""
    return _extension(location) in (".md", ".markdown", ".mdown", ".mdx", ".rmd", ".qmd")


def _extension(location: str) -> str:
    return PurePath(unpacked_name(Location(location).without_query)).suffix.lower().strip()


def unpacked_name(name: str) -> str:
    """Returns a file's name without `.gz` or `.bz2`."""
    return re.sub(r"\.(gz|bz2)$", "", name, flags=re.IGNORECASE)


def list_files(locations: Iterable[str], output: str | None = None) -> list[str]:
    """A folder or a glob leaves out `output`, so that a second run does not read the first one's result."""
    # A URI counts as a path here: two of them resolve alike.
    written = Path(Location(output).without_query).resolve() if output else None
    return [
        file
        for location in locations
        for file in _expand(location)
        if not written
        or file == location
        or Path(Location(location).without_query).resolve() == written
        or not Path(Location(file).without_query).resolve().is_relative_to(written)
    ]


def _expand(location: str) -> list[str]:
    if location == STDIN:
        return [location]
    if Location(location).is_uri:
        return _expand_uri(location)
    path = Path(location)
    if path.is_dir():
        found = (file.relative_to(path).as_posix() for file in path.rglob("*") if file.is_file())
        return [str(path / name) for name in _data_files(found, location)]
    if path.exists() or not glob.has_magic(location):
        return [location]
    matches = [match for match in glob.glob(location, recursive=True) if Path(match).is_file()]  # noqa: PTH207
    matches = [match for match in matches if not Path(match).name.startswith(OFFICE_LOCK)]
    if not matches:
        raise InputError(f"{location}: no file matches; check the pattern")
    return sorted(matches, key=natural_order)


def _expand_uri(uri: str) -> list[str]:
    try:
        names = Location(uri).files() if Location(uri).kind() == "folder" else None
    except ZhupiError as error:
        raise InputError(str(error)) from None
    return [uri] if names is None else [str(Location(uri) / name) for name in _data_files(names, uri)]


def _data_files(names: Iterable[str], folder: str) -> list[str]:
    """Hidden files, Office's locks, and those that Parquet writers mark with an underscore, are not data."""
    marks = (".", "_", OFFICE_LOCK)
    visible = [name for name in names if not any(part.startswith(marks) for part in name.split("/"))]
    files = sorted(filter(format_of, visible), key=natural_order)
    if not files:
        raise InputError(f"{folder}: holds no file that ends in {', '.join(_FORMATS)}; name the files")
    if others := sorted(set(visible) - set(files)):
        log.warning(
            "%s: skipped %s of unknown format, such as %s", folder, counted(len(others), "file"), others[0]
        )
    return files


def natural_order(name: str) -> list[str | int]:
    """Returns a sorting key that puts essay2 before essay10."""
    return [int(part) if index % 2 else part for index, part in enumerate(re.split(r"([0-9]+)", name))]
