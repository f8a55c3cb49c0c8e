"""Writing results that no model has just made, in any format that `zhupi correct` writes."""

import pickle
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

import pyarrow as pa

from zhupi.errors import InputError
from zhupi.formats import parquet
from zhupi.formats.rows import Row, batched
from zhupi.formats.write import TABLES, Layout, Writer, choose_format
from zhupi.gec.results.read import RESULT, Result
from zhupi.gec.spec import CORRECT, CorrectFiles
from zhupi.inference.scan import source_name
from zhupi.steps.manifest import manifest_place
from zhupi.steps.tree import Change, write_tree
from zhupi.storage.cache import local_copy
from zhupi.storage.location import Location
from zhupi.storage.outputs import RUN_SUMMARY, refuse_replacing, result_at
from zhupi.storage.paths import is_stored
from zhupi.storage.temporary import temporary_folder
from zhupi.storage.versioned import read_json

_PART_ROWS = 8192
_READING = ("inputs", "column", "join_lines", "encoding", "input_format", "max_json_depth")
_TEXT = "text"
_DECLARED = dict(zip(RESULT.names, RESULT.types, strict=True))


def write_results(
    results: Iterable[Result], output: str | None, format: str | None, overwrite: bool, inputs: Iterable[str]
) -> None:
    """Writes the results. The output appears only once all are read.

    It never replaces one of the `inputs`, as their other edits would be lost.

    Raises:
        InputError: If the output may not be written, or its format cannot hold a row.
    """
    choose_format(output, format)
    refuse_replacing(output, inputs)
    result_at(output or "-").check(overwrite)
    writer = Writer(output, format)
    with temporary_folder() as folder:
        found = []
        files: list[Path] = []
        layout = Layout([_TEXT], "corrected", pa.schema({"row": pa.int64(), _TEXT: pa.string(), **_DECLARED}))
        for batch in batched(((_record(each, writer), each.row.types) for each in results), _PART_ROWS):
            records = [record for record, _ in batch]
            files.append(folder / str(len(files)))
            if writer.format in TABLES:
                found.append(parquet.column_types(records, {**(batch[0][1] or {}), **_DECLARED}))
                files[-1].write_bytes(pickle.dumps(records))
            else:
                files[-1].write_bytes(writer.encode(records, layout))
        if found:
            # A table's columns are known only now.
            layout = replace(layout, schema=pa.schema(parquet.unify_types(found)))
            for file in files:
                file.write_bytes(writer.encode(pickle.loads(file.read_bytes()), layout))
        result_at(output or "-").check(overwrite)
        writer.join(map(Location, files), layout)
    if output and is_stored(output):
        # It would describe the run whose output was here before.
        Location(manifest_place(output)).delete()


def write_sources(
    results: Iterable[Result], settings: CorrectFiles, overwrite: bool, inputs: Iterable[str]
) -> None:
    """Writes the files that were corrected again as a tree, with the results' edits.

    Raises:
        InputError: If the output may not be written, or a file has changed since it was corrected.
    """
    refuse_replacing(settings.output, inputs)
    changes = (_change(result, settings.inputs[0]) for result in results if result.correction.edits)
    write_tree(CORRECT, settings, changes, overwrite)


def _change(result: Result, only_input: str) -> Change:
    """A run on one file gives its rows no origin."""
    fields = result.row.fields
    file = fields.get("source_file")
    key = "source_row" if file else "row"
    if not isinstance(fields.get(key), int):
        raise InputError(f"{result.row.place}: has no number under `{key}` to find it by; restore that")
    return Change(file or source_name(only_input), fields[key], result.text, result.correction.corrected)


def reading_of(results: str) -> dict[str, Any]:
    """Returns the settings with which the run that wrote `results` read its input, if it left a manifest."""
    is_folder = Location(results).kind() == "folder"
    place = Location(results) / RUN_SUMMARY if is_folder else Location(manifest_place(results))
    if not place.exists():
        return {}
    settings = read_json(local_copy(place)).get("settings", {})
    return {key: settings[key] for key in _READING if key in settings}


def _record(result: Result, writer: Writer) -> dict[str, Any]:
    record = result.record()
    if writer.format in ("txt", "para"):
        record[_TEXT] = result.text
        if misfit := writer.misfit(Row(record, result.row.place), [_TEXT]):
            raise misfit
    return record
