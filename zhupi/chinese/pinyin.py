"""Mandarin words with their pinyin in context.

A word is read as CC-CEDICT reads it. Where a word or a character has several readings, the rules in
reading_rules.txt choose by its neighbours.
"""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence, Set
from functools import cache, lru_cache
from importlib.resources import files
from typing import NamedTuple

from zhupi.chinese import cedict, lexicon, names
from zhupi.chinese.segment import Segment, segment
from zhupi.chinese.text import WORD_CHARACTERS

_CONTEXT = 14
_OPEN_VOWELS = "aāáǎàoōóǒòeēéěè"
SURNAME_READINGS = {
    "曾": "zēng", "单": "shàn", "任": "rén", "华": "huà", "解": "xiè", "仇": "qiú", "朴": "piáo", "区": "ōu",
    "查": "zhā", "盖": "gě", "纪": "jì", "翟": "zhái", "宁": "níng", "乐": "yuè", "缪": "miào", "覃": "qín",
}  # fmt: skip
_IN_NAMES = {
    "撒": "sā", "舍": "shè", "卡": "kǎ", "塞": "sài", "都": "dū", "地": "dì", "得": "dé", "娜": "nà",
    "莎": "shā", "伯": "bó", "曾": "zēng", "朝": "cháo", "柏": "bó", "扎": "zhā", "子": "zǐ",
}  # fmt: skip


class ReadWord(NamedTuple):
    """A word of a text, with its reading there.

    Attributes:
        text: The word, in simplified script.
        start: Where it begins.
        syllables: One for each character, with tone marks, or None for an unknown character.
        is_name: Whether it is the name of a person, a place or the like.
    """

    text: str
    start: int
    syllables: tuple[str | None, ...]
    is_name: bool

    @property
    def end(self) -> int:
        """Where it ends."""
        return self.start + len(self.text)


class _Condition(NamedTuple):
    tags: frozenset[str]
    pattern: re.Pattern[str] | None
    is_whole_word: bool = False

    def holds(self, neighbour: str, context: str) -> bool:
        if self.tags and not (neighbour and (lexicon.tag(neighbour) or "x")[0] in self.tags):
            return False
        return self.pattern is None or bool(self.pattern.search(neighbour if self.is_whole_word else context))


class _Rule(NamedTuple):
    reading: str
    before: _Condition
    after: _Condition


def read_words(text: str, own_words: Set[str] = frozenset()) -> Iterator[ReadWord]:
    """Yield the words of a `text` in simplified script, with their readings. `own_words` are kept whole."""
    return read_segments(text, list(segment(text, own_words)))


def read_segments(text: str, words: Sequence[Segment]) -> Iterator[ReadWord]:
    """Yield the `words` that `text` was cut into, with their readings. A rule may cut one of them in two."""
    for index, word in enumerate(words):
        if word.is_name:
            yield ReadWord(word.text, word.start, _name_syllables(word.text), True)
        elif reading := _by_rule(text, words, index):
            start = word.start
            for part in reading.split("/"):
                syllables = tuple(part.split("+"))
                yield ReadWord(text[start : start + len(syllables)], start, syllables, False)
                start += len(syllables)
        else:
            in_phrase = None if word.text[1:] else _by_phrase(text, words, index)
            yield ReadWord(word.text, word.start, in_phrase or _usual_syllables(word.text), False)


def read(text: str) -> list[str | None]:
    """Return the syllable of each character of a `text` in simplified script, or None where it has none."""
    found: list[str | None] = [None] * len(text)
    for word in read_words(text):
        found[word.start : word.end] = word.syllables
    return found


def spelt(syllables: Sequence[str | None]) -> str | None:
    """Return `syllables` with spaces between them and the suffix 儿 joined on, or None if one is unknown."""
    return None if None in syllables else cedict.joined(filter(None, syllables))


def toneless(reading: str) -> str:
    """Return a `reading` without its tone marks."""
    return unicodedata.normalize(
        "NFC", re.sub("[\u0300\u0301\u0304\u030c]", "", unicodedata.normalize("NFD", reading))
    )


