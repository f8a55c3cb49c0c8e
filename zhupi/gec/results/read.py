"""Reading what `zhupi correct` wrote: row by row, or as Arrow tables for counting."""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import chain, islice
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.csv
import pyarrow.json
import pyarrow.parquet as pq

from zhupi.errors import InputError
from zhupi.formats.arrow import from_dict, schema_of, to_dict
from zhupi.formats.delimited import unescape_formula
from zhupi.formats.listing import format_of
from zhupi.formats.read import Reader
from zhupi.formats.rows import Row, batched
from zhupi.formats.text import STDIN, can_reread, open_bytes, read_lines
from zhupi.gec.records import Correction, Edit

RESULT = schema_of(Correction)
COUNTED = pa.schema([("row", pa.int64()), ("source_file", pa.string()), ("source_row", pa.int64()), *RESULT])
"""The columns that `read_tables` gives."""
NO_SUCH_COLUMN = "no_such_column"
_RESULT_NAMES = RESULT.names
_CELLS = [(column.name, column.type == pa.string()) for column in COUNTED if column.name != "corrected"]
_FORMATS = ("jsonl", "json", "csv", "tsv", "parquet", "xlsx")
_BATCH_ROWS = 8192
_BATCH_CHARACTERS = 4 << 20
_REMEDY = "give what `zhupi correct` wrote as .jsonl, .parquet, .csv, .tsv or FOLDER/"


class Result(NamedTuple):
    """One row of results, with the text that was corrected."""

    row: Row
    text: str
    correction: Correction

    @classmethod
    def of(cls, row: Row) -> "Result":
        """Returns the result in a row of `read_rows`. Raises `InputError` if it holds none."""
        values = {name: row.fields[name] for name in _RESULT_NAMES if name in row.fields}
        try:
            correction = from_dict(values, Correction)
        except ValueError:
            raise InputError(f"{row.place}: has no valid `corrected` and `edits`; {_REMEDY}") from None
        text = _undone(correction)
        if text is None:
            raise InputError(f"{row.place}: `corrected` does not hold its `edits`; restore the row")
        return cls(row, text, correction)

    def record(self) -> dict[str, Any]:
        """Returns the row's fields, with those of `correction` in their place."""
        return self.row.fields | to_dict(self.correction)


def has_results(file: str) -> bool:
    """Returns whether a file is of a format that can hold edits."""
    return file == STDIN or format_of(file) in _FORMATS


def read_rows(file: str, encoding: str | None = None) -> Iterator[Row]:
    """Yields a file's rows, with the types that they had before a table made text of them.

    Raises:
        InputError: If the file or a row cannot be read, or the file's format holds no edits.
    """
    return _typed(Reader("edits", encoding).read(file, _format_of(file)), file)


def read_tables(file: str, encoding: str | None = None) -> Iterator[pa.Table]:
    """Yields a file's rows in tables of the schema `COUNTED`. Raises as `read_rows` does."""
    done = 0
    read_quickly = _BY_ARROW.get(_format_of(file)) if can_reread(file) else None
    if read_quickly:
        with suppress(pa.ArrowException, ValueError, OSError):
            for table in read_quickly(file, encoding):
                yield _checked(table)
                done += len(table)
            return
    # The general reader takes a table that a spreadsheet has saved, and names the row at fault in any other.
    yield from map(_as_table, batched(islice(read_rows(file, encoding), done, None), _BATCH_ROWS))


def edits_in(values: Iterable[dict[str, Any]]) -> list[Edit]:
    """Returns the edits in a cell of `read_tables`, where an earlier release's lack some fields."""
    return [Edit(**edit) if edit["category"] else replace(Edit(**edit), category="other") for edit in values]


def _undone(correction: Correction) -> str | None:
    """The text before its edits, or None if they are not where they say."""
    corrected = correction.corrected
    pieces = []
    position = 0
    shift = 0
    for edit in correction.edits:
        start = edit.start + shift
        is_in_place = position <= start and corrected.startswith(edit.replacement, start)
        if not is_in_place or edit.end - edit.start != len(edit.original):
            return None
        pieces += [corrected[position:start], edit.original]
        position = start + len(edit.replacement)
        shift = position - edit.end
    return "".join(pieces) + corrected[position:]


def _format_of(file: str) -> str:
    if not has_results(file):
        raise InputError(f"{file}: a file of this kind holds only text, and no edits; {_REMEDY}")
    return format_of(file) or "jsonl"


def _typed(rows: Iterator[Row], file: str) -> Iterator[Row]:
    try:
        first = next(rows, None)
    except InputError as error:
        if error.code != NO_SUCH_COLUMN:
            raise
        raise InputError(f"{file}: has no column `edits`; {_REMEDY}", code=NO_SUCH_COLUMN) from None
    for row in chain([first], rows) if first else ():
        if row.error:
            raise InputError(f"{row.place}: {row.error}")
        yield _from_cells(row) if isinstance(row.fields.get("edits"), str) else row


