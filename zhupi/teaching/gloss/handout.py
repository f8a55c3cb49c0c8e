"""What a handout says: a passage's words, the new ones among them, and how much of it the class knows."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, replace
from hashlib import sha256
from typing import Literal, NamedTuple

from zhupi.chinese import cedict, hsk, pinyin
from zhupi.chinese.hsk import Standard
from zhupi.chinese.script import fold, is_traditional, to_traditional_like
from zhupi.chinese.senses import Sense
from zhupi.chinese.text import sentence_spans
from zhupi.complexity.records import Rating, Variety
from zhupi.complexity.text import WordContext
from zhupi.progress import stop_if_abandoned
from zhupi.teaching.gloss.levels import KNOWN, Levels
from zhupi.teaching.gloss.meanings import Encode, Use, fitting_senses
from zhupi.teaching.gloss.passage import Kind, Passage
from zhupi.teaching.gloss.synonyms import easier_words
from zhupi.teaching.gloss.words import Word, passage_words

Language = Literal["en", "zh"]

ENOUGH = 0.95
"""The share of a text's words that a reader needs to know to follow it."""
HARD_ONLY_FROM = 5
"""The level from which a Cantonese word of the band `medium` counts as known."""
_USES_READ = 3
"""How many of a word's occurrences have a say in its meaning."""
_CONTEXT = 150
"""The most characters of a sentence on each side of a word. A text may have no full stop."""


@dataclass(frozen=True)
class NewWord:
    """A line of the glossary.

    Attributes:
        word: The word as the passage writes it.
        reading: Its pinyin or Jyutping there, or None if that is unknown.
        level: Its HSK level, or None if the list lacks it. For Cantonese, its band.
        meaning: The English senses that it has there, or None.
        sentence: The first sentence in which it occurs.
        key: Names this line in any handout that has the same word in the same sentence.
        easier: Words of the same meaning that the class knows, in the passage's script.
        senses: All the senses that its meaning was chosen from.
    """

    word: str
    reading: str | None
    level: int | str | None
    meaning: str | None
    sentence: str
    key: str
    easier: Sequence[str] = ()
    senses: Sequence[str] = ()


class Piece(NamedTuple):
    """A stretch of a paragraph: a new word with its `reading` and its entry's `key`, or other text."""

    text: str
    reading: str | None = None
    key: str = ""


class Paragraph(NamedTuple):
    """A block of the passage, cut at its new words."""

    kind: Kind
    pieces: list[Piece]


@dataclass(frozen=True)
class Handout:
    """One passage, prepared for a class.

    Attributes:
        name: The passage's name.
        variety: Mandarin goes by HSK levels, and Cantonese by the rater's bands.
        is_traditional: Whether the passage is in traditional script.
        level: The class's level.
        standard: The HSK list.
        paragraphs: The passage. The first is its title, if it has one.
        glossary: Each new word once, in the order of the passage.
        names: The same for names, which are no vocabulary.
        levels: For each word of the passage but the names, the level from which it is known, or None.
        language: That of the headings and notes. The meanings are always in English.
    """

    name: str
    variety: Variety
    is_traditional: bool
    level: int
    standard: Standard
    paragraphs: list[Paragraph]
    glossary: list[NewWord]
    names: list[NewWord]
    levels: list[int | None]
    language: Language = "en"

    @property
    def title(self) -> str:
        """The passage's own title, or else its name."""
        kind, pieces = self.paragraphs[0]
        return "".join(piece.text for piece in pieces) if kind == "title" else self.name

    def coverage(self, level: int) -> float:
        """Return the share of the passage's running words that the class would know at `level`."""
        known = sum(own is not None and own <= level for own in self.levels)
        return known / len(self.levels) if self.levels else 1.0

    @property
    def level_needed(self) -> int | None:
        """The lowest level at which the class would know 95% of the words, or None if none is enough."""
        return next((n for n in range(1, hsk.highest(self.standard) + 1) if self.coverage(n) >= ENOUGH), None)


class _Word(NamedTuple):
    start: int
    end: int
    simplified: str
    base: str
    reading: str | None
    is_name: bool
    known_from: int | None


