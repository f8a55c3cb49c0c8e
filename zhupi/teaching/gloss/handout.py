"""What a handout says: a passage's words, the new ones among them, and how much of it the class knows."""

from collections.abc import Callable, Iterator, Sequence, Set
from dataclasses import dataclass
from typing import NamedTuple

from zhupi.chinese import cedict, hsk, pinyin
from zhupi.chinese.hsk import Standard
from zhupi.chinese.script import fold, is_traditional, to_traditional_like
from zhupi.chinese.text import sentence_spans
from zhupi.complexity.records import Rating, Variety
from zhupi.progress import stop_if_abandoned
from zhupi.teaching.gloss.levels import KNOWN, Levels
from zhupi.teaching.gloss.passage import Kind, Passage
from zhupi.teaching.gloss.synonyms import easier_words

ENOUGH = 0.95
"""The share of a text's words that a reader needs to know to follow it."""
HARD_ONLY_FROM = 5
"""The level from which a Cantonese word of the band `medium` counts as known."""


@dataclass(frozen=True)
class NewWord:
    """A line of the glossary.

    Attributes:
        word: The word as the passage writes it.
        reading: Its pinyin or Jyutping there, or None if that is unknown.
        level: Its HSK level, or None if the list lacks it. For Cantonese, its band.
        meaning: Its first English senses, or None.
        sentence: The first sentence in which it occurs.
        easier: Words of like meaning that the class knows, in the passage's script.
    """

    word: str
    reading: str | None
    level: int | str | None
    meaning: str | None
    sentence: str
    easier: Sequence[str] = ()


class Piece(NamedTuple):
    """A stretch of a paragraph: a new word with its `reading`, or other text with None."""

    text: str
    reading: str | None = None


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
    reading: str | None
    is_name: bool
    known_from: int | None


def mandarin_handout(passage: Passage, level: int, standard: Standard, known: Set[str]) -> Handout:
    """Return the handout of a Mandarin `passage`, for a class at `level` that also knows `known`."""
    levels = Levels(standard, known)
    text = passage.text
    unlisted = {word for word in known if not cedict.is_listed(word)}

    def describe(word: _Word, sentence: str) -> NewWord:
        written = text[word.start : word.end]
        if word.is_name:
            reading = word.reading and pinyin.spelt_as_name(word.simplified, word.reading)
            return NewWord(written, reading, None, cedict.name_meaning(word.simplified), sentence)
        easier = easier_words(word.simplified, word.reading, level, standard)
        return NewWord(
            written,
            word.reading,
            hsk.level(word.simplified, standard),
            cedict.meaning(word.simplified, word.reading, written),
            sentence,
            [to_traditional_like(other, text) for other in easier] if traditional else easier,
        )

    traditional = is_traditional(text)
    words = [
        word for read in pinyin.read_words(_folded(text), unlisted) for word in _graded(read, levels, known)
    ]
    return _handout(passage, "mandarin", level, standard, words, describe)


def cantonese_handout(
    passage: Passage, level: int, standard: Standard, known: Set[str], rate: Callable[[str], Rating]
) -> Handout:
    """Return the handout of a Cantonese `passage`, whose words `rate` puts into bands."""
    text = passage.text
    folded = _folded(text)
    rated = {word.start: word for word in rate(text).words}
    known_from = {"easy": 1, "medium": HARD_ONLY_FROM, "hard": None}

    def describe(word: _Word, sentence: str) -> NewWord:
        found = rated[word.start]
        return NewWord(found.word, found.reading, found.band, found.meaning, sentence)

    words = []
    for word in rated.values():
        is_known = (simplified := folded[word.start : word.end]) in known
        own = KNOWN if is_known else known_from[word.band]
        words.append(
            _Word(word.start, word.end, simplified, word.reading, word.is_name and not is_known, own)
        )
    return _handout(passage, "cantonese", level, standard, words, describe)


def _folded(text: str) -> str:
    return "\n".join(map(fold, text.split("\n")))


def _graded(word: pinyin.ReadWord, levels: Levels, known: Set[str]) -> Iterator[_Word]:
    """Yield the word or, if it is a phrase such as 孩子们 or 环境保护, the words that it is made of."""
    stop_if_abandoned()
    is_name = word.is_name and word.text not in known
    parts = (word.text,) if is_name else levels.parts(word.text)
    if "".join(parts) != word.text or all(len(part) == 1 for part in parts):
        parts = (word.text,)
    start = 0
    for part in parts:
        end = start + len(part)
        reading = pinyin.spelt(word.syllables[start:end])
        yield _Word(word.start + start, word.start + end, part, reading, is_name, levels.of(part))
        start = end


def _handout(
    passage: Passage,
    variety: Variety,
    level: int,
    standard: Standard,
    words: Sequence[_Word],
    describe: Callable[[_Word, str], NewWord],
) -> Handout:
    text = passage.text
    new = [
        word for word in words if not word.is_name and (word.known_from is None or word.known_from > level)
    ]
    names = [word for word in words if word.is_name and len(word.simplified) > 1]
    return Handout(
        passage.name,
        variety,
        is_traditional(text),
        level,
        standard,
        list(_paragraphs(passage, new)),
        [describe(*found) for found in _first_occurrences(new, text)],
        [describe(*found) for found in _first_occurrences(names, text)],
        [word.known_from for word in words if not word.is_name],
    )


def _first_occurrences(words: Sequence[_Word], text: str) -> Iterator[tuple[_Word, str]]:
    """Yield each word once for each of its readings, with its sentence."""
    sentences = iter(sentence_spans(text))
    start = end = 0
    seen = set()
    for word in words:
        stop_if_abandoned()
        while end <= word.start:
            start, end = next(sentences)
        if (word.simplified, word.reading) not in seen:
            seen.add((word.simplified, word.reading))
            # A spreadsheet's cell is limited, and a text may have no full stop.
            yield word, text[max(start, word.start - 150) : min(end, word.end + 150)].strip()


def _paragraphs(passage: Passage, new: Sequence[_Word]) -> Iterator[Paragraph]:
    ahead = list(reversed(new))
    offset = 0
    for kind, text in passage.blocks:
        pieces = []
        position = 0
        while ahead and ahead[-1].start < offset + len(text):
            word = ahead.pop()
            start, end = word.start - offset, word.end - offset
            pieces += [Piece(text[position:start]), Piece(text[start:end], word.reading)]
            position = end
        yield Paragraph(kind, [piece for piece in [*pieces, Piece(text[position:])] if piece.text])
        offset += len(text) + 1
