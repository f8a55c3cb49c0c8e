"""Counting a system's edits against the references'."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Literal, NamedTuple

from zhupi.gec.scoring.m2 import NOOP, M2Edit, Sentence

EDIT_TYPES = {"M": "missing", "R": "redundant", "S": "substitution", "W": "word_order"}


class Mode(StrEnum):
    """What a prediction must get right: an edit, its span, its tokens, or the whole sentence."""

    CORRECTION = "correction"
    SPAN_DETECTION = "span-detection"
    TOKEN_DETECTION = "token-detection"
    SENTENCE = "sentence"

    @property
    def usual_beta(self) -> float:
        """The β of the F-score that is usually reported in this mode."""
        return 1.0 if self is Mode.SENTENCE else 0.5


class Counts(NamedTuple):
    """The numbers of true positives, false positives and false negatives."""

    tp: int = 0
    fp: int = 0
    fn: int = 0

    def plus(self, other: "Counts") -> "Counts":
        """Return the sum of these counts and `other`."""
        return Counts(self.tp + other.tp, self.fp + other.fp, self.fn + other.fn)

    @property
    def precision(self) -> float:
        """The share of the proposed edits that are right; 1 if none was proposed."""
        return self.tp / (self.tp + self.fp) if self.fp else 1.0

    @property
    def recall(self) -> float:
        """The share of the references' edits that were found; 1 if there are none."""
        return self.tp / (self.tp + self.fn) if self.fn else 1.0

    def f(self, beta: float = 0.5) -> float:
        """Return the F-score. A `beta` under 1 weights precision above recall."""
        p, r = self.precision, self.recall
        return (1 + beta**2) * p * r / (beta**2 * p + r) if p + r else 0.0


Outcome = Literal["tp", "fp", "fn"]
_ONE: dict[Outcome, Counts] = {"tp": Counts(tp=1), "fp": Counts(fp=1), "fn": Counts(fn=1)}
Key = tuple[int | str, ...]
"""What must be equal for two edits to match."""


@dataclass
class RowScore:
    """One row's counts, in all and by type of edit."""

    counts: Counts = field(default_factory=Counts)
    by_type: dict[str, Counts] = field(default_factory=dict)
    reference: int | None = None
    """The reference that the row was scored against; None for a skipped row."""
    prediction: int = 0
    """The prediction that was scored, as a file may give several for a row."""

    def add(self, edits: Iterable[M2Edit], outcome: Counts) -> None:
        """Count `outcome` once for each of `edits`."""
        for edit in edits:
            self.counts = self.counts.plus(outcome)
            self.by_type[edit.type] = self.by_type.get(edit.type, Counts()).plus(outcome)


def compare(
    hypotheses: Sequence[Sentence], references: Sequence[Sentence], mode: Mode, beta: float
) -> list[RowScore]:
    """Return each row's counts, matching edits by `mode`.

    As in ChERRANT, a row is scored against the reference that gives the best F-score for the corpus so far,
    so the order of the rows matters.
    """
    rows, total = [], Counts()

    def merit(row: RowScore) -> tuple[float, int, int, int]:
        return round(total.plus(row.counts).f(beta), 4), row.counts.tp, -row.counts.fp, -row.counts.fn

    for hypothesis, reference in zip(hypotheses, references, strict=True):
        if reference.is_skipped:
            rows.append(RowScore())
        elif mode is Mode.SENTENCE:
            rows.append(_whole_sentence(hypothesis, reference))
        else:
            proposed, wanted = _keyed(hypothesis, mode), _keyed(reference, mode)
            pairs = (_count(proposed[p], wanted[r], p, r) for p in proposed for r in wanted)
            rows.append(max(pairs, key=merit))
        total = total.plus(rows[-1].counts)
    return rows


def counted_edits(
    hypothesis: Sentence, reference: Sentence, row: RowScore, mode: Mode
) -> Iterator[tuple[Outcome, Key, list[M2Edit]]]:
    """Yield the edits behind a `row`'s counts, with their outcome and what they were matched by.

    An edit is listed as often as it counts. The mode `sentence` counts no edits, and matches them as
    `correction` does.
    """
    if row.reference is not None:
        yield from _matches(_keyed(hypothesis, mode)[row.prediction], _keyed(reference, mode)[row.reference])


_Keyed = dict[Key, list[M2Edit]]


def _edits(sentence: Sentence) -> dict[int, list[M2Edit]]:
    return {number: annotation.edits for number, annotation in sentence.annotations.items()} or {0: [NOOP]}


def _keyed(sentence: Sentence, mode: Mode) -> dict[int, _Keyed]:
    """Index each annotator's edits by what must match. An edit counts once for each alignment that has it."""
    keyed: dict[int, _Keyed] = {}
    for annotator, edits in _edits(sentence).items():
        keyed[annotator] = defaultdict(list)
        for edit in edits:
            for key in keys_of(edit, mode):
                keyed[annotator][key].append(edit)
    return keyed


def keys_of(edit: M2Edit, mode: Mode) -> Iterator[Key]:
    """Yield what `edit` is matched by: one key, or in `token-detection` one for each token."""
    if mode is Mode.TOKEN_DETECTION:
        # An insertion marks the token on its right.
        yield from ((token,) for token in range(edit.start, max(edit.end, edit.start + 1)))
    elif mode is Mode.SPAN_DETECTION:
        yield edit.start, edit.end
    elif edit.type != "UNK":
        yield edit.start, edit.end, edit.replacement.replace(" ", "")


def _matches(proposed: _Keyed, wanted: _Keyed) -> Iterator[tuple[Outcome, Key, list[M2Edit]]]:
    for key, edits in proposed.items():
        if edits[0].type != NOOP.type:
            yield ("tp", key, wanted[key]) if key in wanted else ("fp", key, edits)
    for key, edits in wanted.items():
        if edits[0].type != NOOP.type and key not in proposed:
            yield "fn", key, edits


def _count(proposed: _Keyed, wanted: _Keyed, prediction: int, reference: int) -> RowScore:
    row = RowScore(reference=reference, prediction=prediction)
    for outcome, _, edits in _matches(proposed, wanted):
        row.add(edits, _ONE[outcome])
    return row


def _whole_sentence(hypothesis: Sentence, reference: Sentence) -> RowScore:
    """Score a row as spelling sets do: a changed sentence is right only if all of it is."""
    prediction, predicted = next(iter(_keyed(hypothesis, Mode.CORRECTION).items()))
    proposed, unchanged = predicted.keys(), set(keys_of(NOOP, Mode.CORRECTION))
    wanted = {n: keyed.keys() for n, keyed in _keyed(reference, Mode.CORRECTION).items()}
    for number, edits in wanted.items():
        if edits == proposed:
            return RowScore(Counts(tp=int(proposed != unchanged)), reference=number, prediction=prediction)
    has_error = unchanged not in wanted.values()
    counts = Counts(fp=int(proposed != unchanged), fn=int(has_error))
    return RowScore(counts, reference=next(iter(wanted)), prediction=prediction)
