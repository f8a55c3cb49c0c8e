"""Workbooks, as Excel, WPS and LibreOffice save them. Cells become the text that a CSV of them would hold."""

import io
import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import chain, islice, zip_longest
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

    from zhupi.formats.sheet_gaps import check_ods, is_sparse, without_gaps
    from zhupi.formats.xlsx_cells import Survey, survey_sheet

    archive = None if content.startswith(OLE_MARK) else open_zip(io.BytesIO(content), location, ".xlsx")
    if archive:
        check_ods(archive, location)
    book = load_workbook(io.BytesIO(content))
    for sheet in book.sheets_metadata:
        if sheet.typ != SheetTypeEnum.WorkSheet:
            continue
        if sheet.visible != SheetVisibleEnum.Visible:
            log.warning("%s: skipped the hidden sheet %s", location, sheet.name)
            continue
        survey = survey_sheet(archive, sheet.name) if archive else Survey()
        if archive and is_sparse(survey):
            closed = load_workbook(without_gaps(archive, survey, f"{location}, sheet {sheet.name}"))
            values = _spread(_values(closed.get_sheet_by_name(sheet.name)), survey.rows, survey.columns)
        else:
            values = _values(book.get_sheet_by_name(sheet.name))
        yield sheet.name, _rows(values, survey.special)


def _values(sheet: Any) -> Iterator[_Cells]:
    """The library's rows begin at the first column that has a value, and all have the same width."""
    if not sheet.start:
        return
    margin = [""] * sheet.start[1]
    for values in sheet.iter_rows():
        yield [] if values.count("") == len(values) else [*margin, *map(_text, values)]


def _spread(closed: Iterator[_Cells], rows: set[int], columns: set[int]) -> Iterator[_Cells]:
    """Puts the cells of a sheet whose gaps were closed back in their own `rows` and `columns`."""
    places = sorted(columns)
    for number in range(max(rows) + 1):
        cells: _Cells = []
        if number in rows:
            for column, text in zip(places, next(closed, []), strict=False):
                if text:
                    _put(cells, column, text)
        yield cells


def _rows(values: Iterator[_Cells], special: dict[int, dict[int, str | None]]) -> Iterator[_Cells]:
    at_least = range(max(special, default=-1) + 1)
    for number, (found, _) in enumerate(zip_longest(values, at_least)):
        cells = found or []
        for column, text in special.get(number, {}).items():
            _put(cells, column, text)
        while cells and cells[-1] == "":
            cells.pop()
        yield cells


def _put(cells: _Cells, column: int, text: str | None) -> None:
    cells += [""] * (column + 1 - len(cells))
    cells[column] = text


def _text(value: Any) -> str:
    if isinstance(value, float):
        return str(int(value)) if value.is_integer() and abs(value) <= 2**53 else f"{value:.15g}"
    return str(value).upper() if isinstance(value, bool) else str(value)
