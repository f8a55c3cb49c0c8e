"""The records that rating takes and returns."""

from dataclasses import dataclass
from typing import Any, Literal

from zhupi.chinese.languages import Variety as Variety

VarietyChoice = Literal["auto", "mandarin", "cantonese"]
Band = Literal["easy", "medium", "hard"]
Scale = Literal["zero-to-one", "fifths"]
"""What ratings of 1 and 5 become: 0 and 1, as the paper says, or 0.2 and 1, as its released data has it."""


@dataclass(frozen=True)
class Passage:
    """A text to rate.

    Attributes:
        text: The whole text.
        start: Where the word to rate begins, or None to rate every word.
        end: Where that word ends.
        variety: The text's variety, or None to detect it.
    """

    text: str
    start: int | None = None
    end: int | None = None
    variety: Variety | None = None


@dataclass(frozen=True)
class WordFeatures:
    """What a word is scored by, apart from its context.

    Frequencies are on the Zipf scale: log10 of the occurrences in a billion words.

    Attributes:
        frequency: The word's frequency, estimated from its parts if it is not listed.
        listed_frequency: The same, but 0 for an unlisted word that is not a simple phrase either.
        mean_character_frequency: The mean frequency of its characters.
        lowest_character_frequency: The frequency of its rarest character.
        length: The number of characters.
        strokes: The number of strokes, as the word is written.
        simplified_strokes: The number of strokes in simplified script.
    """

    frequency: float
    listed_frequency: float
    mean_character_frequency: float
    lowest_character_frequency: float
    length: int
    strokes: int
    simplified_strokes: int


@dataclass(frozen=True)
class RatedWord:
    """One word of a text, with its score.

    Attributes:
        word: The word as it is written, which equals `text[start:end]`.
        start: Where it begins, in code points from 0.
        end: Where it ends.
        score: Its complexity on the model's scale. Higher is harder.
        band: `easy`, `medium` or `hard`. Among all the words of a text, a name is `easy` whatever its score.
        reading: Its pinyin in this sentence, or its Jyutping; None if a character has no known reading.
        features: Its frequencies, length and strokes.
        hsk: Its level in the 2025 HSK syllabus, where 7 stands for 7 to 9; None if unlisted or Cantonese.
        meaning: Its first English senses in CC-CEDICT; None if that lacks it.
        is_name: Whether it seems to be the name of a person, a place or the like.
    """

    word: str
    start: int
    end: int
    score: float
    band: Band
    reading: str | None
    features: WordFeatures
    hsk: int | None = None
    meaning: str | None = None
    is_name: bool = False


@dataclass(frozen=True)
class RatingSummary:
    """Totals over the rated words of one text.

    Attributes:
        words: How many words were rated.
        mean_score: Their mean score; None if there are none.
        easy: How many are in the band `easy`.
        medium: How many are in the band `medium`.
        hard: How many are in the band `hard`.
    """

    words: int
    mean_score: float | None
    easy: int
    medium: int
    hard: int


@dataclass(frozen=True)
class Rating:
    """The result of rating one text.

    Attributes:
        variety: The variety that was given or detected; None for a rejected row.
        words: The rated words, in the order of the text.
        summary: Totals over those words; None for a rejected row.
        hardest: Up to five different words, the hardest first, without names.
        scale: The scale of the scores, `zero-to-one` or `fifths`; None for a rejected row.
        caveat: A warning if the text is Japanese or the model saw no ratings of this variety, or None.
        error: Why the row was rejected, or None.
    """

    variety: Variety | None
    words: list[RatedWord]
    summary: RatingSummary | None
    hardest: list[str]
    scale: Scale | None
    caveat: str | None = None
    error: str | None = None


def rescale(score: Any, source: Scale, target: Scale) -> Any:
    """Convert `score`, a number or an array, from the scale `source` to the scale `target`."""
    if source == target:
        return score
    return (4 * score + 1) / 5 if target == "fifths" else (5 * score - 1) / 4
