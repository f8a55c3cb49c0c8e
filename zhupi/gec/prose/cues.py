"""Sentences that run across the cues of a subtitle file.

Each cue stays a row. It carries the rest of its sentences along, so any worker can read them whole.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from zhupi.chinese.text import has_hanzi
from zhupi.formats.flowed import Cue, Surroundings
from zhupi.formats.rows import Row
from zhupi.gec.prose.wrapping import is_closed, is_cut_at_a_mark, may_join
from zhupi.gec.records import Edit
from zhupi.gec.tokens import MARKS

CUE_BREAK = re.compile(r"(\r\n|[\r\n]|\\[Nn])")
CUE_TAG = re.compile(r"<rt\b[^<>]*>[^<>]*|</?[A-Za-z0-9][^<>\n]*>|\{[^{}\n]*\}")
_VOICE = re.compile(r"<v\b[^<>]*>")
_LABEL = re.compile(r"\w{1,5}[：:]|[（(\[【♪]")
"""A speaker's name, or a note on a sound."""
_FINAL_MARK = re.compile("[。！？][”’」』）]*")
_PUNCTUATED_FROM = 0.1
"""A file is punctuated if this share of its cues have a full stop."""
_OVERLAP, _SEAMLESS, _PAUSE = 0.1, 0.3, 2.0
"""In seconds."""
_REACH = 5
"""How many cues on each side can belong to a cue's sentence."""


class _Shown(NamedTuple):
    cue: Cue
    start: float
    end: float
    lines: list[str]
    """Those that have hanzi, without their tags. The others are a translation."""


def with_surroundings(rows: Iterable[Row], column: str) -> list[Row]:
    """Returns the rows of one subtitle file, after telling each cue what surrounds it."""
    rows = list(rows)
    cues = [shown for shown in (_shown(row, column) for row in rows) if shown.lines]
    is_punctuated = sum("。" in each.cue for each in cues) >= _PUNCTUATED_FROM * len(cues)
    likely, possible = [], []
    for index, (one, other) in enumerate(pairwise(cues)):
        is_open = _may_run_on(one, other)
        is_sure = is_cut_at_a_mark(one.lines[-1], other.lines[0])
        # A title comes first or after a pause, or is followed by one.
        if is_punctuated and index and other.start - one.end <= _SEAMLESS:
            is_sure |= one.start - cues[index - 1].end <= _PAUSE
        likely.append(is_open and (is_sure or is_punctuated))
        possible.append(is_open and (is_sure or not is_punctuated))
    for index, each in enumerate(cues):
        each.cue.likely = _surroundings(cues, likely, index, _REACH)
        each.cue.possible = _surroundings(cues, possible, index, _REACH if is_punctuated else 1)
    return rows


class Surrounded:
    """A cue with the rest of its sentences on lines of their own, and the way back to the cue's offsets.

    Attributes:
        text: The longer cue.
    """

    def __init__(self, cue: Cue, surroundings: Surroundings) -> None:
        self._before = f"{surroundings.before}\n" if surroundings.before else ""
        self._after = f"\n{surroundings.after}" if surroundings.after else ""
        spans = list(_chinese_lines(cue)) or [(0, len(cue))]
        self._start, self._end = spans[0][0], spans[-1][1]
        own = cue[self._start : self._end]
        self.text = Cue(cue[: self._start] + self._before + own + self._after + cue[self._end :])

    def own(self, edits: Iterable[Edit]) -> Iterator[Edit]:
        """Yields those edits of `text` that lie in the cue, at its offsets."""
        start = self._start + len(self._before)
        end = self._end + len(self._before)
        for edit in edits:
            # A viewer sees a pause at the cue's end, so its mark stays.
            if self._after and edit.end == end and edit.original.endswith(tuple(MARKS)):
                continue
            if edit.start < self._start:
                shift = 0
            elif start <= edit.start <= end:
                shift = len(self._before)
            elif edit.start > end + len(self._after):
                shift = len(self._before) + len(self._after)
            else:
                continue
            yield replace(edit, start=edit.start - shift, end=edit.end - shift)


def _chinese_lines(cue: str) -> Iterator[tuple[int, int]]:
    position = 0
    for part in CUE_BREAK.split(cue):
        if has_hanzi(CUE_TAG.sub("", part)):
            yield position, position + len(part)
        position += len(part)


def _shown(row: Row, column: str) -> _Shown:
    cue = row.fields[column]
    lines = [CUE_TAG.sub("", cue[start:end]).strip() for start, end in _chinese_lines(cue)]
    return _Shown(cue, _seconds(row.fields["start_time"]), _seconds(row.fields["end_time"]), lines)


def _seconds(time: str) -> float:
    hours, minutes, seconds = map(float, time.split(":"))
    return 3600 * hours + 60 * minutes + seconds


def _may_run_on(one: _Shown, other: _Shown) -> bool:
    """Cues that are shown together are two speakers, or a speaker and a sign."""
    line, following = one.lines[-1], other.lines[0]
    gap = other.start - one.end
    return (
        gap >= -_OVERLAP
        and (gap <= _PAUSE or is_cut_at_a_mark(line, following))
        and not is_closed(line)
        and may_join(line, following, is_begun=True)
        and not _LABEL.match(following)
        and _VOICE.findall(other.cue)[:1] in ([], _VOICE.findall(one.cue)[-1:])
    )


def _surroundings(cues: Sequence[_Shown], runs_on: Sequence[bool], index: int, reach: int) -> Surroundings:
    first = last = index
    while first > max(index - reach, 0) and runs_on[first - 1]:
        first -= 1
    while last < min(index + reach, len(runs_on)) and runs_on[last]:
        last += 1
    before = "\n".join(line for cue in cues[first:index] for line in cue.lines)
    after = "\n".join(line for cue in cues[index + 1 : last + 1] for line in cue.lines)
    begun = _FINAL_MARK.split(before)[-1]
    ending = _FINAL_MARK.search(after)
    return Surroundings(begun.strip(), after[: ending.end()] if ending else after)
