"""The paper's Table 2: scikit-learn's Ridge, unscaled, over each of its sets of features."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from zhupi.complexity.extraction import Extracted
from zhupi.complexity.metrics import Metrics, measure, over_word_folds
from zhupi.complexity.records import Variety
from zhupi.errors import InputError


class Baseline(NamedTuple):
    """One set of features, with its metrics on the test split and on folds that share no word."""

    features: str
    test: Metrics
    folds: Metrics


def baselines(data: Extracted, varieties: Sequence[Variety]) -> Iterator[Baseline]:
    """Yield the rows of Table 2 for the ratings of these `varieties`.

    Emb is the highest layer that was extracted. Raises `InputError` if there is no training or no test split.
    """
    frequency, length, strokes = (
        np.array([[getattr(word, name)] for word in data.features], float)
        for name in ("frequency", "length", "strokes")
    )
    vectors = data.vectors(max(data.report["layers"])).astype(float)
    sets = {
        "HC": np.hstack([frequency, strokes, length]),
        "Stroke": strokes,
        "WLen": length,
        "LogF": frequency,
        "Emb": vectors,
        "Comb.": np.hstack([frequency, vectors]),
    }
    rows = np.flatnonzero(np.isin(data.varieties, varieties))
    train, test = (rows[data.splits[rows] == name] for name in ("train", "test"))
    if not (len(train) and len(test)):
        raise InputError(f"the {' and '.join(varieties)} ratings lack a training or a test split; give both")
    for name, inputs in sets.items():
        ridge = partial(_ridge, inputs, data.scores)
        on_test = measure(data.scores[test], ridge(train, test))
        yield Baseline(name, on_test, over_word_folds(rows, data.words, data.scores, ridge))


def _ridge(inputs: np.ndarray, scores: np.ndarray, seen: np.ndarray, new: np.ndarray) -> np.ndarray:
    from sklearn.linear_model import Ridge

    return Ridge().fit(inputs[seen], scores[seen]).predict(inputs[new])
