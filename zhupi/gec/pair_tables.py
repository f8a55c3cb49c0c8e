"""Sentence pairs under named columns: a table with a header, a workbook, Parquet or a JSON array."""

import json
import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from itertools import chain, islice
from typing import Any

from zhupi.errors import InputError
from zhupi.formats.listing import format_of
from zhupi.formats.rows import Row, same_name, value_in
from zhupi.formats.text import can_reread, is_encodable, read_lines
from zhupi.gec.records import Example

EXPECTED = "expected `source` and `target`, or `text` and `corrected`"
_REFERENCE = re.compile(r"target[\d_ ]*", re.IGNORECASE)
_PREDICTION = re.compile("corrected|prediction", re.IGNORECASE)


def read_pair_table(
    location: str, encoding: str | None, are_predictions: bool = False
) -> Iterator[Example] | None:
    """Return the examples in the table at `location`, or None if the file is not a table with a header.

    `are_predictions` says which column is read if a table has both references and predictions. Raises
    `InputError`, at once or while iterating, if the file or a row cannot be read.
    """
    format = format_of(location)
    if format not in ("csv", "tsv", "xlsx", "parquet", "json") or not can_reread(location):
        return None
    top = "" if format in ("xlsx", "parquet") else "".join(islice(read_lines(location, encoding), 30))
    if format == "json" and not top.lstrip().startswith("["):
        return None
    # Imported late, as PyArrow would slow the scorer's start.
    from zhupi.formats.read import Reader

    rows = Reader("source", encoding, aliases=["text"]).read(location, format)
    try:
        first = list(islice(rows, 1))
    except InputError:
        if format == "tsv" or (format == "csv" and "\t" in top):
            return None
        raise
    return (_example(row, are_predictions) for row in chain(first, rows))


def _example(row: Row, is_prediction: bool) -> Example:
    record = dict(row.fields)
    if isinstance(record.get("edits"), str):
        with suppress(ValueError, RecursionError):
            record["edits"] = json.loads(record["edits"])
    example = example_of(record, is_prediction)
    if row.error or example is None or not _target_columns(record, is_prediction):
        raise InputError(f"{row.place}: {row.error or EXPECTED}")
    if not all(map(is_encodable, (example.source, *example.targets))):
        raise InputError(f"{row.place}: invalid bytes; save the file as UTF-8")
    # An empty cell is an empty prediction, but no reference.
    return example if is_prediction else Example(example.source, tuple(filter(str.strip, example.targets)))


def example_of(record: Any, is_prediction: bool) -> Example | None:
    """Return the example in one row or JSON value, or None if `record` is not one.

    `is_prediction` says which field is read if the record has both references and a prediction.
    """
    match record:
        # zhupi's own output, which may carry a corpus's target too, and names its text as the input did.
        case {"corrected": str(corrected), "edits": list(edits)}:
            source = _undone(corrected, edits)
            return None if source is None else Example(source, (corrected,))
        case dict():
            columns = _target_columns(record, is_prediction)
            # Beside `text` and `corrected`, a `source` says where the text came from.
            is_beside_text = any(same_name(column, "corrected") for column in columns)
            source = value_in(record, *(("text", "source") if is_beside_text else ("source", "text")))
            cells = [record[column] for column in columns if record[column] is not None]
            targets = [target for cell in cells for target in (cell if isinstance(cell, list) else [cell])]
            if all(isinstance(text, str) for text in (source, *targets)):
                return Example(source, tuple(targets))
    return None


def _target_columns(names: Collection[str], is_prediction: bool) -> list[str]:
    """Of a file that has both, a prediction's columns must never be taken for references, nor the reverse."""
    for pattern in (_PREDICTION, _REFERENCE) if is_prediction else (_REFERENCE, _PREDICTION):
        if found := [name for name in names if pattern.fullmatch(name.strip())]:
            return found
    return []


def _undone(text: str, edits: list[Any]) -> str | None:
    """Undone from the left, each edit finds the text before it at the original's offsets."""
    for edit in edits:
        match edit:
            case {"start": int(start), "original": str(original), "replacement": str(replacement)}:
                text = text[:start] + original + text[start + len(replacement) :]
            case _:
                return None
    return text
