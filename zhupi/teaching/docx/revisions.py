"""A marked DOCX as the teacher left it: its text, the changes that still wait, and where its comments are."""

import re
from collections.abc import Iterable
from typing import Any, Literal, NamedTuple

from lxml import etree

from zhupi.teaching.docx.tracking import AUTHOR, TEACHER
from zhupi.teaching.docx.word_text import WordText, local_name

Kind = Literal["text", "deleted", "inserted", "comment"]

# Noncharacters, which no text holds, carry the markup through `WordText`.
_OPENERS: dict[str, Kind] = {"\ufdd0": "deleted", "\ufdd1": "inserted", "\ufdd2": "comment"}
_DELETED, _INSERTED, _COMMENT = _OPENERS
_CLOSE = "\ufdd3"
_STRETCH = re.compile("([\ufdd0-\ufdd3])")
_CHANGES = {"del": _DELETED, "moveFrom": _DELETED, "ins": _INSERTED, "moveTo": _INSERTED}
_COMMENT_MARKS = ("commentRangeStart", "commentRangeEnd", "commentReference")


class Stretch(NamedTuple):
    """Settled text, the text of a waiting change, or the identifier at either end of a comment."""

    kind: Kind
    text: str


def is_signed(parts: Iterable[Any]) -> bool:
    """Returns whether any tracked change has a name that zhupi writes. Word can be set to remove them."""
    names = (AUTHOR, *TEACHER.values())
    return any(_author(change) in names for part in parts for change in _changes(part))


def stretches(parts: Iterable[Any], author: str | None, max_characters: int) -> list[Stretch]:
    """Reads a document. This spoils its parts for any other use.

    Args:
        parts: The root elements of its text.
        author: Whose tracked changes are kept apart, or None for everyone's. The rest count as accepted.
        max_characters: Reading stops after about so many.
    """
    parts = list(parts)
    for part in parts:
        for change in _changes(part):
            if author in (None, _author(change)):
                _expose(change)
        for mark in list(part.iter(*(f"{{*}}{name}" for name in _COMMENT_MARKS))):
            place = mark.getparent() if local_name(mark.getparent()) == "r" else mark
            place.addnext(_run(mark, _COMMENT + mark.get(_name(mark, "id"), "") + _CLOSE))
    found: list[Stretch] = []
    kinds: list[Kind] = ["text"]
    for piece in _STRETCH.split(WordText(parts, max_characters).text):
        if piece in _OPENERS:
            kinds.append(_OPENERS[piece])
        elif piece == _CLOSE:
            kinds[1:] = kinds[1:-1]
        # Text that was inserted and then deleted is in neither version.
        elif piece and (kinds[-1] == "comment" or not {"deleted", "inserted"} <= set(kinds)):
            found.append(Stretch(kinds[-1], piece))
    return found


def _changes(part: Any) -> list[Any]:
    """An empty one marks the end of a paragraph or a row of a table."""
    return [change for change in part.iter(*(f"{{*}}{name}" for name in _CHANGES)) if len(change)]


def _expose(change: Any) -> None:
    opener = _CHANGES[local_name(change)]
    for text in list(change.iter("{*}delText")) if opener == _DELETED else ():
        text.tag = _name(text, "t")
    change.tag = _name(change, "smartTag")
    change.insert(0, _run(change, opener))
    change.append(_run(change, _CLOSE))


def _run(like: Any, text: str) -> Any:
    run = like.makeelement(_name(like, "r"))
    etree.SubElement(run, _name(like, "t")).text = text
    return run


def _author(change: Any) -> str | None:
    return change.get(_name(change, "author"))


def _name(element: Any, name: str) -> str:
    return f"{{{etree.QName(element).namespace}}}{name}"
