"""A user's file again, with other texts in some of its rows and all else as it was."""

import io
import json
import logging
import re
import zipfile
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from copy import deepcopy
from itertools import accumulate, takewhile
from typing import IO, Any, NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq
from rapidfuzz.distance import Levenshtein

from zhupi.errors import InputError
from zhupi.formats.packed import OLE_MARK, compressing, compression_of, open_zip
from zhupi.formats.read import FORMATS
from zhupi.formats.rows import Row, find_column
from zhupi.formats.text import open_bytes, read_text

log = logging.getLogger(__name__)

_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")
_TEXT_CHARACTER = re.compile(r"\r\n|.", re.DOTALL)
_JSON_CHARACTER = re.compile(r"\\ud[89ab]..\\ud[c-f]..|\\u....|\\.|.", re.IGNORECASE)
_JSON_GAP = re.compile(r"[\s,:\ufeff]*")
_JSON = json.JSONDecoder()


class _Splice(NamedTuple):
    start: int
    end: int
    text: str


class _Changed(NamedTuple):
    number: int
    row: Row
    old: str
    new: str


def refuse_unwritable(file: str, format: str) -> None:
    """Raises `InputError` if `rewrite` cannot write this file."""
    if format not in (*FORMATS, "md"):
        raise InputError(f"{file}: a corpus in the format {format} cannot be written again; write .jsonl")
    if format == "xlsx":
        from zhupi.formats.xlsx import is_xlsx

        with open_bytes(file) as stream:
            content = stream.read()
        if content.startswith(OLE_MARK) or not is_xlsx(open_zip(io.BytesIO(content), file, ".xlsx")):
            raise InputError(f"{file}: of workbooks, only XLSX can be written again; save it as .xlsx")


def rewrite(
    file: str,
    format: str,
    encoding: str | None,
    rows: Iterable[Row],
    column: str,
    texts: Mapping[int, str],
    target: IO[bytes],
) -> None:
    """Write a file to `target` in its own format, encoding and compression.

    Args:
        file: A path or a URI.
        format: The one that it was read in.
        encoding: The one to use if the bytes leave a doubt.
        rows: All its rows.
        column: The one that holds the text.
        texts: The new texts, by the row's number from 0. Each has the line breaks of the old one.
        target: Is closed if the file is packed.

    Raises:
        InputError: If the file cannot be read, or its encoding cannot hold a text.
    """
    if format in ("md", "srt", "vtt", "ass"):
        content, encoding = read_text(file, encoding, keep_mark=True)
        mark = "\ufeff" if content.startswith("\ufeff") else ""
        _write_text(file, mark + "".join(_framed(rows, column, texts)), encoding, target)
        return
    changed = (_Changed(n, row, row.fields[column], texts[n]) for n, row in enumerate(rows) if n in texts)
    if format == "parquet":
        _write_parquet(file, column, {each.number: each.new for each in changed}, target)
    elif format == "xlsx":
        _write_workbook(file, list(changed), target)
    else:
        content, encoding = read_text(file, encoding, keep_mark=True)
        splices = _splices(content, format, column, changed)
        _write_text(file, "".join(_spliced(content, splices)), encoding, target)


def _framed(rows: Iterable[Row], column: str, texts: Mapping[int, str]) -> Iterator[str]:
    for number, row in enumerate(rows):
        assert row.frame
        yield row.frame._replace(mark="").around(texts.get(number, row.fields[column]))


def _write_text(file: str, content: str, encoding: str, target: IO[bytes]) -> None:
    with open_bytes(file) as stream:
        compression = compression_of(stream.read(16))
    try:
        encoded = content.encode(encoding, errors="surrogateescape")
    except UnicodeEncodeError as error:
        line = content.count("\n", 0, error.start) + 1
        raise InputError(
            f"{file}, line {line}: {encoding} cannot hold the correction {content[error.start]!r}; "
            "save the file as UTF-8"
        ) from None
    with compressing(target, compression) as stream:
        stream.write(encoded)


def _spliced(content: str, splices: Iterable[_Splice]) -> Iterator[str]:
    position = 0
    for start, end, text in splices:
        yield content[position:start]
        yield text
        position = end
    yield content[position:]


def _splices(content: str, format: str, column: str, changed: Iterable[_Changed]) -> Iterator[_Splice]:
    first = int(content.startswith("\ufeff"))
    lines = [first, *(line.end() for line in _LINE.finditer(content, first))]
    items: list[int] = []
    for each in changed:
        start = lines[each.row.line - 1]
        if format == "txt":
            written = content[start : lines[each.row.line + each.old.count("\n")]].rstrip("\r\n")
            text = _respelt(_TEXT_CHARACTER.findall(written), each, str)
            yield _Splice(start, start + len(written), text)
        elif format in ("csv", "tsv"):
            yield _in_cell(content, start, column, each, "\t" if format == "tsv" else ',;\t"')
        elif each.row.line:
            yield _in_record(content, start, column, each)
        else:
            items = items or _items(content)
            yield _in_record(content, items[each.number], column, each)


def _respelt(characters: Sequence[str], change: _Changed, spell: Callable[[str], str]) -> str:
    """`characters` has the file's spelling for each of the old text's. Those that stay keep it."""
    pieces: list[str] = []
    for step in Levenshtein.opcodes(change.old, change.new, score_hint=100):
        if step.tag == "equal":
            pieces += characters[step.src_start : step.src_end]
        else:
            pieces.append(spell(change.new[step.dest_start : step.dest_end]))
    return "".join(pieces)


