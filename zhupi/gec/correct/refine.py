"""Iterative refinement: tag, apply, and tag again whatever changed. Positions here count tokens."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple, Protocol

from zhupi.chinese.text import has_hanzi
from zhupi.gec.settings import Decoding
from zhupi.gec.tokens import PAUSES

WINDOW = 100
"""Tokens corrected at once. A longer sentence is cut, and each part sees `_CONTEXT` more on both sides."""
_CONTEXT = 12
HINT_FROM = 0.05
"""The least probability of an insertion that is reported as a hint."""
_MAX_TOKENS = 168
"""A draft that has grown past this stops: at three pieces a token, it would outgrow 512 positions."""


class Proposal(NamedTuple):
    """The best tags at one position, where 0 is the start token and 1 is the sentence's first token."""

    position: int
    keep: float
    change: str
    """The likeliest thing to put in the token's place; empty to delete it."""
    change_probability: float
    append: str
    append_probability: float


class Prediction(NamedTuple):
    """The tagger's view of a sentence."""

    error_probability: float
    """The highest of its tokens'."""
    proposals: Sequence[Proposal]
    """In order of position. A position where no edit beats KEEP may be left out."""
    hints: Sequence[tuple[int, str, float]]
    """Each insertion that reaches `HINT_FROM`, as position, character and probability. They show where a
    word that is deleted should go, so they may be left out where the tagger would delete none."""


class Predict(Protocol):
    """A tagger, as the decoder sees it."""

    def __call__(
        self, sentences: Sequence[tuple[str, ...]], keep_bias: float, /, spelling_only: bool = False
    ) -> list[Prediction]:
        """Returns a prediction for each sentence of tokens.

        Args:
            sentences: The sentences to tag.
            keep_bias: β, which is added to the probability of KEEP.
            spelling_only: Propose nothing but the likeliest character that sounds or looks alike.
        """


class Change(NamedTuple):
    """What lies from `start` up to `end` becomes `replacement`."""

    start: int
    end: int
    replacement: str
    confidence: float


class _Step(NamedTuple):
    probability: float
    position: int
    appends: bool
    written: str


