"""The empty Word document from which zhupi makes its own."""

from datetime import UTC, datetime
from typing import Any

from docx import Document
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.shared import Mm

_WORD_2013 = "15"
"""Word opens a document for any earlier version in Compatibility Mode."""


def new_document(is_traditional: bool) -> Any:
    """Returns a python-docx document on A4, whose East Asian text is Chinese in the one script or the other.

    The library's template is for Word 2010, takes such text for Japanese, and says that it dates from 2013.
    """
    document = Document()
    settings = document.settings.element
    mode = settings.find("{*}compat/{*}compatSetting[@" + qn("w:name") + "='compatibilityMode']")
    mode.set(qn("w:val"), _WORD_2013)
    language = _language(is_traditional)
    settings.find("{*}themeFontLang").set(qn("w:eastAsia"), language)
    document.styles.element.find("{*}docDefaults//{*}lang").set(qn("w:eastAsia"), language)

    about = document.core_properties
    about.author = about.comments = ""
    about.created = about.modified = datetime.now(UTC)
    page = document.sections[0]
    page.page_width = Mm(210)
    page.page_height = Mm(297)
    return document


def set_fonts(style: Any, latin_font: str, is_traditional: bool) -> None:
    """Gives a style that has no language yet its font for Latin text, and Word's usual one for the script."""
    style.font.name = latin_font
    look = style.element.rPr
    look.rFonts.set(qn("w:eastAsia"), "PMingLiU" if is_traditional else "SimSun")
    # Word keeps 。 and ， off the start of a line only in text that it knows to be Chinese.
    look.append(OxmlElement("w:lang", {qn("w:eastAsia"): _language(is_traditional)}))


def _language(is_traditional: bool) -> str:
    return "zh-TW" if is_traditional else "zh-CN"
