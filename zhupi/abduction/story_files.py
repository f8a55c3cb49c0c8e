"""Rows of stories from files: ART's published formats, the αNLG files in circulation, and any table."""

import csv
import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice
from typing import Any

from zhupi.abduction.sentences import MORE_FIELDS
from zhupi.errors import InputError, first_line
from zhupi.formats.listing import format_of
from zhupi.formats.read import Reader
from zhupi.formats.rows import Row, find_column, no_such_column
from zhupi.formats.text import can_reread, read_clean_lines, read_lines
from zhupi.storage.location import Location

FORMATS = ("txt", "tsv", "csv", "jsonl", "json", "parquet", "xlsx", "art", "anlg")
_BY_ID = re.compile(r'\s*\{\s*"[^"]*"\s*:\s*(\{\s*"(gold_labels|obs1|obs2)"|\[)')
_PUBLISHED_OUTPUTS = "observation1, observation1, generated hypothesis, real hypothesis"
_ROWS_TO_FIND_COLUMNS = 100


def read_rows(
    reader: Reader, location: str, columns: Sequence[str], format: str | None = None
) -> Iterator[Row]:
    """Return the rows of the file at `location`, with the fields in `columns` under those names.

    `reader` is set up for the first column. In a text file, tabs separate the columns. Raises `InputError` if
    the file cannot be read or lacks a column.
    """
    format = choose_story_format(location, format, reader.encoding)
    if format == "anlg":
        rows = _by_id(location, reader.encoding)
    elif format == "published":
        rows = _published(location, reader.encoding)
    elif format == "txt":
        return (_split(row, columns) for row in reader.read(location, format))
    else:
        rows = reader.read(location, format)
    return _with_columns(rows, location, columns, _ROWS_TO_FIND_COLUMNS if reader.is_at_start else 0)


def choose_story_format(location: str, named: str | None, encoding: str | None) -> str:
    """Return the format that the user `named`, or else the one that `sniff` finds."""
    return {"art": "jsonl", "text": "txt"}.get(named or "", named) or sniff(location, encoding)


def sniff(location: str, encoding: str | None) -> str:
    """Return the format that the name and the first lines of the file at `location` show.

    Raises `InputError` if those lines cannot be read.
    """
    format = format_of(location)
    if format in ("parquet", "xlsx"):
        return format
    if format == "para":
        return "txt"
    if not can_reread(location):
        return format or "txt"
    top = "".join(line[:500] for line in islice(read_lines(location, encoding), 5))
    if top.startswith(_PUBLISHED_OUTPUTS):
        return "published"
    if format == "json" and _BY_ID.match(top) and not re.search(r'^\s*\{[^{}]*"obs1"', top):
        return "anlg"
    return format or "txt"


def _split(row: Row, columns: Sequence[str]) -> Row:
    cells = row.fields[columns[0]].split("\t")
    names = [*columns, *(MORE_FIELDS if columns[-1] == "hyp2" else ())]
    if len(columns) <= len(cells) <= len(names):
        return Row(dict(zip(names, cells, strict=False)), row.place)
    return replace(
        row, error=f"{len(cells)} field(s); a line holds {', '.join(columns)}, with tabs between them"
    )


def _with_columns(rows: Iterator[Row], location: str, columns: Sequence[str], checked: int) -> Iterator[Row]:
    first = list(islice(rows, checked))
    names = dict.fromkeys(name for row in first if not row.error for name in row.fields)
    for column in columns:
        if names and find_column(names, column) is None:
            raise no_such_column(location, column, names)
    for row in chain(first, rows):
        found = {find_column(row.fields, column): column for column in columns}
        yield replace(row, fields={found.get(name, name): value for name, value in row.fields.items()})


def other_half(location: str) -> str | None:
    """Return the other of the two files of αNLG's test split, or None if there is none beside `location`."""
    halves = "_ref.json", "_no_label.json"
    others = (location.replace(own, other) for own, other in (halves, halves[::-1]) if own in location)
    return next((other for other in others if Location(other).kind() == "file"), None)


def _by_id(location: str, encoding: str | None) -> Iterator[Row]:
    """One JSON object, from ids to stories."""
    content, other = _load(location, encoding), other_half(location)
    stories = references = location
    if all(isinstance(value, list) for value in content.values()):
        if not other:
            raise InputError(
                f"{location}: holds no observations; keep NAME_no_label.json beside NAME_ref.json"
            )
        stories = other
    elif other and "_no_label.json" in location:
        references = other
    known = content if references == location else _load(references, encoding)
    for id, story in (content if stories == location else _load(stories, encoding)).items():
        if not isinstance(story, dict):
            raise InputError(f"{stories}, story {id}: not a JSON object")
        texts = known.get(id) if isinstance(known.get(id), list) else story.get("gold_labels")
        fields = {name: value for name, value in story.items() if name != "gold_labels"}
        yield Row({"story_id": id, **fields, "references": texts or []}, f"{stories}, story {id}")


def _load(location: str, encoding: str | None) -> dict[str, Any]:
    try:
        content = json.loads("".join(read_lines(location, encoding)))
    except (json.JSONDecodeError, RecursionError) as error:
        raise InputError(f"{location}: not valid JSON ({first_line(error)})") from None
    if not isinstance(content, dict):
        raise InputError(f"{location}: expected a JSON object, from ids to stories")
    return content


def _published(location: str, encoding: str | None) -> Iterator[Row]:
    """The outputs that COGEN's first author published: a row for each reference, and no quoting."""
    records = csv.reader(islice(read_clean_lines(location, encoding), 1, None), quoting=csv.QUOTE_NONE)
    for number, cells in enumerate(records, 2):
        if len(cells) != 4:
            raise InputError(f"{location}, line {number}: has {len(cells)} cells, not 4")
        names = ("obs1", "obs2", "hypothesis", "reference")
        yield Row(dict(zip(names, cells, strict=True)), f"{location}, line {number}")
