"""Correcting a hard-wrapped row as though it stood on one line, and leaving its breaks where they were."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from itertools import accumulate, pairwise

from zhupi.formats.flowed import Cue, Flowed
from zhupi.gec.edits import as_edit
from zhupi.gec.records import Correction, Edit, apply_edits
from zhupi.gec.refine import Change
from zhupi.gec.tokens import MARKS, has_hanzi
from zhupi.gec.wrapping import is_closed, is_item, runs_on, wrap_width

_BREAK, _CUE_BREAK = re.compile(r"(\r\n|[\r\n])"), re.compile(r"(\r\n|[\r\n]|\\[Nn])")
_CUE_TAG = re.compile(r"<rt\b[^<>]*>[^<>]*|</?[A-Za-z0-9][^<>\n]*>|\{[^{}\n]*\}")
_QUOTE_MARKS = re.compile(r"[>\s]*")
_SPACES = " \t\u3000"

Span = tuple[int, int]


def correct_unwrapped(
    texts: Sequence[str], correct: Callable[[Sequence[str]], list[Correction]]
) -> list[Correction]:
    """Corrects texts without the line breaks inside their sentences, and without a subtitle's tags.

    Args:
        texts: The rows.
        correct: Corrects rows, and ends a sentence at each line break.

    Returns:
        A correction for each row as it was given. An edit that lay across a break is cut in two.
    """
    wrapped = {
        index: Unwrapped(text)
        for index, text in enumerate(texts)
        if "\n" in text or "\r" in text or type(text) is Cue
    }
    if not wrapped:
        return correct(texts)
    results = correct([wrapped[index].text if index in wrapped else text for index, text in enumerate(texts)])
    for index, row in wrapped.items():
        results[index] = row.restored(results[index])
    return results


class Unwrapped:
    """A row without the line breaks inside its sentences, and the way back to the row's own offsets.

    Args:
        original: The row.

    Attributes:
        text: The row without those breaks, and without its tags if it is a `Cue`.
    """

    def __init__(self, original: str) -> None:
        self._original, self._is_cue = str(original), isinstance(original, Cue)
        read, breaks = list(original), list(_soft_breaks(original))
        gaps = [tag.span() for tag in _CUE_TAG.finditer(original)] if self._is_cue else []
        for start, end in breaks:
            # Between Latin words, a break stands for a space.
            if (original[start - 1] + original[end : end + 1]).isascii() and not self._is_cue:
                read[start], start = " ", start + 1
            gaps.append((start, end))
        self._kept = list(_between(sorted(gaps), len(original)))
        self._starts = [0, *accumulate(end - start for start, end in self._kept)]
        """Where each kept stretch begins in `text`."""
        self._line_ends = {start for start, _ in breaks}
        self.text = "".join("".join(read[start:end]) for start, end in self._kept)

    def place(self, start: int, end: int) -> Span | None:
        """Returns the offsets in the row of a stretch of `text`, or None if a break or a tag cuts it."""
        return None if self._cuts(start, end) else (self._after(end) - (end - start), self._after(end))

    def restored(self, result: Correction) -> Correction:
        """Returns a correction of `text` as one of the row."""
        edits = [part for edit in result.edits for part in self._placed(edit)]
        return replace(result, corrected=apply_edits(self._original, edits), edits=edits)

    def _placed(self, edit: Edit) -> Iterator[Edit]:
        if not edit.original and self._is_cue and edit.replacement in MARKS and self._ends_a_line(edit.start):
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


def _soft_breaks(text: str) -> Iterator[Span]:
    """The breaks inside sentences, each with the white space around it."""
    parts = (_CUE_BREAK if isinstance(text, Cue) else _BREAK).split(text)
    lines, ends = parts[::2], list(accumulate(map(len, parts)))
    if isinstance(text, Cue):
        # A line without hanzi is a translation.
        shown = [_CUE_TAG.sub("", line) for line in lines]
        flags = [_flows(one, other) and has_hanzi(one) and has_hanzi(other) for one, other in pairwise(shown)]
    elif isinstance(text, Flowed):
        flags = [_flows(one, other) for one, other in pairwise(lines)]
    else:
        flags = runs_on(lines, wrap_width(lines))
    for index, ((line, following), flag) in enumerate(zip(pairwise(lines), flags, strict=False)):
        if flag:
            quoted = _QUOTE_MARKS.match(following) if line.startswith(">") else None
            indent = quoted.end() if quoted else len(following) - len(following.lstrip(_SPACES))
            yield ends[2 * index] - len(line) + len(line.rstrip(_SPACES)), ends[2 * index + 1] + indent


def _flows(line: str, following: str) -> bool:
    return not is_closed(line) and bool(following.strip()) and not is_item(following)


def _between(gaps: Sequence[Span], size: int) -> Iterator[Span]:
    position = 0
    for start, end in [*gaps, (size, size)]:
        if position < start:
            yield position, start
        position = max(position, end)
