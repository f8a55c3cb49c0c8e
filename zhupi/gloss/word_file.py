"""Handouts as a Word document, with the readings as Word's own phonetic guides."""

import io
from collections.abc import Sequence
from typing import Any

from docx import Document
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.shared import Mm, Pt, RGBColor

from zhupi.gloss import wording
from zhupi.gloss.handout import Handout, Piece

_RED, _FAINT, _BLACK = RGBColor(0xA8, 0x2A, 0x1C), RGBColor(0x5F, 0x57, 0x50), RGBColor(0, 0, 0)
_LATIN_FONT, _GUIDE_SIZE = "Arial", 8
_STYLES = {"title": "Heading 1", "heading": "Heading 3", "paragraph": "Body Text", "item": "Body Text 2"}
_LOOKS = {
    "Normal": (10, _BLACK, 0, 0),
    "Heading 1": (20, _BLACK, 0, 4),
    "Heading 2": (12, _RED, 16, 4),
    "Heading 3": (15, _BLACK, 6, 0),
    "Body Text": (14, _BLACK, 0, 0),
    "Body Text 2": (14, _BLACK, 0, 0),
    "Body Text 3": (8, _FAINT, 6, 6),
}
"""Each style's size, colour, and space before and after, in points."""
_COLUMNS = {"": 9, "word": 24, "reading": 37, "level": 16, "meaning": 62, "easier": 26}
"""The glossary's columns, with their widths in millimetres."""


def to_docx(handouts: Sequence[Handout]) -> bytes:
    """Return an A4 document in which each of the `handouts` begins a new page."""
    document, stream = Document(), io.BytesIO()
    document.core_properties.author = document.core_properties.comments = ""
    document.core_properties.title = handouts[0].title[:200]
    page = document.sections[0]
    page.page_width, page.page_height = Mm(210), Mm(297)
    page.left_margin = page.right_margin = page.top_margin = page.bottom_margin = Mm(18)
    _set_styles(document, handouts[0].is_traditional)
    for number, handout in enumerate(handouts):
        _add_passage(document, handout, is_first=number == 0)
        _add_words(document, handout)
    document.save(stream)
    return stream.getvalue()


def _set_styles(document: Any, is_traditional: bool) -> None:
    font, language = ("PMingLiU", "zh-TW") if is_traditional else ("SimSun", "zh-CN")
    for name, (size, colour, before, after) in _LOOKS.items():
        style = document.styles[name]
        style.element.remove(style.element.get_or_add_rPr())
        style.font.name, style.font.size, style.font.color.rgb = _LATIN_FONT, Pt(size), colour
        style.font.bold = name.startswith("Heading")
        style.element.rPr.rFonts.set(qn("w:eastAsia"), font)
        # Word keeps 。 and ， off the start of a line only in text that it knows to be Chinese.
        _add(style.element.rPr, "lang", val="en-US", eastAsia=language)
        layout = style.paragraph_format
        layout.space_before, layout.space_after, layout.line_spacing = Pt(before), Pt(after), 1.0
    for name in ("Body Text", "Body Text 2", "Heading 3"):
        document.styles[name].paragraph_format.line_spacing = Pt(33)
    document.styles["Body Text"].paragraph_format.first_line_indent = Pt(28)
    document.styles["Body Text"].paragraph_format.alignment = WD_ALIGN_PARAGRAPH.JUSTIFY
    document.styles["Body Text 2"].paragraph_format.left_indent = Pt(28)
    document.styles["Heading 1"].paragraph_format.alignment = WD_ALIGN_PARAGRAPH.CENTER


def _add_passage(document: Any, handout: Handout, is_first: bool) -> None:
    is_titled = handout.paragraphs[0].kind == "title"
    title = _add_paragraph(
        document, "Heading 1", handout.paragraphs[0].pieces if is_titled else [Piece(handout.name)]
    )
    title.paragraph_format.page_break_before = not is_first
    document.add_paragraph(wording.coverage(handout), "Body Text 3").alignment = WD_ALIGN_PARAGRAPH.CENTER
    for kind, pieces in handout.paragraphs[is_titled:]:
        _add_paragraph(document, _STYLES[kind], pieces)


