"""The mistakes that the real pairs show, to be made again in other sentences."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from zhupi.chinese.text import is_hanzi
from zhupi.gec.data.prepare.clean import Pair
from zhupi.gec.model.tags import differences
from zhupi.gec.tokens import is_writable

MAX_SPAN = 4
_PRIOR_OCCURRENCES = 30
"""Holds down the rate of a mistake whose right form was seen only a few times."""


@dataclass(frozen=True)
class Mistakes:
    """The mistakes in real pairs, and how often each hanzi occurs in their corrections."""

    rates: dict[str, list[tuple[str, float]]]
    """For a right form, its wrong forms, each with the share of the form's occurrences that went that way."""
    hanzi_counts: dict[str, int]


def learn_mistakes(pairs: Sequence[Pair]) -> Mistakes:
    """Return the short mistakes in `pairs`, each with the rate at which writers make it."""
    seen = Counter(mistake for pair in pairs for mistake in _mistakes(pair.source, pair.target))
    rights = {right for right, _ in seen}
    occurrences = Counter(span for pair in pairs for _, span in spans(pair.target) if span in rights)
    rates = defaultdict(list)
    for (right, wrong), count in seen.items():
        rates[right].append((wrong, (count - 0.5) / (occurrences[right] + _PRIOR_OCCURRENCES)))
    characters = Counter(char for pair in pairs for char in pair.target)
    return Mistakes(dict(rates), {char: count for char, count in characters.items() if is_hanzi(char)})


def spans(text: str) -> Iterator[tuple[int, str]]:
    """Yield each substring of `text` of up to `MAX_SPAN` + 1 characters, after its offset."""
    for start in range(len(text)):
        for end in range(start + 1, min(start + MAX_SPAN + 1, len(text)) + 1):
            yield start, text[start:end]


def _mistakes(source: str, target: str) -> Iterator[tuple[str, str]]:
    """Each difference alone, and with a character of context on either side."""
    for start, end, target_start, target_end in differences(source, target):
        wrong, right = source[start:end], target[target_start:target_end]
        if max(len(wrong), len(right)) > MAX_SPAN or not all(map(is_writable, wrong + right)):
            continue
        before, after = target[max(target_start - 1, 0) : target_start], target[target_end : target_end + 1]
        for left, tail in ((before, ""), ("", after), ("", "") if right else (before, after)):
            if left + right + tail:
                yield left + right + tail, left + wrong + tail
