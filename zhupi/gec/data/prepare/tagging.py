"""The second stage: from a sentence pair to the training rows that it gives."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from random import Random
from typing import Any, ClassVar

from zhupi.gec.data.prepare.clean import Pair
from zhupi.gec.data.prepare.settings import PrepareSettings
from zhupi.gec.data.prepare.synthetic import error_weights
from zhupi.gec.data.synthetic.confusions import Confusions
from zhupi.gec.data.synthetic.noise import Noise
from zhupi.gec.data.synthetic.sentences import cut_sentence
from zhupi.gec.model.tags import apply_tags, tag
from zhupi.gec.tokens import token_texts


@dataclass(frozen=True)
class TaggedRow:
    """One training row. Its `length` counts the start and the end token too."""

    tokens: list[str]
    tags: list[str]
    """One for the start token, then one for each token."""
    length: int
    kind: str
    """real, follow-up, synthetic or correct."""


@dataclass(frozen=True)
class Tagged:
    """The training rows that one sentence pair gives."""

    rows: list[TaggedRow]


@dataclass(frozen=True)
class TextRow:
    """One training row for a rewriter. Its `length` counts the characters of both sides."""

    source: str
    target: str
    length: int
    kind: str


@dataclass(frozen=True)
class Texts:
    """The training rows that one sentence pair gives, as text."""

    rows: list[TextRow]


@dataclass(frozen=True)
class TagStage:
    """The stage that turns a pair into training rows: real, half-corrected, correct and synthetic.

    `correct_chance` is the probability that a pair's target also becomes a row without errors. `mistakes` is
    None if no synthetic rows are wanted.
    """

    name: ClassVar[str] = "tag"
    input_type: ClassVar[type] = Pair
    output_type: ClassVar[type] = Tagged
    row_type: ClassVar[type] = TaggedRow
    batch_size: ClassVar[int] = 2000
    cost: ClassVar[int] = 1
    device: ClassVar[str] = "cpu"

    settings: PrepareSettings
    correct_chance: float
    mistakes: Confusions | None

    def load(self) -> Callable[[Sequence[Pair]], list[Tagged]]:
        """Return a function from a batch of pairs to each one's rows."""
        return self._tagged

    def _tagged(self, pairs: Sequence[Pair]) -> list[Tagged]:
        random = Random()
        noise = None
        if self.mistakes:
            noise = Noise(self.mistakes, error_weights(self.settings.synthetic), random)
        tagged = []
        for pair in pairs:
            # Seeded by the row, so that sharding changes nothing.
            random.seed(f"{self.settings.seed}\t{pair.source}")
            rows = list(self._real_rows(pair, random))
            if noise:
                rows += self._synthetic_rows(pair.target, noise, random)
            tagged.append(self.output_type(rows))
        return tagged

    def _real_rows(self, pair: Pair, random: Random) -> Iterator[Any]:
        source = token_texts(pair.source)
        target = token_texts(pair.target)
        if source != target:
            row = self._row(source, target, "real")
            yield row
            halfway = apply_tags(source, row.tags) if isinstance(row, TaggedRow) else target
            if halfway != target and random.random() < self.settings.follow_up_share:
                yield self._row(halfway, target, "follow-up")
        if random.random() < self.correct_chance:
            yield self._row(target, target, "correct")

    def _synthetic_rows(self, text: str, noise: Noise, random: Random) -> Iterator[Any]:
        synthetic = self.settings.synthetic
        sentence = cut_sentence(text, text)
        target = sentence.tokens(sentence.target)
        for _ in range(int(synthetic.copies + random.random())):
            count = noise.error_count(sentence.target, synthetic.errors_per_hundred)
            source = sentence.tokens(noise.in_proportion(sentence.target, sentence.cuts, count))
            if source != target and len(source) <= self.settings.max_tokens:
                yield self._row(source, target, "synthetic")

    def _row(self, source: list[str], target: list[str], kind: str) -> TaggedRow | TextRow:
        return TaggedRow(source, tag(source, target), len(source) + 2, kind)


class TextStage(TagStage):
    """Makes the same rows as text. A model that rewrites mends all at once, so none is half-corrected."""

    output_type: ClassVar[type] = Texts
    row_type: ClassVar[type] = TextRow

    def _row(self, source: list[str], target: list[str], kind: str) -> TextRow:
        sides = _joined(source), _joined(target)
        return TextRow(*sides, sum(map(len, sides)), kind)


def _joined(tokens: Sequence[str]) -> str:
    """Only Latin words and numbers get a space between them."""
    spaced = (f" {token}" if (before + token).isascii() else token for before, token in pairwise(tokens))
    return "".join([*tokens[:1], *spaced])