def _in_cell(content: str, start: int, column: str, change: _Changed, special: str) -> _Splice:
    """Cells before the text's may hold the same words."""
    earlier = takewhile(lambda field: field[0] != column, change.row.fields.items())
    spelling = re.compile(re.escape(change.old).replace('"', '""?'))
    found = spelling.finditer(content, start)
    for _ in range(1 + sum(value.count(change.old) for _, value in earlier)):
        cell = next(found)
    if '"' in change.old:
        is_quoted = cell[0].count('"') > change.old.count('"')
    else:
        is_quoted = content[cell.end() : cell.end() + 1] == '"'
    quoted = change.new.replace('"', '""')
    if is_quoted:
        return _Splice(*cell.span(), quoted)
    if any(change.new.count(mark) > change.old.count(mark) for mark in special):
        return _Splice(*cell.span(), f'"{quoted}"')
    return _Splice(*cell.span(), change.new)


def _values(content: str, opening: int) -> Iterator[tuple[Any, int, int]]:
    """Each item of the JSON array that opens here, or each key and value of the object, with its span."""
    start = _after_gap(content, opening + 1)
    while content[start] not in "]}":
        value, end = _JSON.raw_decode(content, start)
        yield value, start, end
        start = _after_gap(content, end)


def _after_gap(content: str, position: int) -> int:
    return _JSON_GAP.match(content, position).end()  # type: ignore[union-attr]


def _items(content: str) -> list[int]:
    """Where each record of a JSON document begins."""
    opening = _after_gap(content, 0)
    return [start for _, start, _ in _values(content, opening)] if content[opening] == "[" else [opening]


def _in_record(content: str, start: int, column: str, change: _Changed) -> _Splice:
    members = _values(content, _after_gap(content, start))
    spans = {key: (start, end) for (key, _, _), (_, start, end) in zip(members, members, strict=True)}
    start, end = spans[find_column(spans, column)]
    written = content[start + 1 : end - 1]

    def spell(text: str) -> str:
        return json.dumps(text, ensure_ascii=written.isascii())[1:-1]

    return _Splice(start + 1, end - 1, _respelt(_JSON_CHARACTER.findall(written), change, spell))


def _write_parquet(file: str, column: str, texts: Mapping[int, str], target: IO[bytes]) -> None:
    with open_bytes(file) as stream:
        source = pq.ParquetFile(stream)
        schema = source.schema_arrow
        index = schema.names.index(find_column(schema.names, column))
        codec = source.metadata.row_group(0).column(0).compression.replace("UNCOMPRESSED", "NONE")
        first = 0
        with pq.ParquetWriter(target, schema, compression=codec) as writer:
            for group in map(source.read_row_group, range(source.num_row_groups)):
                values = [texts.get(n, text) for n, text in enumerate(group[index].to_pylist(), first)]
                cells = pa.array(values, schema.types[index])
                writer.write_table(group.set_column(index, schema.field(index), cells))
                first += len(group)


def _write_workbook(file: str, changed: Sequence[_Changed], target: IO[bytes]) -> None:
    """openpyxl would drop charts and pictures, so only the cells' own XML is changed."""
    from lxml import etree
    from openpyxl.utils import coordinate_to_tuple

    from zhupi.formats.xlsx import XlsxWorkbook, parse_xml

    with open_bytes(file) as stream:
        archive = open_zip(io.BytesIO(stream.read()), file, ".xlsx")
    workbook = XlsxWorkbook(archive)
    members = workbook.sheet_members()
    strings = workbook.shared_strings()
    sheets: dict[str, dict[tuple[int, int], _Changed]] = {}
    for each in changed:
        assert each.row.cell
        title, column = each.row.cell
        sheets.setdefault(members[title], {})[each.row.line, column] = each
    with zipfile.ZipFile(target, "w") as written:
        for member in archive.infolist():
            content = archive.read(member)
            if cells := sheets.get(member.filename):
                sheet = parse_xml(content)
                line = 0
                for row in sheet.iterfind("{*}sheetData/{*}row"):
                    line = int(row.get("r", line + 1))
                    column = 0
                    for cell in row.iterfind("{*}c"):
                        column = coordinate_to_tuple(cell.get("r"))[1] if cell.get("r") else column + 1
                        if (line, column) in cells:
                            _set_text(cell, strings, cells[line, column])
                content = etree.tostring(sheet, encoding="UTF-8", xml_declaration=True, standalone=True)
            written.writestr(member, content)


def _set_text(cell: Any, strings: Sequence[Any], change: _Changed) -> None:
    """The cell gets a string of its own, as others may share its old one. Each run keeps its font."""
    from zhupi.formats.xlsx import unescaped

    if cell.get("t") not in ("s", "inlineStr") or cell.find("{*}f") is not None:
        log.warning("%s: holds a formula, which stays as it is", change.row.place)
        return
    if cell.get("t") == "s":
        value = cell.find("{*}v")
        string = deepcopy(strings[int(value.text)])
        string.tag = string.tag.removesuffix("si") + "is"
        cell.replace(value, string)
        cell.set("t", "inlineStr")
    runs = [*cell.iterfind("{*}is/{*}t"), *cell.iterfind("{*}is/{*}r/{*}t")]
    steps = Levenshtein.editops(change.old, change.new)
    start = 0
    for run, old_end in zip(runs, accumulate(len(unescaped(run.text or "")) for run in runs), strict=True):
        growth = [step.tag for step in steps if step.src_pos < old_end or run is runs[-1]]
        end = old_end + growth.count("insert") - growth.count("delete")
        run.text = re.sub(
            r"[\x00-\x08\x0b-\x1f]|_(?=x[0-9A-Fa-f]{4}_)",
            lambda found: f"_x{ord(found[0]):04X}_",
            change.new[start:end],
        )
        run.set("{http://www.w3.org/XML/1998/namespace}space", "preserve")
        start = end
