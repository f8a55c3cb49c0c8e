"""Running a tagger over sentences, on whichever runtime."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from zhupi.gec.model.choices import Choices
from zhupi.gec.model.vocabulary import Vocabulary
from zhupi.gec.refine import Prediction
from zhupi.models.batching import TokenBatches
from zhupi.models.memo import Memo

Sentence = tuple[str, ...]
_REMEMBERED = 10_000
"""About 40 MB."""


class Network(Protocol):
    vocabulary: Vocabulary
    written: list[str]
    batches: TokenBatches

    def __call__(self, sentences: Sequence[Sentence], keep_bias: float) -> tuple[Choices[NDArray], NDArray]:
        """As `Tagger.choose`."""


class Predictor:
    def __init__(self, network: Network) -> None:
        self._network, self._memo = network, Memo[tuple[Sentence, float], Prediction](_REMEMBERED)

    def __call__(self, sentences: Sequence[Sentence], keep_bias: float) -> list[Prediction]:
        def predict(keys: list[tuple[Sentence, float]]) -> list[Prediction]:
            new = sorted((sentence for sentence, _ in keys), key=len)
            found = self._network.batches.map(partial(self._predict, keep_bias=keep_bias), new)
            by_sentence = dict(zip(new, found, strict=True))
            return [by_sentence[sentence] for sentence, _ in keys]

        return self._memo.get([(sentence, keep_bias) for sentence in sentences], predict)

    def _predict(self, batch: Sequence[Sentence], keep_bias: float) -> Iterator[Prediction]:
        (keep, contested, *sparse), errors = self._network(batch, keep_bias)
        columns = [keep.tolist(), errors.tolist()]
        for values in sparse:
            dense = np.zeros(len(keep), values.dtype)
            dense[contested] = values
            columns.append(dense.tolist())
        written, start = self._network.written, 0
        for sentence in batch:
            end = start + len(sentence) + 1
            keep_p, error, change, change_p, append, append_p = (column[start:end] for column in columns)
            for position, token in enumerate(sentence, 1):
                # The model cannot judge a character that it cannot read.
                if change_p[position] and self._network.vocabulary.is_unknown(token):
                    change_p[position] = 0.0
            changed, appended = [written[i] for i in change], [written[i] for i in append]
            yield Prediction(max(error), keep_p, changed, change_p, appended, append_p)
            start = end
