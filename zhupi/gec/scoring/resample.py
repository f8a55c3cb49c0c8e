"""How far a score can be trusted: bootstrap intervals and a paired test, over rows.

Each row keeps the reference that the whole-corpus pass chose for it.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from zhupi.gec.scoring.compare import Counts
from zhupi.gec.scoring.score import Score

RESAMPLES = 1000


class Interval(NamedTuple):
    """The two ends of a 95% interval."""

    low: float
    high: float


class Comparison(NamedTuple):
    """The difference between two systems' F-scores, with its interval and its p-value."""

    difference: float
    interval: Interval
    p_value: float


def interval(score: Score, resamples: int = RESAMPLES, seed: int = 0) -> Interval:
    """Return the 95% percentile interval of the F-score, over `resamples` draws of the rows."""
    return _middle(_resampled(score, resamples, seed))


def paired_test(first: Score, second: Score, resamples: int = RESAMPLES, seed: int = 0) -> Comparison:
    """Return the F-score of `first` minus that of `second`, tested on the same resamples of both.

    The p-value is two-sided, and comes from the resampled differences once they are centred on zero.
    """
    difference = first.counts.f(first.beta) - second.counts.f(second.beta)
    differences = _resampled(first, resamples, seed) - _resampled(second, resamples, seed)
    as_extreme = int(np.sum(np.abs(differences - difference) >= abs(difference)))
    return Comparison(difference, _middle(differences), (as_extreme + 1) / (resamples + 1))


def _resampled(score: Score, resamples: int, seed: int) -> NDArray[np.float64]:
    counts = np.array([row.counts for row in score.rows])
    generator = np.random.default_rng(seed)
    totals = (counts[generator.integers(len(counts), size=len(counts))].sum(0) for _ in range(resamples))
    return np.array([Counts(*total).f(score.beta) for total in totals])


def _middle(values: NDArray[np.float64]) -> Interval:
    return Interval(*map(float, np.quantile(values, [0.025, 0.975])))