class _Occurrence(NamedTuple):
    word: _Word
    sentence_start: int
    sentence_end: int

    def entry(self, text: str, reading: str | None, level: int | str | None, meaning: str | None) -> NewWord:
        written = text[self.word.start : self.word.end]
        sentence = text[self.sentence_start : self.sentence_end].strip()
        key = sha256(f"{written} {reading} {sentence}".encode()).hexdigest()[:12]
        return NewWord(written, reading, level, meaning, sentence, key)


_Describe = Callable[[Sequence[Sequence[_Occurrence]]], list[NewWord]]
"""Gives an entry for each word, from its first occurrences."""


def mandarin_handout(
    passage: Passage, level: int, standard: Standard, known: Set[str], encode: Encode | None = None
) -> Handout:
    """Return the handout of a Mandarin `passage`, for a class at `level` that also knows `known`.

    `encode` chooses the meanings that fit. Without it, they are the commonest.
    """
    levels = Levels(standard, known)
    text = passage.text
    folded = _folded(text)
    traditional = is_traditional(text)

    def use_of(occurrence: _Occurrence) -> Use:
        word, start, end = occurrence
        context = WordContext(folded[start:end], word.start - start, word.end - start)
        if word.base == word.simplified:
            return Use.of(context, word.base, word.reading, text[word.start : word.end])
        return Use.of(context, word.base, _base_reading(word))

    def describe(found: Sequence[Sequence[_Occurrence]]) -> list[NewWord]:
        uses = [list(map(use_of, occurrences)) for occurrences in found]
        fitting = iter(fitting_senses([use for own in uses for use in own], encode))
        shown = [_shown([next(fitting) for _ in own]) for own in uses]
        chosen = [(own[0], senses[0]) for own, senses in zip(uses, shown, strict=True) if senses]
        easier = iter(easier_words(chosen, level, standard, encode))
        entries = []
        for (first, *_), (use, *_), senses in zip(found, uses, shown, strict=True):
            word = first.word
            own_level = hsk.level(word.simplified, standard) or hsk.level(word.base, standard)
            others = next(easier) if senses else []
            entries.append(
                replace(
                    first.entry(text, word.reading, own_level, _meaning(senses)),
                    easier=[to_traditional_like(other, text) for other in others] if traditional else others,
                    senses=[sense.text for sense in use.senses],
                )
            )
        return entries

    def describe_names(found: Sequence[Sequence[_Occurrence]]) -> list[NewWord]:
        entries = []
        for first, *_ in found:
            name = first.word
            reading = name.reading and pinyin.spelt_as_name(name.simplified, name.reading)
            entries.append(first.entry(text, reading, None, cedict.name_meaning(name.base)))
        return entries

    unlisted = {word for word in known if not cedict.is_listed(word)}
    read = (_as_written(word, text) for word in passage_words(folded, unlisted))
    words = [part for word in read for part in _graded(word, levels, known)]
    return _handout(passage, "mandarin", level, standard, words, describe, describe_names)


def cantonese_handout(
    passage: Passage, level: int, standard: Standard, known: Set[str], rate: Callable[[str], Rating]
) -> Handout:
    """Return the handout of a Cantonese `passage`, whose words `rate` puts into bands."""
    text = passage.text
    folded = _folded(text)
    rated = {word.start: word for word in rate(text).words}
    known_from = {"easy": 1, "medium": HARD_ONLY_FROM, "hard": None}

    def describe(found: Sequence[Sequence[_Occurrence]]) -> list[NewWord]:
        firsts = ((first, rated[first.word.start]) for first, *_ in found)
        return [first.entry(text, word.reading, word.band, word.meaning) for first, word in firsts]

    words = []
    for word in rated.values():
        simplified = folded[word.start : word.end]
        is_name = word.is_name and simplified not in known
        own = KNOWN if simplified in known else known_from[word.band]
        words.append(_Word(word.start, word.end, simplified, simplified, word.reading, is_name, own))
    return _handout(passage, "cantonese", level, standard, words, describe, describe)


def _as_written(word: Word, text: str) -> Word:
    """Return the `word` with the reading that its traditional spelling settles: 發 is fā, but 髮 is fà."""
    written = text[word.start : word.end]
    if written == word.text or word.is_name:
        return word
    own = [entry.syllables for entry in cedict.entries(word.text) if entry.traditional == written]
    return (
        word._replace(syllables=own[0]) if len(set(own)) == 1 and len(own[0]) == len(written) == 1 else word
    )


