"""The folder of results, in which a teacher goes on to work."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from zhupi.storage.outputs import Kind, Output, Recipe

_MANIFEST = ".zhupi-review.json"
REVIEW = Kind("review", "part of a review", manifest=_MANIFEST)


def is_review(folder: Path) -> bool:
    """Returns whether a review wrote the folder."""
    return (folder / _MANIFEST).is_file()


def write_manifest(folder: Path, settings: Mapping[str, Any]) -> None:
    """Marks the folder as a review, with its `settings` and the hash of each of its files."""
    Output(folder, REVIEW).record(Recipe(settings))
