"""Easier words that mean the same as a new word does in its sentence.

A candidate's first definition is the sense that was chosen for the new word. An English word has many senses
(岸 and 银行 are both "bank"), so the encoder must also read the two alike, in that sentence and alone.
Most words get none.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cache

import numpy as np

from zhupi.chinese import cedict, hsk, lexicon
from zhupi.chinese.hsk import Standard
from zhupi.chinese.senses import Sense, senses_of
from zhupi.complexity.text import WordContext
from zhupi.teaching.gloss.meanings import Encode, Use

_MOST = 2
_ALIKE_FROM = 0.96
_RELATED_ALIKE_FROM = 0.9
"""The least cosine between the two words in the sentence. It is lower for a part of the new word."""
_ALIKE_ALONE_FROM = 0.8
"""运动 can mean 移动, but a class knows it as sport."""


def easier_words(
    chosen: Sequence[tuple[Use, Sense]], level: int, standard: Standard, encode: Encode | None
) -> list[list[str]]:
    """Return for each use, in its chosen sense, up to two words of the `standard` at most at `level`.

    The closest comes first. Without `encode`, only a part of the word itself is offered, as 买 is for 购买.
    """
    candidates = [list(_candidates(use.base, sense, level, standard)) for use, sense in chosen]
    pairs = [(use, other) for (use, _), others in zip(chosen, candidates, strict=True) for other in others]
    if encode and pairs:
        here = _cosines([(use.context, _in_place(use, other)) for use, other in pairs], encode)
        alone = _cosines([(_alone(use.base), _alone(other)) for use, other in pairs], encode)
        cosines = iter(np.where(alone >= _ALIKE_ALONE_FROM, here, 0).tolist())
    else:
        cosines = (float(other in use.base) for use, other in pairs)
    found = []
    for (use, _), others in zip(chosen, candidates, strict=True):
        ranked = sorted(((next(cosines), other) for other in others), reverse=True)
        found.append([other for cosine, other in ranked if cosine >= _least_cosine(use.base, other)][:_MOST])
    return found


def _cosines(pairs: Sequence[tuple[WordContext, WordContext]], encode: Encode) -> np.ndarray:
    vectors = encode([word for pair in pairs for word in pair])
    return (vectors[::2] * vectors[1::2]).sum(1)


def _alone(word: str) -> WordContext:
    return WordContext(word, 0, len(word))


def _candidates(word: str, sense: Sense, level: int, standard: Standard) -> Iterator[str]:
    easy = _by_definition(standard, level)
    for other in dict.fromkeys(other for part in _parts(sense) for other in easy.get(part, ())):
        kind, its_kind = ((lexicon.tag(one) or "x")[0] for one in (word, other))
        # A 山羊 is only one kind of 羊.
        is_broader = kind == "n" and word.endswith(other)
        # A lone character has too many senses to stand for a word that it is no part of.
        is_vague = not other[1:] and other not in word
        if other != word and kind == its_kind and not is_broader and not is_vague:
            yield other


def _least_cosine(word: str, other: str) -> float:
    return _RELATED_ALIKE_FROM if other in word else _ALIKE_FROM


def _in_place(use: Use, other: str) -> WordContext:
    sentence, start, end = use.context
    return WordContext(sentence[:start] + other + sentence[end:], start, start + len(other))


def _parts(sense: Sense) -> list[str]:
    """The remarks stay, since "to move (sb)" is not "to move"."""
    return sense.text.lower().removeprefix("(literary) ").split("; ")


@cache
def _by_definition(standard: Standard, level: int) -> Mapping[str, list[str]]:
    found = defaultdict[str, list[str]](list)
    listed = hsk.levels(standard)
    for word, own_level in listed.items():
        is_erhua_form = word.endswith("儿") and word[:-1] in listed
        if own_level <= level and not is_erhua_form and cedict.is_listed(word):
            for part in (part for sense in senses_of(word)[:1] for part in _parts(sense)):
                found[part].append(word)
    return dict(found)
