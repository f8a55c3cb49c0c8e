"""The output format `same`: the input's tree again, with each file in its own format."""

import glob
import json
import logging
import os
import shutil
from collections.abc import Generator, Iterable, Mapping, Sequence
from contextlib import closing
from itertools import groupby, takewhile
from pathlib import Path, PurePath
from typing import Any, NamedTuple
from urllib.parse import unquote

from zhupi.errors import InputError
from zhupi.formats.listing import format_of, is_markdown, list_files
from zhupi.formats.parquet import Record
from zhupi.formats.rewrite import refuse_unwritable, rewrite
from zhupi.formats.rows import Row
from zhupi.formats.text import STDIN, open_bytes
from zhupi.formats.write import Layout
from zhupi.inference.scan import source_name, warnings_kept
from zhupi.progress import counted
from zhupi.steps.spec import FileSettings, TaskSpec
from zhupi.storage.location import Location
from zhupi.storage.outputs import SAME, refuse_replacing, result_at
from zhupi.storage.paths import is_stored

log = logging.getLogger(__name__)


class Change(NamedTuple):
    """Another text for one row of an input file."""

    source_file: str
    source_row: int
    old: str
    new: str


class Tree:
    """Writes a run's results as a tree. It stands in for a `Writer`, and its parts hold the changed rows."""

    format = SAME

    def __init__(self, spec: TaskSpec[Any], settings: FileSettings, overwrite: bool) -> None:
        self._spec = spec
        self._settings = settings
        self._overwrite = overwrite

    def encode(self, records: Sequence[Record], layout: Layout, rows: Sequence[Row]) -> bytes:
        """Returns the changes in some of the records as one part, for `join`. `rows` are their inputs."""
        (column,) = self._spec.columns(self._settings)
        changes = [
            (*row.origin, row.fields[column], record[layout.result])
            for record, row in zip(records, rows, strict=True)
            if row.origin and not record["error"] and record[layout.result] != row.fields[column]
        ]
        return json.dumps(changes).encode()

    def join(self, parts: Iterable[Location], layout: Layout) -> None:
        """Write the tree from its parts."""
        changes = (Change(*change) for part in list(parts) for change in json.loads(part.read_bytes()))
        write_tree(self._spec, self._settings, changes, self._overwrite)


def tree_files(settings: FileSettings) -> dict[str, str]:
    """Every file of the inputs, with its path in the output.

    Raises:
        InputError: If an input is a pipe, lies in the output, or has no folder in common with the others.
    """
    inputs = settings.inputs
    if any(name == STDIN or not is_stored(name) for name in inputs):
        raise InputError("the format same writes files again, and needs files or a folder as input")
    refuse_replacing(settings.output, inputs)
    try:
        root = os.path.commonpath([_top_folder(name) for name in inputs])
    except ValueError:
        raise InputError("the inputs have no folder in common; run the command for each") from None
    files = list_files(inputs, settings.output, is_tree=True)
    paths = {file: _path_of(file).relative_to(root).as_posix() for file in files}
    # A key in a store may hold `..`, and would be written outside the output.
    return {file: path for file, path in paths.items() if ".." not in path.split("/")}


def files_with_rows(spec: TaskSpec[Any], settings: FileSettings) -> list[str]:
    """The tree's files that the model reads: those that are named, and a folder's data and Markdown.

    Raises:
        InputError: If there is none, or one cannot be written again.
    """
    files = tree_files(settings)
    not_folders = [name for name in settings.inputs if Location(name).kind() != "folder"]
    named = set(list_files(not_folders))
    read = [file for file in files if file in named or format_of(file) or is_markdown(file)]
    if not read:
        raise InputError(f"{settings.inputs[0]}: holds no file of a known format; name the files")
    with warnings_kept():
        for file in read:
            refuse_unwritable(file, spec.format_of(file, settings))
    if len(files) > len(read):
        others = sorted(files.keys() - read)
        log.info("Copying %s of another kind unread, such as %s", counted(len(others), "file"), others[0])
    return read


def write_tree(
    spec: TaskSpec[Any], settings: FileSettings, changes: Iterable[Change], overwrite: bool
) -> None:
    """Write the tree of `settings.inputs` to `settings.output`. The changes of each file come together.

    Raises:
        InputError: If the output may not be replaced, or a row is no longer as its change says.
    """
    files = tree_files(settings)
    left = {source_name(file): file for file in files}
    output = result_at(str(settings.output), SAME)
    output.check(overwrite)
    with output.replacing(overwrite) as folder:
        folder.mkdir()
        for name, own in groupby(changes, lambda change: change.source_file):
            if name not in left:
                raise InputError(f"{name}: is not among the inputs; run this in the folder of the first run")
            file = left.pop(name)
            by_row = {change.source_row: change for change in own if change.new != change.old}
            _write_file(spec, settings, file, by_row, folder / files[file])
        for file in left.values():
            _write_file(spec, settings, file, {}, folder / files[file])


def _write_file(
    spec: TaskSpec[Any], settings: FileSettings, file: str, changes: Mapping[int, Change], target: Path
) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    if Path(file).is_symlink() and not changes and not Path(file).exists():
        target.symlink_to(Path(file).readlink())
        return
    with target.open("wb") as written:
        if changes:
            (column,) = spec.columns(settings)
            texts = {number: change.new for number, change in changes.items()}
            with warnings_kept():
                format = spec.format_of(file, settings)
            rows = _as_before(spec.read(spec.reader(settings), file, format, settings), column, changes)
            with closing(rows):
                rewrite(file, format, settings.encoding, rows, column, texts, written)
        else:
            with open_bytes(file) as stream:
                shutil.copyfileobj(stream, written)
    if not Location(file).is_uri:
        shutil.copymode(file, target)


def _as_before(rows: Iterable[Row], column: str, changes: Mapping[int, Change]) -> Generator[Row, None, None]:
    last = changes[max(changes)]
    number = -1
    # The reader's warnings were given when the model read the file.
    with warnings_kept():
        for number, row in enumerate(rows):
            if number in changes and row.fields.get(column) != changes[number].old:
                raise InputError(f"{row.place}: has changed since it was corrected; correct it again")
            yield row
    if number < last.source_row:
        raise InputError(f"{last.source_file}: has lost rows since it was corrected; correct it again")


def _path_of(name: str) -> PurePath:
    location = Location(name)
    if location.is_uri:
        return PurePath(unquote(location.without_query))
    # Links stay unresolved, so that each file keeps its place in the tree.
    return PurePath(os.path.abspath(name))  # noqa: PTH100


def _top_folder(name: str) -> PurePath:
    kind = Location(name).kind()
    if kind is None and glob.has_magic(name):
        fixed = takewhile(lambda part: not glob.has_magic(part), PurePath(name).parts)
        return _path_of(str(PurePath(*fixed)))
    return _path_of(name) if kind == "folder" else _path_of(name).parent
