"""From a passage to its words, with all that needs no encoder: spans, readings and features."""

from collections.abc import Iterator, Mapping
from functools import lru_cache
from statistics import fmean
from types import ModuleType
from typing import NamedTuple

from zhupi.complexity import cantonese, mandarin
from zhupi.complexity.records import Passage, Variety, WordFeatures
from zhupi.complexity.strokes import count_strokes
from zhupi.complexity.text import HANZI_RUN, Place, fold, longest_matches, sentence_spans
from zhupi.complexity.variety import detect

_LANGUAGES: Mapping[Variety, ModuleType] = {"mandarin": mandarin, "cantonese": cantonese}
_FAMILIAR_CHARACTER, _FAMILIAR_WORD = 4.3, 3.5
"""The Zipf frequencies from which a part of a segment can stand alone."""
_FUNCTION_WORD = 6.0


class Word(NamedTuple):
    text: str
    start: int
    end: int
    reading: str | None
    features: WordFeatures
    place: Place
    """In its folded sentence, which is what the encoder reads."""


def find_words(passage: Passage) -> tuple[Variety, list[Word]]:
    sentences = [(start, passage.text[start:end]) for start, end in _sentence_spans(passage)]
    folded = [fold(sentence) for _, sentence in sentences]
    is_whole = passage.start is None
    variety = passage.variety or detect("\n".join(folded) if is_whole else fold(passage.text))
    words = []
    for (offset, written), simplified in zip(sentences, folded, strict=True):
        spelt = _LANGUAGES[variety].spell(written, simplified)
        if passage.start is None or passage.end is None:
            spans = list(_word_spans(spelt, simplified, variety))
        else:
            spans = [(passage.start - offset, passage.end - offset)]
        for start, end in spans:
            described = _describe(written[start:end], simplified[start:end], spelt[start:end], variety)
            place = Place(simplified, start, end)
            words.append(Word(written[start:end], offset + start, offset + end, *described, place))
    return variety, words


def _sentence_spans(passage: Passage) -> list[tuple[int, int]]:
    """All of them, or the one stretch that holds the given word."""
    spans, start, end = list(sentence_spans(passage.text)), passage.start, passage.end
    if start is None or end is None:
        return spans
    touched = [edge for span in spans if span[0] < end and start < span[1] for edge in span]
    return [(min(start, *touched), max(end, *touched))]


def _word_spans(spelt: str, folded: str, variety: Variety) -> Iterator[tuple[int, int]]:
    for run in HANZI_RUN.finditer(spelt):
        start = run.start()
        for segment in _LANGUAGES[variety].segment(run[0]):
            for part in _parts(folded[start : start + len(segment)], variety):
                yield start, start + len(part)
                start += len(part)


@lru_cache(maxsize=1 << 16)
def _parts(segment: str, variety: Variety) -> tuple[str, ...]:
    """Segmenters glue everyday words together, as in 今天天气 and 緊飯, which would then rate as hard."""
    listed = _LANGUAGES[variety].listed_frequency
    # Both of Mandarin's lists hold phrases such as 很着急, as rare words.
    if variety == "mandarin" and segment[0] == "很" and len(segment) > 2 and listed(segment[1:]):
        return segment[0], segment[1:]
    if listed(segment):
        return (segment,)
    # jieba's unlisted words are often names and terms. pycantonese's seldom are words at all.
    if variety == "cantonese":
        return tuple(longest_matches(segment, lambda word: listed(word) > 0))
    parts = tuple(longest_matches(segment, lambda word: listed(word) >= _FAMILIAR_WORD))
    return parts if all(part[1:] or listed(part) >= _FAMILIAR_CHARACTER for part in parts) else (segment,)


def _is_phrase(word: str, variety: Variety) -> bool:
    """One familiar word among function words, as in 不客气. The lists hold its parts instead."""
    listed = _LANGUAGES[variety].listed_frequency
    parts = map(listed, longest_matches(word, lambda part: listed(part) >= _FAMILIAR_WORD))
    rarest, *others = sorted(parts)
    return rarest >= _FAMILIAR_WORD and all(other >= _FUNCTION_WORD for other in others)


@lru_cache(maxsize=1 << 16)
def _describe(written: str, folded: str, spelt: str, variety: Variety) -> tuple[str | None, WordFeatures]:
    language = _LANGUAGES[variety]
    characters = [language.character_frequency(char) for char in "".join(HANZI_RUN.findall(folded))]
    frequency = language.frequency(folded)
    return language.reading(spelt), WordFeatures(
        frequency=frequency,
        listed_frequency=language.listed_frequency(folded) or _is_phrase(folded, variety) * frequency,
        mean_character_frequency=round(fmean(characters), 2),
        lowest_character_frequency=min(characters),
        length=len(written),
        strokes=count_strokes(written),
        simplified_strokes=count_strokes(folded),
    )
