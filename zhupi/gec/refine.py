"""Iterative refinement: tag, apply, and tag again whatever changed."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from zhupi.gec.settings import Decoding
from zhupi.gec.tokens import PAUSES, Token, is_hanzi

WINDOW = 100
"""Tokens corrected at once. A longer sentence is cut, and each part sees `_CONTEXT` more on both sides."""
_CONTEXT = 12
_MAX_TOKENS = 168
"""A draft that has grown past this stops: at three pieces a token, it would outgrow 512 positions."""


class Prediction(NamedTuple):
    """The tagger's view of a sentence. Each list has an entry for the start token, then for each token."""

    error_probability: float
    keep: Sequence[float]
    change: Sequence[str]
    """The likeliest thing to put in the token's place; empty to delete it."""
    change_probability: Sequence[float]
    append: Sequence[str]
    append_probability: Sequence[float]


Predict = Callable[[Sequence[tuple[str, ...]], float], list[Prediction]]
"""From sentences and β. An edit that cannot beat KEEP at this β may be given no probability."""


class Change(NamedTuple):
    start: int
    end: int
    replacement: str
    confidence: float


class _Cell(NamedTuple):
    text: str
    start: int
    end: int
    """A written cell has no width: it stands at an offset of the original."""
    locked: bool = False
    confidence: float = 1.0


class _Step(NamedTuple):
    probability: float
    position: int
    appends: bool
    written: str

    @property
    def deletes(self) -> bool:
        return not self.written


@dataclass
class Draft:
    """A window of text on its way through the rounds, with its ties to the original's offsets."""

    cells: list[_Cell]
    before: Sequence[Token] = ()
    after: Sequence[Token] = ()
    removed: list[Change] = field(default_factory=list)

    @property
    def state(self) -> tuple[str, ...]:
        return tuple(item.text for part in (self.before, self.cells, self.after) for item in part)

    def changes(self) -> list[Change]:
        written = [Change(c.end, c.end, c.text, c.confidence) for c in self.cells if c.start == c.end]
        return sorted(self.removed + written, key=lambda change: (change.start, change.end))

    def advance(self, prediction: Prediction, decoding: Decoding) -> None:
        if prediction.error_probability < decoding.min_error_probability:
            return
        steps = list(self._steps(prediction, decoding.keep_bias))
        if decoding.defer_neighbours:
            steps = self._without_rivals(steps)
        for step in sorted(steps, key=lambda step: -step.position):
            self._apply(step)

    def _steps(self, prediction: Prediction, keep_bias: float) -> Iterator[_Step]:
        locks = [False, *(cell.locked for cell in self.cells), bool(self.after and self.after[0].locked)]
        # The place before a later window is the end of the window before, which owns it.
        for position in range(1 if self.before else 0, len(self.cells) + 1):
            at = position + len(self.before)
            change = prediction.change_probability[at] if position and not locks[position] else 0.0
            append = 0.0 if locks[position] and locks[position + 1] else prediction.append_probability[at]
            if max(change, append) > max(prediction.keep[at] + keep_bias, 0.0):
                if append > change:
                    yield _Step(append, position, True, prediction.append[at])
                else:
                    yield _Step(change, position, False, prediction.change[at])

    def _without_rivals(self, steps: Sequence[_Step]) -> list[_Step]:
        chosen: dict[int, _Step] = {}
        for step in sorted(steps, reverse=True):
            neighbours = (chosen[at] for at in (step.position - 1, step.position + 1) if at in chosen)
            if not any(self._are_rivals(step, other) for other in neighbours):
                chosen[step.position] = step
        return list(chosen.values())

    def _are_rivals(self, one: _Step, other: _Step) -> bool:
        """Deletions in a row remove one phrase together, unless each removes a copy of one character."""
        if one.deletes and other.deletes:
            return self.cells[one.position - 1].text == self.cells[other.position - 1].text
        return True

    def _apply(self, step: _Step) -> None:
        if step.position == 0:
            offset = min(item.start for items in (self.cells, self.removed) for item in items)
            self.cells.insert(0, _Cell(step.written, offset, offset, confidence=step.probability))
            return
        cell = self.cells[step.position - 1]
        written = _Cell(step.written, cell.end, cell.end, confidence=step.probability)
        if step.appends:
            self.cells.insert(step.position, written)
            return
        if cell.start < cell.end:
            self.removed.append(Change(cell.start, cell.end, "", step.probability))
        self.cells[step.position - 1 : step.position] = [] if step.deletes else [written]


def make_drafts(sentence: Sequence[Token]) -> Iterator[Draft]:
    start = 0
    while start < len(sentence):
        end = min(start + WINDOW, len(sentence))
        if end < len(sentence):
            pauses = (at for at in range(end, start + WINDOW // 2, -1) if sentence[at - 1].text in PAUSES)
            end = next(pauses, end)
        window = sentence[start:end]
        if any(is_hanzi(token.text) for token in window):
            context = sentence[max(start - _CONTEXT, 0) : start], sentence[end : end + _CONTEXT]
            yield Draft([_Cell(*token) for token in window], *context)
        start = end


def refine(drafts: Sequence[Draft], predict: Predict, decoding: Decoding) -> None:
    """A draft stops when it is unchanged or returns to an earlier state."""
    active = [(draft, [draft.state]) for draft in drafts]
    for _ in range(decoding.rounds):
        if not active:
            break
        predictions = predict([states[-1] for _, states in active], decoding.keep_bias)
        for (draft, states), prediction in zip(active, predictions, strict=True):
            draft.advance(prediction, decoding)
            states.append(draft.state)
        active = [
            (draft, states)
            for draft, states in active
            if draft.cells and len(states[-1]) <= _MAX_TOKENS and states[-1] not in states[:-1]
        ]
