"""Scoring files of corrections, and plotting their error types as in the paper's Figure 2.

It imports little, as starting up takes most of the time that scoring does.
"""

import json
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from zhupi.errors import InputError
from zhupi.gec.scoring.annotate import Annotator
from zhupi.gec.scoring.compare import EDIT_TYPES, Mode
from zhupi.gec.scoring.files import read_hypotheses, read_pairs
from zhupi.gec.scoring.m2 import Sentence
from zhupi.gec.scoring.score import Score, score, warn_of_traditional
from zhupi.storage.atomic import replacing


@dataclass
class Scored:
    """A system's score with the sentences behind it, and the score of another system to compare it with."""

    score: Score
    references: Sequence[Sentence]
    hypotheses: Sequence[Sentence]
    rival: Score | None
    rival_hypotheses: Sequence[Sentence] = ()

    def report(self, resamples: int | None, seed: int = 0) -> dict[str, Any]:
        """Return the summary. With `resamples`, it also has the interval of F and any paired test."""
        report = self.score.summary()
        if resamples is None:
            return report
        from zhupi.gec.scoring.resample import interval, paired_test

        report["interval"] = interval(self.score, resamples, seed)._asdict()
        report["signature"] += f"|resamples:{resamples}|seed:{seed}"
        if self.rival:
            test = paired_test(self.score, self.rival, resamples, seed)
            report["comparison"] = test._asdict() | {
                "interval": test.interval._asdict(),
                "other": self.rival.summary(),
            }
        return report

    def sentence_lines(self) -> Iterator[str]:
        """Yield a line of JSON for each row, with its counts and both sides' edits."""
        for number, row in enumerate(self.score.rows):
            reference, hypothesis = self.references[number], self.hypotheses[number]
            chosen = None if row.reference is None else reference.annotations.get(row.reference)
            proposed = hypothesis.annotations.get(row.prediction)
            record = {
                "row": number,
                "source": reference.text,
                **row.counts._asdict(),
                "reference": row.reference,
            }
            for name, annotation in (("hypothesis_edits", proposed), ("reference_edits", chosen)):
                edits = dict.fromkeys(annotation.edits if annotation else ())
                record[name] = [edit.as_record() for edit in edits if edit.start >= 0]
            yield json.dumps(record, ensure_ascii=False) + "\n"


def score_files(
    ref: str | Path,
    hyp: str | Path,
    annotator: Annotator,
    mode: Mode = Mode.CORRECTION,
    beta: float = 0.5,
    rival: str | Path | None = None,
    encoding: str | None = None,
    column: tuple[str, str] | None = None,
) -> Scored:
    """Score the predictions in the file `hyp` against the references in the file `ref`.

    `rival` is a second system's file, which is scored likewise. `column` names the references' two columns.
    Raises `InputError` if a file is bad or its rows do not match.
    """
    references = read_pairs(ref, annotator, encoding, column)
    hypotheses = read_hypotheses(hyp, references, annotator, encoding)
    warn_of_traditional(references, str(ref))
    others = read_hypotheses(rival, references, annotator, encoding) if rival else []
    other_score = score(others, references, annotator, mode, beta) if others else None
    own_score = score(hypotheses, references, annotator, mode, beta)
    return Scored(own_score, references, hypotheses, other_score, others)


def compare_systems(
    systems: Sequence[tuple[str, Score]], references: Sequence[Sentence], resamples: int, seed: int = 0
) -> dict[str, Any]:
    """Return each named system's summary with its interval, and its paired test against the first system."""
    reports: list[dict[str, Any]] = []
    for name, own in systems:
        baseline = systems[0][1] if reports else None
        report = Scored(own, references, (), baseline).report(resamples, seed)
        if baseline:
            del report["comparison"]["other"]
        report.setdefault("comparison", None)
        reports.append({"name": name} | report)
    # The signatures differ only in their cut-offs.
    cut_off = {row for _, own in systems for row in own.cut_off_rows}
    signature = re.sub(r"cut-offs:\d+", f"cut-offs:{len(cut_off)}", reports[0]["signature"])
    return {"systems": reports, "signature": signature}


def count_types(sentences: Sequence[Sentence]) -> dict[str, int]:
    """Return the number of edits of each type, counting the distinct edits of each target of each row."""
    annotations = (annotation for sentence in sentences for annotation in sentence.annotations.values())
    counts = Counter(edit.type[0] for annotation in annotations for edit in set(annotation.edits))
    return {kind: counts[kind] for kind in EDIT_TYPES}


def check_plot_name(path: Path) -> None:
    """Raise `InputError` unless `path` ends in the suffix of a format that can be drawn."""
    if path.suffix.lower() not in (".png", ".svg", ".pdf"):
        raise InputError(f"{path}: a plot's name ends in .png, .svg or .pdf")


def plot_types(files: Mapping[str, Sequence[Sentence]], path: Path) -> None:
    """Draw the types of the edits in each of `files`, and write the chart to `path`.

    The bars show shares, so that sets of any size fit on one axis, and are labelled with counts.
    """
    from matplotlib.figure import Figure

    figure = Figure(figsize=(7, 3.8), layout="constrained")
    axes = figure.subplots()
    width = 0.8 / len(files)
    for number, (name, sentences) in enumerate(files.items()):
        counts = list(count_types(sentences).values())
        positions = [x - 0.4 + (number + 0.5) * width for x in range(len(counts))]
        bars = axes.bar(positions, [100 * count / max(sum(counts), 1) for count in counts], width, label=name)
        axes.bar_label(bars, [f"{count:,}" for count in counts], fontsize=8)
    axes.set_xticks(range(len(EDIT_TYPES)), [name.replace("_", " ") for name in EDIT_TYPES.values()])
    axes.set_ylabel("Share of edits (%)")
    axes.spines[["top", "right"]].set_visible(False)
    figure.legend(loc="outside upper center", ncols=3, frameon=False)
    with replacing(path) as scratch:
        figure.savefig(scratch, format=path.suffix[1:].lower(), dpi=150)
