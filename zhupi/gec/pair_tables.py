"""Sentence pairs under named columns: a table with a header, a workbook, Parquet or a JSON array."""

import json
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice
from typing import Any

from zhupi.errors import InputError
from zhupi.formats.locations import format_of
from zhupi.formats.rows import Row, find_column, value_in
from zhupi.formats.text import can_reread, is_encodable, read_lines
from zhupi.gec.records import Example

EXPECTED = "expected `source` and `target`, or `text` and `corrected`"


def read_pair_table(
    location: str, encoding: str | None, keep_empty: bool = False
) -> Iterator[Example] | None:
    """None for a file of another kind, such as parallel text without a header. `keep_empty` is for
    predictions: elsewhere, an empty cell is a target that is missing."""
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
    return (_example(row, keep_empty) for row in chain(first, rows))


def _example(row: Row, keep_empty: bool) -> Example:
    names = ("source", "text", "target", "corrected", "edits")
    record = {name: value_in(row.fields, name) for name in names if find_column(row.fields, name)}
    if isinstance(record.get("edits"), str):
        with suppress(ValueError, RecursionError):
            record["edits"] = json.loads(record["edits"])
    if row.error or (example := example_of(record)) is None:
        raise InputError(f"{row.place}: {row.error or EXPECTED}")
    if not all(map(is_encodable, (example.source, *example.targets))):
        raise InputError(f"{row.place}: invalid bytes; save the file as UTF-8")
    return example if keep_empty else Example(example.source, tuple(filter(str.strip, example.targets)))


def example_of(record: Any) -> Example | None:
    match record:
        # zhupi's own output, which may carry a corpus's target too, and names its text as the input did.
        case {"corrected": str(corrected), "edits": list(edits)}:
            return (
                Example(source, (corrected,)) if (source := _undone(corrected, edits)) is not None else None
            )
        case {"source": str(source)} | {"text": str(source)}:
            targets = record.get("target", record.get("corrected", []))
            targets = targets if isinstance(targets, list) else [targets]
            return Example(source, tuple(targets)) if all(isinstance(t, str) for t in targets) else None
    return None


def _undone(text: str, edits: list[Any]) -> str | None:
    """Undone from the left, each edit finds the text before it at the original's offsets."""
    for edit in edits:
        match edit:
            case {"start": int(start), "original": str(original), "replacement": str(replacement)}:
                text = text[:start] + original + text[start + len(replacement) :]
            case _:
                return None
    return text
