"""Result records in any output format."""

import codecs
import csv
import io
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

import pyarrow as pa

from zhupi.errors import InputError
from zhupi.formats import parquet
from zhupi.formats.delimited import escape_formula
from zhupi.formats.destination import open_destination, replace_shards
from zhupi.formats.flowed import Flowed
from zhupi.formats.listing import format_of, is_markdown
from zhupi.formats.packed import compress, compression_named
from zhupi.formats.parquet import Record
from zhupi.formats.rows import Row, value_in
from zhupi.formats.subtitles import SUBTITLES
from zhupi.formats.values import to_cell, to_json, without_bad_bytes
from zhupi.settings import suggest
from zhupi.storage.location import Location
from zhupi.storage.outputs import SAME
from zhupi.storage.paths import is_standard_output, is_stored

FORMATS = ("txt", "jsonl", "csv", "tsv", "parquet", "para")
"""The formats that hold the results of any input. Those in `FRAMED` hold only their own."""
FRAMED = (*SUBTITLES, "md")
"""The formats in which one input file is written back, equal but for its rows' texts."""
TABLES = ("csv", "tsv", "parquet")
"""The formats whose columns must be known before the first row is written."""
_SHARD_FORMATS = ("parquet", "jsonl", "jsonl.gz", "jsonl.zst")
_UNWRITABLE = {"txt": re.compile("[\n\r]"), "para": re.compile("[\n\r\t]")}


@dataclass(frozen=True)
class Layout:
    """What an output's records look like."""

    columns: Sequence[str]
    """The input columns that were worked on."""
    result: str
    """The field that the line formats write."""
    schema: pa.Schema
    """Every column of a table."""
    keeps_frames: bool = field(default=False, repr=False)
    """Whether the result is a new wording of the text, which can take its place in a `FRAMED` file."""


class Writer:
    """Encodes results in one format, and joins them into an output.

    Args:
        output: A path, a URI or a folder of shards. None and `-` are standard output.
        format: The format. Without one, the output's name shows it.

    Raises:
        InputError: If the format is unknown.
    """

    def __init__(self, output: str | None, format: str | None) -> None:
        self._output = output
        self._shards = Location(output or "").is_named_as_folder
        self.format = choose_format(output, format, taken=(*FORMATS, *FRAMED))
        self._extension = format or self.format

    def misfit(self, row: Row, columns: Sequence[str]) -> InputError | None:
        """Returns the refusal of a row whose `columns` the format cannot hold, or None if it can."""
        if self.format in FRAMED and not (row.frame and row.frame.format == self.format):
            own = row.frame.format if row.frame else "jsonl"
            return InputError(
                f"{row.place}: the format {self.format} is written only from a file in that format; "
                f"write .{own} (-o OUT.{own} or --output-format {own})"
            )
        if self.format in _UNWRITABLE:
            values = [row.fields.get(column) for column in columns]
            # Lines that were joined go back to their places.
            if self.format == "txt" and all(isinstance(value, Flowed) for value in values):
                return None
            text = "".join(map(to_cell, values))
            if self.format == "para":
                text += _id_of(row.fields)
            found = _UNWRITABLE[self.format].search(text)
            if found:
                name = "tab" if found[0] == "\t" else "line break"
                return InputError(
                    f"{row.place}: holds a {name}, which the format "
                    f"{self.format} cannot; write .jsonl (-o OUT.jsonl or --output-format jsonl)"
                )
        return None

    def encode(self, records: Sequence[Record], layout: Layout, rows: Sequence[Row] = ()) -> bytes:
        """Returns some of the records as one part of the output, for `join`. `rows` are their inputs."""
        if self.format == "parquet":
            return parquet.to_bytes(parquet.to_table(records, layout.schema))
        if self.format in TABLES:
            names = layout.schema.names
            return _delimited(([record.get(name) for name in names] for record in records), self.format)
        lines = [self._line(record, layout) for record in records]
        if self._shards:
            content = b"".join([_encode(line) + b"\n" for line in lines])
            return compress(content, compression_named(f"part.{self._extension}"))
        # A task that rewrites a text writes a subtitle file as text line for line, with its times.
        if layout.keeps_frames and self.format in ("txt", *FRAMED):
            return b"".join([self._framed(*pair) for pair in zip(lines, rows, strict=True)])
        return b"".join([_encode(line) + b"\n" for line in lines])

    def _framed(self, line: str, row: Row) -> bytes:
        frame = row.frame
        if not frame:
            return _encode(line + "\n")
        if self.format == "txt":
            text = frame.before + line + frame.after
            if frame.is_last and not text.endswith("\n"):
                text += "\n"
            return _encode(text)
        try:
            return frame.around(line).encode(frame.encoding, errors="surrogateescape")
        except UnicodeEncodeError as error:
            raise InputError(
                f"{row.place}: {frame.encoding} cannot hold the correction {error.object[error.start]!r}; "
                "save the file as UTF-8"
            ) from None

    def join(self, parts: Iterable[Location], layout: Layout) -> None:
        """Write the output from its parts, in order. Standard output gets each part as it comes."""
        if self._output and self._shards:
            replace_shards(self._output, list(parts), self.encode([], layout), self._extension)
            return
        if is_stored(self._output):
            # It is begun only when it can be finished, so that a kill leaves no large partial file.
            parts = list(parts)
        contents = (part.read_bytes() for part in parts)
        with open_destination(self._output) as stream:
            if self.format == "parquet":
                parquet.join(contents, layout.schema, stream)
                return
            header = _header(layout.schema.names, self.format, self._output) if self.format in TABLES else b""
            # The header waits for the first part, as the model may still turn out to be broken.
            stream.write(header + next(contents, b""))
            for content in contents:
                stream.write(content)

    def _line(self, record: Record, layout: Layout) -> str:
        if self.format == "jsonl":
            # Escaped, as many readers split lines on these too.
            line = to_json(record)
            return line.replace("\x85", "\\u0085").replace("\u2028", "\\u2028").replace("\u2029", "\\u2029")
        values = [record[column] for column in layout.columns if column in record]
        source = "\t".join(value if isinstance(value, str) else to_cell(value) for value in values)
        if record["error"] and self.format not in FRAMED:
            misfit = self.misfit(Row(dict(record), f"row {record['row']}"), layout.columns)
            if misfit:
                raise misfit
        result = source if record["error"] else str(record[layout.result])
        if self.format != "para":
            return result
        return "\t".join([_id_of(record) or str(record["row"] + 1), source, result])


