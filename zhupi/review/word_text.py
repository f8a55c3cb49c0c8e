"""The text that a DOCX shows, with its tracked changes as if accepted, and where each piece lies."""

from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any, NamedTuple

from lxml import etree

_UNSEEN = {"del", "moveFrom", "rt", "Fallback", "pPr", "rPr", "txbxContent"}
"""A text box is read after its paragraph, and its `Fallback` is a copy for old programs."""
_LOCKED = {"hyperlink", "fldSimple", "moveTo", "ruby", "oMath"}
_SIGNS = {"tab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}


class Piece(NamedTuple):
    start: int
    end: int
    element: Any
    """A `w:t` that may be edited."""


def local_name(element: Any) -> str:
    return etree.QName(element).localname if isinstance(element.tag, str) else ""


class WordText:
    def __init__(self, parts: Iterable[Any], max_characters: int) -> None:
        """Reading stops once the text is over `max_characters`."""
        self.pieces: list[Piece] = []
        texts: list[str] = []
        position = 0
        for text, element in chain.from_iterable(map(_read, parts)):
            if element is not None:
                self.pieces.append(Piece(position, position + len(text), element))
            texts.append(text)
            position += len(text)
            if position > max_characters + 1:
                break
        self.text = "".join(texts).removesuffix("\n")

    @property
    def editable(self) -> bytes:
        flags = bytearray(len(self.text))
        for start, end, _ in self.pieces:
            flags[start:end] = b"\1" * (end - start)
        return bytes(flags)


def _read(part: Any) -> Iterator[tuple[str, Any]]:
    """A field's result, such as a table of contents, is rewritten by Word, so it is read and not edited."""
    fields = 0
    for paragraph in part.iter(f"{{{etree.QName(part).namespace}}}p"):
        if any(local_name(above) in ("Fallback", "del", "moveFrom") for above in paragraph.iterancestors()):
            continue
        for element, is_locked in _leaves(paragraph, False):
            name = local_name(element)
            if name == "fldChar":
                kind = element.get(f"{{{etree.QName(element).namespace}}}fldCharType")
                fields = max(fields + {"begin": 1, "end": -1}.get(kind, 0), 0)
            elif name == "t" and element.text:
                is_plain = local_name(element.getparent()) == "r" and not len(element)
                yield element.text, element if is_plain and not (is_locked or fields) else None
            elif name in _SIGNS:
                yield _SIGNS[name], None
        if paragraph.find("{*}pPr/{*}rPr/{*}del") is None:
            yield "\n", None


def _leaves(parent: Any, is_locked: bool) -> Iterator[tuple[Any, bool]]:
    for child in parent:
        name = local_name(child)
        if name in ("t", "fldChar", *_SIGNS):
            yield child, is_locked
        elif name == "r" and _is_hidden(child):
            yield from ((mark, True) for mark in child.iterfind("{*}fldChar"))
        elif name not in _UNSEEN:
            # Another author's insertion can be split around ours only where it holds the run itself.
            is_nested = local_name(parent) == "ins" and name != "r"
            is_foreign = local_name(parent) == "r"
            yield from _leaves(child, is_locked or is_nested or is_foreign or name in _LOCKED)


def _is_hidden(run: Any) -> bool:
    mark = run.find("{*}rPr/{*}vanish")
    return mark is not None and {"0", "false", "off"}.isdisjoint(mark.attrib.values())
