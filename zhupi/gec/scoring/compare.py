"""Counting a system's edits against the references'."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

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


_TP, _FP, _FN = Counts(tp=1), Counts(fp=1), Counts(fn=1)


@dataclass
class RowScore:
    """One row's counts, in all and by type of edit."""

    counts: Counts = field(default_factory=Counts)
    by_type: dict[str, Counts] = field(default_factory=dict)
    reference: int | None = None
    """The reference that the row was scored against; None for a skipped row."""

    def add(self, types: Iterable[str], outcome: Counts) -> None:
        """Count `outcome` once for each of `types`."""
        for kind in types:
            self.counts = self.counts.plus(outcome)
            self.by_type[kind] = self.by_type.get(kind, Counts()).plus(outcome)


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
            pairs = (_count(ours, theirs, n) for ours in proposed.values() for n, theirs in wanted.items())
            rows.append(max(pairs, key=merit))
        total = total.plus(rows[-1].counts)
    return rows


_Keyed = dict[tuple[int | str, ...], list[str]]


def _edits(sentence: Sentence) -> dict[int, list[M2Edit]]:
    return {number: annotation.edits for number, annotation in sentence.annotations.items()} or {0: [NOOP]}


def _keyed(sentence: Sentence, mode: Mode) -> dict[int, _Keyed]:
    """Index each annotator's edits by what must match. An edit counts once for each alignment that has it."""
    keyed: dict[int, _Keyed] = {}
    for annotator, edits in _edits(sentence).items():
        keyed[annotator] = defaultdict(list)
        for edit in edits:
            for key in _keys(edit, mode):
                keyed[annotator][key].append(edit.type)
    return keyed


def _keys(edit: M2Edit, mode: Mode) -> Iterator[tuple[int | str, ...]]:
    if mode is Mode.TOKEN_DETECTION:
        # An insertion marks the token on its right.
        yield from ((token,) for token in range(edit.start, max(edit.end, edit.start + 1)))
    elif mode is Mode.SPAN_DETECTION:
        yield edit.start, edit.end
    elif edit.type != "UNK":
        yield edit.start, edit.end, edit.replacement.replace(" ", "")


def _count(proposed: _Keyed, wanted: _Keyed, reference: int) -> RowScore:
    row = RowScore(reference=reference)
    for key, types in proposed.items():
        if types[0] != NOOP.type:
            row.add(wanted.get(key, types), _TP if key in wanted else _FP)
    for key, types in wanted.items():
        if types[0] != NOOP.type and key not in proposed:
            row.add(types, _FN)
    return row


def _whole_sentence(hypothesis: Sentence, reference: Sentence) -> RowScore:
    """Score a row as spelling sets do: a changed sentence is right only if all of it is."""
    proposed = next(iter(_keyed(hypothesis, Mode.CORRECTION).values())).keys()
    unchanged = set(_keys(NOOP, Mode.CORRECTION))
    wanted = {n: keyed.keys() for n, keyed in _keyed(reference, Mode.CORRECTION).items()}
    for number, edits in wanted.items():
        if edits == proposed:
            return RowScore(Counts(tp=int(proposed != unchanged)), reference=number)
    has_error = unchanged not in wanted.values()
    return RowScore(Counts(fp=int(proposed != unchanged), fn=int(has_error)), reference=next(iter(wanted)))
