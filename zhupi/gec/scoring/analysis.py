"""Error analysis: the edits behind a score, each with its outcome and its category."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from zhupi.gec.feedback.categories import categorized
from zhupi.gec.records import CANNOT_ANNOTATE, Category, Correction, Edit
from zhupi.gec.scoring.compare import Counts, Key, Mode, Outcome, RowScore, counted_edits
from zhupi.gec.scoring.m2 import M2Edit, Sentence
from zhupi.gec.scoring.report import Scored

DIFFERENCES = ("gained", "avoided", "lost", "added")
"""Against another system: a right or a wrong edit of this one alone is `gained` or `added`, and a right or
a wrong edit of the other alone is `lost` or `avoided`."""


class Finding(NamedTuple):
    """An edit with its outcome, which is `tp`, `fp`, `fn` or one of `DIFFERENCES`."""

    outcome: str
    edit: M2Edit
    original: str
    replacement: str
    category: Category
    times: int
    """How often the metric counts it."""


class Confusion(NamedTuple):
    """A wrong edit (`fp`), a missed one (`fn`), or both in one place (`instead`), wherever it occurs."""

    kind: str
    original: str
    replacement: str
    wanted: str = ""
    """For `instead`, the reference's replacement."""


class Attempt(NamedTuple):
    """One system's prediction for a row, with its counts and the outcome under each key."""

    prediction: Sentence
    score: RowScore
    outcomes: dict[Key, tuple[Outcome, list[M2Edit]]]


@dataclass
class RowAnalysis:
    """A row's findings. `other` is the attempt of the system that it is compared with."""

    number: int
    """From 1."""
    reference: Sentence
    own: Attempt
    other: Attempt | None
    findings: list[Finding]

    def confusions(self, finding: Finding) -> Iterator[Confusion]:
        """Yield the confusions that one of this row's findings is a case of."""
        if finding.outcome in ("fp", "fn"):
            yield Confusion(finding.outcome, finding.original, finding.replacement)
        if finding.outcome == "fp":
            for missed in self.findings:
                if missed.outcome == "fn" and missed.edit[:2] == finding.edit[:2]:
                    yield Confusion("instead", finding.original, finding.replacement, missed.replacement)


def analyse(scored: Scored, mode: Mode) -> list[RowAnalysis]:
    """Return the analysis of each row that has a right, wrong or missed edit, in either system."""
    rows = []
    for index, reference in enumerate(scored.references):
        own = _attempt(scored.hypotheses[index], reference, scored.score.rows[index], mode)
        found: list[tuple[str, list[M2Edit]]] = list(own.outcomes.values())
        other = None
        if scored.rival:
            other = _attempt(scored.rival_hypotheses[index], reference, scored.rival.rows[index], mode)
            found += _alone(own, other, {"tp": "gained", "fp": "added"})
            found += _alone(other, own, {"tp": "lost", "fp": "avoided"})
        times = Counter((edit, outcome) for outcome, edits in found for edit in edits)
        findings = [_finding(reference.source, *case, count) for case, count in sorted(times.items())]
        if findings:
            rows.append(RowAnalysis(index + 1, reference, own, other, findings))
    return rows


def tally(rows: Iterable[RowAnalysis], group: Callable[[Finding], str]) -> dict[str, Counter[str]]:
    """Return the count of each outcome in each `group` of findings, the largest group first."""
    totals = defaultdict[str, Counter[str]](Counter)
    for row in rows:
        for finding in row.findings:
            totals[group(finding)][finding.outcome] += finding.times
    return dict(sorted(totals.items(), key=lambda item: -sum(counts_in(item[1]))))


def counts_in(outcomes: Counter[str]) -> Counts:
    """Return the true positives, false positives and false negatives in one group of a `tally`."""
    return Counts(outcomes["tp"], outcomes["fp"], outcomes["fn"])


def count_confusions(rows: Iterable[RowAnalysis]) -> Counter[Confusion]:
    """Return the number of rows in which each confusion occurs."""
    counts = Counter[Confusion]()
    for row in rows:
        counts.update(list(dict.fromkeys(c for finding in row.findings for c in row.confusions(finding))))
    return counts


def texts_of(source: Sequence[str], edit: M2Edit) -> tuple[str, str]:
    """Return what an edit removes and what it writes. `无法标注` counts as an edit with no place."""
    if edit.start < 0:
        return "", CANNOT_ANNOTATE
    return "".join(source[edit.start : edit.end]), str(edit.as_record()["replacement"])


def _attempt(prediction: Sentence, reference: Sentence, score: RowScore, mode: Mode) -> Attempt:
    counted = counted_edits(prediction, reference, score, mode)
    return Attempt(prediction, score, {key: (outcome, edits) for outcome, key, edits in counted})


def _alone(one: Attempt, other: Attempt, names: dict[str, str]) -> Iterator[tuple[str, list[M2Edit]]]:
    """Yield the edits that `one` made and `other` did not, under the `names` of their outcomes."""
    for key, (outcome, edits) in one.outcomes.items():
        if outcome in names and (key not in other.outcomes or other.outcomes[key][0] == "fn"):
            yield names[outcome], edits


def _finding(source: Sequence[str], edit: M2Edit, outcome: str, times: int) -> Finding:
    original, replacement = texts_of(source, edit)
    category: Category = "word_order" if edit.type == "W" else "other"
    if edit.type != "W" and edit.start >= 0:
        # Applied alone, an edit gets the same category whether a system or a reference made it.
        before, after = "".join(source[: edit.start]), "".join(source[edit.end :])
        alone = Edit(len(before), len(before + original), original, replacement, "substitution", 1)
        category = categorized(Correction(before + replacement + after, [alone])).edits[0].category
    return Finding(outcome, edit, original, replacement, category, times)
