"""An essay's text, and what the models made of it."""

import logging
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from zhupi.chinese.text import is_hanzi
from zhupi.complexity.records import RatedWord, Rating
from zhupi.complexity.vocabulary import vocabulary
from zhupi.errors import InputError
from zhupi.gec.feedback.notes import Note
from zhupi.gec.records import Edit, apply_edits
from zhupi.teaching.reasons import REASONS, UNREADABLE, Caveat

log = logging.getLogger(__name__)

_ELEMENTARY = (1, 2, 3)
"""The HSK levels whose words are never listed. The rater takes some for hard, such as 饭馆."""


@dataclass(frozen=True)
class Essay:
    """One student's text, as it was read from `path`."""

    name: str
    """Unique in its class, and fit for a file's name."""
    path: Path
    text: str
    prose: str
    """What the models read: `text`, character for character, with its markup masked."""
    editable: bytes
    """1 for each character that an edit may remove or stand beside."""
    unread: Caveat | None = None
    """About the file's text that was not read, if there is any."""

    def warn(self) -> None:
        """Logs a warning if some of the file's text was not read."""
        if self.unread:
            log.warning("%s: %s", self.path, self.unread.detail)

    @property
    def characters(self) -> int:
        """The number of hanzi that the models read."""
        return sum(map(is_hanzi, self.prose))

    def allows(self, edit: Edit) -> bool:
        """Returns whether the edit keeps to the editable characters."""
        if edit.original:
            return all(self.editable[edit.start : edit.end])
        return any(self.editable[max(edit.start - 1, 0) : edit.start + 1])


@dataclass(frozen=True)
class Failure:
    """A file that could not be done, and why."""

    name: str
    path: Path
    reason: str
    code: str = UNREADABLE
    """A key of `REASONS`."""

    @classmethod
    def of(cls, name: str, path: Path, error: InputError) -> Self:
        """Returns an error as a failure, without the path that its message may begin with."""
        reason = str(error).removeprefix(str(path)).lstrip(":, ")
        return cls(name, path, reason, error.code if error.code in REASONS else UNREADABLE)

    def __str__(self) -> str:
        return f"{self.path}: {self.reason}"

    def warn(self) -> None:
        """Logs the failure as a warning."""
        log.warning("%s", self)


@dataclass(frozen=True)
class Remark:
    """A teacher's comment, with the span of the essay that it is on and its author, if any."""

    text: str
    start: int = 0
    end: int = 0
    author: str = ""


@dataclass(frozen=True)
class Feedback:
    """An essay with the notes on its edits, and its hard words."""

    essay: Essay
    notes: list[Note]
    words: list[RatedWord]
    """The medium and hard ones, at their places in the essay."""
    is_unvalidated: bool
    skipped_as: str | None = None
    """`Cantonese` or `Japanese`, if the essay or a sentence of it was left uncorrected as such."""
    accepted: frozenset[int] = frozenset()
    """The indices of the notes that a teacher has accepted or made."""
    remarks: Sequence[Remark] = ()
    closing: str = ""
    """The teacher's remark on the whole essay."""
    is_decided: bool = False
    """Whether it is the teacher's word to the student, and no longer a model's suggestion."""

    @classmethod
    def of(cls, essay: Essay, notes: list[Note], rating: Rating, protected: Iterable[str] = ()) -> Self:
        """Returns the feedback. Its words are real ones that the student wrote correctly.

        Args:
            essay: The essay.
            notes: The notes on its edits.
            rating: The words of the corrected text.
            protected: Names and terms that are no vocabulary.
        """
        edits = [note.edit for note in notes]
        hard = [word for word in rating.words if word.band != "easy" and word.hsk not in _ELEMENTARY]
        words = vocabulary(hard, apply_edits(essay.prose, edits), protected)
        return cls(essay, notes, list(_untouched(words, edits)), bool(rating.caveat))

    @property
    def caveats(self) -> list[Caveat]:
        """Why the review may cover less than the teacher expects."""
        caveats = [self.essay.unread] if self.essay.unread else []
        if self.skipped_as:
            caveats.append(Caveat("language", self.skipped_as))
        return caveats

    @property
    def edits(self) -> list[Edit]:
        """The edits, by whole word."""
        return [note.edit for note in self.notes]

    @property
    def types(self) -> Counter[str]:
        """The number of edits of each type."""
        return Counter(edit.type for edit in self.edits)

    def per_hundred(self, count: int) -> float:
        """Returns a count for every hundred hanzi of the essay."""
        return 100 * count / self.essay.characters

    @property
    def hardest(self) -> list[RatedWord]:
        """Each of the words once, the hardest first."""
        by_text = {word.word: word for word in sorted(self.words, key=lambda word: word.score)}
        return sorted(by_text.values(), key=lambda word: -word.score)


def _untouched(words: Iterable[RatedWord], edits: list[Edit]) -> Iterable[RatedWord]:
    """The words of the corrected text that the writer wrote so, with the original's offsets."""
    ahead = edits[::-1]
    shift = 0
    for word in words:
        while ahead and ahead[-1].start + shift + len(ahead[-1].replacement) <= word.start:
            passed = ahead.pop()
            shift += len(passed.replacement) - len(passed.original)
        if not ahead or word.end <= ahead[-1].start + shift:
            yield replace(word, start=word.start - shift, end=word.end - shift)