def _add_paragraph(document: Any, style: str, pieces: Sequence[Piece]) -> Any:
    paragraph, size = document.add_paragraph(style=style), _LOOKS[style][0]
    for text, reading in pieces:
        run = paragraph.add_run(text)
        # Chinese and Latin fonts both have quotation marks.
        run.element.get_or_add_rPr().get_or_add_rFonts().set(qn("w:hint"), "eastAsia")
        if reading:
            guide = paragraph.add_run(f"\u2009{reading}\u2009")
            guide.font.size, guide.font.color.rgb, guide.font.bold = Pt(_GUIDE_SIZE), _RED, False
            guide.font.name = _LATIN_FONT
            ruby = _add(paragraph.add_run().element, "ruby")
            layout = _add(ruby, "rubyPr")
            # Sizes are in half points.
            sizes = {"hps": 2 * _GUIDE_SIZE, "hpsRaise": 2 * size, "hpsBaseText": 2 * size}
            for name, value in {"rubyAlign": "center", **sizes, "lid": "zh-CN"}.items():
                _add(layout, name, val=str(value))
            _add(ruby, "rt").append(guide.element)
            _add(ruby, "rubyBase").append(run.element)
    return paragraph


def _add_words(document: Any, handout: Handout) -> None:
    labels = wording.labels(handout)
    document.add_paragraph(labels["glossary"], "Heading 2")
    if handout.glossary:
        _add_glossary(document, handout, labels)
    else:
        document.add_paragraph(labels["none"])
    if handout.names:
        document.add_paragraph(labels["names"], "Heading 2")
    for name in handout.names:
        line = document.add_paragraph()
        _add_run(line, "word", name.word)
        _add_run(line, "reading", f"  {name.reading or ''}  ")
        _add_run(line, "meaning", name.meaning or "")
    document.add_paragraph(wording.credit(handout), "Body Text 3")


def _add_glossary(document: Any, handout: Handout, labels: dict[str, str]) -> None:
    widths = dict(_COLUMNS)
    if not any(word.easier for word in handout.glossary):
        widths["meaning"] += widths.pop("easier")
    table = document.add_table(0, len(widths))
    table.autofit = False
    for column, width in zip(table.columns, widths.values(), strict=True):
        column.width = Mm(width)
    borders = OxmlElement("w:tblBorders")
    table._tbl.tblPr.find(qn("w:tblLayout")).addprevious(borders)
    for side in ("bottom", "insideH"):
        _add(borders, side, val="single", sz="4", color="D9D2C7")
    rows = [[labels.get(key, "") for key in widths]]
    for number, word in enumerate(handout.glossary, 1):
        level, easier = wording.level_label(word), "、".join(word.easier)
        rows.append([str(number), word.word, word.reading or "", level, word.meaning or "", easier])
    for texts in rows:
        row, is_header = table.add_row(), texts is rows[0]
        _add(row._tr.get_or_add_trPr(), "cantSplit")
        if is_header:
            _add(row._tr.trPr, "tblHeader")
        for cell, key, text in zip(row.cells, widths, texts, strict=False):
            _add(cell._tc.get_or_add_tcPr(), "vAlign", val="center")
            paragraph = cell.paragraphs[0]
            paragraph.paragraph_format.space_before = paragraph.paragraph_format.space_after = Pt(1)
            paragraph.paragraph_format.keep_with_next = is_header
            _add_run(paragraph, "" if is_header else key, text)


def _add_run(paragraph: Any, column: str, text: str) -> None:
    looks = {"word": (13, _BLACK), "reading": (10, _RED), "meaning": (9, _BLACK), "easier": (11, _BLACK)}
    size, colour = looks.get(column, (8, _FAINT))
    font = paragraph.add_run(text).font
    font.size, font.color.rgb = Pt(size), colour


def _add(parent: Any, name: str, **attributes: str) -> Any:
    parent.append(
        element := OxmlElement(f"w:{name}", {qn(f"w:{key}"): value for key, value in attributes.items()})
    )
    return element
