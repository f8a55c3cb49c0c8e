"""Scoring files of corrections. It imports little, as starting takes most of a score's time."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from zhupi.gec.scoring.annotate import Annotator
from zhupi.gec.scoring.compare import Mode
from zhupi.gec.scoring.files import read_hypotheses, read_pairs
from zhupi.gec.scoring.m2 import Sentence
from zhupi.gec.scoring.score import Score, score


@dataclass
class Scored:
    score: Score
    references: Sequence[Sentence]
    hypotheses: Sequence[Sentence]
    rival: Score | None

    def report(self, resamples: int | None, seed: int = 0) -> dict[str, Any]:
        """With `resamples`, also the interval of F, and the paired test against the rival."""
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
        for number, row in enumerate(self.score.rows):
            reference, hypothesis = self.references[number], self.hypotheses[number]
            chosen = None if row.reference is None else reference.annotations.get(row.reference)
            proposed = next(iter(hypothesis.annotations.values()), None)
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
) -> Scored:
    references = read_pairs(ref, annotator, encoding)
    hypotheses = read_hypotheses(hyp, references, annotator, encoding)
    others = read_hypotheses(rival, references, annotator, encoding) if rival else None
    other_score = score(others, references, annotator, mode, beta) if others else None
    return Scored(score(hypotheses, references, annotator, mode, beta), references, hypotheses, other_score)
