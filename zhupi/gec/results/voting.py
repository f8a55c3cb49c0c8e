"""`zhupi ensemble`: several systems' edits of one text, and the vote that chooses among them."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from zhupi.errors import InputError
from zhupi.gec.correct.edits import span, trim
from zhupi.gec.correct.refine import Change
from zhupi.gec.records import Edit
from zhupi.gec.results.moves import in_units
from zhupi.progress import counted


@dataclass
class _Candidate:
    """An edit or a move, as the first system that made it wrote it."""

    edits: list[Edit]
    voters: set[int] = field(default_factory=set)
    score: float = 0


class Vote:
    """Chooses edits, and counts them. An edit's score is the sum of weight × confidence over its systems.

    Without `min_votes` or `min_score`, a majority decides.

    Raises:
        InputError: If the settings do not fit so many `systems`, or no edit could pass.
    """

    def __init__(
        self, systems: int, weights: Sequence[float] = (), min_votes: int | None = None, min_score: float = 0
    ) -> None:
        if systems < 2:
            raise InputError("give at least two files of predictions")
        if weights and (len(weights) != systems or not all(0 < weight < 1e6 for weight in weights)):
            raise InputError(
                f"give --weight once for each of the {systems} files, in their order, and above 0"
            )
        self._weights = weights or [1] * systems
        self._min_votes = min_votes or (1 if min_score else systems // 2 + 1)
        self._min_score = min_score
        if self._min_votes > systems:
            raise InputError(f"--min-votes is {min_votes}, but there are only {systems} files")
        if not min_score <= round(sum(self._weights), 6):
            raise InputError(
                f"--min-score is {min_score:g}, but the weights add up to {sum(self._weights):g}"
            )
        self._rows = 0
        self._proposed = 0
        self._chosen = 0

    def __str__(self) -> str:
        return f"{counted(self._rows, 'row')}, {self._chosen:,} of {counted(self._proposed, 'edit')} chosen"

    def choose(self, text: str, proposals: Sequence[Sequence[Edit]]) -> list[Edit]:
        """Returns the edits of `text` that pass, given each system's. Of rivals, the higher score wins."""
        candidates: dict[tuple[int, int, str], _Candidate] = {}
        for system, edits in enumerate(proposals):
            for unit in in_units(edits):
                candidate = candidates.setdefault(_effect(unit, text), _Candidate(unit))
                if system not in candidate.voters:
                    candidate.voters.add(system)
                    candidate.score += self._weights[system] * min(edit.confidence for edit in unit)
        chosen = []
        taken = _Taken()
        for candidate in sorted(candidates.values(), key=lambda each: -round(each.score, 6)):
            passes = len(candidate.voters) >= self._min_votes and round(candidate.score, 6) >= self._min_score
            if passes and taken.admit(candidate):
                confidence = round(candidate.score / sum(self._weights), 4)
                chosen += [replace(edit, confidence=confidence) for edit in candidate.edits]
        self._rows += 1
        self._proposed += sum(len(candidate.edits) for candidate in candidates.values())
        self._chosen += len(chosen)
        return sorted(chosen, key=lambda edit: (edit.start, edit.end))


class _Taken:
    """The places of the chosen edits. Edits that touch are rivals, unless some system makes both."""

    def __init__(self) -> None:
        # The gap before character n has the place 2n, and the character 2n + 1.
        self._inside: set[int] = set()
        self._voters_at: dict[int, set[int]] = {}

    def admit(self, candidate: _Candidate) -> bool:
        inside: set[int] = set()
        for edit in candidate.edits:
            inside.update(range(2 * edit.start + 1, 2 * edit.end) or [2 * edit.start])
        reach = range(2 * candidate.edits[0].start, 2 * candidate.edits[-1].end + 1)
        neighbours = (self._voters_at[place] for place in reach if place in self._voters_at)
        if not inside.isdisjoint(self._inside) or any(map(candidate.voters.isdisjoint, neighbours)):
            return False
        self._inside |= inside
        for place in reach:
            self._voters_at[place] = self._voters_at.get(place, set()) | candidate.voters
        return True


def _effect(unit: Sequence[Edit], text: str) -> tuple[int, int, str]:
    """The same for all edits that give the same text, such as the deletion of either 很 in 很很好."""
    changes = [Change(edit.start, edit.end, edit.replacement, 1) for edit in unit]
    start, end, written, _ = trim(span(changes, text), text)
    while start and not written and text[start - 1] == text[end - 1]:
        start -= 1
        end -= 1
    while start and start == end and text[start - 1] == written[-1:]:
        written = written[-1] + written[:-1]
        start -= 1
        end -= 1
    return start, end, written
