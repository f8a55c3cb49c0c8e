"""Finding a passage's variety and its words, with their spans, readings and features. It needs no encoder."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import pairwise
from statistics import fmean
from types import ModuleType
from typing import NamedTuple

from zhupi.chinese import cantonese, cedict, hsk, mandarin, names
from zhupi.chinese.languages import variety_of
from zhupi.chinese.lexicon import longest_matches
from zhupi.chinese.script import HANZI_RUN, fold, normalized
from zhupi.complexity.entries import Entry, ReadSentence
from zhupi.complexity.records import Passage, Variety, WordFeatures
from zhupi.complexity.text import WordContext, context_spans, count_strokes

_LANGUAGES: Mapping[Variety, ModuleType] = {"mandarin": mandarin, "cantonese": cantonese}
# The Zipf frequencies from which a part of a segment can stand alone.
_FAMILIAR_CHARACTER = 4.3
_FAMILIAR_WORD = 3.5
_FUNCTION_WORD = 6.0
_SET_PHRASE = 4.5
"""From this frequency, a phrase such as 很快 is as good as a word."""
_GRAMMAR = names.NOT_IN_NAMES | frozenset("里上下中进出起回住完掉于往成一两几")
"""One of these, if no dictionary joins it to its neighbour, is a word of its own."""


class Word(NamedTuple):
    """A word as it is written in a passage, with everything about it that needs no encoder."""

    text: str
    start: int
    end: int
    entry: Entry
    features: WordFeatures
    context: WordContext
    """The word in its folded sentence, which is what the encoder reads."""


def find_words(passage: Passage) -> tuple[Variety, list[Word]]:
    """Return the passage's variety, and either the word that it names or all its words."""
    sentences = [(start, passage.text[start:end]) for start, end in _sentence_spans(passage)]
    folded = [fold(sentence) for _, sentence in sentences]
    is_whole = passage.start is None
    variety = passage.variety or variety_of("\n".join(folded) if is_whole else fold(passage.text))
    words = []
    for (offset, written), simplified in zip(sentences, folded, strict=True):
        ordinary = normalized(written)
        spelt = _LANGUAGES[variety].spell(ordinary, simplified)
        sentence = ReadSentence(simplified, spelt, variety)
        if passage.start is None or passage.end is None:
            spans = list(_word_spans(sentence))
        else:
            spans = [(passage.start - offset, passage.end - offset)]
        for start, end in spans:
            features = _features(ordinary[start:end], simplified[start:end], variety)
            entry = sentence.entry(start, end)
            context = WordContext(simplified, start, end)
            words.append(Word(written[start:end], offset + start, offset + end, entry, features, context))
    return variety, words


def entries_of(text: str, variety: Variety, spans: Sequence[tuple[int, int]]) -> list[Entry]:
    """Return the entry of the word at each of the `spans` of `text`, as `find_words` would give it."""
    entries = []
    read = dict[tuple[int, int], ReadSentence]()
    sentences = list(context_spans(text))
    for start, end in spans:
        first = bisect_right(sentences, start, key=lambda span: span[1])
        last = bisect_left(sentences, end, key=lambda span: span[0]) - 1
        left = min(start, sentences[first][0])
        right = max(end, sentences[last][1])
        if (left, right) not in read:
            folded = fold(written := normalized(text[left:right]))
            read[left, right] = ReadSentence(folded, _LANGUAGES[variety].spell(written, folded), variety)
        entries.append(read[left, right].entry(start - left, end - left))
    return entries


def _sentence_spans(passage: Passage) -> list[tuple[int, int]]:
    """Return the spans of all sentences or, if a word is given, the one span of those that it touches."""
    spans = list(context_spans(passage.text))
    start = passage.start
    end = passage.end
    if start is None or end is None:
        return spans
    touched = [edge for span in spans if span[0] < end and start < span[1] for edge in span]
    return [(min(start, *touched), max(end, *touched))]


def _word_spans(sentence: ReadSentence) -> Iterator[tuple[int, int]]:
    folded = sentence.folded
    variety = sentence.variety
    for run in HANZI_RUN.finditer(sentence.spelt):
        cuts = [run.start()]
        for segment in _LANGUAGES[variety].segment(run[0]):
            for part in _parts(folded[cuts[-1] : cuts[-1] + len(segment)], variety):
                cuts.append(cuts[-1] + len(part))
        yield from pairwise(_mended(cuts, sentence) if variety == "mandarin" else cuts)


def _mended(cuts: list[int], sentence: ReadSentence) -> list[int]:
    """Part the words that jieba has glued together, as in 锅里 and 倔强地, and make each name one word."""
    mended = set(cuts)
    for start, end in pairwise(cuts):
        segment = sentence.folded[start:end]
        if not segment[1:] or cedict.is_listed(segment) or hsk.is_listed(segment):
            continue
        if mandarin.listed_frequency(segment) >= _SET_PHRASE:
            continue
        words = sentence.words_in(start, end)
        lone = [word.text for word in words if not word.text[1:]]
        if not _GRAMMAR.isdisjoint(lone) or _is_unlisted_phrase(segment, lone):
            mended.update(max(word.start, start) for word in words)
    for word in sentence.words_in(cuts[0], cuts[-1]):
        if word.is_name and cuts[0] <= word.start and word.end <= cuts[-1]:
            mended.difference_update(range(word.start, word.end))
            mended.update([word.start, word.end])
    return sorted(mended)


def _is_unlisted_phrase(segment: str, lone: Sequence[str]) -> bool:
    """A frequent segment may be a new word, and one with a rare `lone` character a term, as 钼铅矿 is."""
    familiar = (
        hsk.is_listed(char) or mandarin.listed_frequency(char) >= _FAMILIAR_CHARACTER for char in lone
    )
    return mandarin.listed_frequency(segment) < _FAMILIAR_WORD and all(familiar)


@lru_cache(maxsize=1 << 16)
def _parts(segment: str, variety: Variety) -> tuple[str, ...]:
    """Split a segment such as 今天天气 or 緊飯 into its everyday words, as it would rate as hard."""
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
    """Return whether `word` is one familiar word among function words, such as 不客气.

    The word lists hold only the parts of such a phrase.
    """
    listed = _LANGUAGES[variety].listed_frequency
    parts = map(listed, longest_matches(word, lambda part: listed(part) >= _FAMILIAR_WORD))
    rarest, *others = sorted(parts)
    return rarest >= _FAMILIAR_WORD and all(other >= _FUNCTION_WORD for other in others)


@lru_cache(maxsize=1 << 16)
def _features(written: str, folded: str, variety: Variety) -> WordFeatures:
    language = _LANGUAGES[variety]
    characters = [language.character_frequency(char) for char in "".join(HANZI_RUN.findall(folded))]
    frequency = language.frequency(folded)
    return WordFeatures(
        frequency=frequency,
        listed_frequency=language.listed_frequency(folded) or _is_phrase(folded, variety) * frequency,
        mean_character_frequency=round(fmean(characters), 2),
        lowest_character_frequency=min(characters),
        length=len(written),
        strokes=count_strokes(written),
        simplified_strokes=count_strokes(folded),
    )
