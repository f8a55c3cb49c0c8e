"""Workbooks, as Excel, WPS and LibreOffice save them. Cells become the text that a CSV of them would hold."""

import io
import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import chain, islice

from zhupi.errors import InputError, first_line
from zhupi.formats.cells import Cells, Sheet
from zhupi.formats.header import HEADER_SEARCH_ROWS, Header, header_column, no_header
from zhupi.formats.packed import OLE_MARK, open_zip
from zhupi.formats.rows import Row
from zhupi.formats.text import open_bytes

log = logging.getLogger(__name__)

_UNSAVED = "a formula's value was not saved; open the file in a spreadsheet and save it"


def read_workbook(location: str, columns: Sequence[str]) -> Iterator[Row]:
    """Yields the rows of every visible sheet that has one of `columns`, and warns of the other sheets.

    Raises:
        InputError: If the file is no workbook, has a password, or has none of the columns on any sheet.
    """
    skipped: dict[str, list[list[str]]] = {}
    is_found = False
    with open_bytes(location) as stream, _as_input_error(location):
        for title, rows in _visible_sheets(stream.read(), location):
            top = list(islice(rows, HEADER_SEARCH_ROWS))
            texts = [[cell or "" for cell in cells] for cells in top]
            start, column = _find_header(texts, columns)
            if column is None:
                if any(top) or any(rows):
                    skipped[title] = texts
                continue
            is_found = True
            header = Header(texts[start], column, f"{location}, sheet {title}")
            column_number = header.names.index(column) + 1
            for number, cells in enumerate(chain(top[start + 1 :], rows), start + 2):
                if any(cell is None or cell.strip(" ") for cell in cells):
                    fields = header.fields([cell or "" for cell in cells])
                    error = _UNSAVED if None in cells else None
                    place = f"{location}, sheet {title}, row {number}"
                    yield Row(fields, place, error, line=number, cell=(title, column_number))
    if skipped and not is_found:
        raise no_header(location, next(iter(skipped.values())), columns)
    for title in skipped:
        log.warning("%s: skipped the sheet %s, which has no column %r", location, title, columns[0])


def workbook_cells(location: str) -> Iterator[tuple[str, list[str]]]:
    """Yields the place and the cells of each row that is not empty, on every visible sheet.

    Raises `InputError` if the file is no workbook, has a password, or lacks a formula's value.
    """
    with open_bytes(location) as stream, _as_input_error(location):
        for title, rows in _visible_sheets(stream.read(), location):
            for number, cells in enumerate(rows, 1):
                place = f"{location}, sheet {title}, row {number}"
                if None in cells:
                    raise InputError(f"{place}: {_UNSAVED}")
                if any(cell and cell.strip() for cell in cells):
                    yield place, [cell or "" for cell in cells]


def _find_header(rows: list[list[str]], columns: Sequence[str]) -> tuple[int, str | None]:
    """The header's index among `rows`, and the one of `columns` that it has, if a header is found."""
    for index in range(len(rows)):
        column = header_column(rows[: index + 1], columns)
        if column:
            return index, column
    return 0, None


@contextmanager
def _as_input_error(location: str) -> Iterator[None]:
    from python_calamine import CalamineError, PasswordError

    try:
        yield
    except InputError:
        raise
    except PasswordError:
        raise InputError(f"{location}: is encrypted; save it with no password", code="encrypted") from None
    except (CalamineError, SyntaxError, LookupError, TypeError, ValueError, OverflowError) as error:
        raise InputError(
            f"{location}: not readable as a workbook ({first_line(error)}); save it again"
        ) from None


def _visible_sheets(content: bytes, location: str) -> Iterator[tuple[str, Iterator[Cells]]]:
    for sheet in _sheets(content, location):
        if sheet.is_visible:
            yield sheet.title, sheet.rows
        else:
            log.warning("%s: skipped the hidden sheet %s", location, sheet.title)


def _sheets(content: bytes, location: str) -> Iterator[Sheet]:
    # Imported late, as the libraries would slow every command's start.
    from zhupi.formats import xls_ods, xlsx

    if not content.startswith(OLE_MARK):
        archive = open_zip(io.BytesIO(content), location, ".xlsx")
        if xlsx.is_xlsx(archive):
            return xlsx.XlsxWorkbook(archive).sheets()
        xls_ods.refuse_scattered(archive, location)
    return xls_ods.read_sheets(content)