class Draft:
    """A window of a sentence on its way through the rounds.

    Args:
        tokens: The whole sentence.
        start: The window's first token.
        end: The token after its last.
        is_locked: Whether the sentence's token at an index must stay. It is asked only about proposals.

    Attributes:
        blocked: The locked tokens that the tagger would have replaced or deleted, by index.
        first: The index in the sentence of the first token that the tagger reads.
    """

    __slots__ = (
        "_cells",
        "_end",
        "_hints",
        "_is_locked",
        "_removed",
        "_size",
        "_start",
        "blocked",
        "first",
        "is_touched",
        "state",
    )

    def __init__(
        self, tokens: tuple[str, ...], start: int, end: int, is_locked: Callable[[int], bool]
    ) -> None:
        self._start = start
        self._end = end
        self._size = len(tokens)
        self._is_locked = is_locked
        self.first = max(start - _CONTEXT, 0)
        self.state = tokens[self.first : end + _CONTEXT]
        # For each token of the state, its index in the sentence or the insertion that wrote it.
        self._cells: list[int | Change] = []
        self._removed: list[Change] = []
        self.is_touched = False
        self.blocked: tuple[int, ...] = ()
        self._hints: Sequence[tuple[int, str, float]] = ()

    def changes(self) -> list[Change]:
        """Returns the deletions and insertions of all rounds, in order, at their places in the original."""
        written = [cell for cell in self._cells if type(cell) is Change]
        return sorted(self._removed + written, key=lambda change: change[:2])

    def hints(self) -> Iterator[Change]:
        """Yields the insertions that the first round considered, where the window allows them."""
        for position, char, probability in self._hints:
            at = self.first + position
            if self.allows(hint := Change(at, at, char, probability)):
                yield hint

    def allows(self, change: Change) -> bool:
        """Whether a change to one token, or an insertion, lies in the window and spares locked tokens."""
        at = change.start
        if at < change.end:
            return self._start <= at < self._end and not self._is_locked(at)
        is_enclosed = 0 < at < self._size and self._is_locked(at - 1) and self._is_locked(at)
        return self._start <= at <= self._end and not is_enclosed

    def positions_near(self, change: Change) -> list[int]:
        """Returns the present state's positions that lie within a change to the original, or beside it."""
        return [
            position
            for position, cell in enumerate(self._cells, 1)
            if (
                change.start - 1 <= cell <= change.end
                if isinstance(cell, int)
                else change.start <= cell.end <= change.end
            )
        ]

    def advance(self, prediction: Prediction, decoding: Decoding, spelling_only: bool) -> bool:
        """Applies one round's tags, and returns whether there were any."""
        if prediction.error_probability < decoding.min_error_probability:
            return False
        if not self.is_touched:
            self.is_touched = True
            self._cells = list(range(self.first, self.first + len(self.state)))
            self._hints = prediction.hints
        # A second replacement of one character need not be like the character that was typed.
        steps = list(self._steps(prediction.proposals, decoding.keep_bias, rewrites=not spelling_only))
        if spelling_only:
            # Each is a finished edit, and one that will be withdrawn should not mislead the next round.
            steps = [step for step in steps if step.probability >= decoding.min_confidence]
        if decoding.defer_neighbours and len(steps) > 1:
            steps = self._without_rivals(steps)
        state = list(self.state)
        for step in reversed(steps):
            self._apply(step, state)
        self.state = tuple(state)
        return bool(steps)

    def _steps(self, proposals: Sequence[Proposal], keep_bias: float, rewrites: bool) -> Iterator[_Step]:
        for position, keep, change, change_p, append, append_p in proposals:
            if position == 0:
                # The place before a later window is the end of the window before, which owns it.
                change_p = 0.0
                append_p = 0.0 if self._start else append_p
            elif not isinstance(cell := self._cells[position - 1], int):
                change_p *= rewrites
            elif not self._start <= cell < self._end:
                continue
            elif self._is_locked(cell):
                following = self._cells[position] if position < len(self._cells) else None
                if change_p > max(keep + keep_bias, append_p):
                    self.blocked += (cell,)
                change_p = 0.0
                append_p *= not (isinstance(following, int) and self._is_locked(following))
            if max(change_p, append_p) > max(keep + keep_bias, 0.0):
                appends = append_p > change_p
                yield _Step(max(change_p, append_p), position, appends, append if appends else change)

    def _without_rivals(self, steps: Sequence[_Step]) -> list[_Step]:
        chosen: dict[int, _Step] = {}
        for step in sorted(steps, reverse=True):
            neighbours = (chosen[at] for at in (step.position - 1, step.position + 1) if at in chosen)
            if not any(self._are_rivals(step, other) for other in neighbours):
                chosen[step.position] = step
        return [chosen[position] for position in sorted(chosen)]

    def _are_rivals(self, one: _Step, other: _Step) -> bool:
        """Deletions in a row remove one phrase together, unless each removes a copy of one character."""
        if one.written or other.written:
            return True
        return self.state[one.position - 1] == self.state[other.position - 1]

    def _apply(self, step: _Step, state: list[str]) -> None:
        cell = self._cells[step.position - 1] if step.position else -1
        place = cell + 1 if isinstance(cell, int) else cell.end
        if not step.appends and isinstance(cell, int):
            self._removed.append(Change(cell, place, "", step.probability))
        replaced = slice(step.position - (not step.appends), step.position)
        self._cells[replaced] = [Change(place, place, step.written, step.probability)] if step.written else []
        state[replaced] = [step.written] if step.written else []


def make_drafts(tokens: tuple[str, ...], is_locked: Callable[[int], bool]) -> list[Draft]:
    """Cuts a sentence into windows, at pauses where it can. A window without hanzi gets no draft."""
    if len(tokens) <= WINDOW:
        return [Draft(tokens, 0, len(tokens), is_locked)] if any(map(has_hanzi, tokens)) else []
    drafts = []
    start = 0
    while start < len(tokens):
        end = min(start + WINDOW, len(tokens))
        if end < len(tokens):
            end = next((at for at in range(end, start + WINDOW // 2, -1) if tokens[at - 1] in PAUSES), end)
        if any(map(has_hanzi, tokens[start:end])):
            drafts.append(Draft(tokens, start, end, is_locked))
        start = end
    return drafts


def refine(
    drafts: Sequence[Draft], predict: Predict, decoding: Decoding, spelling_only: bool = False
) -> None:
    """Takes the drafts through the rounds. A draft stops when it is unchanged or repeats a state."""
    active: list[tuple[Draft, tuple[tuple[str, ...], ...]]] = [(draft, (draft.state,)) for draft in drafts]
    for _ in range(decoding.rounds):
        if not active:
            break
        sentences = [draft.state for draft, _ in active]
        beta = decoding.keep_bias
        predictions = (
            predict(sentences, beta, spelling_only=True) if spelling_only else predict(sentences, beta)
        )
        active = [
            (draft, (*states, draft.state))
            for (draft, states), prediction in zip(active, predictions, strict=True)
            if prediction.proposals
            and draft.advance(prediction, decoding, spelling_only)
            and 0 < len(draft.state) <= _MAX_TOKENS
            and draft.state not in states
        ]
