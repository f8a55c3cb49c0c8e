"""Reading a shard of `zhupi correct`'s output back into results, as version 0.2 wrote it in any format."""

import csv
import io
import json
from collections.abc import Iterator, Sequence
from typing import Any

from zhupi.formats.arrow import from_dict
from zhupi.formats.delimited import unescape_formula
from zhupi.formats.parquet import from_bytes
from zhupi.formats.rows import LINE_END, Row
from zhupi.formats.subtitles import SUBTITLES
from zhupi.steps.files import FileRows

_FIELDS = ("corrected", "edits", "error")
"""They are a record's last columns."""


def corrections_in(content: bytes, rows: Sequence[Row], source: FileRows) -> list[Any]:
    """Returns the result of each of a shard's `rows`. A format of lines has kept no edits and no error."""
    format = source.settings.format
    if format == "parquet":
        records = from_bytes(content).to_pylist()
    elif format == "jsonl":
        records = [json.loads(line) for line in content.splitlines()]
    elif format in ("csv", "tsv"):
        records = list(_from_table(content.decode(), format))
    else:
        text = content.decode(errors="surrogateescape")
        lines = _from_lines(text, rows, source.columns[0], format)
        records = [{"corrected": line, "edits": [], "error": None} for line in lines]
    return [
        from_dict({name: record[name] for name in _FIELDS}, source.spec.result_type) for record in records
    ]


def _from_table(text: str, format: str) -> Iterator[dict[str, Any]]:
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))
    delimiter = "," if format == "csv" else "\t"
    for *_, corrected, edits, error in csv.reader(io.StringIO(text, newline=""), delimiter=delimiter):
        if format == "csv":
            corrected = unescape_formula(corrected)
        yield {"corrected": corrected, "edits": json.loads(edits), "error": error or None}


def _from_lines(text: str, rows: Sequence[Row], column: str, format: str) -> Iterator[str]:
    """No edit touches a line break, so each row has as many lines as it had in the input."""
    lines = LINE_END.split(text)
    position = 0
    for row in rows:
        given = row.fields.get(column)
        count = len(LINE_END.split(given)) if isinstance(given, str) else 1
        frame = row.frame
        if format == "para":
            yield lines[position].rpartition("\t")[2]
            position += 1
        elif frame and frame.format in SUBTITLES:
            *above, beside = frame.before.split("\n")
            position += len(above)
            yield "\n".join(lines[position : position + count]).removeprefix(beside).rstrip()
            position += count - 1
            if frame.is_last:
                position += frame.after.removesuffix("\n").count("\n") + 1
        else:
            yield "\n".join(lines[position : position + count])
            position += count
