"""Finding the text of a DOCX that a review does not read, so that the user can be told."""

import html
import re
import zipfile
from collections.abc import Iterable, Iterator
from typing import IO, Any

from zhupi.chinese.text import has_hanzi
from zhupi.teaching.docx.word_text import is_hidden, local_name
from zhupi.teaching.reasons import Caveat

_OTHER_PARTS = {
    "headers": re.compile(r"word/header[^/]*\.xml"),
    "footers": re.compile(r"word/footer[^/]*\.xml"),
    "comments": re.compile(r"word/comments\.xml"),
    "SmartArt": re.compile(r"word/diagrams/data[^/]*\.xml"),
    "charts": re.compile(r"word/charts/chart[^/]*\.xml"),
}
_TAG = re.compile(r"<[^<>]*+>")
_IMPORTED = "imported documents"
_LARGE_PICTURE = 120 * 360_000**2
"""120 square centimetres, in Word's unit. A photographed page is larger, and an illustration seldom is."""


def unread_text(stream: IO[bytes], parts: Iterable[Any]) -> Caveat | None:
    """Says where a document has Chinese text that `WordText` leaves out, and what to do about it.

    Args:
        stream: A DOCX that `WordFile` has opened, and so found sound.
        parts: The root elements of the parts that are read.

    Returns:
        What to warn of, or None if all its text is read.
    """
    places = dict.fromkeys(place for part in parts for place in _unread_in(part))
    with zipfile.ZipFile(stream) as archive:
        for place, pattern in _OTHER_PARTS.items():
            contents = (archive.read(name) for name in archive.namelist() if pattern.fullmatch(name))
            texts = (_TAG.sub("", content.decode(errors="replace")) for content in contents)
            if any(has_hanzi(html.unescape(text)) for text in texts):
                places[place] = None
    if not places:
        return None
    *others, last = places
    listed = f"{', '.join(others)} and {last}" if others else last
    unread = f"the text in its {listed} is not reviewed"
    if _IMPORTED in places:
        return Caveat("imported", f"{unread}; open it in Word and save it again")
    return Caveat("unread", f"{unread}; move it into the body if it should be")


def _unread_in(part: Any) -> Iterator[str]:
    for element in part.iter("{*}altChunk", "{*}subDoc", "{*}OLEObject", "{*}textpath", "{*}r", "{*}extent"):
        match local_name(element):
            case "altChunk":
                yield _IMPORTED
            case "subDoc":
                yield "subdocuments"
            case "OLEObject" if not element.get("ProgID", "").startswith("Equation"):
                yield "embedded objects"
            case "textpath" if has_hanzi(element.get("string", "")):
                yield "WordArt"
            case "r" if is_hidden(element) and has_hanzi(element.findtext("{*}t") or ""):
                yield "hidden passages"
            case "extent" if _area(element) >= _LARGE_PICTURE and element.getparent().findall(".//{*}pic"):
                yield "large pictures"


def _area(extent: Any) -> int:
    width, height = (extent.get(side, "")[:12] for side in ("cx", "cy"))
    return int(width) * int(height) if width.isdecimal() and height.isdecimal() else 0
