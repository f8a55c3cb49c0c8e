"""The check that an output replaces nothing that was given as input and has not been read."""

import glob
import os
from collections.abc import Iterable, Sequence
from pathlib import Path

from zhupi.errors import InputError
from zhupi.formats.destination import is_stored
from zhupi.formats.listing import list_files
from zhupi.formats.text import STDIN
from zhupi.steps.provenance import Sidecar
from zhupi.storage.location import Location


def refuse_replacing(output: str | Path | None, inputs: Iterable[str | Path | None]) -> None:
    """Refuses an output that is one of the inputs, or a folder that holds one, under any name or link.

    Args:
        output: The file or folder to be written. None and standard output replace nothing.
        inputs: Files and folders that must stay as they are. None is passed over.

    Raises:
        InputError: If writing the output would replace one of them. `--overwrite` does not allow that.
    """
    for name in replaced_by(output, inputs):
        relation = "is also the input" if _is_same(str(output), name) else "holds the input"
        raise InputError(f"{output}: {relation} {name}, which would be lost; name another output")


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
    return without_earlier_result(list_files(locations), output)


def without_earlier_result(files: Sequence[str], output: str | None) -> list[str]:
    """Returns the files that a folder or a glob gave, without the result that an earlier run left among them.

    That result is known by the mark that `mark_result` left, as long as nobody has changed it since.

    Raises:
        InputError: If the output would replace any other of the files.
    """
    if not (found := replaced_by(output, files)):
        return list(files)
    if not Sidecar(str(output), "", ()).may_replace:
        raise InputError(
            f"{output}: would replace {found[0]}, which is among the inputs; "
            "name another output, or delete this one if it is an old result"
        )
    earlier = set(found)
    return [file for file in files if file not in earlier]


def mark_result(output: str | None, locations: Iterable[str | Path]) -> None:
    """Leaves a hidden mark beside a new result, if one of the folders or globs in `locations` takes it in."""
    if output and is_stored(output) and any(takes_in(str(location), output) for location in locations):
        Sidecar(output, "", ()).mark()


def replaced_by(output: str | Path | None, names: Iterable[str | Path | None]) -> list[str]:
    """Returns those of the files and folders that writing `output` would replace."""
    if output is None or not is_stored(str(output)) or not Location(output).exists():
        return []
    is_lost = lies_in if Location(output).kind() == "folder" else _is_same
    return [str(name) for name in names if name and name != STDIN and is_lost(str(name), str(output))]


def takes_in(location: str, output: str) -> bool:
    """Returns whether a folder holds `output`, or a glob matches it or a file in it."""
    if Location(location).is_uri or Path(location).exists() or not glob.has_magic(location):
        return lies_in(output, location) and not _is_same(output, location)
    return bool(replaced_by(output, glob.iglob(location, recursive=True)))  # noqa: PTH207


def lies_in(inner: str, outer: str) -> bool:
    """Returns whether `inner` is `outer` or lies below it. Neither has to exist."""
    path, folder = real_path(inner), real_path(outer)
    # A link in a folder goes when the folder does, wherever it points.
    link = real_path(str(Path(inner).parent)) if Path(inner).is_symlink() else path
    return path.is_relative_to(folder) or link.is_relative_to(folder) or _is_same(inner, outer)


def real_path(name: str) -> Path:
    """Returns one path for all the names of a place. That of a URI begins with its scheme."""
    location = Location(name)
    if name.startswith("file://"):
        return Path(os.path.realpath(location.filesystem()[1]))
    return Path(location.without_query) if location.is_uri else Path(os.path.realpath(name))


def _is_all_of(output: str, names: Sequence[str]) -> bool:
    if any(_is_same(name, output) for name in names):
        return True
    return set(map(real_path, list_files([output]))) <= set(map(real_path, names))


def _is_same(first: str, second: str) -> bool:
    try:
        # This also holds where a disk ignores case.
        return Path(first).samefile(second)
    except OSError:
        return real_path(first) == real_path(second)
