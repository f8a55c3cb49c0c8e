"""Running a tagger over sentences, on whichever runtime."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, partial
from itertools import pairwise
from typing import Any, Protocol, TypeVar

import numpy as np
from numpy.typing import NDArray

from zhupi.chinese.alike import are_alike
from zhupi.gec.correct.evidence import FAINTEST, Evidence, Option
from zhupi.gec.correct.refine import HINT_FROM, Prediction, Proposal
from zhupi.gec.correct.scorer import Scorer
from zhupi.gec.model.choices import Choices, Tags
from zhupi.gec.model.vocabulary import Vocabulary
from zhupi.models.batching import TokenBatches
from zhupi.models.memo import Memo

Sentence = tuple[str, ...]
Result = TypeVar("Result")
_REMEMBERED = 10_000
"""The number of sentences whose predictions are kept."""
_HINTS_BIAS = 2 * HINT_FROM - 1
"""At this bias, every edit that is likely enough for a hint is scored."""


class Network(Protocol):
    """A tagger that is ready to predict, on ONNX Runtime or on PyTorch."""

    vocabulary: Vocabulary
    written: list[str]
    batches: TokenBatches

    def __call__(self, sentences: Sequence[Sentence], keep_bias: float) -> Tags[NDArray]:
        """Returns the sentences' tags, as `Tagger.choose` does."""


class Predictor:
    """Makes the decoder's predictions with `network`. It batches sentences by length, and caches them.

    Attributes:
        scorer: The one that was fitted to this tagger, if any.
    """

    def __init__(self, network: Network, scorer: Scorer | None = None) -> None:
        self.scorer = scorer
        self._network = network
        self._memo = Memo[str, Prediction](_REMEMBERED)
        self._evidence = Memo[str, Evidence](_REMEMBERED)

    def __call__(
        self, sentences: Sequence[Sentence], keep_bias: float, spelling_only: bool = False
    ) -> list[Prediction]:
        """See `Predict`."""
        work = partial(self._predict, keep_bias=keep_bias, spelling_only=spelling_only)
        return self._remembered(sentences, work, self._memo, f"{keep_bias} {spelling_only} ")

    def evidence(self, sentences: Sequence[Sentence]) -> list[Evidence]:
        """Returns all that the tagger says about each sentence, for a scorer to weigh."""
        return self._remembered(sentences, self._evidence_of, self._evidence)

    def _remembered(
        self,
        sentences: Sequence[Sentence],
        work: Callable[[Sequence[Sentence]], list[Result]],
        memo: Memo[str, Result],
        mode: str = "",
    ) -> list[Result]:
        # Unlike a tuple of tokens, a string is small and keeps its hash. No token holds a space.
        keys = [mode + " ".join(sentence) for sentence in sentences]
        by_key = dict(zip(keys, sentences, strict=True))

        def compute(unknown: list[str]) -> list[Result]:
            new = [by_key[key] for key in unknown]
            order = np.argsort(list(map(len, new)), kind="stable")
            found = list(self._network.batches.map(work, [new[index] for index in order.tolist()]))
            return [found[index] for index in order.argsort().tolist()]

        return memo.get(keys, compute)

    def _evidence_of(self, batch: Sequence[Sentence]) -> list[Evidence]:
        choices, errors, gists = self._network(batch, _HINTS_BIAS)
        starts, sentence_of, positions = _places(batch, choices)
        written = self._network.written
        options: list[list[Option]] = [[] for _ in batch]
        for appends, tags, probabilities in (
            (False, choices.change, choices.change_probability),
            (True, choices.append, choices.append_probability),
        ):
            rows, ranks = np.nonzero(probabilities >= FAINTEST)
            columns = sentence_of[rows], positions[rows], tags[rows, ranks], probabilities[rows, ranks]
            for sentence, position, tag, probability in zip(*(c.tolist() for c in columns), strict=True):
                if appends or self._may_change(batch[sentence], position):
                    options[sentence].append(Option(probability, position, appends, written[tag]))
        # Copies, as a view would keep its whole batch in memory.
        return [
            Evidence(choices.keep[start:end].copy(), errors[start:end].copy(), gist.copy(), own)
            for (start, end), gist, own in zip(pairwise([*starts, len(errors)]), gists, options, strict=True)
        ]

    def _may_change(self, sentence: Sentence, position: int) -> bool:
        """The model cannot judge a character that it cannot read."""
        return position > 0 and not self._network.vocabulary.is_unknown(sentence[position - 1])

    def _predict(self, batch: Sequence[Sentence], keep_bias: float, spelling_only: bool) -> list[Prediction]:
        ranked, errors, _ = self._network(batch, keep_bias if spelling_only else min(keep_bias, _HINTS_BIAS))
        starts, sentence_of, positions = _places(batch, ranked)
        choices = Choices(ranked.keep, ranked.contested, *(column[:, 0] for column in ranked[2:]))
        if spelling_only:
            places = zip(sentence_of.tolist(), positions.tolist(), strict=True)
            choices = self._alike(ranked, [batch[at][place - 1] if place else "" for at, place in places])
        worst_errors = np.maximum.reduceat(errors, starts).tolist()
        proposals = self._proposals(batch, choices, sentence_of, positions, keep_bias)
        hints = self._hints(len(batch), choices, sentence_of, positions)
        return list(map(Prediction, worst_errors, proposals, hints))

    def _alike(self, ranked: Choices[NDArray], tokens: Sequence[str]) -> Choices[NDArray]:
        """For each contested token, the best change to a character like it, and no insertion."""
        written = self._network.written
        is_alike = [
            [are_alike(token, written[tag]) for tag in tags]
            for token, tags in zip(tokens, ranked.change.tolist(), strict=True)
        ]
        probabilities = ranked.change_probability * np.reshape(is_alike, ranked.change.shape)
        change = ranked.change[np.arange(len(tokens)), probabilities.argmax(1)]
        best = probabilities.max(1)
        return Choices(ranked.keep, ranked.contested, change, best, ranked.append[:, 0], np.zeros_like(best))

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
            if not self._may_change(batch[sentence], position):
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


def _places(batch: Sequence[Sentence], choices: Choices[NDArray]) -> tuple[NDArray, NDArray, NDArray]:
    """Where each sentence's tags start, and the sentence and the position of each contested token."""
    starts = np.cumsum([0, *(len(sentence) + 1 for sentence in batch[:-1])])
    sentence_of = starts.searchsorted(choices.contested, "right") - 1
    return starts, sentence_of, choices.contested - starts[sentence_of]


def _rows(chosen: NDArray[np.bool_], *columns: NDArray) -> Iterator[tuple[Any, ...]]:
    return zip(*(column[chosen].tolist() for column in columns), strict=True)