def _base_reading(word: _Word) -> str | None:
    """Return the reading of a doubled or erhua `word`'s base form, which begins as its own does."""
    readings = cedict.readings(word.base)
    fitting = (one for one in readings if (word.reading or "").startswith(one.split()[0]))
    return next(fitting, None)


def _shown(fitting: Sequence[Sequence[Sense]]) -> Sequence[Sense]:
    """Return the senses of a word's first occurrence, unless a later one needs the second place."""
    first, *later = fitting
    other = next((senses[0] for senses in later if senses and set(senses).isdisjoint(first)), None)
    return [first[0], other] if first and other else first


def _meaning(senses: Sequence[Sense]) -> str | None:
    """Return the `senses` as one line. Of two senses, each keeps its first two wordings."""
    wordings = (cedict.wordings(cedict.shortened([sense.text]) or "") for sense in senses)
    most = 2 if senses[1:] else None
    return "; ".join(dict.fromkeys(one for own in wordings for one in own[:most])) or None


def _folded(text: str) -> str:
    return "\n".join(map(fold, text.split("\n")))


def _graded(word: Word, levels: Levels, known: Set[str]) -> Iterator[_Word]:
    """Yield the word or, if it is a phrase such as 孩子们 or 环境保护, the words that it is made of."""
    stop_if_abandoned()
    is_name = word.is_name and word.text not in known
    parts = (word.text,) if is_name else levels.parts(word.base)
    if "".join(parts) != word.text or all(len(part) == 1 for part in parts):
        reading = pinyin.spelt(word.syllables)
        known_from = min(
            (level for level in map(levels.of, (word.text, word.base)) if level is not None), default=None
        )
        yield _Word(word.start, word.end, word.text, word.base, reading, is_name, known_from)
        return
    start = 0
    for part in parts:
        end = start + len(part)
        reading = pinyin.spelt(word.syllables[start:end])
        yield _Word(word.start + start, word.start + end, part, part, reading, is_name, levels.of(part))
        start = end


def _handout(
    passage: Passage,
    variety: Variety,
    level: int,
    standard: Standard,
    words: Sequence[_Word],
    describe: _Describe,
    describe_names: _Describe,
) -> Handout:
    text = passage.text
    new = [
        word for word in words if not word.is_name and (word.known_from is None or word.known_from > level)
    ]
    occurrences = _first_occurrences(new, text)
    glossary = describe(list(occurrences.values()))
    keys = {same: entry.key for same, entry in zip(occurrences, glossary, strict=True)}
    names = _first_occurrences([word for word in words if word.is_name], text)
    return Handout(
        passage.name,
        variety,
        is_traditional(text),
        level,
        standard,
        list(_paragraphs(passage, new, keys)),
        glossary,
        describe_names(list(names.values())),
        [word.known_from for word in words if not word.is_name],
    )


def _first_occurrences(words: Sequence[_Word], text: str) -> dict[tuple[str, str | None], list[_Occurrence]]:
    """Return the first few occurrences of each word with each of its readings."""
    sentences = sentence_spans(text)
    found = defaultdict[tuple[str, str | None], list[_Occurrence]](list)
    for word in words:
        stop_if_abandoned()
        own = found[word.simplified, word.reading]
        if len(own) < _USES_READ:
            start, end = sentences[bisect_right(sentences, word.start, key=lambda span: span[1])]
            own.append(_Occurrence(word, max(start, word.start - _CONTEXT), min(end, word.end + _CONTEXT)))
    return found


def _paragraphs(
    passage: Passage, new: Sequence[_Word], keys: Mapping[tuple[str, str | None], str]
) -> Iterator[Paragraph]:
    ahead = list(reversed(new))
    offset = 0
    for kind, text in passage.blocks:
        pieces = []
        position = 0
        while ahead and ahead[-1].start < offset + len(text):
            word = ahead.pop()
            start, end = word.start - offset, word.end - offset
            key = keys[word.simplified, word.reading]
            pieces += [Piece(text[position:start]), Piece(text[start:end], word.reading, key)]
            position = end
        yield Paragraph(kind, [piece for piece in [*pieces, Piece(text[position:])] if piece.text])
        offset += len(text) + 1
