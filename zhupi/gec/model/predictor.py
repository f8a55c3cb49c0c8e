"""Running a tagger over sentences, on whichever runtime."""

from collections.abc import Iterator, Sequence
from functools import cached_property, partial
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from zhupi.chinese.alike import AlikeIndex
from zhupi.gec.correct.refine import HINT_FROM, Prediction, Proposal
from zhupi.gec.model.choices import Allowed, Choices
from zhupi.gec.model.vocabulary import Vocabulary
from zhupi.models.batching import TokenBatches
from zhupi.models.memo import Memo

Sentence = tuple[str, ...]
_REMEMBERED = 10_000
"""The number of sentences whose predictions are kept, which take a few megabytes."""


class Network(Protocol):
    """A tagger that is ready to predict, on ONNX Runtime or on PyTorch."""

    vocabulary: Vocabulary
    written: list[str]
    batches: TokenBatches

    def __call__(
        self, sentences: Sequence[Sentence], keep_bias: float, allowed: Allowed[NDArray] | None = None
    ) -> tuple[Choices[NDArray], NDArray]:
        """Returns the best tags and each token's error probability, as `Tagger.choose` does."""


class Predictor:
    """Makes the decoder's predictions with `network`. It batches sentences by length, and caches them."""

    def __init__(self, network: Network) -> None:
        self._network = network
        self._memo = Memo[str, Prediction](_REMEMBERED)

    def __call__(
        self, sentences: Sequence[Sentence], keep_bias: float, spelling_only: bool = False
    ) -> list[Prediction]:
        """See `Predict`."""
        # Unlike a tuple of tokens, a string is small and keeps its hash. No token holds a space.
        mode = f"{keep_bias} {spelling_only} "
        keys = [mode + " ".join(sentence) for sentence in sentences]
        by_key = dict(zip(keys, sentences, strict=True))

        def predict(unknown: list[str]) -> list[Prediction]:
            new = [by_key[key] for key in unknown]
            order = np.argsort(list(map(len, new)), kind="stable")
            work = partial(self._predict, keep_bias=keep_bias, spelling_only=spelling_only)
            found = list(self._network.batches.map(work, [new[index] for index in order.tolist()]))
            return [found[index] for index in order.argsort().tolist()]

        return self._memo.get(keys, predict)

    def _predict(self, batch: Sequence[Sentence], keep_bias: float, spelling_only: bool) -> list[Prediction]:
        if spelling_only:
            choices, errors = self._network(batch, keep_bias, Allowed(*self._alike.table_for(batch)))
            choices = choices._replace(append_probability=np.zeros_like(choices.append_probability))
        else:
            # At this bias, every insertion that is likely enough for a hint is scored.
            choices, errors = self._network(batch, min(keep_bias, 2 * HINT_FROM - 1))
        starts = np.cumsum([0, *(len(sentence) + 1 for sentence in batch[:-1])])
        sentence_of = starts.searchsorted(choices.contested, "right") - 1
        positions = choices.contested - starts[sentence_of]
        worst_errors = np.maximum.reduceat(errors, starts).tolist()
        proposals = self._proposals(batch, choices, sentence_of, positions, keep_bias)
        hints = self._hints(len(batch), choices, sentence_of, positions)
        return list(map(Prediction, worst_errors, proposals, hints))

    def _proposals(
        self,
        batch: Sequence[Sentence],
        choices: Choices[NDArray],
        sentence_of: NDArray,
        positions: NDArray,
        keep_bias: float,
    ) -> list[tuple[Proposal, ...]]:
        """For each sentence, the edits that beat KEEP."""
        written = self._network.written
        keep = choices.keep[choices.contested]
        best = np.maximum(choices.change_probability, choices.append_probability)
        wins = best > np.maximum(keep.astype(np.float64) + keep_bias, 0)
        edits = (choices.change, choices.change_probability, choices.append, choices.append_probability)
        winners = _rows(wins, sentence_of, positions, keep, *edits)
        proposals: list[tuple[Proposal, ...]] = [()] * len(batch)
        for sentence, position, keep_p, change, change_p, append, append_p in winners:
            # The model cannot judge a character that it cannot read.
            if position == 0 or self._network.vocabulary.is_unknown(batch[sentence][position - 1]):
                change_p = 0.0
            proposal = Proposal(position, keep_p, written[change], change_p, written[append], append_p)
            proposals[sentence] += (proposal,)
        return proposals

    def _hints(
        self, count: int, choices: Choices[NDArray], sentence_of: NDArray, positions: NDArray
    ) -> list[tuple[tuple[int, str, float], ...]]:
        """For each of `count` sentences, the likely insertions, if it has a likely deletion too."""
        deletes = self._deletes[choices.change] & (choices.change_probability >= 4 * HINT_FROM)
        may_delete = np.zeros(count, np.bool_)
        may_delete[sentence_of[deletes]] = True
        is_hint = may_delete[sentence_of] & (choices.append_probability >= HINT_FROM)
        insertions = _rows(is_hint, sentence_of, positions, choices.append, choices.append_probability)
        hints: list[tuple[tuple[int, str, float], ...]] = [()] * count
        for sentence, position, append, probability in insertions:
            hints[sentence] += ((position, self._network.written[append], probability),)
        return hints

    @cached_property
    def _deletes(self) -> NDArray[np.bool_]:
        return np.array([not token for token in self._network.written])

    @cached_property
    def _alike(self) -> AlikeIndex:
        return AlikeIndex(self._network.written)


def _rows(chosen: NDArray[np.bool_], *columns: NDArray) -> Iterator[tuple[Any, ...]]:
    return zip(*(column[chosen].tolist() for column in columns), strict=True)
