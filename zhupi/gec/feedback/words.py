"""The whole words around an edit, so that 易 → 宜 can be shown as 便易 → 便宜."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

from zhupi.chinese import lexicon
from zhupi.chinese.script import to_simplified
from zhupi.chinese.text import HANZI
from zhupi.gec.correct.edits import trim
from zhupi.gec.correct.refine import Change
from zhupi.gec.feedback.function_words import MEASURE_WORDS, NUMERALS
from zhupi.gec.records import Edit, apply_edits

REACH = 6
"""How many characters on each side of an edit are looked at."""
_LAST_HANZI = re.compile(f"[{HANZI}]*\\Z")
_FIRST_HANZI = re.compile(f"[{HANZI}]*")
_COMMON = 200
"""From this count on, a dictionary word in a wrong text is taken to be meant, and no accident."""
_PARTICLES = frozenset(["的", "地", "得", "了", "着", "过"])


class Site:
    """An edit among its neighbours, in simplified script.

    Attributes:
        before: The corrected text just before the edit.
        old: What the edit removes.
        new: What it writes.
        after: The corrected text just after it.
    """

    def __init__(self, before: str, old: str, new: str, after: str) -> None:
        self.before = before
        self.old = old
        self.new = new
        self.after = after

    @cached_property
    def margins(self) -> tuple[int, int]:
        """How many characters before the edit, and how many after it, belong to the words that it changes."""
        before, after = self._hanzi
        first = len(before)
        last = len(before) + len(self.old)
        start, end = first, last
        # The wrong text's word counts too, as in 经[验] → 经[过了]. A particle is seldom part of one.
        if self.old and self.old not in _PARTICLES:
            start, end = _covering(before + self.old + after, first, last, _COMMON)
        grown = len(self.new) - len(self.old)
        start, end = _covering(before + self.new + after, start, end + grown, 1)
        return first - start, end - grown - last

    @property
    def wrong(self) -> str:
        """The whole words as they were written."""
        return self._whole(self.old)

    @property
    def right(self) -> str:
        """The whole words as they are corrected."""
        return self._whole(self.new)

    @property
    def word_before(self) -> str:
        """The word that ends where the edit starts, or nothing at the start of a clause."""
        return "".join(self.words_before[-1:])

    @cached_property
    def words_before(self) -> list[str]:
        """The last few words, from the start of the clause."""
        return lexicon.segment(self._hanzi[0])

    @cached_property
    def words_after(self) -> list[str]:
        """The next few words, up to the end of the clause."""
        return lexicon.segment(self._hanzi[1])

    @cached_property
    def _hanzi(self) -> tuple[str, str]:
        before = _LAST_HANZI.search(self.before)
        after = _FIRST_HANZI.match(self.after)
        assert before and after
        return before[0], after[0]

    def _whole(self, middle: str) -> str:
        left, right = self.margins
        return self.before[len(self.before) - left :] + middle + self.after[:right]


class WordEdit(NamedTuple):
    """An edit as it is shown.

    Attributes:
        whole: The edit, widened to whole words: 便易 → 便宜, or 关 → 关上.
        marked: What to mark in the text. It is `whole`, but a mere insertion or deletion stays as it is.
        site: The site of the edit before it was widened.
    """

    whole: Edit
    marked: Edit
    site: Site


def sites(corrected: str, edits: Sequence[Edit]) -> Iterator[Site]:
    """Yields the site of each edit. `corrected` is the text with all the edits made."""
    shift = 0
    for edit in edits:
        start = edit.start + shift
        end = start + len(edit.replacement)
        shift = end - edit.end
        pieces = corrected[max(start - REACH, 0) : start], edit.original, edit.replacement
        yield Site(*map(simplified, (*pieces, corrected[end : end + REACH])))


def simplified(text: str) -> str:
    """Returns a text in simplified script, converted character by character."""
    return text.translate(_SIMPLIFIED)


def by_word(text: str, edits: Sequence[Edit], editable: bytes | None = None) -> list[WordEdit]:
    """Widens edits to the whole words that they change.

    Args:
        text: The original text.
        edits: Its edits, sorted and without overlaps.
        editable: For each character, whether an edit may take it in. By default, all may be.

    Returns:
        The edits to show, which give the same corrected text. Two edits in one word become one, with the
        type, category and confidence of the surer, unless different rules made them.
    """
    shown: list[WordEdit] = []
    for index, (edit, site) in enumerate(zip(edits, sites(apply_edits(text, edits), edits), strict=True)):
        (left, right), start, end = site.margins, edit.start, edit.end
        floor = edits[index - 1].end if index else 0
        ceiling = edits[index + 1].start if index + 1 < len(edits) else len(text)
        while start > max(edit.start - left, floor) and (editable is None or editable[start - 1]):
            start -= 1
        while end < min(edit.end + right, ceiling) and (editable is None or editable[end]):
            end += 1
        written = text[start : edit.start] + edit.replacement + text[edit.end : end]
        is_whole_marked = bool(edit.original and edit.replacement)
        if shown and (overlap := shown[-1].whole.end - start) > 0:
            earlier = shown[-1].whole
            start = earlier.end
            written = written[overlap:]
            if earlier.rule == edit.rule:
                start = earlier.start
                written = earlier.replacement + written
                is_whole_marked = True
                edit, site = max((earlier, shown.pop().site), (edit, site), key=lambda e: e[0].confidence)
        whole = replace(edit, start=start, end=end, original=text[start:end], replacement=written)
        shown.append(WordEdit(whole, whole if is_whole_marked else edit, site))
    return shown


def narrowed(edit: Edit) -> Edit:
    """Returns a widened edit without the characters at its ends that it leaves as they are."""
    start, end, written, _ = trim(Change(0, len(edit.original), edit.replacement, 1), edit.original)
    return replace(
        edit,
        start=edit.start + start,
        end=edit.start + end,
        original=edit.original[start:end],
        replacement=written,
    )


def _covering(text: str, first: int, last: int, least_count: int) -> tuple[int, int]:
    """Widens a span to the words that it cuts, if the dictionary counts them often enough."""
    start = 0
    widened = (first, last)
    for word in (half for whole in lexicon.segment(text) for half in _halves(whole)):
        end = start + len(word)
        if start < last and first < end and lexicon.frequency(word) >= least_count:
            widened = min(widened[0], start), max(widened[1], end)
        start = end
    return widened


def _halves(word: str) -> Sequence[str]:
    """The dictionary has phrases too, such as 自然环境 and 三本书. Idioms stay whole."""
    if len(word) == 3 and word[0] in NUMERALS and word[1] in MEASURE_WORDS and word[2] != "儿":
        return word[:2], word[2:]
    is_phrase = len(word) == 4 and lexicon.tag(word) != "i"
    if is_phrase and min(lexicon.frequency(word[:2]), lexicon.frequency(word[2:])) >= _COMMON:
        return word[:2], word[2:]
    return (word,)


class _Simplified(dict[int, str]):
    """A table for `str.translate`, which is many times quicker than converting phrases."""

    def __missing__(self, code: int) -> str:
        char = chr(code)
        # Alone, 著 is nearly always Taiwan's 着, and OpenCC reads the everyday 么 as Taiwan's 幺.
        self[code] = {"著": "着", "么": "么"}.get(char) or (
            to_simplified(char) if char >= "\u3400" and char.isalpha() else char
        )
        return self[code]


_SIMPLIFIED = _Simplified()
