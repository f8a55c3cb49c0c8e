"""Where an XLSX sheet has values, and those that python-calamine gives as empty or without some digits."""

import posixpath
import re
import zipfile
from dataclasses import dataclass, field
from functools import cache
from math import prod
from typing import Any

from lxml import etree

_ZEROS = re.compile("(0+)(_.)?")
_REFERENCE = re.compile(r"([A-Z]{1,3})\d+")
_LONGEST_EXACT = 15
_LAST_ROW = 1 << 20


@dataclass
class Survey:
    """What a sheet's XML shows. Rows and columns count from 0."""

    part: str = ""
    """The sheet's file in the archive."""
    special: dict[int, dict[int, str | None]] = field(default_factory=dict)
    """By row and column: errors such as #N/A, ids such as 007, and None for a formula with no saved value."""
    rows: set[int] = field(default_factory=set)
    columns: set[int] = field(default_factory=set)
    """With `rows`, those that hold a value."""
    cells: int = 0
    furthest: tuple[int, int] = (0, 0)
    """The row and the column of the value that spans the largest rectangle with A1."""

    def note(self, row: int, column: int) -> None:
        """Counts a cell that has a value."""
        self.rows.add(row)
        self.columns.add(column)
        self.cells += 1
        self.furthest = max(self.furthest, (row, column), key=prod)


def survey_sheet(archive: zipfile.ZipFile, sheet: str) -> Survey:
    """Goes through the sheet of this name. The survey is empty for a workbook that is no XLSX."""
    if (part := _part_of(archive, sheet)) is None:
        return Survey()
    survey = Survey(part)
    widths, number = _padded_styles(archive), -1
    for _, row in etree.iterparse(archive.open(part), tag="{*}row", resolve_entities=False):
        number, column = min(int(row.get("r", number + 2)), _LAST_ROW) - 1, -1
        for cell in row:
            reference = _REFERENCE.fullmatch(cell.get("r", ""))
            column = column_number(reference[1]) if reference else column + 1
            if len(cell):
                survey.note(number, column)
            kind = cell.get("t", "n")
            value = cell.findtext("{*}v") or ""
            width = widths.get(cell.get("s", "0"), 0)
            if kind == "e" or (kind == "n" and value.isdecimal() and (width or len(value) > _LONGEST_EXACT)):
                survey.special.setdefault(number, {})[column] = value.zfill(width * (kind == "n"))
            elif kind == "n" and not value and cell.find("{*}f") is not None:
                survey.special.setdefault(number, {})[column] = None
        row.clear()
    return survey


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


@cache
def column_number(letters: str) -> int:
    """Returns 0 for A, and 26 for AA."""
    return sum((ord(letter) - 64) * 26**power for power, letter in enumerate(reversed(letters))) - 1


def column_letters(number: int) -> str:
    """Returns A for 0, and AA for 26."""
    before = column_letters(number // 26 - 1) if number >= 26 else ""
    return before + chr(65 + number % 26)