def write_plain_table(records: Sequence[Record], output: str, names: Sequence[str] = ()) -> None:
    """Records that are no model's results. Without `names`, the columns are the first one's fields."""
    names = names or list(records[0])
    format = choose_table_format(output)
    with open_destination(output) as stream:
        stream.write(_header(names, format, output))
        stream.write(_delimited(([record.get(name) for name in names] for record in records), format))


def choose_table_format(output: str) -> str:
    """Returns `csv` or `tsv`, as the name shows. Raises `InputError` for any other name."""
    format = format_of(output)
    if format is None or format not in ("csv", "tsv"):
        raise InputError(f"{output}: end its name in .csv or .tsv")
    return format


def _header(names: Sequence[str], format: str, output: str | None) -> bytes:
    # Without the mark, Excel reads Chinese in the system's code page.
    mark = codecs.BOM_UTF8 if format == "csv" and not is_standard_output(output) else b""
    return mark + _delimited([names], format)


def _delimited(rows: Iterable[Sequence[Any]], format: str) -> bytes:
    line = io.StringIO()
    lines = []
    writer = csv.writer(line, delimiter="," if format == "csv" else "\t")
    for values in rows:
        writer.writerow([escape_formula(to_cell(value)) for value in values])
        lines.append(line.getvalue().removesuffix("\r\n") + "\n")
        line.seek(0)
        line.truncate()
    return "".join(lines).encode()


def choose_format(
    output: str | None, format: str | None, usual: str = "txt", taken: Sequence[str] = FORMATS
) -> str:
    """Returns the format to write.

    Args:
        output: The output's name, whose extension shows a format.
        format: The one that the user named, which wins.
        usual: The one for an output without a name.
        taken: Those that the command can write.

    Raises:
        InputError: If it is none of `taken`. The message names only those.
    """
    format = "txt" if format == "text" else format
    if format and format not in (*FORMATS, *FRAMED, *_SHARD_FORMATS, SAME):
        raise InputError(f"{format!r} is not an output format; {suggest(format, taken)}")
    if format == SAME:
        if SAME in taken and not is_stored(output):
            raise InputError("the format same writes a tree of files; name a folder with -o OUT/")
    elif Location(output or "").is_named_as_folder:
        if format not in (None, *_SHARD_FORMATS):
            raise InputError(
                f"{output}: a folder holds shards in {', '.join(_SHARD_FORMATS)}; "
                f"name a file for the format {format}"
            )
        return (format or "parquet").partition(".")[0]
    elif format and "." in format:
        raise InputError(f"the format {format} is for -o FOLDER/; for one file, use -o OUT.{format} alone")
    if output and not (format or is_standard_output(output) or output == "/dev/null"):
        format = "md" if is_markdown(output) else format_of(output)
        if format not in (*FORMATS, *FRAMED):
            raise InputError(f"{output}: its name shows no format; end it in .{', .'.join(taken)} or /")
    if format and format not in taken:
        raise InputError(
            f"the format {format} cannot hold this command's results; "
            "write .jsonl (-o OUT.jsonl or --output-format jsonl)"
        )
    return format or usual


def _id_of(record: Record) -> str:
    return to_cell(value_in(record, "id"))


def _encode(line: str) -> bytes:
    """A rejected line's bad bytes go out as they came in."""
    try:
        return line.encode(errors="surrogateescape")
    except UnicodeEncodeError:
        return without_bad_bytes(line).encode()
