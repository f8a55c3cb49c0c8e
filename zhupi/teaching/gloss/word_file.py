"""Handouts as a Word document, with the readings as Word's own phonetic guides.

python-docx gives the package and the styles. The body is written as text, since the library searches the
styles and the body again for each paragraph, run and row that it adds.
"""

import io
import zipfile
from collections.abc import Iterator, Sequence
from typing import Any
from xml.sax.saxutils import escape

from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.shared import Mm, Pt, RGBColor

from zhupi.progress import stop_if_abandoned
from zhupi.teaching.docx.blank import new_document, set_fonts
from zhupi.teaching.gloss import wording
from zhupi.teaching.gloss.handout import Handout, Piece

_RED = RGBColor(0xA8, 0x2A, 0x1C)
_FAINT = RGBColor(0x5F, 0x57, 0x50)
_BLACK = RGBColor(0, 0, 0)
_LATIN_FONT = "Arial"
_GUIDE_SIZE = 8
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
_COLUMN_LOOKS = {"word": (13, _BLACK), "reading": (10, _RED), "meaning": (9, _BLACK), "easier": (11, _BLACK)}

_CHINESE = '<w:rFonts w:hint="eastAsia"/>'
"""Chinese and Latin fonts both have quotation marks."""
_GUIDE = (
    f'<w:rFonts w:ascii="{_LATIN_FONT}" w:hAnsi="{_LATIN_FONT}"/><w:b w:val="0"/>'
    f'<w:color w:val="{_RED}"/><w:sz w:val="{2 * _GUIDE_SIZE}"/>'
)
"""Sizes are in half points."""
_TEXT = '<w:t xml:space="preserve">'


def to_docx(handouts: Sequence[Handout]) -> bytes:
    """Return an A4 document in which each of the `handouts` begins a new page."""
    document = new_document(handouts[0].is_traditional)
    document.core_properties.title = handouts[0].title[:200]
    page = document.sections[0]
    page.left_margin = page.right_margin = page.top_margin = page.bottom_margin = Mm(18)
    _set_styles(document, handouts[0].is_traditional)
    blocks: list[str] = []
    for number, handout in enumerate(handouts):
        blocks += _passage(handout, is_first=number == 0)
        blocks += _words(handout)
    return _with_body(document, "".join(blocks))


def _with_body(document: Any, body: str) -> bytes:
    empty = io.BytesIO()
    filled = io.BytesIO()
    document.save(empty)
    with zipfile.ZipFile(empty) as source, zipfile.ZipFile(filled, "w", zipfile.ZIP_DEFLATED) as target:
        for name in source.namelist():
            content = source.read(name)
            if name == document.part.partname.membername:
                content = content.replace(b"<w:body>", f"<w:body>{body}".encode())
            target.writestr(name, content)
    return filled.getvalue()


def _set_styles(document: Any, is_traditional: bool) -> None:
    for name, (size, colour, before, after) in _LOOKS.items():
        style = document.styles[name]
        style.element.remove(style.element.get_or_add_rPr())
        style.font.size = Pt(size)
        style.font.color.rgb = colour
        style.font.bold = name.startswith("Heading")
        set_fonts(style, _LATIN_FONT, is_traditional)
        layout = style.paragraph_format
        layout.space_before = Pt(before)
        layout.space_after = Pt(after)
        layout.line_spacing = 1.0
    for name in ("Body Text", "Body Text 2", "Heading 3"):
        document.styles[name].paragraph_format.line_spacing = Pt(33)
    document.styles["Body Text"].paragraph_format.first_line_indent = Pt(28)
    document.styles["Body Text"].paragraph_format.alignment = WD_ALIGN_PARAGRAPH.JUSTIFY
    document.styles["Body Text 2"].paragraph_format.left_indent = Pt(28)
    document.styles["Heading 1"].paragraph_format.alignment = WD_ALIGN_PARAGRAPH.CENTER


def _passage(handout: Handout, is_first: bool) -> Iterator[str]:
    is_titled = handout.paragraphs[0].kind == "title"
    title = handout.paragraphs[0].pieces if is_titled else [Piece(handout.name)]
    yield _with_readings("Heading 1", title, "" if is_first else "<w:pageBreakBefore/>")
    yield _paragraph(_run(wording.coverage(handout)), "Body Text 3", '<w:jc w:val="center"/>')
    for kind, pieces in handout.paragraphs[is_titled:]:
        yield _with_readings(_STYLES[kind], pieces)


