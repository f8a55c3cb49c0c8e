"""The paper's three metrics, and predictions for words that a model has not seen."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from zhupi.complexity.dataset import word_folds

Metrics = dict[str, float | None]
FitAndPredict = Callable[[np.ndarray, np.ndarray], np.ndarray]
"""From the indices of rows to train on, and of rows to predict, to the predictions."""
FOLDS = 5


def measure(ratings: Sequence[float] | np.ndarray, predictions: Sequence[float] | np.ndarray) -> Metrics:
    """R² is None where all ratings are equal, and Spearman's ρ also where all predictions are."""
    from scipy.stats import spearmanr

    truth, guess = np.asarray(ratings, float), np.asarray(predictions, float)
    varies = np.ptp(truth) > 0
    return {
        "mae": float(np.abs(truth - guess).mean()),
        "r2": float(1 - np.square(truth - guess).mean() / truth.var()) if varies else None,
        "spearman": float(spearmanr(truth, guess)[0]) if varies and np.ptp(guess) > 0 else None,
    }


def over_word_folds(
    rows: np.ndarray, words: np.ndarray, scores: np.ndarray, fit_and_predict: FitAndPredict
) -> Metrics:
    """Of `rows`, each predicted by a model that never saw its word, and all measured together."""
    predictions = np.empty(len(rows))
    for train, held_out in word_folds(words[rows].tolist(), FOLDS):
        predictions[held_out] = fit_and_predict(rows[train], rows[held_out])
    return measure(scores[rows], predictions)


def as_cells(metrics: Mapping[str, Any]) -> list[str]:
    values = [metrics[name] for name in ("mae", "r2", "spearman")]
    return ["undefined" if value is None else f"{value:.3f}" for value in values]
