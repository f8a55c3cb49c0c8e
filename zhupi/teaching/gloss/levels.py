"""The HSK level at which a class can read a word, also where the list leaves the word out as obvious."""

import re
from collections import defaultdict
from collections.abc import Mapping, Set
from functools import cache, lru_cache
from typing import get_args

from zhupi.chinese import cedict, hsk, lexicon
from zhupi.chinese.hsk import Standard

KNOWN = 0
"""The level of the class's own words."""

_NUMBER = re.compile("第?[〇零一二两三四五六七八九十百千万亿几半]+")
_DOUBLED = re.compile(r"(.)\1(.)\2|(..?)[一了]?\3")
_PREFIXES = frozenset("不没很太更最也都就还再又只真这那哪每各第小大好多")
_COMPLEMENTS = frozenset("到完好见进出起上下来去回开住过给在成掉得着了走满向往错懂会")
_SUFFIXES = frozenset("们里上下中边前后内外旁儿的地得了着")
_SUFFIXES_OF_WORDS = _SUFFIXES | frozenset("人者时天家室店馆站场车票课路声性感")
_DATES = re.compile("(?:星期|周|礼拜)[一二三四五六日天]")
_FILLERS = frozenset(["to", "a", "an", "the", "one", "s", "of"])
_ELEMENTARY = 2
_OPAQUE_FROM = 5
"""A compound that some standard teaches this late means more than its parts do."""


class Levels:
    """The levels of one standard, with a class's own words.

    Args:
        standard: The HSK list.
        known: The class's own words, in simplified script.
    """

    def __init__(self, standard: Standard, known: Set[str]) -> None:
        self._standard = standard
        self._listed = hsk.levels(standard)
        self._known = known
        self._parts: dict[str, tuple[str, ...]] = {}

    def of(self, word: str) -> int | None:
        """Return the level from which a class reads `word` unaided, or None if no level is enough.

        A plain compound such as 很多 has the level of its hardest part.
        """
        levels = [self._own_level(part) for part in self.parts(word)]
        return None if None in levels else max(filter(None, levels), default=KNOWN)

    def parts(self, word: str) -> tuple[str, ...]:
        """Return the listed words that an unlisted `word` is plainly made of, or else the word alone."""
        if word not in self._parts:
            self._parts[word] = self._divided(word) or (word,)
        return self._parts[word]

    def _own_level(self, word: str) -> int | None:
        if word in self._known:
            return KNOWN
        if word in self._listed:
            return self._listed[word]
        short = None if word[1:] else _short_form_level(word, self._standard)
        return min(filter(None, [short, _elementary_level(word, self._standard)]), default=None)

    def _divided(self, word: str) -> tuple[str, ...] | None:
        if len(word) == 1 or self._own_level(word) is not None:
            return None
        if _NUMBER.fullmatch(word):
            return tuple(word.replace("〇", "零"))
        if _DATES.fullmatch(word):
            return (word[:-1],)
        if any((hsk.level(word, other) or 0) >= _OPAQUE_FROM for other in get_args(Standard)):
            return None
        if doubled := _DOUBLED.fullmatch(word):
            base = doubled[3] or doubled[1] + doubled[2]
            return None if self.of(base) is None else self.parts(base)
        if _is_idiom(word):
            return None
        cuts = [(word[:at], word[at:]) for at in range(1, len(word)) if _is_plain(word[:at], word[at:])]
        graded = ((self.of(first), self.of(second), (first, second)) for first, second in cuts)
        found = [
            (max(one, other), cut) for one, other, cut in graded if one is not None and other is not None
        ]
        return tuple(part for half in min(found)[1] for part in self.parts(half)) if found else None


def _is_plain(first: str, second: str) -> bool:
    """Return whether two words, one after the other, mean no more together than apart."""
    if first[1:] and (second[1:] or second in _SUFFIXES_OF_WORDS):
        return True
    if _is_literal(first, second):
        return True
    if _NUMBER.fullmatch(first):
        return lexicon.tag(second) in ("q", "m") or second in "天月日号点岁"
    if lexicon.tag(first) == "v" and (
        second in _COMPLEMENTS or re.fullmatch("[不得上下进出回过起].", second)
    ):
        return True
    if first in "小大好":
        return lexicon.tag(second) in ("n", "m")
    return first in _PREFIXES or (second in _SUFFIXES and lexicon.tag(first) in ("n", "r", "a", "q", "ng"))


def _is_literal(first: str, second: str) -> bool:
    """Return whether a compound's main definition only joins those of its parts, as "to drink tea" does."""
    whole, one, other = (
        set(re.findall(r"[a-z]+", " ".join(_glosses(word)[:most]))) - _FILLERS
        for word, most in ((first + second, 1), (first, 4), (second, 4))
    )
    return whole <= one | other and bool(whole - one) and bool(whole - other)


def _elementary_level(word: str, standard: Standard) -> int | None:
    """Return a level for a beginner's word, such as 没 or 英语, that the 2025 syllabus takes for granted."""
    earlier = hsk.level(word, "2021") if standard == "2025" else None
    if earlier is None or earlier > _ELEMENTARY:
        return None
    listed = hsk.levels(standard)
    words_with = _words_with(standard)
    met = max(min(map(listed.__getitem__, words_with.get(char, ())), default=hsk.ADVANCED) for char in word)
    return max(earlier, min(met, _ELEMENTARY + 1))


def _is_idiom(word: str) -> bool:
    entry = cedict.lookup(word)
    return entry is not None and bool(re.search(r"idiom|fig\.|proverb", "/".join(entry.senses[:2])))


@cache
def _short_form_level(char: str, standard: Standard) -> int | None:
    """Return the level of the first word that means what `char` does, as 已经 does 已."""
    listed = hsk.levels(standard)
    own = _terms(char)
    return min(
        (listed[word] for word in _words_with(standard).get(char, ()) if own & _terms(word)), default=None
    )


def _terms(word: str) -> set[str]:
    return {gloss.removeprefix("to ").removesuffix("s") for gloss in _glosses(word)[:5]}


@lru_cache(maxsize=1 << 15)
def _glosses(word: str) -> tuple[str, ...]:
    """Return the separate English definitions of `word`, in order, with no remarks but `(of ...)`."""
    entry = cedict.lookup(word)
    senses = [cedict.meaning(word) or "", *cedict.senses(entry)] if entry else []
    bare = re.sub(r" ?\((?!of )[^)]*\) ?", " ", ";".join(senses))
    return tuple(dict.fromkeys(filter(None, (gloss.strip().lower() for gloss in bare.split(";")))))


@cache
def _words_with(standard: Standard) -> Mapping[str, list[str]]:
    found = defaultdict[str, list[str]](list)
    for word in hsk.levels(standard):
        for char in word:
            found[char].append(word)
    return dict(found)
