"""Rows from a file of any general format. A broken row carries its error; a broken file raises."""

import io
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, takewhile
from pathlib import PurePath
from typing import TYPE_CHECKING, Any
from urllib.parse import unquote

from zhupi.errors import InputError, first_line
from zhupi.formats.delimited import read_delimited
from zhupi.formats.rows import Row, find_column, first_present, no_such_column
from zhupi.formats.sections import Section, line_sections, read_section, row_group_sections
from zhupi.formats.sheets import read_workbook
from zhupi.formats.subtitles import SUBTITLES, read_subtitles
from zhupi.formats.text import open_bytes, read_lines

if TYPE_CHECKING:
    import pyarrow as pa
    import pyarrow.parquet as pq

FORMATS = ("txt", "tsv", "csv", "jsonl", "json", "parquet", "xlsx", *SUBTITLES)
MAX_JSON_DEPTH = 64
_ROWS_TO_FIND_COLUMN = 100
_ARRAY = re.compile(r"\s*\[\s*(\{|$)")
_BATCH_BYTES = 1 << 20
_BATCH_ROWS = 64
"""A file states the size of a repeated cell only once, so a batch has few rows whatever its stated bytes."""


class Reader:
    """Reads the rows of files in any of `FORMATS`.

    Args:
        column: The column that holds the text.
        encoding: That of text files. Without one, it is detected.
        max_json_depth: A JSON record that is nested deeper is rejected.
        aliases: A file that lacks `column` may have one of these instead, which keeps its own name.
    """

    def __init__(
        self,
        column: str,
        encoding: str | None = None,
        max_json_depth: int = MAX_JSON_DEPTH,
        aliases: Sequence[str] = (),
    ) -> None:
        self.columns = (column, *aliases)
        self.column = column
        self.encoding = encoding
        self._max_depth = max_json_depth
        self.section: Section | None = None
        """If it is set, to one of `sections()`, only that part of the file is read."""

    def sections(self, location: str, format: str, size: int) -> list[Section]:
        """The parts of a file of `size` bytes that can be read apart. None if it must be read whole."""
        if format == "parquet":
            return row_group_sections(location, size)
        if format == "txt" or (
            format == "jsonl" and not _ARRAY.match(next(read_lines(location, self.encoding), ""))
        ):
            return line_sections(location, size, self.encoding)
        return []

    @property
    def is_at_start(self) -> bool:
        """Whether the rows that are read are the file's first, which show whether it has a column."""
        return not (self.section and self.section.start)

    def read(self, location: str, format: str) -> Iterator[Row]:
        """The file's rows in one of `FORMATS`. Raises `InputError` for a file that is broken."""
        if format == "parquet":
            return self._parquet(location)
        if format == "xlsx":
            return read_workbook(location, self.columns)
        if format in SUBTITLES:
            return read_subtitles(location, format, self.column, self.encoding)
        lines = read_section(location, self.section) if self.section else read_lines(location, self.encoding)
        return self.parse(lines, location, format, self._first_line)

    def parse(self, lines: Iterator[str], location: str, format: str, start: int = 1) -> Iterator[Row]:
        """The rows in the lines of a text format, which have their endings and count from `start`."""
        if format in ("csv", "tsv"):
            return read_delimited(lines, location, self.columns, "," if format == "csv" else "\t")
        if format in ("jsonl", "json"):
            if start > 1 or not self.is_at_start:
                return self._json_lines(lines, location, start)
            first = next(lines, "")
            parse = self._json if format == "json" or _ARRAY.match(first) else self._json_lines
            return self._with_column(parse(chain([first], lines), location), location)
        return (
            Row({self.column: line.rstrip("\r\n")}, f"{location}, line {n}", line=n)
            for n, line in enumerate(lines, start)
        )

    @property
    def _first_line(self) -> int:
        return self.section.first_line if self.section else 1

    def _json(self, lines: Iterable[str], location: str) -> Iterator[Row]:
        """An array of records, one record, or JSON Lines under the shorter extension."""
        lines = list(lines)
        try:
            content = json.loads("".join(lines))
        except (ValueError, RecursionError) as error:
            if lines[0].strip() and not lines[0].rstrip().endswith("}"):
                raise InputError(f"{location}: not valid JSON ({first_line(error)})") from None
            yield from self._json_lines(lines, location)
            return
        for number, record in enumerate(content if isinstance(content, list) else [content], 1):
            yield self._record(record, f"{location}, item {number}", None)

    def _json_lines(self, lines: Iterable[str], location: str, start: int = 1) -> Iterator[Row]:
        for number, line in enumerate(lines, start):
            if not line.strip():
                continue
            place = f"{location}, line {number}"
            raw = line.rstrip("\r\n")
            try:
                yield self._record(json.loads(raw), place, raw, number)
            except RecursionError:
                yield Row({self.column: raw}, place, self._too_deep)
            except ValueError as error:
                yield Row({self.column: raw}, place, f"not valid JSON ({first_line(error)})")

    def _record(self, record: Any, place: str, raw: str | None, line: int = 0) -> Row:
        # Few lines have as many brackets as the limit, and counting those is far quicker than the walk.
        is_shallow = raw is not None and raw.count("{") + raw.count("[") <= self._max_depth
        too_deep = not is_shallow and is_deeper(record, self._max_depth)
        if too_deep or not isinstance(record, dict):
            error = self._too_deep if too_deep else "not a JSON object"
            return Row({self.column: raw or json.dumps(record, ensure_ascii=False)}, place, error)
        column = first_present(record, self.columns)
        found = find_column(record, column)
        if found != column:
            record = {column if name == found else name: value for name, value in record.items()}
        return Row(record, place, line=line)

    @property
    def _too_deep(self) -> str:
        return f"nested deeper than the limit of {self._max_depth}; flatten it or raise --max-json-depth"

    def _with_column(self, rows: Iterator[Row], location: str) -> Iterator[Row]:
        """A field that one record lacks is that row's fault. One that all lack is a wrong --column."""
        first = list(islice(rows, _ROWS_TO_FIND_COLUMN))
        names = dict.fromkeys(name for row in first if not row.error for name in row.fields)
        if names and names.keys().isdisjoint(self.columns):
            raise no_such_column(location, self.column, names, self.columns[1:])
        yield from first
        yield from rows

    def _parquet(self, location: str) -> Iterator[Row]:
        # Imported late, as PyArrow would slow the scorer's start.
        import pyarrow as pa
        import pyarrow.parquet as pq

        # A partitioned folder keeps some columns in its subfolders' names, as `class=A/`.
        folders = takewhile(lambda name: "=" in name, reversed(PurePath(location).parent.parts))
        partitions = {
            unquote(key): unquote(value) for key, _, value in (name.partition("=") for name in folders)
        }
        with open_bytes(location) as stream:
            try:
                source = stream if stream.seekable() else io.BytesIO(stream.read())
                # Without a buffer, a row group's whole column is read at once.
                file = pq.ParquetFile(
                    source, buffer_size=_BATCH_BYTES, pre_buffer=False, page_checksum_verification=True
                )
                schema = file.schema_arrow
                number = self._first_line - 1
                column = first_present(schema.names, self.columns)
                found = find_column(schema.names, column)
                if found is None:
                    raise no_such_column(location, column, schema.names, self.columns[1:])
                names = [column if name == found else name for name in schema.names]
                types = dict(zip(names, schema.types, strict=True))
                whole = Section(0, file.num_row_groups)
                for batch in _batches(file, self.section or whole):
                    for fields in batch.rename_columns(names).to_pylist():
                        number += 1
                        yield Row(partitions | fields, f"{location}, row {number}", types=types)
            except (pa.ArrowException, OSError, UnicodeError, OverflowError) as error:
                raise InputError(f"{location}: not readable as Parquet ({first_line(error)})") from None


def _batches(file: "pq.ParquetFile", section: Section) -> Iterator["pa.RecordBatch"]:
    for number in range(section.start, section.end):
        group = file.metadata.row_group(number)
        rows = min(_BATCH_BYTES * group.num_rows // max(group.total_byte_size, 1) + 1, _BATCH_ROWS)
        yield from file.iter_batches(rows, [number], use_threads=False)


def is_deeper(value: Any, limit: int) -> bool:
    """Returns whether a JSON value has more than `limit` levels of lists and objects."""
    level = [value]
    for _ in range(limit + 1):
        containers = [item for item in level if isinstance(item, dict | list)]
        if not containers:
            return False
        level = [
            inner for item in containers for inner in (item.values() if isinstance(item, dict) else item)
        ]
    return True