def spelt_as_name(name: str, reading: str) -> str:
    """Return the `reading` of a `name` in simplified script as names are printed: Chéngdū, Wáng Xiǎowén."""
    syllables = reading.split()
    entry = next((entry for entry in cedict.entries(name) if entry.is_name), None)
    if entry and len(entry.syllables) == len(syllables):
        starts = {0, *entry.capitals}
    elif name[:2] in names.DOUBLE_SURNAMES:
        starts = {0, 2}
    else:
        may_be_chinese = name[0] not in names.FOREIGN or name[0] in names.WORDLIKE_SURNAMES or name[0] == "阿"
        is_chinese = name[0] in names.SURNAMES or (may_be_chinese and not names.FOREIGN.issuperset(name))
        starts = {0, 1} if is_chinese and len(name) < 4 and lexicon.tag(name) != "ns" else {0}
    return "".join(
        f" {syllable.capitalize()}" if at in starts else "'" * (syllable[0] in _OPEN_VOWELS) + syllable
        for at, syllable in enumerate(syllables)
    ).strip()


def _by_rule(text: str, words: Sequence[Segment], index: int) -> str | None:
    word = words[index]
    if not (rules := _rules().get(word.text)):
        return None
    previous = words[index - 1].text if index and words[index - 1].end == word.start else ""
    following = (
        words[index + 1].text if words[index + 1 : index + 2] and words[index + 1].start == word.end else ""
    )
    before = text[max(word.start - _CONTEXT, 0) : word.start]
    after = text[word.end : word.end + _CONTEXT]
    fitting = (r for r in rules if r.before.holds(previous, before) and r.after.holds(following, after))
    return next((rule.reading for rule in fitting), None)


def _by_phrase(text: str, words: Sequence[Segment], index: int) -> tuple[str] | None:
    """Read a lone character as pypinyin does in a phrase of whole words, which CC-CEDICT lacks."""
    from pypinyin.constants import PHRASES_DICT

    word = words[index]
    if word.text in "一不的了着地得" or len(readings := cedict.readings(word.text)) < 2:
        return None
    for first in words[max(index - 3, 0) : index + 1]:
        for last in words[index : index + 4][::-1]:
            phrase = text[first.start : last.end]
            if phrase in PHRASES_DICT and not cedict.is_listed(phrase):
                syllable = PHRASES_DICT[phrase][word.start - first.start][0]
                return (syllable,) if syllable in readings else None
    return None


@lru_cache(maxsize=1 << 16)
def _usual_syllables(word: str) -> tuple[str | None, ...]:
    if (entry := cedict.lookup(word)) and len(entry.syllables) == len(word) and "xx" not in entry.syllables:
        return entry.syllables
    from pypinyin import Style, lazy_pinyin

    found = lazy_pinyin(word, Style.TONE)
    if len(found) != len(word):
        found = [lazy_pinyin(char, Style.TONE)[0] for char in word]
    return tuple(syllable if syllable.isalpha() and syllable < "\u3000" else None for syllable in found)


def _name_syllables(name: str) -> tuple[str | None, ...]:
    entry = next((entry for entry in cedict.entries(name) if entry.is_name), None)
    if entry and name[1:] and len(entry.syllables) == len(name):
        return entry.syllables
    syllables = [_IN_NAMES.get(char) or _usual_syllables(char)[0] for char in name]
    at = int(name[0] in "小老阿" and len(name) == 2)
    if name[at] in SURNAME_READINGS and not (name[1:] and names.FOREIGN.issuperset(name)):
        syllables[at] = SURNAME_READINGS[name[at]]
    return tuple(syllables)


@cache
def _rules() -> Mapping[str, list[_Rule]]:
    rules = defaultdict[str, list[_Rule]](list)
    classes = {"{HANZI}": WORD_CHARACTERS}
    for line in files(__package__).joinpath("reading_rules.txt").read_text(encoding="utf-8").splitlines():
        if line and line[0] != "#":
            fields = re.sub(r"\{[A-Z]+\}", lambda match: classes.get(match[0], match[0]), line).split()
            if fields[1] == "=":
                classes[fields[0]] = f"(?:{fields[2]})"
            else:
                word, reading, before, after = fields
                rules[word].append(
                    _Rule(reading, _condition(before, "(?:{})$"), _condition(after, "^(?:{})"))
                )
    return dict(rules)


def _condition(field: str, anchored: str) -> _Condition:
    if field[0] == "=":
        return _Condition(frozenset(), re.compile(f"^(?:{field[1:]})$"), is_whole_word=True)
    tags, _, pattern = field[1:].partition(":") if field[0] == "@" else ("", "", field.removeprefix("-"))
    return _Condition(frozenset(tags), re.compile(anchored.format(pattern)) if pattern else None)
