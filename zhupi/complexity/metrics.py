"""The paper's three metrics, and cross-validation on words that a model has not seen."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from zhupi.complexity.dataset import word_folds

Metrics = dict[str, float | None]
FitAndPredict = Callable[[np.ndarray, np.ndarray], np.ndarray]
"""Takes the indices of the rows to train on and of the rows to predict, and returns the predictions."""
FOLDS = 5


def measure(ratings: Sequence[float] | np.ndarray, predictions: Sequence[float] | np.ndarray) -> Metrics:
    """Return the MAE, R² and Spearman's ρ of `predictions` against `ratings`.

    R² and ρ are None if all ratings are equal. Spearman's ρ is also None if all predictions are equal.
    """
    from scipy.stats import spearmanr

    truth = np.asarray(ratings, float)
    guess = np.asarray(predictions, float)
    varies = np.ptp(truth) > 0
    return {
        "mae": float(np.abs(truth - guess).mean()),
        "r2": float(1 - np.square(truth - guess).mean() / truth.var()) if varies else None,
        "spearman": float(spearmanr(truth, guess)[0]) if varies and np.ptp(guess) > 0 else None,
    }


def over_word_folds(
    rows: np.ndarray, words: np.ndarray, scores: np.ndarray, fit_and_predict: FitAndPredict
) -> Metrics:
    """Predict each of `rows` with a model that never saw its word, and return the metrics over them all."""
    predictions = np.empty(len(rows))
    for train, held_out in word_folds(words[rows].tolist(), FOLDS):
        predictions[held_out] = fit_and_predict(rows[train], rows[held_out])
    return measure(scores[rows], predictions)


def as_cells(metrics: Mapping[str, Any]) -> list[str]:
    """Return MAE, R² and ρ from `metrics` as text for a table."""
    values = [metrics[name] for name in ("mae", "r2", "spearman")]
    return ["undefined" if value is None else f"{value:.3f}" for value in values]
