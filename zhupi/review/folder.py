"""The folder of results. Its manifest tells a later run what is safe to replace."""

import os
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from zhupi.errors import InputError
from zhupi.formats.destination import check_destination, is_standard_output, refuse_uri
from zhupi.formats.listing import OFFICE_LOCK
from zhupi.storage.versioned import read_versioned, write_json

MANIFEST, FORMAT_VERSION = ".zhupi-review.json", 1


def is_review(folder: Path) -> bool:
    """Returns whether a review wrote the folder."""
    return (folder / MANIFEST).is_file()


def check_folder(output: str, inputs: Iterable[Path], overwrite: bool) -> None:
    """Raises `InputError` unless `output` is new, or is an earlier review that `overwrite` lets go.

    A folder that holds one of the `inputs`, or any file that no review wrote, is always refused.
    """
    folder = Path(output)
    if is_standard_output(output) or (folder.exists() and not folder.is_dir()):
        raise InputError(f"{output}: is not a folder; name a new folder for the results")
    for file in inputs:
        if Path(os.path.realpath(file)).is_relative_to(folder.resolve()):
            raise InputError(f"{output}: holds the essay {file}; name a new folder for the results")
    own = read_versioned(folder / MANIFEST, FORMAT_VERSION).get("files", ()) if is_review(folder) else ()
    if other := min(set(_contents(folder)) - set(own), default=None):
        raise InputError(f"{output}: holds {other}, which no review wrote; name a new folder for the results")
    refuse_uri(output)
    check_destination(output, overwrite, folder=True)


def write_manifest(folder: Path, settings: Mapping[str, Any]) -> None:
    """Marks the folder as a review, with its `settings` and a list of its files."""
    write_json(
        folder / MANIFEST, {"format_version": FORMAT_VERSION, **settings, "files": sorted(_contents(folder))}
    )


def _contents(folder: Path) -> Iterator[str]:
    """Without what opening a folder or a document leaves behind."""
    litter = (MANIFEST, OFFICE_LOCK, ".~lock.", ".DS_Store", "Thumbs.db")
    files = (file for file in folder.rglob("*") if not file.is_dir() and not file.name.startswith(litter))
    return (file.relative_to(folder).as_posix() for file in files)
