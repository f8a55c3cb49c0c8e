"""Excel workbooks. Cells become the text that a CSV of them would hold."""

import logging
import re
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime, time
from itertools import chain, islice
from typing import Any

from zhupi.errors import InputError, first_line
from zhupi.formats.header import HEADER_SEARCH_ROWS, Header, header_column, no_header
from zhupi.formats.packed import open_zip
from zhupi.formats.rows import Row
from zhupi.formats.text import open_bytes

log = logging.getLogger(__name__)

_Cells = list[str | None]
"""None for a formula whose value was not saved."""


def read_workbook(location: str, columns: Sequence[str]) -> Iterator[Row]:
    """The rows of every visible sheet that has one of `columns`."""
    skipped: dict[str, list[list[str]]] = {}
    is_found = False
    with open_bytes(location) as stream, _as_input_error(location):
        checked = open_zip(stream, location, ".xlsx")
        for title, rows in _sheets(checked.fp, location):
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


def _row(header: Header, cells: _Cells, place: str) -> Row:
    fields = header.fields([cell or "" for cell in cells])
    unsaved = "a formula's value was not saved; open the file in a spreadsheet and save it"
    return Row(fields, place, unsaved if None in cells else None)


@contextmanager
def _as_input_error(location: str) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    # openpyxl raises whatever a damaged part happens to cause.
    except Exception as error:
        raise InputError(f"{location}: not readable as .xlsx ({first_line(error)}); save it again") from None


def _sheets(stream: Any, location: str) -> Iterator[tuple[str, Iterator[_Cells]]]:
    from openpyxl import load_workbook

    with warnings.catch_warnings(action="ignore"):
        # A book shows either values or formulas, and only both tell an empty cell from an unsaved value.
        books = [load_workbook(stream, read_only=True, data_only=saved) for saved in (True, False)]
    for values, formulas in zip(*(book.worksheets for book in books), strict=True):
        if values.sheet_state != "visible":
            log.warning("%s: skipped the hidden sheet %s", location, values.title)
            continue
        # Some programs state a sheet's size wrongly, which would cut rows off.
        values.reset_dimensions()
        formulas.reset_dimensions()
        yield values.title, map(_cells, values.rows, formulas.rows)


def _cells(values: Sequence[Any], formulas: Sequence[Any]) -> _Cells:
    """Formatting alone can stretch a row over 16,384 columns, so the empty end is cut off."""
    width = max((index for index, cell in enumerate(formulas, 1) if cell.value is not None), default=0)
    return list(map(_text, values[:width], formulas))


def _text(cell: Any, formula: Any) -> str | None:
    match cell.value:
        case None:
            return None if formula.data_type == "f" and cell.data_type == "n" else ""
        case bool(value):
            return str(value).upper()
        case int(value) if zeros := re.fullmatch("(0+)(_.)?", cell.number_format):
            return str(value).zfill(len(zeros[1]))
        case float(value):
            return f"{value:.15g}"
        case datetime() as value if value.time() == time():
            return value.date().isoformat()
    from openpyxl.utils.escape import unescape

    return unescape(str(cell.value))
