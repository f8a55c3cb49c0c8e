"""Correcting a hard-wrapped row as though it stood on one line, and leaving its breaks where they were."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from itertools import accumulate, pairwise

from zhupi.chinese.text import has_hanzi, is_hanzi
from zhupi.formats.flowed import Cue, Flowed
from zhupi.gec.correct.edits import as_edit
from zhupi.gec.correct.reading import MaskedText
from zhupi.gec.correct.refine import Change
from zhupi.gec.prose.cues import CUE_BREAK, CUE_TAG, Surrounded
from zhupi.gec.prose.markdown import mask_row
from zhupi.gec.prose.wrapping import is_closed, is_item, may_be_a_title, runs_on, wrap_width
from zhupi.gec.records import Correction, Edit, apply_edits
from zhupi.gec.tokens import MARKS

_BREAK = re.compile(r"(\r\n|[\r\n])")
_QUOTE_MARKS = re.compile(r"[>\s]*")
_SPACES = " \t\u3000"

Span = tuple[int, int]


def correct_unwrapped(
    texts: Sequence[str], correct: Callable[[Sequence[MaskedText]], list[Correction]]
) -> list[Correction]:
    """Corrects texts without the line breaks inside their sentences, and without a subtitle's tags.

    A title can look like the beginning of a sentence. A row with such a line is read both ways, and keeps
    only those edits that do not depend on the choice.

    Args:
        texts: The rows.
        correct: Corrects rows, and ends a sentence at each line break.

    Returns:
        A correction for each row as it was given. An edit that lay across a break is cut in two.
    """
    likely = {
        index: Unwrapped(text)
        for index, text in enumerate(texts)
        if "\n" in text or "\r" in text or type(text) is Cue
    }
    rows = [
        likely[index].read if index in likely else MaskedText(text, mask_row(text))
        for index, text in enumerate(texts)
    ]
    results = correct(rows)
    for index, row in likely.items():
        results[index] = row.restored(results[index])
    possible = {
        index: Unwrapped(texts[index], is_second_reading=True)
        for index, row in likely.items()
        if row.is_in_doubt and not all(map(_only_swaps_hanzi, results[index].edits))
    }
    seconds = correct([row.read for row in possible.values()]) if possible else []
    for (index, row), second in zip(possible.items(), seconds, strict=True):
        results[index] = _confirmed(texts[index], results[index], row.restored(second))
    return results


def _only_swaps_hanzi(edit: Edit) -> bool:
    """A wrong reading makes words and marks seem missing or spare, but hardly ever misspelt."""
    return (
        len(edit.original) == len(edit.replacement) == 1
        and is_hanzi(edit.original)
        and is_hanzi(edit.replacement)
    )


def _confirmed(text: str, first: Correction, second: Correction) -> Correction:
    made = {(edit.start, edit.end, edit.replacement) for edit in second.edits}
    edits = [
        edit
        for edit in first.edits
        if _only_swaps_hanzi(edit) or (edit.start, edit.end, edit.replacement) in made
    ]
    return replace(first, corrected=apply_edits(text, edits), edits=edits)


class Unwrapped:
    """A row without the line breaks inside its sentences, and the way back to the row's own offsets.

    Args:
        row: The row.
        is_second_reading: Take the less likely side wherever it is unclear whether a sentence goes on.

    Attributes:
        text: The row without those breaks. A `Cue` loses its tags, and gains the rest of its sentences.
        read: That text with its mask.
        is_in_doubt: Whether the two readings differ.
    """

    def __init__(self, row: str, is_second_reading: bool = False) -> None:
        self._row, self._cue, self.is_in_doubt = str(row), None, False
        original, gaps = row, []
        if isinstance(row, Cue):
            self._cue = Surrounded(row, row.possible if is_second_reading else row.likely)
            self.is_in_doubt = row.possible != row.likely
            original = self._cue.text
            gaps = [tag.span() for tag in CUE_TAG.finditer(original)]
        self._original, self._line_ends = str(original), set()
        read, masked = list(original), list(original if self._cue else mask_row(original))
        for start, end, follows_title in _soft_breaks(original):
            if not self._cue and "".join(masked[start:end]).strip(_SPACES + ">") not in ("\n", "\r\n", "\r"):
                continue
            self.is_in_doubt |= follows_title
            if follows_title and is_second_reading:
                continue
            # Between Latin words, a break stands for a space.
            if (original[start - 1] + original[end : end + 1]).isascii() and not self._cue:
                read[start] = masked[start] = " "
                gaps.append((start + 1, end))
            else:
                gaps.append((start, end))
            self._line_ends.add(start)
        self._kept = list(_between(sorted(gaps), len(original)))
        self._starts = [0, *accumulate(end - start for start, end in self._kept)]
        """Where each kept stretch begins in `text`."""
        self.text = self._without_gaps(read)
        self.read = MaskedText(self.text, mask_row(self.text) if self._cue else self._without_gaps(masked))

    def place(self, start: int, end: int) -> Span | None:
        """Returns the offsets in the row of a stretch of `text`, or None if a break or a tag cuts it."""
        return None if self._cuts(start, end) else (self._after(end) - (end - start), self._after(end))

    def restored(self, result: Correction) -> Correction:
        """Returns a correction of `text` as one of the row."""
        edits = [part for edit in result.edits for part in self._placed(edit)]
        if self._cue:
            edits = list(self._cue.own(edits))
        return replace(result, corrected=apply_edits(self._row, edits), edits=edits)

    def _without_gaps(self, characters: Sequence[str]) -> str:
        return "".join("".join(characters[start:end]) for start, end in self._kept)

    def _placed(self, edit: Edit) -> Iterator[Edit]:
        if not edit.original and self._cue and edit.replacement in MARKS and self._ends_a_line(edit.start):
            return
        is_whole = not self._cuts(edit.start, edit.end)
        for start, end, written in (
            [(edit.start, edit.end, edit.replacement)] if is_whole else self._cut(edit)
        ):
            last = self._after(end)
            change = Change(
                self._after(start + 1) - 1 if start < end else last, last, written, edit.confidence
            )
            part = as_edit(change, self._original)
            if part.original != written:
                kind = edit.type if is_whole else part.type
                yield replace(
                    edit, start=part.start, end=last, original=part.original, replacement=written, type=kind
                )

    def _cut(self, edit: Edit) -> Iterator[tuple[int, int, str]]:
        """What stays the same is left on its line, and the rest is cut at each gap."""
        for kind, i, j, k, m in SequenceMatcher(None, edit.original, edit.replacement, False).get_opcodes():
            first, last, rest = edit.start + i, edit.start + j, edit.replacement[k:m]
            for start, end in pairwise([first, *self._cuts(first, last), last]) if kind != "equal" else ():
                size = len(rest) if end == last else end - start
                yield start, end, rest[:size]
                rest = rest[size:]

    def _cuts(self, start: int, end: int) -> list[int]:
        return self._starts[bisect_right(self._starts, start) : bisect_left(self._starts, end)]

    def _after(self, offset: int) -> int:
        """The offset in the row that follows the character before this offset in `text`."""
        index = max(bisect_left(self._starts, offset) - 1, 0)
        return self._kept[index][0] + offset - self._starts[index]

    def _ends_a_line(self, offset: int) -> bool:
        """A subtitle has a line break where prose has a comma."""
        if not 0 < offset < len(self.text):
            return False
        return not self._line_ends.isdisjoint(range(self._after(offset), self._after(offset + 1)))


def _soft_breaks(text: str) -> Iterator[tuple[int, int, bool]]:
    """The breaks inside sentences with the white space around them, and whether each may end a title."""
    parts = (CUE_BREAK if isinstance(text, Cue) else _BREAK).split(text)
    lines, ends = parts[::2], list(accumulate(map(len, parts)))
    if isinstance(text, Cue):
        # A line without hanzi is a translation.
        shown = [CUE_TAG.sub("", line) for line in lines]
        flags = [_flows(one, other) and has_hanzi(one) and has_hanzi(other) for one, other in pairwise(shown)]
    elif isinstance(text, Flowed):
        flags = [_flows(one, other) for one, other in pairwise(lines)]
    else:
        flags = runs_on(lines, wrap_width(lines))
    for index, ((line, following), flag) in enumerate(zip(pairwise(lines), flags, strict=False)):
        if flag:
            quoted = _QUOTE_MARKS.match(following) if line.startswith(">") else None
            indent = quoted.end() if quoted else len(following) - len(following.lstrip(_SPACES))
            start = ends[2 * index] - len(line) + len(line.rstrip(_SPACES))
            is_first = not isinstance(text, Cue) and not (index and flags[index - 1])
            yield start, ends[2 * index + 1] + indent, is_first and may_be_a_title(line, following)


def _flows(line: str, following: str) -> bool:
    return not is_closed(line) and bool(following.strip()) and not is_item(following)


def _between(gaps: Sequence[Span], size: int) -> Iterator[Span]:
    position = 0
    for start, end in [*gaps, (size, size)]:
        if position < start:
            yield position, start
        position = max(position, end)
