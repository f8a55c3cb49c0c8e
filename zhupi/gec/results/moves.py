"""Which of a row's edits are the halves of one move, and so stand or fall together."""

from collections.abc import Sequence
from itertools import combinations

from zhupi.gec.feedback.words import simplified
from zhupi.gec.records import Edit

_REACH = 24
_CHARACTER_REACH = 6
"""A 的 that goes here and one that comes further on are two edits, unless they were weighed as one."""
_FOLLOWING = 4
"""How many of the edits after a move's first part may be its other parts."""


def in_units(edits: Sequence[Edit]) -> list[list[Edit]]:
    """Returns sorted edits in groups: the parts of a move together, and every other edit alone.

    Edits make a move if they lie near each other, and together write just what they remove.
    """
    units = []
    taken: set[int] = set()
    for number, first in enumerate(edits):
        if number in taken:
            continue
        following = range(number + 1, min(number + 1 + _FOLLOWING, len(edits)))
        near = [other for other in following if other not in taken and _is_near(first, edits[other])]
        choices = (chosen for size in range(1, len(near) + 1) for chosen in combinations(near, size))
        parts: Sequence[int] = ()
        if near and not _is_move([first]):
            parts = next((c for c in choices if _is_move([first, *(edits[other] for other in c)])), ())
        taken.update(parts)
        units.append([first, *(edits[other] for other in parts)])
    return units


def _is_near(first: Edit, later: Edit) -> bool:
    """A long number or a link may lie in a move's way. Its parts then still share their confidence."""
    is_as_sure = later.confidence == first.confidence
    reach = _REACH if is_as_sure or len(first.original + first.replacement) > 1 else _CHARACTER_REACH
    return later.start - first.end <= reach or (is_as_sure and first.confidence < 1)


def _is_move(parts: Sequence[Edit]) -> bool:
    removed = "".join("".join(part.original for part in parts).split())
    written = "".join("".join(part.replacement for part in parts).split())
    return len(removed) == len(written) and sorted(simplified(removed)) == sorted(simplified(written))
