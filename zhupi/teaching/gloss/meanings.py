"""Choosing the senses of a word that fit its sentence.

A multilingual encoder gives the word a vector in its sentence, and each English sense a vector of its own.
A sense's score adds their cosine to what the dictionary's order and the neighbouring words say of it.
"""

import logging
import math
import re
import threading
from collections.abc import Callable, Sequence
from functools import cache
from statistics import fmean
from typing import NamedTuple

import numpy as np

from zhupi.chinese import lexicon
from zhupi.chinese.senses import Sense, senses_of
from zhupi.complexity.text import WordContext
from zhupi.errors import ModelError

log = logging.getLogger(__name__)

DEFAULT_MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
NO_MODEL = "none"

Encode = Callable[[Sequence[WordContext]], np.ndarray]
"""Gives words their vectors in context, each of length 1."""

# A conditional logit, fitted on 314 model-labelled words from text that benchmarks/meanings.py leaves out.
_COSINE = 5.7
_LOG_RANK = -0.55
_USUAL_ENTRY = 0.7
_USUAL_SENSE = 0.7
_VERB_BY_TAG = 0.4
_VERB_BY_NEIGHBOURS = 1.3
_COUNTED_MEASURE_WORD = 2.1
_LONE_MEASURE_WORD = -1.7
_SECOND_WITHIN = 1.5
"""A second sense is shown if its score is this close to the best."""
_PLAINLY_COARSE = re.compile("黄色的?(?:网站|网页|录像|影片|视频|小说|书籍|读物|刊物|笑话|段子|内容)")
"""The encoder cannot tell where a coarse sense is meant: to it, the climax of a story is an orgasm."""

_VERB = re.compile(r"(?:\([^)]*\) )?to ")
_MEASURE = re.compile("classifier|measure word")
_COUNTING = re.compile("[0-9一二两三四五六七八九十百千几这那每]$")
_BEFORE_VERB = re.compile("[不没要能会想地去来再就也都们我你他她]$")
_AFTER_VERB = re.compile("[了着过到起一]")
_BEFORE_NOUN = re.compile("[的个些种]$")
_one_loader = threading.Lock()


class Use(NamedTuple):
    """A word in a sentence, with its dictionary form and the senses to choose from."""

    context: WordContext
    base: str
    senses: Sequence[Sense]

    @classmethod
    def of(cls, context: WordContext, base: str, reading: str | None, written: str | None = None) -> "Use":
        """Return the use of the word `base`, with its senses for that `reading`, as it is `written`.

        Coarse senses are among them only if the word has no others, or the words beside it leave no doubt.
        """
        senses = senses_of(base, written)
        own = [sense for sense in senses if sense.reading == reading] or senses
        is_coarse = _PLAINLY_COARSE.match(context.sentence, context.start) is not None
        return cls(context, base, [sense for sense in own if sense.is_coarse == is_coarse] or own)


def load_encoder(model: str, device: str) -> Encode | None:
    """Return the encoder `model`, which a process loads once.

    It is None for `none`, and with a warning if the default model cannot be had. Raises `ZhupiError` if
    another cannot be loaded.
    """
    with _one_loader:
        return None if model == NO_MODEL else _loaded(model, device)


@cache
def _loaded(model: str, device: str) -> Encode | None:
    from zhupi.models.hub import fetch

    try:
        fetch(model)
    except ModelError as error:
        if model != DEFAULT_MODEL:
            raise
        log.warning("The meanings are the commonest ones, and may not fit their sentences. %s", error)
        return None
    from zhupi.complexity.encoder.vectors import Encoder

    encoder = Encoder(model, [-1], device, ("fp32",))

    def encode(words: Sequence[WordContext]) -> np.ndarray:
        vectors = encoder(words)[:, 0]
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(min=1e-9)

    return encode


def fitting_senses(uses: Sequence[Use], encode: Encode | None) -> list[list[Sense]]:
    """Return the one or two senses that fit each of the `uses`, or without `encode` the commonest."""
    cosines = [[0.0] * len(use.senses) for use in uses]
    open_uses = {index: use for index, use in enumerate(uses) if use.senses[1:]}
    if encode and open_uses:
        texts = list({text for use in open_uses.values() for sense in use.senses for text in _forms(sense)})
        meant = dict(zip(texts, encode([WordContext(text, 0, len(text)) for text in texts]), strict=True))
        vectors = encode([use.context for use in open_uses.values()])
        for (index, use), vector in zip(open_uses.items(), vectors, strict=True):
            cosines[index] = [fmean(vector @ meant[text] for text in _forms(one)) for one in use.senses]
    return [
        _best(use, dict(zip(use.senses, own, strict=True))) for use, own in zip(uses, cosines, strict=True)
    ]


def _forms(sense: Sense) -> tuple[str, str]:
    """Return a sense with its remarks and without. They help, but "(of food) soft" would suit any meal."""
    return sense.text, re.sub(r" ?\([^)]*\) ?", " ", sense.text).strip() or sense.text


def _best(use: Use, cosines: dict[Sense, float]) -> list[Sense]:
    if not use.senses:
        return []
    scores = {sense: _COSINE * cosine + _prior(sense, use) for sense, cosine in cosines.items()}
    best, *others = sorted(scores, key=lambda sense: -scores[sense])
    close = (
        sense
        for sense in others
        if scores[sense] > scores[best] - _SECOND_WITHIN
        and not sense.is_unusual
        and not _repeats(sense, best)
    )
    second = next(close, None)
    return [best, second] if second else [best]


def _repeats(sense: Sense, other: Sense) -> bool:
    """usual_meanings.txt says more briefly what the dictionary says of measure words and particles."""
    if _MEASURE.search(sense.text) and _MEASURE.search(other.text):
        return True
    return sense.is_usual != other.is_usual and "(" in (sense.text if sense.is_usual else other.text)


def _prior(sense: Sense, use: Use) -> float:
    sentence, start, end = use.context
    before = sentence[max(start - 1, 0) : start]
    is_counted = bool(_COUNTING.match(before))
    score = (
        _LOG_RANK * math.log1p(sense.rank)
        + _USUAL_ENTRY * sense.is_usual_entry
        + _USUAL_SENSE * sense.is_usual
    )
    if _MEASURE.search(sense.text):
        score += _COUNTED_MEASURE_WORD if is_counted else _LONE_MEASURE_WORD
    if _VERB.match(sense.text):
        like_verb = bool(_BEFORE_VERB.match(before) or _AFTER_VERB.match(sentence, end))
        like_noun = is_counted or bool(_BEFORE_NOUN.match(before))
        score += _VERB_BY_NEIGHBOURS * (like_verb - like_noun)
        score += _VERB_BY_TAG * {"v": 1, "vn": 0, "vg": 0}.get(lexicon.tag(use.base) or "", -1)
    return score
