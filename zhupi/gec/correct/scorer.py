"""The scorer: a small network that gives each candidate the probability that it is right."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from zhupi.chinese.alike import are_alike
from zhupi.errors import ModelError, first_line
from zhupi.gec.correct.candidates import Candidate, Read, find_candidates
from zhupi.gec.correct.edits import Group
from zhupi.gec.correct.features import Features, features_of
from zhupi.gec.correct.guards import changes_a_fact
from zhupi.gec.correct.reading import Sentence
from zhupi.gec.settings import Decoding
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
    return np.hstack([np.array([[row[name] for name in names] for row in rows], np.float64), kinds])


def scored_groups(
    read: Read, scorer: Scorer, decoding: Decoding, sentences: Sequence[Sentence], spelling_only: bool
) -> list[list[Group]]:
    """Returns the changes to each sentence's tokens that the scorer accepts, with its probabilities."""
    groups = []
    for sentence, found in zip(sentences, find_candidates(sentences, read, decoding.rounds), strict=True):
        allowed = [each for each in found if not spelling_only or _is_spelling(each.group, sentence.plain)]
        features = [features_of(each, found, sentence.plain) for each in allowed]
        probabilities = scorer(features, [each.gist for each in allowed]) if allowed else []
        groups.append(chosen(sentence.plain, allowed, probabilities, decoding.min_confidence))
    return groups


def chosen(
    plain: str, candidates: Sequence[Candidate], probabilities: Sequence[float], least: float
) -> list[Group]:
    """Returns a sentence's likeliest candidates that are no rivals, in order, each with its probability."""
    taken: list[Candidate] = []
    groups: list[Group] = []
    for probability, candidate in sorted(zip(probabilities, candidates, strict=True), key=lambda p: -p[0]):
        if round(probability, 4) < least:
            break
        # The rounds have read their own edits together, so those are no rivals.
        has_rival = any(
            candidate.is_near(each) and not (candidate.was_tried and each.was_tried) for each in taken
        )
        if not has_rival and not changes_a_fact(candidate.group, plain):
            taken.append(candidate)
            groups.append([change._replace(confidence=probability) for change in candidate.group])
    return sorted(groups, key=lambda group: group[0])


def _is_spelling(group: Group, plain: str) -> bool:
    (start, end, new, _), *others = group
    old = plain[start:end]
    return not others and len(old) == len(new) and all(map(are_alike, old, new))
