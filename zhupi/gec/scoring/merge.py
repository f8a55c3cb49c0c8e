"""From an alignment's runs to edits: moves are recognised, and substitutions trimmed."""

from collections.abc import Sequence
from os.path import commonprefix

from rapidfuzz.distance.Levenshtein import distance

from zhupi.gec.scoring.align import Run
from zhupi.gec.scoring.costs import SHARED_MARKS

_UNMOVABLE = SHARED_MARKS + "."
"""No substring of this counts as moved. That covers single marks, and adjacent ones such as “”."""


def merge(runs: Sequence[Run], source: Sequence[str], target: Sequence[str]) -> tuple[Run, ...]:
    """Return the edits in one alignment's `runs`.

    Three runs that move text become one word-order edit. A substitution loses the beginning and the end that
    its two sides share.
    """
    edits = []
    position = 0
    while position < len(runs):
        run, triple = runs[position], runs[position : position + 3]
        position += 1
        if run.kind == "=":
            continue
        if len(triple) == 3 and _is_move(triple, source, target):
            run = Run("W", run.start, triple[2].end, run.target_start, triple[2].target_end)
            position += 2
        before, after = source[run.start : run.end], target[run.target_start : run.target_end]
        if before != after:
            edits.append(_trim(run, before, after) if run.kind == "S" else run)
    return tuple(edits)


def _is_move(triple: Sequence[Run], source: Sequence[str], target: Sequence[str]) -> bool:
    first, middle, last = triple
    swapped = first.kind == last.kind == "S" and middle.kind == "="
    shifted = first.kind + last.kind in ("MR", "RM") and middle.kind in "=W"
    if not swapped and not shifted:
        return False
    old_first, old_last = ("".join(source[run.start : run.end]) for run in (first, last))
    new_first, new_last = ("".join(target[run.target_start : run.target_end]) for run in (first, last))
    if swapped:
        slack = 0 if min(map(len, (old_first, old_last, new_first, new_last))) == 1 else 1
        return distance(old_first, new_last) <= slack and distance(new_first, old_last) <= slack
    removed, added = old_first + old_last, new_first + new_last
    if removed in _UNMOVABLE or added in _UNMOVABLE:
        return False
    if min(len(removed), len(added)) == 1:
        return removed == added
    return distance(removed, added) <= 1 or (len(removed) == len(added) and added in removed * 2)


def _trim(run: Run, before: Sequence[str], after: Sequence[str]) -> Run:
    head = len(commonprefix([list(before), list(after)]))
    tail = len(commonprefix([list(before[head:])[::-1], list(after)[::-1]]))
    if head + tail > len(after):
        tail = 0
    kind = "M" if head + tail == len(before) else "R" if head + tail == len(after) else "S"
    return Run(kind, run.start + head, run.end - tail, run.target_start + head, run.target_end - tail)
