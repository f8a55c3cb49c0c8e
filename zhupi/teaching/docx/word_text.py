"""The text that a DOCX shows, with its tracked changes as if accepted, and where each piece lies."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain
from typing import Any, NamedTuple

from lxml import etree

from zhupi.chinese.text import HANZI
from zhupi.formats.flowed import PARAGRAPH_END
from zhupi.gec.tokens import MARKS

_UNSEEN = {"del", "moveFrom", "rt", "Fallback", "pPr", "rPr", "txbxContent"}
"""A text box is read after its paragraph, and its `Fallback` is a copy for old programs."""
_LOCKED = {"hyperlink", "fldSimple", "moveTo", "ruby", "oMath"}
_SIGNS = {"tab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_FIELD_PARTS = ("fldChar", "instrText")
_NOT_SHOWN = re.compile(r'\\\*\s*"[^"]*"|\\s\s*\\(?:up|do)\s*-?\d+\s*\([^()]*\)(?=\s*[,;，]\s*[^\\\s])')
"""In an EQ field, the name of a font, and a phonetic guide above its text."""
_SHOWN = re.compile(f"[{HANZI}{MARKS}“”‘’「」《》…]")
_BODY_STYLE = re.compile("normal|body|text|plain|^a", re.IGNORECASE)
"""Word in Chinese calls the styles of running text a, a3 and so on, and those of headings 1, 2 and 3."""


class Piece(NamedTuple):
    """A stretch of the text, by its offsets."""

    start: int
    end: int
    element: Any
    """A `w:t` that may be edited."""


@dataclass
class _Field:
    instruction: str = ""
    has_result: bool = False


def local_name(element: Any) -> str:
    """Returns an element's tag without its namespace, or an empty string for a comment."""
    return etree.QName(element).localname if isinstance(element.tag, str) else ""


class WordText:
    """The text of a document's parts.

    Args:
        parts: The root element of each part.
        max_characters: Reading stops once the text is longer than this.

    Attributes:
        text: A line for each paragraph.
        prose: The same, with `PARAGRAPH_END` around headings, items of lists, cells and text boxes.
        pieces: The stretches that may be edited.
    """

    def __init__(self, parts: Iterable[Any], max_characters: int) -> None:
        self.pieces: list[Piece] = []
        texts: list[str] = []
        position = 0
        for text, element in chain.from_iterable(map(_read, parts)):
            if element is not None:
                self.pieces.append(Piece(position, position + len(text), element))
            texts.append(text)
            position += len(text) or 1
            if position > max_characters + 1:
                break
        self.text = "".join(text or "\n" for text in texts).removesuffix("\n")
        self.prose = "".join(text or PARAGRAPH_END for text in texts)[: len(self.text)]

    @property
    def editable(self) -> bytes:
        """1 for each character that may be edited."""
        flags = bytearray(len(self.text))
        for start, end, _ in self.pieces:
            flags[start:end] = b"\1" * (end - start)
        return bytes(flags)


def _read(part: Any) -> Iterator[tuple[str, Any]]:
    """Yields each text with its element if that may be edited, and no text for an end that is certain.

    A field's result, such as a table of contents, is rewritten by Word, so it is read and not edited.
    """
    fields: list[_Field] = []
    for paragraph in part.iter(f"{{{etree.QName(part).namespace}}}p"):
        if any(local_name(above) in ("Fallback", "del", "moveFrom") for above in paragraph.iterancestors()):
            continue
        for element, is_locked in _leaves(paragraph, False):
            name = local_name(element)
            if name == "fldChar":
                kind = element.get(f"{{{etree.QName(element).namespace}}}fldCharType")
                if kind == "begin":
                    fields.append(_Field())
                elif kind == "end" and fields and not (field := fields.pop()).has_result:
                    yield from _equation_text(field.instruction)
            elif name == "instrText" and fields:
                fields[-1].instruction += element.text or ""
            elif name == "fldSimple":
                yield from _equation_text(element.get(f"{{{etree.QName(element).namespace}}}instr", ""))
            elif name == "t" and element.text:
                if fields:
                    fields[-1].has_result = True
                is_plain = local_name(element.getparent()) == "r" and not len(element)
                yield element.text, element if is_plain and not (is_locked or fields) else None
            elif name in _SIGNS:
                yield _SIGNS[name], None
        if paragraph.find("{*}pPr/{*}rPr/{*}del") is None:
            is_running = _is_running_text(paragraph) and _is_running_text(paragraph.getnext())
            yield "\n" * is_running, None


def _equation_text(instruction: str) -> Iterator[tuple[str, None]]:
    """Word and WPS keep hanzi with pinyin, in a circle or in two rows, inside an EQ field's instruction."""
    if instruction.lstrip().upper().startswith("EQ"):
        yield from ((char, None) for char in _SHOWN.findall(_NOT_SHOWN.sub("", instruction)))


def _is_running_text(paragraph: Any) -> bool:
    """Text that was pasted from a PDF has such a paragraph for each of its lines."""
    if paragraph is None or local_name(paragraph) != "p" or paragraph.find(".//{*}txbxContent") is not None:
        return False
    looks = {local_name(each): "".join(each.attrib.values()) for each in paragraph.iterfind("{*}pPr/*")}
    is_marked = "numPr" in looks or "outlineLvl" in looks or looks.get("jc") in ("center", "right", "end")
    return not is_marked and bool(_BODY_STYLE.search(looks.get("pStyle", "normal")))


def _leaves(parent: Any, is_locked: bool) -> Iterator[tuple[Any, bool]]:
    for child in parent:
        name = local_name(child)
        if name in ("t", *_FIELD_PARTS, *_SIGNS) or (name == "fldSimple" and child.find(".//{*}t") is None):
            yield child, is_locked
        elif name == "r" and is_hidden(child):
            yield from ((mark, True) for mark in child.iterfind("{*}fldChar"))
        elif name not in _UNSEEN:
            # Another author's insertion can be split around ours only where it holds the run itself.
            is_nested = local_name(parent) == "ins" and name != "r"
            is_foreign = local_name(parent) == "r"
            yield from _leaves(child, is_locked or is_nested or is_foreign or name in _LOCKED)


def is_hidden(run: Any) -> bool:
    """Returns whether a run is formatted as hidden text."""
    mark = run.find("{*}rPr/{*}vanish")
    return mark is not None and {"0", "false", "off"}.isdisjoint(mark.attrib.values())
