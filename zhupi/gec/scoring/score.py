"""A corpus score with its signature."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from typing import Any

from zhupi import __version__
from zhupi.chinese.script import is_traditional
from zhupi.gec.records import Example
from zhupi.gec.scoring.annotate import Annotator
from zhupi.gec.scoring.compare import EDIT_TYPES, Counts, Mode, RowScore, compare
from zhupi.gec.scoring.files import annotate_all
from zhupi.gec.scoring.m2 import Sentence
from zhupi.progress import counted

log = logging.getLogger(__name__)

_TRADITIONAL_SHARE = 0.01
"""A learners' corpus in simplified script has a few such rows, whose characters count as errors."""


@dataclass(frozen=True)
class Score:
    """A corpus's counts, row by row, with the signature that says how they were computed."""

    rows: list[RowScore]
    beta: float
    signature: str
    cut_off_rows: list[int]
    """The rows, counted from 1, whose search for alignments was cut off."""

    @property
    def counts(self) -> Counts:
        """The totals over all rows."""
        return reduce(Counts.plus, (row.counts for row in self.rows), Counts())

    @property
    def by_type(self) -> dict[str, Counts]:
        """The totals for each type of edit."""
        totals: dict[str, Counts] = {}
        for row in self.rows:
            for kind, counts in row.by_type.items():
                totals[kind] = totals.get(kind, Counts()).plus(counts)
        return dict(sorted(totals.items()))

    def summary(self) -> dict[str, Any]:
        """Return the counts, precision, recall and F-scores, in all and by type, as a dict for JSON."""
        by_type = dict.fromkeys(EDIT_TYPES, Counts()) | self.by_type if self.by_type else {}
        return {
            **self._figures(self.counts),
            "beta": self.beta,
            "by_type": {kind: self._figures(counts) for kind, counts in by_type.items()},
            "rows": len(self.rows),
            "skipped_rows": sum(row.reference is None for row in self.rows),
            "cut_off_rows": self.cut_off_rows,
            "signature": self.signature,
        }

    def _figures(self, counts: Counts) -> dict[str, float]:
        rates = {"precision": counts.precision, "recall": counts.recall}
        return counts._asdict() | rates | {"f05": counts.f(0.5), "f1": counts.f(1), "f": counts.f(self.beta)}


def score(
    hypotheses: Sequence[Sentence],
    references: Sequence[Sentence],
    annotator: Annotator,
    mode: Mode = Mode.CORRECTION,
    beta: float = 0.5,
) -> Score:
    """Return the score of `hypotheses` against `references`, which `annotator` has annotated."""
    cut_off = warn_of_cut_offs(hypotheses, references)
    settings = {
        "metric": "cherrant",
        "level": "char",
        "mode": mode,
        "beta": f"{beta:g}",
        "punctuation": "kept" if annotator.punctuation else "removed",
        "tables": annotator.tables.name,
        "cut-offs": len(cut_off),
        "zhupi": __version__,
    }
    signature = "|".join(f"{key}:{value}" for key, value in settings.items())
    return Score(compare(hypotheses, references, mode, beta), beta, signature, cut_off)


def warn_of_cut_offs(*files: Sequence[Sentence]) -> list[int]:
    """Warn of the rows whose search was cut off in any of `files`, and return their numbers from 1."""
    rows = [row for row, sides in enumerate(zip(*files, strict=True), 1) if any(s.cut_off for s in sides)]
    if rows:
        log.warning(
            "The search for alignments was cut off in %s, first in row %d; it used those found.",
            *(counted(len(rows), "row"), rows[0]),
        )
    return rows


def warn_of_traditional(references: Sequence[Sentence], name: str) -> None:
    """Warn if the sources in the file `name` are in traditional script, which the metric does not support."""
    rows = [row for row, sentence in enumerate(references, 1) if is_traditional(sentence.text)]
    if len(rows) > _TRADITIONAL_SHARE * len(references):
        log.warning(
            "%s: has traditional script in %s, first in row %d. ChERRANT simplifies corrections but not "
            "sources, so each traditional character counts as an edit, even in a text left unchanged. "
            "Convert the references and the predictions to simplified script first, for example with "
            "`opencc -c t2s -i FILE -o NEW`.",
            *(name, counted(len(rows), "row"), rows[0]),
        )


class Benchmark:
    """References annotated once, to score many sets of predictions against."""

    def __init__(self, examples: Sequence[Example], name: str, annotator: Annotator) -> None:
        self.sources = [example.source for example in examples]
        self._annotator = annotator
        self._references = annotate_all(examples, name, annotator)
        warn_of_traditional(self._references, name)

    def score(self, predictions: Sequence[str]) -> Score:
        """Return the score of `predictions`, one for each of `sources`. Raises `InputError` for a bad one."""
        pairs = zip(self.sources, predictions, strict=True)
        hypotheses = annotate_all([Example(s, (p,)) for s, p in pairs], "predictions", self._annotator)
        return score(hypotheses, self._references, self._annotator)
