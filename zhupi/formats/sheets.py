"""Workbooks, as Excel, WPS and LibreOffice save them. Cells become the text that a CSV of them would hold."""

import io
import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import chain, islice
from typing import Any

from zhupi.errors import InputError, first_line
from zhupi.formats.header import HEADER_SEARCH_ROWS, Header, header_column, no_header
from zhupi.formats.packed import OLE_MARK, open_zip
from zhupi.formats.rows import Row
from zhupi.formats.text import open_bytes

log = logging.getLogger(__name__)

_UNSAVED = "a formula's value was not saved; open the file in a spreadsheet and save it"
_Cells = list[str | None]
"""None for a formula whose value was not saved."""


def read_workbook(location: str, columns: Sequence[str]) -> Iterator[Row]:
    """Yields the rows of every visible sheet that has one of `columns`, and warns of the other sheets.

    Raises:
        InputError: If the file is no workbook, has a password, or has none of the columns on any sheet.
    """
    skipped: dict[str, list[list[str]]] = {}
    is_found = False
    with open_bytes(location) as stream, _as_input_error(location):
        for title, rows in _sheets(stream.read(), location):
            top = list(islice(rows, HEADER_SEARCH_ROWS))
            texts = [[cell or "" for cell in cells] for cells in top]
            headers = ((n, header_column(texts[: n + 1], columns)) for n in range(len(top)))
            start, column = next((found for found in headers if found[1]), (0, None))
            if column:
                is_found, header = True, Header(texts[start], column, f"{location}, sheet {title}")
                for number, cells in enumerate(chain(top[start + 1 :], rows), start + 2):
                    if any(cell is None or cell.strip(" ") for cell in cells):
                        yield _row(header, cells, f"{location}, sheet {title}, row {number}")
            elif any(top) or any(rows):
                skipped[title] = texts
    if skipped and not is_found:
        raise no_header(location, next(iter(skipped.values())), columns)
    for title in skipped:
        log.warning("%s: skipped the sheet %s, which has no column %r", location, title, columns[0])


def workbook_cells(location: str) -> Iterator[tuple[str, list[str]]]:
    """Yields the place and the cells of each row that is not empty, on every visible sheet.

    Raises `InputError` if the file is no workbook, has a password, or lacks a formula's value.
    """
    with open_bytes(location) as stream, _as_input_error(location):
        for title, rows in _sheets(stream.read(), location):
            for number, cells in enumerate(rows, 1):
                place = f"{location}, sheet {title}, row {number}"
                if None in cells:
                    raise InputError(f"{place}: {_UNSAVED}")
                if any(cell and cell.strip() for cell in cells):
                    yield place, [cell or "" for cell in cells]


def _row(header: Header, cells: _Cells, place: str) -> Row:
    fields = header.fields([cell or "" for cell in cells])
    return Row(fields, place, _UNSAVED if None in cells else None)


@contextmanager
def _as_input_error(location: str) -> Iterator[None]:
    from lxml.etree import LxmlError
    from python_calamine import CalamineError, PasswordError

    try:
        yield
    except InputError:
        raise
    except PasswordError:
        raise InputError(f"{location}: is encrypted; save it with no password") from None
    except (CalamineError, LxmlError, LookupError, ValueError, OverflowError) as error:
        raise InputError(
            f"{location}: not readable as a workbook ({first_line(error)}); save it again"
        ) from None


def _sheets(content: bytes, location: str) -> Iterator[tuple[str, Iterator[_Cells]]]:
    from python_calamine import SheetTypeEnum, SheetVisibleEnum, load_workbook

    from zhupi.formats.xlsx_cells import special_cells

    archive = None if content.startswith(OLE_MARK) else open_zip(io.BytesIO(content), location, ".xlsx")
    book = load_workbook(io.BytesIO(content))
    for sheet in book.sheets_metadata:
        if sheet.typ != SheetTypeEnum.WorkSheet:
            continue
        if sheet.visible != SheetVisibleEnum.Visible:
            log.warning("%s: skipped the hidden sheet %s", location, sheet.name)
            continue
        special = special_cells(archive, sheet.name) if archive else {}
        yield sheet.name, _rows(book.get_sheet_by_name(sheet.name), special)


def _rows(sheet: Any, special: dict[int, dict[int, str | None]]) -> Iterator[_Cells]:
    """The library's rows begin at the first column that has a value, and all have the same width."""
    rows, margin = sheet.iter_rows(), sheet.start[1] if sheet.start else 0
    for number in range(max([sheet.end[0] if sheet.end else -1, *special]) + 1):
        values: list[Any] = next(rows, [])
        cells: _Cells = [] if values.count("") == len(values) else [*[""] * margin, *map(_text, values)]
        for column, text in special.get(number, {}).items():
            cells += [""] * (column + 1 - len(cells))
            cells[column] = text
        while cells and cells[-1] == "":
            cells.pop()
        yield cells


def _text(value: Any) -> str:
    if isinstance(value, float):
        return str(int(value)) if value.is_integer() and abs(value) <= 2**53 else f"{value:.15g}"
    return str(value).upper() if isinstance(value, bool) else str(value)
