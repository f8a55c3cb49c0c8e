"""Handouts as one printable HTML page, with no script and nothing to load."""

import re
from collections.abc import Iterator, Sequence

from zhupi.formats.templates import html_templates
from zhupi.progress import stop_if_abandoned
from zhupi.teaching.gloss import wording
from zhupi.teaching.gloss.handout import Handout, Piece

_OPENING = re.compile("[“‘（《〈【「『(]*$")
_CLOSING = re.compile("[，。、；：！？”’）》〉】」』…,.;:!?)]*")


def to_html(handouts: Sequence[Handout]) -> bytes:
    """Return the page in UTF-8. In print, each of the `handouts` begins a new sheet."""
    templates = html_templates("zhupi.teaching.gloss")
    return (
        templates.get_template("handout.html")
        .render(handouts=handouts, wording=wording, groups=_groups)
        .encode()
    )


def _groups(pieces: Sequence[Piece]) -> Iterator[tuple[str, str, Piece | None, str]]:
    """Yield plain text, and then a new word between the punctuation that must stay on its line."""
    plain = ""
    for index, piece in enumerate(pieces):
        stop_if_abandoned()
        if piece.reading is None:
            plain += piece.text[len(_closing(pieces, index)) if index and pieces[index - 1].reading else 0 :]
            continue
        opening = next(_OPENING.finditer(plain[-8:]))[0]
        yield plain.removesuffix(opening), opening, piece, _closing(pieces, index + 1)
        plain = ""
    yield plain, "", None, ""


def _closing(pieces: Sequence[Piece], index: int) -> str:
    return next(_CLOSING.finditer(pieces[index].text[:8] if index < len(pieces) else ""))[0]
