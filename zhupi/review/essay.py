"""An essay's text, and what the models made of it."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from zhupi.complexity.records import RatedWord, Rating
from zhupi.gec.records import Edit
from zhupi.gec.tokens import is_hanzi


@dataclass(frozen=True)
class Essay:
    name: str
    """Unique in its class, and fit for a file's name."""
    path: Path
    text: str
    prose: str
    """What the models read: `text`, character for character, with its markup masked."""
    editable: bytes
    """1 for each character that an edit may remove or stand beside."""

    @property
    def characters(self) -> int:
        return sum(map(is_hanzi, self.prose))

    def allows(self, edit: Edit) -> bool:
        if edit.original:
            return all(self.editable[edit.start : edit.end])
        return any(self.editable[max(edit.start - 1, 0) : edit.start + 1])


@dataclass(frozen=True)
class Failure:
    name: str
    path: Path
    reason: str


@dataclass(frozen=True)
class Feedback:
    essay: Essay
    edits: list[Edit]
    words: list[RatedWord]
    """The medium and hard ones, at their places in the essay."""
    is_unvalidated: bool

    @classmethod
    def of(cls, essay: Essay, edits: list[Edit], rating: Rating) -> Self:
        """`rating` is of the corrected text, as a misspelling would count as a hard word."""
        words = [word for word in rating.words if word.band != "easy"]
        return cls(essay, edits, list(_untouched(words, edits)), bool(rating.caveat))

    @property
    def types(self) -> Counter[str]:
        return Counter(edit.type for edit in self.edits)

    def per_hundred(self, count: int) -> float:
        return 100 * count / self.essay.characters

    @property
    def hardest(self) -> list[RatedWord]:
        """Each word once."""
        by_text = {word.word: word for word in sorted(self.words, key=lambda word: word.score)}
        return sorted(by_text.values(), key=lambda word: -word.score)


def _untouched(words: Iterable[RatedWord], edits: list[Edit]) -> Iterable[RatedWord]:
    """The words of the corrected text that the writer wrote so, with the original's offsets."""
    ahead, shift = edits[::-1], 0
    for word in words:
        while ahead and ahead[-1].start + shift + len(ahead[-1].replacement) <= word.start:
            passed = ahead.pop()
            shift += len(passed.replacement) - len(passed.original)
        if not ahead or word.end <= ahead[-1].start + shift:
            yield replace(word, start=word.start - shift, end=word.end - shift)
