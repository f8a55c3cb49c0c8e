"""English sentences: cutting them, comparing them, and checking that the models can take them."""

import math
import re
import unicodedata
from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any

from rapidfuzz.distance import Indel

from zhupi.errors import RowError
from zhupi.formats.rows import text_fault

_END = re.compile(r"""[.!?]+["'”’)]*(?=\s|$)""")
_ABBREVIATION = re.compile(r"\b(?:Mrs?|Ms|Dr|Prof|St|Jr|Sr|vs|(?:[A-Za-z]\.)+[A-Za-z])$")
_NEARLY_THE_SAME = 0.9
MAX_CHARACTERS = 1000
MAX_HYPOTHESES = 50
FIELDS = ("obs1", "obs2", "hyp1", "hyp2")
MORE_FIELDS = tuple(f"hyp{number}" for number in range(3, MAX_HYPOTHESES + 2))
"""The further hypotheses that a row may have, and one more, so that too many are noticed."""
_OTHER_LANGUAGES = ("de", "es", "fr", "id", "it", "nl", "pl", "pt", "sv", "tr", "vi")
_WORD = re.compile(r"[^\W\d_]+")
_OPENER = re.compile("Das|Der|Ein|Er|Es|Ich|Sie|Wir|Ils?|Je|Nous|Une?|Hij|Het|Ik")
"""Other languages' articles and pronouns, which begin a sentence with a capital but are not names."""
_UNLISTED = 3e-7
"""The frequency given to a word that a list lacks. The lists end at one in a million."""


def tidy(text: str) -> str:
    """Return `text` with single spaces between its words, and none at its ends."""
    return " ".join(text.split())


def first_sentence(text: str) -> str:
    """Return the first sentence of the first line of `text`. The full stop in "Mr." does not end it."""
    text = tidy(next(iter(text.strip().splitlines()), ""))
    ends = (end for end in _END.finditer(text) if not _ABBREVIATION.search(text[: end.start()]))
    return next((text[: end.end()] for end in ends), text)


def has_ended(text: str) -> bool:
    """Return whether the text that a model is writing holds a whole sentence, or has begun another line."""
    text = text.lstrip()
    # After a digit, a full stop may be a decimal point. An open quotation has yet to be closed.
    is_open = bool(re.search(r"\d\.$", text)) or text.count('"') % 2 == 1
    return "\n" in text or (not is_open and first_sentence(f"{text} x") != tidy(f"{text} x"))


def words(text: str) -> list[str]:
    """Return the words and numbers of `text` in lower case, without punctuation."""
    return re.findall(r"[^\W_]+", text.casefold())


def bare(text: str) -> str:
    """Return only the letters and digits of `text`, in lower case. Texts are matched across files by this."""
    return "".join(words(text))


def is_near_duplicate(one: str, other: str) -> bool:
    """Return whether two sentences have nearly the same words, and equally many negations.

    Negations are counted because one `not` makes little difference to a long sentence's similarity.
    """
    first, second = words(one), words(other)
    negations = [sum(word in ("not", "t", "never", "no") for word in side) for side in (first, second)]
    return negations[0] == negations[1] and Indel.normalized_similarity(first, second) >= _NEARLY_THE_SAME


def without_spare_hypotheses(values: Sequence[Any]) -> tuple[Any, ...]:
    """Return a row's values without the empty ones after hyp2, as in a table whose rows differ in length."""
    size = len(values)
    while size > len(FIELDS) and _is_empty(values[size - 1]):
        size -= 1
    return tuple(values[:size])


def _is_empty(value: Any) -> bool:
    # pandas has NaN for an empty cell.
    is_nan = isinstance(value, float) and math.isnan(value)
    return value is None or is_nan or (isinstance(value, str) and not value.strip())


def story_fault(limit: int, *values: Any) -> RowError | None:
    """Return why the models cannot take these `values` of obs1, obs2 and so on, or None if they can.

    Each must be English text of at most `limit` characters.
    """
    if len(values) > 2 + MAX_HYPOTHESES:
        return RowError(
            f"the story has more than {MAX_HYPOTHESES} hypotheses; divide them among several rows"
        )
    for name, value in zip((*FIELDS, *MORE_FIELDS), values, strict=False):
        if fault := text_fault(value, name, limit, "an observation or hypothesis; shorten it"):
            return fault
        if not value.strip():
            return RowError(f"{name} is empty; give an English sentence", code="empty", field=name)
        if fault := english_fault(value, name):
            return fault
    return None


def english_fault(text: str, name: str) -> RowError | None:
    """Return the refusal of `text` if it is not English. `name` is what the message calls it."""
    if is_english(text):
        return None
    message = f"{name} does not read as English, the only language that these models know; translate it"
    return RowError(message, code="not_english", field=name.removeprefix("the "))


def is_english(text: str) -> bool:
    """Return whether `text` reads as English.

    It is lenient, as a wrong refusal costs more than a poor answer.
    """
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
    """Return whether `word` occurs less than once in a million words of English."""
    return word.casefold() not in _frequencies("en")


def _commonness(words: Sequence[str], language: str) -> float:
    frequencies = _frequencies(language)
    return sum(math.log10(frequencies.get(word, _UNLISTED)) for word in words)


@cache
def _frequencies(language: str) -> Mapping[str, float]:
    from wordfreq import get_frequency_dict

    return get_frequency_dict(language, "small")
