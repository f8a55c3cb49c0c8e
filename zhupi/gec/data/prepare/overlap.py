"""Finding text that is, or nearly is, in an evaluation set."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import Literal

from rapidfuzz import fuzz

from zhupi.chinese.script import to_simplified
from zhupi.gec.records import CANNOT_ANNOTATE, NO_ERROR
from zhupi.gec.tokens import split_sentences, tokenize

_GRAM = 4
_CANDIDATES = 5
_MIN_NEAR = 8
"""Shorter texts resemble each other by chance, so only equal ones count."""
_MIN_CONTAINED = 14


class OverlapIndex:
    """An index of `texts` and of their sentences, which ignores punctuation, spaces, case and script.

    `similarity`, from 0 to 1, is how like one of them a text must be to count as a near match.
    """

    def __init__(self, texts: Iterable[str], similarity: float) -> None:
        self._cutoff = 100 * similarity
        whole = [text for text in texts if text not in (NO_ERROR, CANNOT_ANNOTATE)]
        parts = [
            text[s[0].start : s[-1].end] for text in whole for s in split_sentences(text, tokenize(text))
        ]
        self._texts = dict.fromkeys(filter(None, map(normalise, whole + parts)))
        self._holding: dict[str, list[str]] = defaultdict(list)
        for text in self._texts:
            for gram in _grams(text):
                self._holding[gram].append(text)

    def find(self, text: str) -> Literal["exact", "near"] | None:
        """Return `exact` or `near` if `text` matches an indexed text, and otherwise None."""
        if not self._texts:
            return None
        text = normalise(text)
        if text in self._texts:
            return "exact"
        shared = Counter(other for gram in _grams(text) for other in self._holding.get(gram, ()))
        return (
            "near"
            if any(self._is_near(text, other) for other, _ in shared.most_common(_CANDIDATES))
            else None
        )

    def _is_near(self, text: str, other: str) -> bool:
        shorter = min(len(text), len(other))
        if shorter >= _MIN_NEAR and fuzz.ratio(text, other) >= self._cutoff:
            return True
        return shorter >= _MIN_CONTAINED and fuzz.partial_ratio(text, other) >= (self._cutoff + 100) / 2


def normalise(text: str) -> str:
    """Return `text` in simplified script and lower case, without its punctuation and spaces."""
    return "".join(filter(str.isalnum, to_simplified(text))).lower()


def _grams(text: str) -> dict[str, None]:
    return dict.fromkeys(text[start : start + _GRAM] for start in range(len(text) - _GRAM + 1))
