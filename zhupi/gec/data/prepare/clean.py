"""The first stage: from a corpus row to sentence pairs, each kept or dropped for a reason."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import ClassVar

from rapidfuzz.distance import Indel, Levenshtein

from zhupi.chinese.script import is_traditional, to_simplified
from zhupi.chinese.text import is_hanzi
from zhupi.gec.data.prepare.overlap import OverlapIndex
from zhupi.gec.data.prepare.settings import PrepareSettings
from zhupi.gec.records import CANNOT_ANNOTATE, MISSING_PART, NO_ERROR, Example
from zhupi.gec.tokens import PAUSES, Token, split_sentences, token_texts, tokenize


@dataclass(frozen=True)
class Pair:
    """A sentence and its correction. `dropped` says why it is not trained on, or is empty."""

    source: str
    target: str
    dropped: str = ""


@dataclass(frozen=True)
class Cleaned:
    """The sentence pairs of one corpus row.

    `dropped` says why the whole row was dropped, or is empty. `folded` says whether it was converted to
    simplified script. `spare_references` counts the references that were not used.
    """

    pairs: list[Pair]
    dropped: str = ""
    folded: bool = False
    spare_references: int = 0


@dataclass(frozen=True)
class CleanStage:
    """The stage that cuts rows into sentence pairs, and drops faulty ones and those like `excluded` texts."""

    name: ClassVar[str] = "clean"
    input_type: ClassVar[type] = Example
    output_type: ClassVar[type] = Cleaned
    batch_size: ClassVar[int] = 2000
    cost: ClassVar[int] = 1
    device: ClassVar[str] = "cpu"

    settings: PrepareSettings
    excluded: tuple[str, ...]

    def load(self) -> Callable[[Sequence[Example]], list[Cleaned]]:
        """Index the excluded texts, and return a function that cleans a batch of examples."""
        overlaps = OverlapIndex(self.excluded, self.settings.similarity)
        return lambda examples: [self._clean(example, overlaps) for example in examples]

    def _clean(self, example: Example, overlaps: OverlapIndex) -> Cleaned:
        source = example.source.strip()
        targets = [source if t.strip() == NO_ERROR else t.strip() for t in example.targets] or [source]
        targets = [t for t in targets if t and t != CANNOT_ANNOTATE and MISSING_PART not in t]
        if not source or not targets:
            return Cleaned([], "no usable reference" if source else "empty")
        folded = self.settings.simplify and is_traditional(source + targets[0])
        if folded:
            source = to_simplified(source)
            targets = [to_simplified(target) for target in targets]
        if example.targets and (overlap := _overlap(overlaps, source, *targets)):
            return Cleaned([], overlap)
        target = min(targets, key=lambda target: Levenshtein.distance(source, target))
        pairs = [
            Pair(*sides, self._fault(*sides) or _overlap(overlaps, *sides))
            for sides in _split(source, target, self.settings.max_tokens)
        ]
        return Cleaned(pairs, "", folded, len(targets) - 1)

    def _fault(self, source: str, target: str) -> str:
        if not any(map(is_hanzi, source)):
            return "no Chinese"
        if max(len(token_texts(side)) for side in (source, target)) > self.settings.max_tokens:
            return "too long"
        return "rewritten" if Indel.normalized_distance(source, target) > self.settings.max_change else ""


def _overlap(overlaps: OverlapIndex, *texts: str) -> str:
    found = {overlaps.find(text) for text in set(texts)}
    return next((f"{kind} overlap" for kind in ("exact", "near") if kind in found), "")


def _split(source: str, target: str, max_tokens: int) -> Iterator[tuple[str, str]]:
    """Cut where a sentence ends on both sides at once, and in an overlong one also at shared pauses."""
    ours = tokenize(source)
    theirs = tokenize(target)
    blocks = Indel.opcodes([t.text for t in ours], [t.text for t in theirs]).as_matching_blocks()
    matches = {ours[a + k].end: theirs[b + k].end for a, b, size in blocks for k in range(size)}
    start = target_start = 0
    for end in _cuts(source, ours, max_tokens):
        if end in matches and end < ours[-1].end and matches[end] < theirs[-1].end:
            yield source[start:end].strip(), target[target_start : matches[end]].strip()
            start = end
            target_start = matches[end]
    yield source[start:].strip(), target[target_start:].strip()


def _cuts(text: str, tokens: Sequence[Token], max_tokens: int) -> Iterator[int]:
    for sentence in split_sentences(text, tokens):
        start = 0
        for index, token in enumerate(sentence if len(sentence) > max_tokens else ()):
            if token.text in PAUSES and index - start >= max_tokens // 2:
                yield token.end
                start = index
        yield sentence[-1].end