def _with_readings(style: str, pieces: Sequence[Piece], layout: str = "") -> str:
    size = 2 * _LOOKS[style][0]
    above = (
        f'<w:rubyPr><w:rubyAlign w:val="center"/><w:hps w:val="{2 * _GUIDE_SIZE}"/>'
        f'<w:hpsRaise w:val="{size}"/><w:hpsBaseText w:val="{size}"/><w:lid w:val="zh-CN"/></w:rubyPr>'
    )
    runs = []
    for text, reading, _ in pieces:
        stop_if_abandoned()
        run = _run(text, _CHINESE)
        if reading:
            guide = _run(f"\u2009{reading}\u2009", _GUIDE)
            run = f"<w:r><w:ruby>{above}<w:rt>{guide}</w:rt><w:rubyBase>{run}</w:rubyBase></w:ruby></w:r>"
        runs.append(run)
    return _paragraph("".join(runs), style, layout)


def _words(handout: Handout) -> Iterator[str]:
    yield _paragraph(_run(wording.say(handout, "glossary")), "Heading 2")
    if handout.glossary:
        yield _glossary(handout)
    else:
        yield _paragraph(_run(wording.say(handout, "none")))
    if handout.names:
        yield _paragraph(_run(wording.say(handout, "names")), "Heading 2")
    for name in handout.names:
        entry = {"word": name.word, "reading": f"  {name.reading or ''}  ", "meaning": name.meaning or ""}
        yield _paragraph("".join(_entry(column, text) for column, text in entry.items()))
    yield _paragraph(_run(wording.credit(handout)), "Body Text 3")


def _glossary(handout: Handout) -> str:
    widths = dict(_COLUMNS)
    if not any(word.easier for word in handout.glossary):
        widths["meaning"] += widths.pop("easier")
    rows = [_row(widths, [column and wording.say(handout, column) for column in widths], is_header=True)]
    for number, word in enumerate(handout.glossary, 1):
        stop_if_abandoned()
        texts = [
            str(number),
            word.word,
            word.reading or "",
            wording.level_label(handout, word),
            word.meaning or "",
        ]
        rows.append(_row(widths, [*texts, "、".join(word.easier)], is_header=False))
    line = 'w:val="single" w:sz="4" w:color="D9D2C7"'
    grid = "".join(f'<w:gridCol w:w="{Mm(width).twips}"/>' for width in widths.values())
    return (
        '<w:tbl><w:tblPr><w:tblW w:type="auto" w:w="0"/>'
        f'<w:tblBorders><w:bottom {line}/><w:insideH {line}/></w:tblBorders><w:tblLayout w:type="fixed"/>'
        f"</w:tblPr><w:tblGrid>{grid}</w:tblGrid>{''.join(rows)}</w:tbl>"
    )


def _row(widths: dict[str, int], texts: Sequence[str], is_header: bool) -> str:
    marks = "<w:cantSplit/>"
    layout = '<w:spacing w:before="20" w:after="20"/>'
    if is_header:
        marks += "<w:tblHeader/>"
        layout = "<w:keepNext/>" + layout
    cells = []
    for (column, width), text in zip(widths.items(), texts, strict=False):
        shape = f'<w:tcPr><w:tcW w:type="dxa" w:w="{Mm(width).twips}"/><w:vAlign w:val="center"/></w:tcPr>'
        content = _paragraph(_entry("" if is_header else column, text), layout=layout)
        cells.append(f"<w:tc>{shape}{content}</w:tc>")
    return f"<w:tr><w:trPr>{marks}</w:trPr>{''.join(cells)}</w:tr>"


def _entry(column: str, text: str) -> str:
    size, colour = _COLUMN_LOOKS.get(column, (8, _FAINT))
    return _run(text, f'<w:color w:val="{colour}"/><w:sz w:val="{2 * size}"/>')


def _paragraph(runs: str, style: str = "Normal", layout: str = "") -> str:
    """A style's identifier is its name without the spaces."""
    return f'<w:p><w:pPr><w:pStyle w:val="{style.replace(" ", "")}"/>{layout}</w:pPr>{runs}</w:p>'


def _run(text: str, look: str = "") -> str:
    """The one way in for text, which is escaped here."""
    content = escape(text).replace("\t", f"</w:t><w:tab/>{_TEXT}")
    return f"<w:r><w:rPr>{look}</w:rPr>{_TEXT}{content}</w:t></w:r>"
