"""What goes into rating, and what comes out."""

from dataclasses import dataclass
from typing import Any, Literal

Variety = Literal["mandarin", "cantonese"]
VarietyChoice = Literal["auto", "mandarin", "cantonese"]
Band = Literal["easy", "medium", "hard"]
Scale = Literal["zero-to-one", "fifths"]
"""What ratings of 1 and 5 become: 0 and 1, as the paper says, or 0.2 and 1, as its released data has it."""


@dataclass(frozen=True)
class Passage:
    text: str
    start: int | None = None
    end: int | None = None
    """The word to rate. Without one, every word is rated."""
    variety: Variety | None = None


@dataclass(frozen=True)
class WordFeatures:
    """Frequencies are on the Zipf scale: log10 of the occurrences in a billion words."""

    frequency: float
    """wordfreq's, which estimates an unlisted word from its parts."""
    listed_frequency: float
    """The same, but 0 for a word that is unlisted and is no plain phrase."""
    mean_character_frequency: float
    lowest_character_frequency: float
    length: int
    strokes: int
    simplified_strokes: int


@dataclass(frozen=True)
class RatedWord:
    """`text[start:end]` is `word`. Offsets count code points."""

    word: str
    start: int
    end: int
    score: float
    band: Band
    reading: str | None
    """Pinyin or Jyutping; None if a character has no known reading."""
    features: WordFeatures


@dataclass(frozen=True)
class RatingSummary:
    words: int
    mean_score: float | None
    easy: int
    medium: int
    hard: int


@dataclass(frozen=True)
class Rating:
    variety: Variety | None
    words: list[RatedWord]
    summary: RatingSummary | None
    hardest: list[str]
    """Up to five different words, the hardest first."""
    scale: Scale | None
    caveat: str | None = None
    """Set when the model saw no ratings of this variety."""
    error: str | None = None


def rescale(score: Any, source: Scale, target: Scale) -> Any:
    """Of a number or an array."""
    if source == target:
        return score
    return (4 * score + 1) / 5 if target == "fifths" else (5 * score - 1) / 4
