"""The scorer: a small network that gives each candidate the probability that it is right."""

import json
from collections.abc import Sequence
from operator import itemgetter
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from zhupi.errors import ModelError, first_line
from zhupi.gec.correct.features import Features
from zhupi.storage.atomic import write_text
from zhupi.storage.versioned import read_versioned

SCORER = "scorer.json"
FORMAT_VERSION = 1


class Scorer(NamedTuple):
    """One hidden layer of rectified units over the features that `names` lists, and the kind of text."""

    names: Sequence[str]
    gist_axes: NDArray
    """A few columns, onto which a sentence's gist is projected."""
    hidden_weights: NDArray
    hidden_biases: NDArray
    output_weights: NDArray
    output_bias: float

    def __call__(self, rows: Sequence[Features], gists: Sequence[NDArray]) -> list[float]:
        """Returns the probability for each candidate's features and the gist of its sentence."""
        inputs = inputs_of(rows, self.names, np.array(gists) @ self.gist_axes)
        hidden = np.maximum(inputs @ self.hidden_weights + self.hidden_biases, 0)
        return (1 / (1 + np.exp(-(hidden @ self.output_weights + self.output_bias)))).tolist()

    @classmethod
    def read(cls, folder: Path) -> Self:
        """Returns the scorer of the model in `folder`. Raises `ModelError` if it is missing or damaged."""
        stored = read_versioned(folder / SCORER, FORMAT_VERSION, ModelError)
        try:
            scorer = cls(
                stored["names"],
                np.array(stored["gist_axes"], np.float64),
                np.array(stored["hidden_weights"], np.float64),
                np.array(stored["hidden_biases"], np.float64),
                np.array(stored["output_weights"], np.float64),
                float(stored["output_bias"]),
            )
            scorer([dict.fromkeys(scorer.names, 0)], [np.zeros(len(scorer.gist_axes))])
        except (KeyError, TypeError, ValueError) as error:
            raise ModelError(f"{folder / SCORER}: is damaged ({first_line(error)}); restore it") from None
        return scorer

    def write(self, folder: Path) -> None:
        """Writes the scorer into a model's `folder`."""
        weights = {name: np.round(getattr(self, name), 5).tolist() for name in self._fields[1:]}
        stored = {"format_version": FORMAT_VERSION, "names": list(self.names), **weights}
        write_text(folder / SCORER, json.dumps(stored) + "\n")


def inputs_of(rows: Sequence[Features], names: Sequence[str], kinds: NDArray) -> NDArray:
    """Returns a scorer's inputs: for each row, the named features and then its projected gist."""
    return np.column_stack([np.array(list(map(itemgetter(*names), rows)), np.float64), kinds])
