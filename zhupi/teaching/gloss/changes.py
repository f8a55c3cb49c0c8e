"""A teacher's changes to the entries of a handout."""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Annotated

from pydantic import AfterValidator, Field

from zhupi.settings import Settings
from zhupi.teaching.gloss.handout import Handout, NewWord, Paragraph, Piece
from zhupi.teaching.gloss.passage import cleaned

Line = Annotated[str, Field(max_length=300), AfterValidator(lambda text: " ".join(cleaned(text).split()))]


class Change(Settings):
    """What replaces an entry's reading, meaning or easier words. What is left out stays as it is."""

    reading: Line | None = None
    meaning: Line | None = None
    easier: Line | None = None
    removed: bool = False


def changed(handout: Handout, changes: Mapping[str, Change]) -> Handout:
    """Return the `handout` with the `changes`, by their entries' keys. The passage's readings follow."""

    def kept(entries: list[NewWord]) -> list[NewWord]:
        own = ((entry, changes.get(entry.key, unchanged)) for entry in entries)
        return [_changed_entry(entry, change) for entry, change in own if not change.removed]

    unchanged = Change()
    glossary = kept(handout.glossary)
    readings = {entry.key: entry.reading for entry in glossary}
    paragraphs = [
        Paragraph(kind, [Piece(piece.text, readings.get(piece.key), piece.key) for piece in pieces])
        for kind, pieces in handout.paragraphs
    ]
    return replace(handout, paragraphs=paragraphs, glossary=glossary, names=kept(handout.names))


def _changed_entry(entry: NewWord, change: Change) -> NewWord:
    return replace(
        entry,
        reading=entry.reading if change.reading is None else change.reading or None,
        meaning=entry.meaning if change.meaning is None else change.meaning or None,
        easier=entry.easier if change.easier is None else re.findall("[^、]+", change.easier),
    )
