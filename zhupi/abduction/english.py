"""Which observations and hypotheses the models can take."""

import math
import re
import unicodedata
from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any

from zhupi.formats.rows import text_fault

MAX_CHARACTERS = 1000
FIELDS = ("obs1", "obs2", "hyp1", "hyp2")
_OTHER_LANGUAGES = ("de", "es", "fr", "id", "it", "nl", "pl", "pt", "sv", "tr", "vi")
_WORD = re.compile(r"[^\W\d_]+")
_OPENER = re.compile("Das|Der|Ein|Er|Es|Ich|Sie|Wir|Ils?|Je|Nous|Une?|Hij|Het|Ik")
"""Other languages' articles and pronouns, which have a capital without being names."""
_UNLISTED = 3e-7
"""The frequency given to a word that a list lacks. The lists end at one in a million."""


def story_fault(limit: int, *values: Any) -> str | None:
    for name, value in zip(FIELDS, values, strict=False):
        if fault := text_fault(value, name, limit, "an observation or hypothesis; shorten it"):
            return fault
        if not value.strip():
            return f"{name} is empty; give an English sentence"
        if not is_english(value):
            return f"{name} does not read as English, the only language that these models know; translate it"
    return None


def is_english(text: str) -> bool:
    """Lenient, as a false refusal costs more than a poor answer."""
    letters = [char for char in unicodedata.normalize("NFKD", text) if char.isalpha()]
    if sum(char.isascii() for char in letters) <= 0.75 * len(letters):
        return False
    # Capitalised words are mostly names, which belong to any language.
    words = [word.casefold() for word in _WORD.findall(text) if not word.istitle() or _OPENER.fullmatch(word)]
    if len(words) < 2:
        return True
    english = _commonness(words, "en")
    return all(_commonness(words, other) - english < max(0.7 * len(words), 3) for other in _OTHER_LANGUAGES)


def is_rare(word: str) -> bool:
    return word.casefold() not in _frequencies("en")


def _commonness(words: Sequence[str], language: str) -> float:
    frequencies = _frequencies(language)
    return sum(math.log10(frequencies.get(word, _UNLISTED)) for word in words)


@cache
def _frequencies(language: str) -> Mapping[str, float]:
    from wordfreq import get_frequency_dict

    return get_frequency_dict(language, "small")
