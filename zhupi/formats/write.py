"""Result records in any output format."""

import codecs
import csv
import io
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain

import pyarrow as pa

from zhupi.errors import InputError
from zhupi.formats import parquet
from zhupi.formats.delimited import escape_formula
from zhupi.formats.destination import (
    INCOMPLETE,
    check_destination,
    is_standard_output,
    open_destination,
    replacing_place,
)
from zhupi.formats.listing import format_of
from zhupi.formats.parquet import Record
from zhupi.formats.rows import Row, value_in
from zhupi.formats.values import to_cell, to_json, without_bad_bytes
from zhupi.settings import suggest
from zhupi.storage.location import Location
from zhupi.storage.temporary import DiskList

FORMATS = ("txt", "jsonl", "csv", "tsv", "parquet", "para")
MANIFEST = "_manifest.json"


@dataclass(frozen=True)
class Layout:
    columns: Sequence[str]
    """The input columns that were worked on."""
    result: str
    """The field that the line formats write."""
    added: pa.Schema
    input_types: Mapping[str, Collection[pa.DataType]]


class Writer:
    def __init__(self, output: str | None, format: str | None, overwrite: bool) -> None:
        self._output, self._shards = output, Location(output or "").is_named_as_folder
        self.format = choose_format(output, format)
        self._overwrite = overwrite
        self.check()

    def check(self) -> None:
        check_destination(output := self._output, self._overwrite, self._shards)
        if output and self._shards and (other := parquet.foreign_file(output, also=[MANIFEST, INCOMPLETE])):
            raise InputError(f"{output}: holds {other}, which is not a shard; choose another folder")

    def misfit(self, row: Row, columns: Sequence[str]) -> InputError | None:
        """The refusal of a row whose input the format cannot hold."""
        if self.format in ("txt", "para"):
            text = "".join(to_cell(row.fields.get(column)) for column in columns)
            if self.format == "para":
                text += _id_of(row.fields)
            if found := re.search("[\n\r]" if self.format == "txt" else "[\n\r\t]", text):
                return InputError(
                    f"{row.place}: holds a {'tab' if found[0] == chr(9) else 'line break'}, which the format "
                    f"{self.format} cannot; write .jsonl (-o OUT.jsonl or --output-format jsonl)"
                )
        return None

    def write(self, records: Iterable[Record], layout: Layout) -> None:
        if self.format in ("txt", "para", "jsonl"):
            with open_destination(self._output) as stream:
                for record in records:
                    stream.write(_encode(self._line(record, layout)) + b"\n")
            return
        # A table's columns are known only after the last record.
        with DiskList[Record]() as spool:
            for record in records:
                spool.add(record)
            self._write_table(spool, layout)

    def _line(self, record: Record, layout: Layout) -> str:
        if self.format == "jsonl":
            # Escaped, as many readers split lines on these too.
            return re.sub("[\x85\u2028\u2029]", lambda found: f"\\u{ord(found[0]):04x}", to_json(record))
        values = [record[column] for column in layout.columns if column in record]
        source = "\t".join(value if isinstance(value, str) else to_cell(value) for value in values)
        if record["error"] and (
            misfit := self.misfit(Row(dict(record), f"row {record['row']}"), layout.columns)
        ):
            raise misfit
        result = source if record["error"] else str(record[layout.result])
        if self.format == "txt":
            return result
        return "\t".join([_id_of(record) or str(record["row"] + 1), source, result])

    def _write_table(self, records: DiskList[Record], layout: Layout) -> None:
        inputs = dict.fromkeys(
            name for record in records for name in record if name not in layout.added.names
        )
        names = ["row", *(inputs or layout.columns), *(name for name in layout.added.names if name != "row")]
        if self.format != "parquet":
            _write_delimited(records, names, self.format, self._output)
            return
        added = {field.name: field.type for field in layout.added}
        types = parquet.column_types(
            ({name: r.get(name) for name in inputs} for r in records), layout.input_types
        )
        schema = pa.schema([(name, (types | added).get(name, pa.string())) for name in names])
        if self._output and self._shards:
            with replacing_place(self._output) as scratch:
                parquet.write_shards(records, schema, scratch)
        else:
            with open_destination(self._output) as stream:
                parquet.write_file(records, schema, stream)


def write_plain_table(records: Sequence[Record], output: str, names: Sequence[str] = ()) -> None:
    """Records that are no model's results. Without `names`, the columns are the first one's fields."""
    _write_delimited(records, names or list(records[0]), choose_table_format(output), output)


def choose_table_format(output: str) -> str:
    if (format := format_of(output)) is None or format not in ("csv", "tsv"):
        raise InputError(f"{output}: end its name in .csv or .tsv")
    return format


def _write_delimited(
    records: Iterable[Record], names: Sequence[str], format: str, output: str | None
) -> None:
    is_csv, line = format == "csv", io.StringIO()
    writer = csv.writer(line, delimiter="," if is_csv else "\t")
    with open_destination(output) as stream:
        if is_csv and not is_standard_output(output):
            # Without the mark, Excel reads Chinese in the system's code page.
            stream.write(codecs.BOM_UTF8)
        for values in chain([names], ([record.get(name) for name in names] for record in records)):
            cells = map(to_cell, values)
            writer.writerow(map(escape_formula, cells) if is_csv else cells)
            stream.write(line.getvalue().removesuffix("\r\n").encode() + b"\n")
            line.seek(0)
            line.truncate()


def choose_format(output: str | None, format: str | None, usual: str = "txt") -> str:
    """`usual` is for an output without a name."""
    format = "txt" if format == "text" else format
    if format and format not in FORMATS:
        raise InputError(f"{format!r} is not an output format; {suggest(format, FORMATS)}")
    if Location(output or "").is_named_as_folder:
        if format not in (None, "parquet"):
            raise InputError(f"{output}: a folder holds Parquet shards; name a file for the format {format}")
        return "parquet"
    if format or output is None or is_standard_output(output) or output == "/dev/null":
        return format or usual
    if (named := format_of(output)) is None or named not in FORMATS:
        raise InputError(f"{output}: its name shows no format; end it in .{', .'.join(FORMATS)} or /")
    return named


def _id_of(record: Record) -> str:
    return to_cell(value_in(record, "id"))


def _encode(line: str) -> bytes:
    """A rejected line's bad bytes go out as they came in."""
    try:
        return line.encode(errors="surrogateescape")
    except UnicodeEncodeError:
        return without_bad_bytes(line).encode()
