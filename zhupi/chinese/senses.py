"""All the senses that a word has in CC-CEDICT, whichever entry holds them, the commonest first."""

import re
from functools import lru_cache
from typing import NamedTuple

from zhupi.chinese import cedict


class Sense(NamedTuple):
    """One thing that a word can mean.

    Attributes:
        text: The English definition.
        reading: The word's reading in this sense.
        rank: Its place among the senses of its entry, from 0.
        is_usual: Whether usual_meanings.txt gives it.
        is_usual_entry: Whether its entry is the usual one for that reading, as 面 is and 麵 is not.
        is_unusual: Whether it is marked as old, literary, regional or slang.
        is_coarse: Whether it is sexual or coarse.
    """

    text: str
    reading: str
    rank: int
    is_usual: bool
    is_usual_entry: bool
    is_unusual: bool
    is_coarse: bool


_NO_SENSE = re.compile(r"surname [A-Z]|\(variant of")
_UNUSUAL = re.compile(r"\((?:archaic|old|literary|classical|dialect|slang|Tw|Internet|Cantonese|derog)")


@lru_cache(maxsize=1 << 15)
def senses_of(word: str, written: str | None = None) -> tuple[Sense, ...]:
    """Return the senses of a `word` in simplified script. A surname is none of them.

    If it is `written` in traditional script, only the entries with that spelling count: 髮 is never 發.
    """
    entries = [entry for entry in cedict.entries(word) if _listed(entry)]
    entries = [entry for entry in entries if word != written == entry.traditional] or entries
    # A lone character often stands for a place, as 美 does for America.
    if word[1:]:
        entries = [entry for entry in entries if not entry.is_name] or entries
    found: dict[tuple[str, str], Sense] = {}
    for entry in entries:
        is_usual_entry = entry is next(other for other in entries if other.reading == entry.reading)
        usual = cedict.usual_senses(entry)
        for rank, text in enumerate(usual + _listed(entry)):
            marks = bool(_UNUSUAL.search(text)), cedict.is_coarse(text)
            sense = Sense(text, entry.reading, rank, text in usual, is_usual_entry, *marks)
            found.setdefault((text, entry.reading), sense)
    return tuple(found.values())


def _listed(entry: cedict.Entry) -> list[str]:
    return [text for text in cedict.definitions(entry) if not _NO_SENSE.match(text)]
