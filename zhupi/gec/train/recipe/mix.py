"""A phase whose sentences are drawn from a collection, and get their errors as they are trained on.

Which sentences a step holds, and the errors of each, follow from the seed and the step's number alone. So
a worker makes only its own share, and a resumed run needs no saved state.
"""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache
from random import Random
from typing import Any, Self, get_args

import numpy as np
from numpy.typing import NDArray

from zhupi.errors import InputError
from zhupi.gec.data.synthetic.confusions import Confusions
from zhupi.gec.data.synthetic.noise import Noise
from zhupi.gec.data.synthetic.sentences import CutSentence
from zhupi.gec.model.packing import Coded, TaggedSentences
from zhupi.gec.model.tags import KEEP, join_tag, tagged_edits
from zhupi.gec.train.recipe.sentences import read_collection_report, sentences_in, tokens_of, wrong_rows
from zhupi.gec.train.recipe.settings import Ingredient, Kind, TaggerPhase
from zhupi.training.data import RowStore
from zhupi.training.settings import TrainingSettings

_KINDS: tuple[Kind, ...] = get_args(Kind)
_FRAGMENT_LENGTH = 14
"""About the mean, with the start and the end token. It only serves to plan a step's size."""
_FRAGMENTS_WITH_A_TYPO = 0.25


class Mix:
    """The steps of phase `number`, as a sequence of `MixedRows`. Counting them reads only a report.

    Raises `InputError` if the phase's path is not a collection, or lacks what an ingredient needs.
    """

    def __init__(self, settings: TrainingSettings, number: int) -> None:
        phase = settings.data[number]
        assert isinstance(phase, TaggerPhase) and phase.tokens
        self.phase = phase
        self._seed = (settings.seed, number)
        report = read_collection_report(phase.path, (name for part in phase.mix for name in part.sets))
        # A set without corpora is a slot that the user has left empty.
        used = [p for p in phase.mix if p.weight and any(report["sets"][n]["corpora"] for n in p.sets)]
        if not used:
            raise InputError(f"{phase.path}: the mix has nothing to draw; give it a weight and a corpus")
        self._pools = [_Pool(p, phase.path, report, (*self._seed, index)) for index, p in enumerate(used)]
        shares = np.array([part.weight for part in used]) / sum(part.weight for part in used)
        mean_length = float(shares @ [pool.mean_length for pool in self._pools])
        rows, tokens = settings.batch_limits(phase)
        self._size = rows or max(round(tokens / mean_length), 1)
        self._shares = shares
        self._steps = math.ceil(phase.tokens / (self._size * mean_length))

    def __len__(self) -> int:
        return self._steps

    def __getitem__(self, step: int) -> "MixedRows":
        if not 0 <= step < self._steps:
            raise IndexError(step)
        kinds = []
        indices = []
        for pool, start, end in zip(self._pools, self._drawn(step), self._drawn(step + 1), strict=True):
            indices.append(pool.take(self._store, start, end))
            kinds.append(np.full(end - start, _KINDS.index(pool.kind)))
        chosen = np.concatenate(indices)
        seeds = np.random.default_rng([*self._seed, step]).integers(1 << 62, size=len(chosen))
        return MixedRows(self, np.concatenate(kinds), chosen, seeds)

    def _drawn(self, steps: int) -> list[int]:
        """How many sentences each pool has given after so many steps. The largest gives one in every step."""
        drawn = (steps * self._size * self._shares).astype(int)
        drawn[self._shares.argmax()] = steps * max(self._size * self._shares.max(), 1)
        return drawn.tolist()

    @cached_property
    def _store(self) -> RowStore:
        return RowStore.open(self.phase.path)

    @cached_property
    def confusions(self) -> Confusions:
        """The collection's confusion tables, which are read on first use."""
        return Confusions.read(self.phase.path)

    def planned_lengths(self, rows: "MixedRows") -> NDArray[np.int64]:
        """Return each row's length in tokens before its errors are made. A fragment's is an estimate."""
        lengths = self._store.lengths[rows.indices]
        is_fragment = rows.kinds == _KINDS.index("fragment")
        return np.where(is_fragment, np.minimum(lengths, _FRAGMENT_LENGTH), lengths)

    def pairs(self, rows: "MixedRows") -> Iterator[tuple[str, str, CutSentence]]:
        """Make the errors of `rows`, and yield each one's source, target and sentence in the collection."""
        random = Random()
        noise = Noise(self.confusions, self.phase.errors, random)
        sentences = sentences_in(self._store.take(rows.indices))
        for kind, seed, sentence in zip(rows.kinds.tolist(), rows.seeds.tolist(), sentences, strict=True):
            if _KINDS[kind] == "correct":
                yield sentence.target, sentence.target, sentence
                continue
            random.seed(seed)
            source, target = self._pair(_KINDS[kind], sentence, noise, random)
            if source != target and random.random() < self.phase.half_corrected:
                source = noise.half_corrected(source, target) or source
            yield source, target, sentence

    def _pair(self, kind: Kind, sentence: CutSentence, noise: Noise, random: Random) -> tuple[str, str]:
        text = sentence.target
        cuts = sentence.cuts
        if kind == "real":
            return sentence.source, text
        if kind == "typo":
            return noise.with_typo(text, cuts), text
        if kind == "fragment":
            text, cuts = noise.fragment(text, cuts)
            return noise.with_typo(text, cuts) if random.random() < _FRAGMENTS_WITH_A_TYPO else text, text
        count = noise.error_count(text, self.phase.errors_per_hundred)
        if kind == "picked":
            return noise.as_picked(sentence, count), text
        return noise.by_rule(text, cuts, count), text