def _from_cells(row: Row) -> Row:
    fields = dict(row.fields)
    for name, is_text in _CELLS:
        if name not in fields:
            continue
        try:
            fields[name] = (fields[name] or None) if is_text else json.loads(fields[name] or "null")
        except (ValueError, RecursionError):
            raise InputError(f"{row.place}: `{name}` is not as zhupi wrote it; restore the cell") from None
    return replace(row, fields=fields)


def _as_table(rows: Sequence[Row]) -> pa.Table:
    with suppress(pa.ArrowException, ValueError, TypeError, OverflowError):
        return _checked(pa.Table.from_pylist([row.fields for row in rows], COUNTED))
    # This names the row at fault, unless that is only a user's own column called `source_row`.
    return pa.Table.from_pylist([to_dict(Result.of(row).correction) for row in rows], COUNTED)


def _checked(table: pa.Table) -> pa.Table:
    """The table under the schema `COUNTED`. Raises `ValueError` if it lacks a part of a result."""
    columns = [
        table[name].cast(kind) if name in table.schema.names else pa.nulls(len(table), kind)
        for name, kind in zip(COUNTED.names, COUNTED.types, strict=True)
    ]
    table = pa.Table.from_arrays(columns, schema=COUNTED)
    edits = table["edits"].combine_chunks()
    parts = [
        edits.flatten().field(name) for name in ("start", "end", "original", "replacement", "confidence")
    ]
    if any(column.null_count for column in (table["corrected"], edits, *parts)):
        raise ValueError("not a result")
    return table


def _parquet_tables(file: str, encoding: str | None) -> Iterator[pa.Table]:
    with open_bytes(file) as stream:
        parquet = pq.ParquetFile(stream, pre_buffer=False, page_checksum_verification=True)
        names = [name for name in COUNTED.names if name in parquet.schema_arrow.names]
        yield from map(pa.table, parquet.iter_batches(_BATCH_ROWS, columns=names, use_threads=False))


def _json_tables(file: str, encoding: str | None) -> Iterator[pa.Table]:
    return (_parse_json("".join(lines)) for lines in _blocks(read_lines(file, encoding)))


def _delimited_tables(file: str, encoding: str | None, delimiter: str) -> Iterator[pa.Table]:
    lines = read_lines(file, encoding)
    header = next(lines, "")
    texts = dict.fromkeys(["corrected", "edits"], pa.string())
    for block in _blocks(lines, quote='"'):
        content = "".join([header, *block]).encode()
        table = pyarrow.csv.read_csv(
            pa.BufferReader(content),
            pyarrow.csv.ReadOptions(use_threads=False, block_size=len(content) + 1),
            pyarrow.csv.ParseOptions(delimiter=delimiter, newlines_in_values=True),
            pyarrow.csv.ConvertOptions(
                column_types=dict(zip(COUNTED.names, COUNTED.types, strict=True)) | texts,
                include_columns=COUNTED.names,
                include_missing_columns=True,
                null_values=[""],
                strings_can_be_null=True,
            ),
        )
        edits = _parse_json("".join([f'{{"edits":{cell}}}\n' for cell in table["edits"].to_pylist()]))[
            "edits"
        ]
        corrected = [unescape_formula(cell or "") for cell in table["corrected"].to_pylist()]
        yield (
            table.drop_columns(list(texts))
            .append_column("edits", edits)
            .append_column("corrected", [corrected])
        )


_BY_ARROW: dict[str, Callable[[str, str | None], Iterator[pa.Table]]] = {
    "parquet": _parquet_tables,
    "jsonl": _json_tables,
    "csv": partial(_delimited_tables, delimiter=","),
    "tsv": partial(_delimited_tables, delimiter="\t"),
}


def _parse_json(lines: str) -> pa.Table:
    content = lines.encode()
    return pyarrow.json.read_json(
        pa.BufferReader(content),
        pyarrow.json.ReadOptions(use_threads=False, block_size=len(content) + 1),
        pyarrow.json.ParseOptions(explicit_schema=COUNTED, unexpected_field_behavior="ignore"),
    )


def _blocks(lines: Iterable[str], quote: str | None = None) -> Iterator[list[str]]:
    """A block does not end inside a cell that is in `quote`s, unless that is never closed."""
    block: list[str] = []
    size = 0
    quotes = 0
    for line in lines:
        block.append(line)
        size += len(line)
        quotes += line.count(quote) if quote else 0
        if size >= _BATCH_CHARACTERS * (4 if quotes % 2 else 1):
            yield block
            block = []
            size = 0
    if block:
        yield block
