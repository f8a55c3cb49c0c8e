"""Easier words of like meaning, found by the English definitions that two words share in CC-CEDICT."""

import re
from collections import defaultdict
from collections.abc import Mapping
from functools import cache, lru_cache

from zhupi.dictionary import cedict, hsk
from zhupi.dictionary.hsk import Standard

_MOST = 2
_LEADING = 3
"""How many of a word's first definitions count as its main meaning."""


def easier_words(word: str, reading: str | None, level: int, standard: Standard) -> list[str]:
    """Return up to two words of the `standard`, at most at `level`, that mean much the same as `word`.

    An English word has many senses, so one shared definition is not enough. The two must share a second
    one, or a character, or both have it first.
    """
    own, ranked = glosses(word, reading), []
    for other in {other for gloss in own[:_LEADING] for other in _by_gloss(standard, level).get(gloss, ())}:
        theirs = glosses(other)
        signs = len(set(own) & set(theirs)) + (not set(word).isdisjoint(other)) + (own[0] == theirs[0])
        if signs > 1 and other != word:
            ranked.append((-signs, hsk.levels(standard)[other], other))
    return [other for *_, other in sorted(ranked)[:_MOST]]


@lru_cache(maxsize=1 << 15)
def glosses(word: str, reading: str | None = None) -> tuple[str, ...]:
    """Return the separate English definitions of `word`, in order and without remarks in brackets."""
    entry = cedict.lookup(word, reading)
    bare = re.sub(r" ?\([^)]*\) ?", " ", ";".join(cedict.senses(entry))) if entry else ""
    return tuple(dict.fromkeys(filter(None, (gloss.strip().lower() for gloss in bare.split(";")))))


@cache
def _by_gloss(standard: Standard, level: int) -> Mapping[str, list[str]]:
    found = defaultdict[str, list[str]](list)
    for word, own_level in hsk.levels(standard).items():
        for gloss in glosses(word)[:_LEADING] if own_level <= level else ():
            found[gloss].append(word)
    return found