@dataclass(frozen=True)
class MixedRows:
    """A step's sentences, or a slice of them, before their errors are made."""

    mix: Mix
    kinds: NDArray[np.int64]
    indices: NDArray[np.int64]
    seeds: NDArray[np.int64]

    @property
    def phase(self) -> TaggerPhase:
        """The phase that these rows belong to."""
        return self.mix.phase

    @property
    def lengths(self) -> NDArray[np.int64]:
        """Each row's length in tokens, before its errors are made."""
        return self.mix.planned_lengths(self)

    def __len__(self) -> int:
        return len(self.indices)

    def __getitem__(self, part: slice) -> Self:
        return type(self)(self.mix, self.kinds[part], self.indices[part], self.seeds[part])

    def tagged(self) -> TaggedSentences:
        """Make the errors, and return the sentences' tokens with one round's tags."""
        sources, targets, sentences = zip(*self.mix.pairs(self), strict=True)
        tags = {KEEP: 0}
        indices = []
        codes = []
        offset = 0
        for source, target in zip(sources, targets, strict=True):
            for position, operation, token in tagged_edits(source, target) if source != target else ():
                indices.append(offset + position)
                codes.append(tags.setdefault(join_tag(operation, token), len(tags)))
            offset += len(source) + 1
        all_codes = np.zeros(offset, np.int64)
        all_codes[indices] = codes
        sizes = np.array(list(map(len, sources)))
        return TaggedSentences(tokens_of(sources, sentences), sizes, Coded(list(tags), all_codes))


class _Pool:
    """An ingredient's sentences as an endless stream, shuffled anew for each pass."""

    def __init__(self, part: Ingredient, path: str, report: Mapping[str, Any], seed: tuple[int, ...]) -> None:
        self.kind = part.kind
        self._seed = seed
        rows, tokens = ("wrong_rows", "wrong_tokens") if part.kind == "real" else ("rows", "tokens")
        found = [(report["sets"][name], weight) for name, weight in part.sets.items()]
        self._sets = [(entry, math.ceil(weight * entry[rows])) for entry, weight in found if entry[rows]]
        self._size = sum(count for _, count in self._sets)
        if not self._size:
            lacking = "pair with an error" if part.kind == "real" else "sentence"
            raise InputError(f"{path}: no {lacking} is left in {', '.join(part.sets)}; change the mix")
        if part.kind == "picked" and not report.get("picker"):
            raise InputError(f"{path}: the kind `picked` needs the output of a `gec.mark` step")
        mean = sum(entry[tokens] / entry[rows] * count for entry, count in self._sets) / self._size
        self.mean_length = min(mean, _FRAGMENT_LENGTH) if part.kind == "fragment" else mean
        self._order = lru_cache(maxsize=2)(self._shuffled)

    def take(self, store: RowStore, start: int, end: int) -> NDArray[np.int64]:
        """The collection's row numbers for this stretch of the stream."""
        pieces = [np.zeros(0, np.int64)]
        while start < end:
            epoch, offset = divmod(start, self._size)
            pieces.append(self._order(store, epoch)[offset : offset + end - start])
            start += len(pieces[-1])
        return np.concatenate(pieces)

    def _shuffled(self, store: RowStore, epoch: int) -> NDArray[np.int64]:
        generator = np.random.default_rng([*self._seed, epoch])
        members = []
        for entry, count in self._sets:
            rows = (
                wrong_rows(store, entry) if self.kind == "real" else entry["start"] + np.arange(entry["rows"])
            )
            members.append(np.resize(generator.permutation(rows), count))
        return generator.permutation(np.concatenate(members))
