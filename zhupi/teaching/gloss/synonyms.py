"""Easier words of like meaning, found by the English definitions that two words share in CC-CEDICT."""

import re
from collections import defaultdict
from collections.abc import Mapping
from functools import cache, lru_cache

from zhupi.chinese import cedict, hsk, lexicon
from zhupi.chinese.hsk import Standard

_MOST = 2
_LEADING = 3
"""How many of a word's first definitions count as its main meaning."""
_NEGATIONS = frozenset("不没无")


def easier_words(word: str, reading: str | None, level: int, standard: Standard) -> list[str]:
    """Return up to two words of the `standard`, at most at `level`, that mean much the same as `word`.

    The closest comes first. An English word has many senses (岸 and 银行 are both "bank"), so one shared
    definition is seldom enough, and most words get none.
    """
    own = glosses(word, reading)
    easy = _by_gloss(standard, level)
    others = {other for gloss in own[:_LEADING] for other in easy.get(gloss, ())} - {word}
    ranked = sorted(
        (-len(set(own) & set(glosses(other))), hsk.levels(standard)[other], other)
        for other in others
        if _is_synonym(word, own, other)
    )
    found = [other for *_, other in ranked]
    return [other for other in found if other[-1] != "儿" or other[:-1] not in found][:_MOST]


@lru_cache(maxsize=1 << 15)
def glosses(word: str, reading: str | None = None) -> tuple[str, ...]:
    """Return the separate English definitions of `word`, in order, with no remarks but `(of ...)`."""
    entry = cedict.lookup(word, reading)
    usual = cedict.meaning(word, reading) or ""
    bare = re.sub(r" ?\((?!of )[^)]*\) ?", " ", ";".join([usual, *cedict.senses(entry)])) if entry else ""
    return tuple(dict.fromkeys(filter(None, (gloss.strip().lower() for gloss in bare.split(";")))))


def _is_synonym(word: str, own: tuple[str, ...], other: str) -> bool:
    theirs = glosses(other)
    if len((set(word) ^ set(other)) & _NEGATIONS) == 1 or other in _NEGATIONS:
        return False
    fits = theirs[0] in own[:_LEADING]
    is_fitted = own[0] in theirs[:_LEADING]
    kind, their_kind = ((lexicon.tag(one) or "x")[0] for one in (word, other))
    if other in word:
        return fits and (is_fitted or kind == their_kind != "n")
    if len(set(own) & set(theirs)) > 1:
        return (fits and is_fitted) or ((fits or is_fitted) and kind == their_kind and len(other) > 1)
    if kind == their_kind == "d" and word[1:] and other[1:]:
        return is_fitted
    if word in other:
        return fits and is_fitted
    # Nouns and lone characters have the most unrelated senses.
    is_safe = not set(word).isdisjoint(other) or (kind in "acd" and len(word) > 1)
    return own[0] == theirs[0] and kind == their_kind and is_safe


@cache
def _by_gloss(standard: Standard, level: int) -> Mapping[str, list[str]]:
    found = defaultdict[str, list[str]](list)
    for word, own_level in hsk.levels(standard).items():
        for gloss in glosses(word)[:_LEADING] if own_level <= level else ():
            found[gloss].append(word)
    return dict(found)
