"""The picker's classes: what a real writer did after a token, or to the span that begins at it."""

from collections.abc import Iterator, Mapping
from struct import Struct

from zhupi.gec.data.synthetic.sentences import CutSentence
from zhupi.gec.model.tags import Difference, differences

INSERTION, SPAN = range(2)
"""The picker's two heads. In both, class 0 is "no error"."""

# The classes of insertion. From LISTED on, each is one of the strings that writers insert most.
DOUBLED = 1
UNLISTED = 2
LISTED = 3
MAX_LISTED = 1500

# The classes of span. DROP and CHANGE are followed by one class for each further token. MOVE is followed by
# one for each pair of lengths, in words, of the two phrases that change places.
MAX_DROPPED = 6
MAX_CHANGED = 4
MAX_MOVED = 6
DROP = 1
CHANGE = DROP + MAX_DROPPED
REVERSED = CHANGE + MAX_CHANGED
MOVE = REVERSED + 1
SPAN_CLASSES = MOVE + MAX_MOVED**2

PICK = Struct("<BBH")
"""A stored pick: the head, the position (0 is the start token) and the class."""


def real_picks(pair: CutSentence, listed: Mapping[str, int]) -> Iterator[tuple[int, int, int]]:
    """Yield the head, position and class of each error in a real `pair`. Very long errors are left out.

    `listed` maps the commonest insertions to their classes.
    """
    source = pair.source or pair.target
    target = pair.target
    found = differences(target, source)
    while found:
        first = found.pop(0)
        start, end, wrong_start, wrong_end = first
        wrong = source[wrong_start:wrong_end]
        if found and (middle := _middle_of_move(pair, first, found[0])):
            yield from _move(pair.cuts, start, middle, found.pop(0).end)
        elif start == end:
            yield (
                INSERTION,
                start,
                DOUBLED if target.endswith(wrong, 0, start) else listed.get(wrong, UNLISTED),
            )
        elif end - start <= (MAX_CHANGED if wrong else MAX_DROPPED):
            yield SPAN, start + 1, (CHANGE if wrong else DROP) + end - start - 1


def _middle_of_move(pair: CutSentence, first: Difference, second: Difference) -> int | None:
    """Where the two phrases meet, if one difference takes out what the other puts in."""
    written = pair.source[first.target_start : second.target_end]
    for middle in (first.end, second.start):
        if written == pair.target[middle : second.end] + pair.target[first.start : middle]:
            return middle
    return None


def _move(cuts: bytes, start: int, middle: int, end: int) -> Iterator[tuple[int, int, int]]:
    if end - start == 2 and middle not in cuts:
        yield SPAN, start + 1, REVERSED
        return
    a, b, c = (min(range(len(cuts)), key=lambda i: abs(cuts[i] - place)) for place in (start, middle, end))
    if 0 < b - a <= MAX_MOVED and 0 < c - b <= MAX_MOVED:
        yield SPAN, cuts[a] + 1, MOVE + (b - a - 1) * MAX_MOVED + c - b - 1
