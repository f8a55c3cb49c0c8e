"""Every cheapest alignment of two token sequences, as runs of one operation."""

from array import array
from collections.abc import Sequence
from typing import NamedTuple

from zhupi.errors import RowError
from zhupi.gec.scoring import grid
from zhupi.gec.scoring.costs import BMP, TOKENS, CostIndex

_TRANSPOSE, _SUBSTITUTE, _INSERT, _DELETE, _MATCH, _LENGTH_SHIFT = grid.step_bits()
_MAX_LENGTH_GAP = 10
"""If the two lengths differ by more than this, ChERRANT uses only the first alignment."""
MAX_SEARCH = 100_000
"""The limit on the search for one pair, in runs visited and returned. Tied alignments multiply, and
ChERRANT's own search has no bound."""


class Run(NamedTuple):
    """A span of the source and a span of the target that one kind of operation relates."""

    kind: str
    """`=` for matching tokens, else the edit's type: M(issing), R(edundant), S(ubstitution), W(ord order)."""
    start: int
    end: int
    target_start: int
    target_end: int


class Aligner:
    """Aligns pairs of token sequences with ChERRANT's costs, reusing its buffers from pair to pair."""

    def __init__(self, index: CostIndex) -> None:
        self._index = index
        self._marks = array("i", [-1]) * TOKENS
        self._costs, self._steps = array("d"), array("i")

    def align(self, source: Sequence[str], target: Sequence[str]) -> tuple[list[tuple[Run, ...]], bool]:
        """Return the distinct cheapest alignments in ChERRANT's order, and whether the search was cut off.

        Raises `RowError` if the pair has too many different rare characters.
        """
        cells = (len(source) + 1) * (len(target) + 1)
        if len(self._steps) < cells:
            self._costs, self._steps = array("d", [0]) * cells, array("i", [0]) * cells
        rare: dict[str, int] = {}
        numbered = _number(source, rare), _number(target, rare)
        if BMP + len(rare) > TOKENS:
            raise RowError(f"more than {TOKENS - BMP:,} distinct rare characters; split the row")
        grid.fill(*numbered, *self._index, self._marks, self._costs, self._steps)
        return _trace(self._steps, len(source), len(target))


def _number(tokens: Sequence[str], rare: dict[str, int]) -> "array[int]":
    if isinstance(tokens, str) and max(tokens, default="") <= "\uffff":
        return array("i", map(ord, tokens))
    common = {token for token in tokens if len(token) == 1 and ord(token) < BMP}
    return array("i", (ord(t) if t in common else rare.setdefault(t, BMP + len(rare)) for t in tokens))


def _trace(steps: Sequence[int], rows: int, columns: int) -> tuple[list[tuple[Run, ...]], bool]:
    """Follow the steps back from the end, depth first. Paths that differ only inside a run count once."""
    width = columns + 1
    first_only = abs(rows - columns) > _MAX_LENGTH_GAP
    found: list[tuple[Run, ...]] = []
    seen: set[tuple[Run, ...]] = set()
    stack: list[tuple[Run, ...]] = [()]
    work = 0
    while stack:
        runs = stack.pop()
        if runs in seen:
            continue
        seen.add(runs)
        work += 1 + len(runs) // 8
        if work > MAX_SEARCH and found:
            return found, True
        i, j = (runs[0].start, runs[0].target_start) if runs else (rows, columns)
        if i == j == 0:
            found.append(runs)
            work += len(runs)
            continue
        step = steps[i * width + j]
        if step == _MATCH:
            length = 1
            while steps[(i - length) * width + j - length] == _MATCH:
                length += 1
            stack.append((Run("=", i - length, i, j - length, j), *runs))
            continue
        options = []
        if step & _TRANSPOSE:
            length = step >> _LENGTH_SHIFT
            options.append((Run("W", i - length, i, j - length, j), *runs))
        for bit, kind, down, across in ((_SUBSTITUTE, "S", 1, 1), (_INSERT, "M", 0, 1), (_DELETE, "R", 1, 0)):
            if step & bit:
                options.append(_prepend(Run(kind, i - down, i, j - across, j), runs))
        stack.extend(options[:1] if first_only else reversed(options))
    return found, False


def _prepend(run: Run, runs: tuple[Run, ...]) -> tuple[Run, ...]:
    """Put `run` before `runs`. Adjacent changes join into one: a substitution, unless all are of one kind."""
    if not runs or runs[0].kind in "=W":
        return (run, *runs)
    after = runs[0]
    kind = run.kind if run.kind == after.kind else "S"
    return (Run(kind, run.start, after.end, run.target_start, after.target_end), *runs[1:])
