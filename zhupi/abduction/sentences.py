"""Cutting and comparing English sentences."""

import re

from rapidfuzz.distance import Indel

_END = re.compile(r"""[.!?]+["'”’)]*(?=\s|$)""")
_ABBREVIATION = re.compile(r"\b(?:Mrs?|Ms|Dr|Prof|St|Jr|Sr|vs|(?:[A-Za-z]\.)+[A-Za-z])$")
_NEARLY_THE_SAME = 0.9


def tidy(text: str) -> str:
    return " ".join(text.split())


def first_sentence(text: str) -> str:
    text = tidy(next(iter(text.strip().splitlines()), ""))
    ends = (end for end in _END.finditer(text) if not _ABBREVIATION.search(text[: end.start()]))
    return next((text[: end.end()] for end in ends), text)


def words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", text.casefold())


def bare(text: str) -> str:
    """The letters and digits alone, by which texts are matched across files."""
    return "".join(words(text))


def is_near_duplicate(one: str, other: str) -> bool:
    """By words, so that `did` and `did not` stay apart in all but long sentences, and there by the `not`."""
    first, second = words(one), words(other)
    negations = [sum(word in ("not", "t", "never", "no") for word in side) for side in (first, second)]
    return negations[0] == negations[1] and Indel.normalized_similarity(first, second) >= _NEARLY_THE_SAME
