"""Sheets with a stray value far away. python-calamine takes 32 bytes for each empty cell on the way to it."""

import io
import re
import zipfile
from bisect import bisect_left
from math import prod

from lxml import etree

from zhupi.errors import InputError
from zhupi.formats.xlsx_cells import Survey, column_letters, column_number

_SMALL_AREA = 1_000_000
_LARGEST_EMPTY = 10_000_000
_AREA_PER_VALUE = 20
_ODS = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_PLACE = re.compile(rb"""(<(?:\w+:)?(?:c|row)\s(?:[^<>]*?\s)?r=["'])([A-Z]{0,3})(\d+)""")


def is_sparse(survey: Survey) -> bool:
    """Returns whether the rectangle around a sheet's values is large, and nearly empty."""
    area = (max(survey.rows, default=0) + 1) * (max(survey.columns, default=0) + 1)
    return _is_mostly_empty(area, survey.cells, _SMALL_AREA)


def without_gaps(archive: zipfile.ZipFile, survey: Survey, name: str) -> io.BytesIO:
    """Returns a copy of the workbook, in which the surveyed sheet has no empty row or column.

    Raises:
        InputError: If the values are so scattered that this does not help. The message begins with `name`.
    """
    rows = sorted(survey.rows)
    columns = sorted(survey.columns)
    if _is_mostly_empty(len(rows) * len(columns), survey.cells, _LARGEST_EMPTY):
        raise _scattered(name, *survey.furthest)

    def moved(place: re.Match[bytes]) -> bytes:
        opening, letters, number = (group.decode() for group in place.groups())
        if letters:
            letters = column_letters(bisect_left(columns, column_number(letters)))
        return f"{opening}{letters}{bisect_left(rows, int(number) - 1) + 1}".encode()

    copy = io.BytesIO()
    with zipfile.ZipFile(copy, "w") as written:
        for part in dict.fromkeys(archive.namelist()):
            content = archive.read(part)
            written.writestr(part, _PLACE.sub(moved, content) if part == survey.part else content)
    copy.seek(0)
    return copy


def check_ods(archive: zipfile.ZipFile, location: str) -> None:
    """Raises `InputError` if this is an OpenDocument workbook with a value far outside its table."""
    if "content.xml" not in archive.namelist():
        return
    height = width = cells = passed = 0
    furthest = (0, 0)
    tags = (f"{_ODS}table-row", f"{_ODS}table")
    for _, element in etree.iterparse(archive.open("content.xml"), tag=tags, resolve_entities=False):
        if element.tag == f"{_ODS}table":
            if _is_mostly_empty(height * width, cells, _LARGEST_EMPTY):
                raise _scattered(f"{location}, sheet {element.get(f'{_ODS}name')}", *furthest)
            height = width = cells = passed = 0
            furthest = (0, 0)
            continue
        passed += int(element.get(f"{_ODS}number-rows-repeated", 1))
        column = 0
        for cell in element:
            column += int(cell.get(f"{_ODS}number-columns-repeated", 1))
            if len(cell):
                cells += 1
                height = passed
                width = max(width, column)
                furthest = max(furthest, (passed - 1, column - 1), key=prod)
        element.clear()


def _is_mostly_empty(area: int, cells: int, allowed: int) -> bool:
    return area > max(allowed, _AREA_PER_VALUE * cells)


def _scattered(name: str, row: int, column: int) -> InputError:
    return InputError(
        f"{name}: its values are scattered as far as the cell {column_letters(column)}{row + 1}; "
        "delete those outside the table, or copy the table to a new workbook"
    )
