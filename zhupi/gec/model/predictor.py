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
        self._network, self._memo = network, Memo[str, Prediction](_REMEMBERED)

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
        keep, contested, change, change_p, append, append_p = choices
        starts = np.cumsum([0, *(len(sentence) + 1 for sentence in batch[:-1])])
        proposals: list[tuple[Proposal, ...]] = [()] * len(batch)
        hints: list[tuple[tuple[int, str, float], ...]] = [()] * len(batch)
        owners, keep = starts.searchsorted(contested, "right") - 1, keep[contested]
        positions, written = contested - starts[owners], self._network.written
        wins = np.maximum(change_p, append_p) > np.maximum(keep.astype(np.float64) + keep_bias, 0)
        proposed = _rows(wins, owners, positions, keep, change, change_p, append, append_p)
        for owner, at, kept, new, new_p, added, added_p in proposed:
            # The model cannot judge a character that it cannot read.
            new_p = 0.0 if not at or self._network.vocabulary.is_unknown(batch[owner][at - 1]) else new_p
            proposals[owner] += (Proposal(at, kept, written[new], new_p, written[added], added_p),)
        may_delete = np.zeros(len(batch), np.bool_)
        may_delete[owners[self._deletes[change] & (change_p >= 4 * HINT_FROM)]] = True
        hinted = may_delete[owners] & (append_p >= HINT_FROM)
        for owner, at, added, added_p in _rows(hinted, owners, positions, append, append_p):
            hints[owner] += ((at, written[added], added_p),)
        return list(map(Prediction, np.maximum.reduceat(errors, starts).tolist(), proposals, hints))

    @cached_property
    def _deletes(self) -> NDArray[np.bool_]:
        return np.array([not token for token in self._network.written])

    @cached_property
    def _alike(self) -> AlikeIndex:
        return AlikeIndex(self._network.written)


def _rows(chosen: NDArray[np.bool_], *columns: NDArray) -> Iterator[tuple[Any, ...]]:
    return zip(*(column[chosen].tolist() for column in columns), strict=True)
