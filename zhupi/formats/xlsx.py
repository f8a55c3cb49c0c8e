"""The sheets of an XLSX workbook, by openpyxl.

openpyxl's `load_workbook` refuses a whole file for one odd fill, filter or margin, and hides either a formula
or its value. So its parser is given only the rows, with the strings and formats that they refer to.
"""

import io
import posixpath
import re
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime, time
from typing import Any

from lxml import etree
from openpyxl.styles.numbers import BUILTIN_FORMATS, is_date_format, is_timedelta_format
from openpyxl.utils.datetime import MAC_EPOCH, WINDOWS_EPOCH, from_excel
from openpyxl.utils.escape import unescape
from openpyxl.worksheet._reader import WorkSheetParser
from openpyxl.xml.constants import (
    ARC_SHARED_STRINGS,
    ARC_STYLE,
    ARC_WORKBOOK,
    ARC_WORKBOOK_RELS,
    PKG_REL_NS,
    REL_NS,
    SHEET_MAIN_NS,
)

from zhupi.formats.cells import Cells, Sheet, cell_text

_STRICT_NAMESPACES = {
    b"http://purl.oclc.org/ooxml/spreadsheetml/main": SHEET_MAIN_NS.encode(),
    b"http://purl.oclc.org/ooxml/officeDocument/relationships": REL_NS.encode(),
}
_CHINESE_DATES = dict.fromkeys([*range(27, 37), *range(50, 59)], "yyyy-mm-dd")
"""The built-in formats such as 2026年3月1日, which openpyxl does not know."""
_ZEROS = re.compile("(0+)(_.)?")
_LAST_ROW = 1 << 20


def is_xlsx(archive: zipfile.ZipFile) -> bool:
    """Returns whether an archive holds an XLSX workbook, whatever the file is called."""
    return ARC_WORKBOOK in archive.namelist()


def parse_xml(content: bytes) -> Any:
    """Returns the root of a whole part."""
    return etree.fromstring(content, etree.XMLParser(resolve_entities=False))


class XlsxWorkbook:
    """The workbook in an `archive` whose size has been checked."""

    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._archive = archive
        self._parts = {name.casefold(): name for name in archive.namelist()}
        self._strings = [_string(entry) for entry in self._elements(ARC_SHARED_STRINGS, "si")]
        self._formats = self._number_formats()
        self._epoch = WINDOWS_EPOCH
        for properties in self._elements(ARC_WORKBOOK, "workbookPr"):
            if properties.get("date1904") in ("1", "true"):
                self._epoch = MAC_EPOCH

    def sheets(self) -> Iterator[Sheet]:
        """Yields the sheets. One that is a chart has no rows."""
        for entry, part in self._sheet_parts():
            yield Sheet(entry.get("name"), entry.get("state", "visible") == "visible", self._rows(part))

    def sheet_members(self) -> dict[str, str]:
        """Returns the archive's member for each sheet, by its title."""
        return {
            entry.get("name"): self._parts.get(part.casefold(), "") for entry, part in self._sheet_parts()
        }

    def shared_strings(self) -> list[Any]:
        """Returns the elements of the table of strings, with their fonts."""
        member = self._parts.get(ARC_SHARED_STRINGS.casefold())
        return parse_xml(self._archive.read(member)).findall("{*}si") if member else []

    def _sheet_parts(self) -> Iterator[tuple[Any, str]]:
        links = self._elements(ARC_WORKBOOK_RELS, "Relationship", PKG_REL_NS)
        targets = {link.get("Id"): link.get("Target") for link in links}
        for entry in self._elements(ARC_WORKBOOK, "sheet"):
            target = targets[entry.get(f"{{{REL_NS}}}id")]
            yield entry, posixpath.normpath(posixpath.join("/xl", target)).lstrip("/")

    def _rows(self, part: str) -> Iterator[Cells]:
        if part.casefold() not in self._parts:
            raise ValueError(f"it lacks {part}")
        parser = WorkSheetParser(None, self._strings, data_only=True)
        previous = 0
        for row in self._elements(part, "row"):
            number, parsed = parser.parse_row(row)
            parser.row_dimensions.clear()
            for _ in range(previous + 1, min(number, _LAST_ROW)):
                yield []
            previous = max(previous, number)
            cells: Cells = []
            for element, cell in zip(row, parsed, strict=True):
                text = self._text(element, cell)
                if text != "":
                    cells += [""] * (cell["column"] - len(cells))
                    cells[cell["column"] - 1] = text
            yield cells

    def _text(self, element: Any, cell: dict[str, Any]) -> str | None:
        value = cell["value"]
        if value is None:
            is_unsaved = cell["data_type"] == "n" and element.find("{*}f") is not None
            return None if is_unsaved else ""
        if isinstance(value, str):
            return unescaped(value)
        number_format = self._formats.get(cell["style_id"], "General")
        if cell["data_type"] == "n" and number_format != "General":
            zeros = _ZEROS.fullmatch(number_format)
            if zeros and cell_text(value).isdecimal():
                return cell_text(value).zfill(len(zeros[1]))
            if is_date_format(number_format):
                # A number that is too large for a date stays a number.
                with suppress(OverflowError, ValueError):
                    value = from_excel(value, self._epoch, is_timedelta_format(number_format))
        if isinstance(value, datetime) and value.time() == time.min:
            value = value.date()
        return cell_text(value)

    def _number_formats(self) -> dict[int, str]:
        """The format of each style."""
        codes = BUILTIN_FORMATS | _CHINESE_DATES
        for declared in self._elements(ARC_STYLE, "numFmts"):
            codes |= {int(each.get("numFmtId")): each.get("formatCode", "") for each in declared}
        formats = {}
        for styles in self._elements(ARC_STYLE, "cellXfs"):
            for index, style in enumerate(styles):
                formats[index] = codes.get(int(style.get("numFmtId", 0)), "General")
        return formats

    def _elements(self, part: str, tag: str, namespace: str = SHEET_MAIN_NS) -> Iterator[Any]:
        """Yields a part's elements of one kind, without their fonts. Each is emptied after its use."""
        if part.casefold() not in self._parts:
            return
        content = self._archive.read(self._parts[part.casefold()])
        for strict, usual in _STRICT_NAMESPACES.items():
            content = content.replace(strict, usual)
        events = etree.iterparse(
            io.BytesIO(content), tag=f"{{{namespace}}}{tag}", resolve_entities=False, remove_comments=True
        )
        for _, element in events:
            etree.strip_elements(element, "{*}rPr", "{*}rPh", "{*}phoneticPr", "{*}extLst")
            yield element
            element.clear()


def _string(entry: Any) -> str:
    return "".join(run.text or "" for run in entry.iter("{*}t"))


def unescaped(text: str) -> str:
    """Undoes escapes such as `_x000D_`. Some programs write an emoji as two of them."""
    if "_x" not in text:
        return text
    return unescape(text).encode("utf-16-le", "surrogatepass").decode("utf-16-le", "surrogatepass")
