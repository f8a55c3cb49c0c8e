"""The cells of an XLSX sheet that python-calamine gives as empty, or without some of their digits."""

import posixpath
import re
import zipfile
from collections import defaultdict
from typing import Any

from lxml import etree

_ZEROS = re.compile("(0+)(_.)?")
_REFERENCE = re.compile(r"([A-Z]{1,3})\d+")
_LONGEST_EXACT = 15
_LAST_ROW = 1 << 20


def special_cells(archive: zipfile.ZipFile, sheet: str) -> dict[int, dict[int, str | None]]:
    """Finds a sheet's errors such as #N/A, its ids such as 007, and its formulas that have no saved value.

    Args:
        archive: The workbook. One that is no XLSX has no such cells.
        sheet: The sheet's name.

    Returns:
        Their text by row and column, both from 0. Such a formula has None.
    """
    found: dict[int, dict[int, str | None]] = defaultdict(dict)
    if (part := _part_of(archive, sheet)) is None:
        return found
    widths, number = _padded_styles(archive), -1
    for _, row in etree.iterparse(archive.open(part), tag="{*}row", resolve_entities=False):
        number, column = min(int(row.get("r", number + 2)), _LAST_ROW) - 1, -1
        for cell in row:
            column = _column_of(cell.get("r", ""), column + 1)
            kind, value, width = (
                cell.get("t", "n"),
                cell.findtext("{*}v") or "",
                widths.get(cell.get("s", "0"), 0),
            )
            if kind == "e" or (kind == "n" and value.isdecimal() and (width or len(value) > _LONGEST_EXACT)):
                found[number][column] = value.zfill(width * (kind == "n"))
            elif kind == "n" and not value and cell.find("{*}f") is not None:
                found[number][column] = None
        row.clear()
    return found


def _part_of(archive: zipfile.ZipFile, sheet: str) -> str | None:
    ids = (
        value
        for entry in _parsed(archive, "xl/workbook.xml").iterfind("{*}sheets/{*}sheet")
        for name, value in entry.attrib.items()
        if entry.get("name") == sheet and name.endswith("}id")
    )
    targets = {link.get("Id"): link.get("Target") for link in _parsed(archive, "xl/_rels/workbook.xml.rels")}
    part = posixpath.normpath(posixpath.join("/xl", targets.get(next(ids, ""), "")))[1:]
    return part if part in archive.namelist() else None


def _padded_styles(archive: zipfile.ZipFile) -> dict[str, int]:
    """The number of digits of each style whose format is only zeros."""
    styles = _parsed(archive, "xl/styles.xml")
    codes = {each.get("numFmtId"): each.get("formatCode", "") for each in styles.iterfind("{*}numFmts/*")}
    formats = (codes.get(style.get("numFmtId"), "") for style in styles.iterfind("{*}cellXfs/*"))
    return {str(index): len(zeros[1]) for index, zeros in enumerate(map(_ZEROS.fullmatch, formats)) if zeros}


def _parsed(archive: zipfile.ZipFile, part: str) -> Any:
    content = archive.read(part) if part in archive.namelist() else b"<missing/>"
    return etree.fromstring(content, etree.XMLParser(resolve_entities=False))


def _column_of(reference: str, following: int) -> int:
    if not (match := _REFERENCE.fullmatch(reference)):
        return following
    return sum((ord(letter) - 64) * 26**power for power, letter in enumerate(reversed(match[1]))) - 1
