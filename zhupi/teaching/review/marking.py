"""An essay with its teacher's decisions, as the web page keeps it and sends it back."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from pathlib import Path
from typing import Self

from zhupi.chinese.text import has_hanzi
from zhupi.complexity.records import RatedWord
from zhupi.gec.correct.edits import as_edit
from zhupi.gec.correct.refine import Change
from zhupi.gec.feedback.categories import categorized
from zhupi.gec.feedback.explanations import Language
from zhupi.gec.feedback.notes import Note, notes
from zhupi.gec.feedback.words import narrowed
from zhupi.gec.records import Category, Correction, Edit, apply_edits
from zhupi.teaching.documents import NOT_XML
from zhupi.teaching.essay import Essay, Feedback, Remark
from zhupi.teaching.reasons import REASONS, Caveat

_LOCKED = re.compile(b"\0+")


@dataclass(frozen=True)
class Mark:
    """A suggestion that was not rejected, or a correction of the teacher's own.

    Attributes:
        is_accepted: Whether the teacher has accepted or made it.
        comment: The teacher's words, which stand in place of its note.
    """

    start: int
    end: int
    replacement: str
    confidence: float = 1.0
    category: Category = "other"
    rule: str | None = None
    is_accepted: bool = False
    comment: str = ""

    def edit(self, text: str) -> Edit:
        """Returns the change that it makes to `text`, without the characters that stay."""
        whole = as_edit(Change(self.start, self.end, self.replacement, self.confidence), text)
        return narrowed(replace(whole, category=self.category, rule=self.rule))


@dataclass(frozen=True)
class Marking:
    """What a `Feedback` is made from, in any language. Its fields mean what those of that and `Essay` do.

    Attributes:
        locked: The spans that are not editable.
        caveats: Keys of `REASONS`.

    Raises:
        ValueError: If its parts do not fit its text.
    """

    name: str
    path: str
    text: str
    prose: str
    locked: list[tuple[int, int]] = field(default_factory=list)
    caveats: list[str] = field(default_factory=list)
    words: list[RatedWord] = field(default_factory=list)
    is_unvalidated: bool = False
    marks: list[Mark] = field(default_factory=list)
    remarks: list[Remark] = field(default_factory=list)
    closing: str = ""
    is_decided: bool = False

    def __post_init__(self) -> None:
        if len(self.prose) != len(self.text) or not has_hanzi(self.prose):
            raise ValueError("its prose is not that of its text")
        marks = [(mark.start, mark.end) for mark in self.marks]
        words = [(word.start, word.end) for word in self.words]
        remarks = [(remark.start, remark.end) for remark in self.remarks]
        if not all(
            0 <= start <= end <= len(self.text) for start, end in marks + words + remarks + self.locked
        ):
            raise ValueError("a span lies outside its text")
        for spans in (marks, words, self.locked):
            if any(one[1] > other[0] or one == other for one, other in pairwise(spans)):
                raise ValueError("its spans overlap, or are out of order")
        if not set(self.caveats) <= set(REASONS):
            raise ValueError("it has an unknown caveat")
        written = [self.text, self.closing]
        written += [mark.replacement + mark.comment for mark in self.marks]
        written += [remark.text + remark.author for remark in self.remarks]
        if NOT_XML.search("".join(written)):
            raise ValueError("it has a control character, which Word cannot hold")

    @classmethod
    def of(cls, feedback: Feedback) -> Self:
        """Returns the marking that gives this feedback."""
        essay = feedback.essay
        marks = []
        for index, note in enumerate(feedback.notes):
            edit = note.marked
            mark = Mark(edit.start, edit.end, edit.replacement, edit.confidence, edit.category, edit.rule)
            comment = note.explanation if is_rewritten(note) else ""
            marks.append(replace(mark, is_accepted=index in feedback.accepted, comment=comment))
        return cls(
            essay.name,
            essay.path.as_posix(),
            essay.text,
            essay.prose,
            locked=[found.span() for found in _LOCKED.finditer(essay.editable)],
            caveats=[caveat.code for caveat in feedback.caveats],
            words=feedback.words,
            is_unvalidated=feedback.is_unvalidated,
            marks=marks,
            remarks=list(feedback.remarks),
            closing=feedback.closing,
        )

    def notes(self, language: Language) -> list[Note]:
        """Returns zhupi's notes on the marks. Two marks in one word share one."""
        edits = [mark.edit(self.text) for mark in self.marks]
        edits = categorized(Correction(apply_edits(self.text, edits), edits)).edits
        return notes(self.text, edits, language, self._editable())

    def feedback(self, language: Language) -> Feedback:
        """Returns the feedback, with its notes in `language`."""
        found = self.notes(language)
        comments: dict[int, list[str]] = {}
        undecided = set()
        for mark in self.marks:
            index = nearest_note(found, mark.start, mark.end)
            if index is not None and mark.comment:
                comments.setdefault(index, []).append(mark.comment)
            if not mark.is_accepted:
                undecided.add(index)
        for index, lines in comments.items():
            found[index] = rewritten(found[index], "\n".join(lines))
        unread = next((Caveat(code, "") for code in self.caveats if code != "language"), None)
        return Feedback(
            Essay(self.name, Path(self.path), self.text, self.prose, self._editable(), unread),
            found,
            unmarked(self.words, found),
            self.is_unvalidated,
            skipped_as="another language" if "language" in self.caveats else None,
            accepted=frozenset(index for index in range(len(found)) if index not in undecided),
            remarks=tuple(self.remarks),
            closing=self.closing,
            is_decided=self.is_decided,
        )

    def _editable(self) -> bytes:
        flags = bytearray(b"\1" * len(self.text))
        for start, end in self.locked:
            flags[start:end] = bytes(end - start)
        return bytes(flags)


def nearest_note(found: Sequence[Note], start: int, end: int) -> int | None:
    """Returns the index of the note that a span is about, or None if it touches none."""
    first = bisect_left(found, start, key=lambda note: note.edit.end)
    last = bisect_right(found, end, key=lambda note: note.edit.start)
    return min(
        range(first, last),
        key=lambda index: abs(found[index].marked.start - start) + abs(found[index].marked.end - end),
        default=None,
    )


def rewritten(note: Note, comment: str) -> Note:
    """Returns a note with the teacher's comment in place of its explanation. Its `lines` stay zhupi's."""
    return replace(note, detail="", explanation=comment, example=None)


def is_rewritten(note: Note) -> bool:
    """Returns whether a note's explanation is the teacher's."""
    return note.explanation not in note.lines


def unmarked(words: Sequence[RatedWord], found: Sequence[Note]) -> list[RatedWord]:
    """Returns the words that no note is on."""
    kept = []
    for word in words:
        index = bisect_right(found, word.start, key=lambda note: note.edit.end)
        if index == len(found) or word.end <= found[index].edit.start:
            kept.append(word)
    return kept
