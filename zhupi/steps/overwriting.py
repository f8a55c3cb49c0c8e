"""Keeping a run's output apart from its inputs."""

import glob
from collections.abc import Iterable, Sequence
from pathlib import Path

from zhupi.errors import InputError
from zhupi.formats.listing import list_files
from zhupi.steps.manifest import manifest_place
from zhupi.storage.location import Location
from zhupi.storage.outputs import refuse_replacing, replaced_by, result_at
from zhupi.storage.paths import is_same, is_stored, lies_in, real_path


def files_to_read(locations: Sequence[str], output: str | None, is_read_whole: bool = True) -> list[str]:
    """Returns the files that a run over these files, folders and globs reads.

    An output may replace a file, or a folder of shards, that is named as an input itself and `is_read_whole`.
    A result that an earlier run left in an input folder is no input.

    Raises:
        InputError: If a folder or a glob has no file, or if the output would replace any other input.
    """
    named = [name for name in replaced_by(output, locations) if Location(name).exists()]
    if output and named and is_read_whole and _is_all_of(output, named):
        return list_files(locations)
    refuse_replacing(output, named)
    files = without_earlier_result(list_files(locations), output)
    # A glob would take in the manifest of an earlier result too.
    manifests = replaced_by(manifest_place(output), files) if output and is_stored(output) else []
    return [file for file in files if file in locations or file not in manifests]


def without_earlier_result(files: Sequence[str], output: str | None) -> list[str]:
    """Returns the files that a folder or a glob gave, without the result that an earlier run left among them.

    That result is known by the mark that `mark_result` left, as long as nobody has changed it since.

    Raises:
        InputError: If the output would replace any other of the files.
    """
    found = replaced_by(output, files)
    if not found:
        return list(files)
    if not result_at(str(output)).is_untouched():
        raise InputError(
            f"{output}: would replace {found[0]}, which is among the inputs; "
            "name another output, or delete this one if it is an old result"
        )
    earlier = set(found)
    return [file for file in files if file not in earlier]


def mark_result(output: str | None, locations: Iterable[str | Path]) -> None:
    """Leaves a hidden mark beside a new result, if one of the folders or globs in `locations` takes it in."""
    if output and is_stored(output) and any(_takes_in(str(location), output) for location in locations):
        result_at(output).record()


def _takes_in(location: str, output: str) -> bool:
    """Returns whether a folder holds `output`, or a glob matches it or a file in it."""
    if Location(location).is_uri or Path(location).exists() or not glob.has_magic(location):
        return lies_in(output, location) and not is_same(output, location)
    return bool(replaced_by(output, glob.iglob(location, recursive=True)))  # noqa: PTH207


def _is_all_of(output: str, names: Sequence[str]) -> bool:
    if any(is_same(name, output) for name in names):
        return True
    return set(map(real_path, list_files([output]))) <= set(map(real_path, names))
