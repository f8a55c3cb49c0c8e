"""The regressor, which scores a word by a weighted sum of its similarities to the rated words."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from pydantic import Field

from zhupi.complexity.records import Scale, WordFeatures, rescale
from zhupi.settings import Settings

FEATURES = (
    "frequency",
    "listed_frequency",
    "mean_character_frequency",
    "lowest_character_frequency",
    "length",
    # So that a word scores the same in either script.
    "simplified_strokes",
)
LOG_OFFSET = 1 / 16
"""A quarter of a rating point, added to a score from 0 to 1 before its logarithm is taken."""
_CHUNK = 2048
_UNCOMMON = 4.5
_VERY_COMMON = 5.5


class Kernel(Settings):
    """The similarity of two words: exp(-a F) × (1 + w exp(-b V)).

    F and V are the mean squared distances between their standardised features and vectors. Context can thus
    adjust a word's score, but only by what was seen in words of similar frequency.
    """

    feature_decay: float = Field(default=0.1, gt=0)
    vector_decay: float = Field(default=0.5, gt=0)
    vector_weight: float = Field(default=1.0, ge=0)

    def between(self, ones: np.ndarray, others: np.ndarray) -> np.ndarray:
        """Return the matrix of similarities between each row of `ones` and each row of `others`."""
        features = _distances(ones[:, : len(FEATURES)], others[:, : len(FEATURES)])
        vectors = _distances(ones[:, len(FEATURES) :], others[:, len(FEATURES) :])
        context = 1 + self.vector_weight * np.exp(-self.vector_decay * vectors)
        return np.exp(-self.feature_decay * features) * context


@dataclass(frozen=True)
class Regressor:
    """A fitted kernel ridge regression, with the mean and spread by which it standardises its inputs."""

    kernel: Kernel
    frequency_prior: float
    """Native raters hardly tell familiar words apart, and learners do. So a word gains up to this much as its
    Zipf frequency falls from 4.5 to 3.5, and loses as much as it rises from 5.5 to 6.5."""
    scale: Scale
    centre: np.ndarray
    spread: np.ndarray
    anchors: np.ndarray
    """The rated words' standardised inputs."""
    weights: np.ndarray
    intercept: np.ndarray

    def predict(self, inputs: np.ndarray) -> np.ndarray:
        """Return a score on the model's scale for each row of `inputs`, which `as_inputs` makes."""
        standard = (inputs - self.centre) / self.spread
        known = self.anchors[:, : len(FEATURES)]
        # Far from every anchor a kernel falls back to the mean, which would make the rarest words easy.
        standard[:, : len(FEATURES)] = standard[:, : len(FEATURES)].clip(known.min(0), known.max(0))
        logarithms = np.empty(len(inputs))
        for start in range(0, len(inputs), _CHUNK):
            similarity = self.kernel.between(standard[start : start + _CHUNK], self.anchors)
            logarithms[start : start + _CHUNK] = similarity @ self.weights + self.intercept
        frequency = inputs[:, FEATURES.index("frequency")]
        rarity = (_UNCOMMON - frequency).clip(0, 1) - (frequency - _VERY_COMMON).clip(0, 1)
        scores = np.exp(logarithms) - LOG_OFFSET + self.frequency_prior * rarity
        return rescale(scores.clip(0, 1), "zero-to-one", self.scale)


def as_inputs(features: Sequence[WordFeatures], vectors: np.ndarray) -> np.ndarray:
    """Return the regressor's input: a row for each word, with its features followed by its vector."""
    handcrafted = np.array([[getattr(word, name) for name in FEATURES] for word in features], np.float32)
    return np.hstack([handcrafted.reshape(-1, len(FEATURES)), vectors])


def _distances(ones: np.ndarray, others: np.ndarray) -> np.ndarray:
    squares = np.einsum("ij,ij->i", ones, ones)[:, None] + np.einsum("ij,ij->i", others, others)
    return np.maximum(squares - 2 * ones @ others.T, 0) / ones.shape[1]
