"""The sheets of an XLS or OpenDocument workbook, by python-calamine."""

import io
import zipfile
from collections.abc import Iterator
from math import prod

from lxml import etree
from openpyxl.utils import get_column_letter
from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum, load_workbook

from zhupi.errors import InputError
from zhupi.formats.cells import Cells, Sheet, cell_text

_LARGEST_EMPTY = 10_000_000
_AREA_PER_VALUE = 20
_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"


def read_sheets(content: bytes) -> Iterator[Sheet]:
    """Yields the worksheets. Charts are left out."""
    book = load_workbook(io.BytesIO(content))
    for sheet in book.sheets_metadata:
        if sheet.typ == SheetTypeEnum.WorkSheet:
            yield Sheet(sheet.name, sheet.visible == SheetVisibleEnum.Visible, _rows(book, sheet.name))


def _rows(book: CalamineWorkbook, title: str) -> Iterator[Cells]:
    """The library's rows begin at the first column that has a value, and all have the same width."""
    sheet = book.get_sheet_by_name(title)
    if not sheet.start:
        return
    margin = [""] * sheet.start[1]
    for values in sheet.iter_rows():
        if values.count("") == len(values):
            yield []
            continue
        cells: Cells = [*margin, *map(cell_text, values)]
        while cells[-1] == "":
            cells.pop()
        yield cells


def refuse_scattered(archive: zipfile.ZipFile, location: str) -> None:
    """Raises `InputError` if this is an OpenDocument workbook with a value far outside its table.

    python-calamine would take 32 bytes for each empty cell on the way to that value.
    """
    if "content.xml" not in archive.namelist():
        return
    height = width = cells = row = 0
    furthest = (1, 1)
    tags = (f"{_TABLE}table-row", f"{_TABLE}table")
    for _, element in etree.iterparse(archive.open("content.xml"), tag=tags, resolve_entities=False):
        if element.tag == f"{_TABLE}table":
            if height * width > max(_LARGEST_EMPTY, _AREA_PER_VALUE * cells):
                raise InputError(
                    f"{location}, sheet {element.get(f'{_TABLE}name')}: its values are scattered as far as "
                    f"the cell {get_column_letter(furthest[1])}{furthest[0]}; "
                    "delete those outside the table, or copy the table to a new workbook"
                )
            height = width = cells = row = 0
            furthest = (1, 1)
            continue
        row += int(element.get(f"{_TABLE}number-rows-repeated", 1))
        column = 0
        for cell in element:
            column += int(cell.get(f"{_TABLE}number-columns-repeated", 1))
            if len(cell):
                cells += 1
                height = row
                width = max(width, column)
                furthest = max(furthest, (row, column), key=prod)
        element.clear()
