"""Dealing a user's pairs into a part to train on, a part to tune on and a part to score on."""

import hashlib
import json
import logging
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from pydantic import Field

from zhupi.chinese.script import is_traditional, to_simplified
from zhupi.chinese.text import is_hanzi
from zhupi.errors import InputError
from zhupi.gec.data.pair_files import PairFile
from zhupi.gec.data.prepare.overlap import normalise
from zhupi.gec.records import CANNOT_ANNOTATE, MISSING_PART, NO_ERROR, Example
from zhupi.gec.scoring.annotate import MAX_CHARACTERS
from zhupi.progress import counted
from zhupi.settings import Settings
from zhupi.storage.atomic import replacing
from zhupi.storage.versioned import write_json

log = logging.getLogger(__name__)

FORMAT_VERSION = 1
SIZES = "split.json"


class SplitSettings(Settings):
    """The settings of `gec.split`."""

    pairs: PairFile
    output: str
    dev: PairFile | None = None
    """The pairs to tune on. Unless given, some of `pairs` are held out."""
    test: PairFile | None = None
    """The pairs to score on. Unless given or held out, they are those of `dev`."""
    held_out_share: float = Field(default=0.2, gt=0, le=0.5)
    """The share of `pairs` that is held out when no `dev` is given."""
    max_held_out: int = Field(default=2000, ge=2)
    """The most pairs that are held out."""
    test_from: int = Field(default=1000, ge=1)
    """From this many pairs on, half of those that are held out are kept for scoring alone."""
    min_errors: int = Field(default=10, ge=1)
    """The fewest pairs with an error that must be left to train on."""
    seed: int = 0

    def inputs(self) -> list[str]:
        """Return the files that are read."""
        files = filter(None, [self.pairs, self.dev, self.test])
        return [path for file in files for path in (file.path, file.targets) if path]


class Parts(NamedTuple):
    """No sentence of `train` is in another part. `test` is either `dev` itself, or shares none with it."""

    train: list[Example]
    dev: list[Example]
    test: list[Example]

    def __str__(self) -> str:
        held_out = (
            f"{len(self.dev):,} to tune and to score on"
            if self.test == self.dev
            else f"{len(self.dev):,} to tune on, {len(self.test):,} to score on"
        )
        return f"{counted(len(self.train), 'pair')} to train on, {held_out}"


def split_pairs(settings: SplitSettings) -> Parts:
    """Read the files, and return the three parts. The same seed holds out the same pairs in any row order.

    Raises:
        InputError: If a file cannot be read, or a part has too few pairs with an error.
    """
    name = settings.pairs.path
    train = _read(settings.pairs)
    first = next(filter(has_error, train))
    log.info("%s: %s, such as %.60r corrected to %.60r", name, _sizes(train), first.source, first.targets[0])
    test = _read(settings.test, to_score=True) if settings.test else []
    dev = _read(settings.dev, to_score=True) if settings.dev else []
    if settings.dev and test:
        dev = _without(dev, test, settings.dev.path)
        if not any(map(has_error, dev)):
            raise InputError(
                f"{settings.dev.path}: all its pairs with an error are in the test file too; "
                "give two different files, or only --dev"
            )
    train = _without(train, [*dev, *test], name)
    if not settings.dev and train:
        share = min(settings.held_out_share, settings.max_held_out / len(train))
        if not test and len(train) >= settings.test_from:
            train, test = _hold_out(train, share / 2, settings.seed)
            share /= 2 - share
        train, dev = _hold_out(train, share, settings.seed)
    if (errors := sum(map(has_error, train))) < settings.min_errors:
        raise InputError(
            f"{name}: too few pairs: once the held-out ones are set aside, {counted(errors, 'pair')} with an "
            f"error would be trained on, and at least {settings.min_errors} are needed; "
            "add pairs (a few hundred work well)"
        )
    if not any(map(has_error, dev)):
        raise InputError(
            f"{name}: no pair with an error can be held out, as they share their sentences or are too long; "
            "add pairs of other sentences, or give --dev"
        )
    return Parts(train, dev, test if any(map(has_error, test)) else dev)


def write_parts(parts: Parts, folder: Path) -> None:
    """Write train.jsonl, dev.jsonl, test.jsonl, the dev part's correct sentences and the parts' sizes."""
    with replacing(folder) as scratch:
        scratch.mkdir()
        for name, examples in parts._asdict().items():
            with (scratch / f"{name}.jsonl").open("w", encoding="utf-8") as file:
                for example in examples:
                    record = {"source": example.source, "target": example.targets}
                    file.write(json.dumps(record, ensure_ascii=False) + "\n")
        lines = "".join(f"{text}\n" for text in correct_sentences(parts.dev))
        (scratch / "dev_correct.txt").write_text(lines, encoding="utf-8")
        sizes = {name: len(examples) for name, examples in parts._asdict().items()}
        write_json(scratch / SIZES, {"format_version": FORMAT_VERSION, **sizes})


def has_error(example: Example) -> bool:
    """Return whether no reference accepts the source as it is. Spaces do not count."""
    accepted = {"".join(target.split()) for target in example.targets}
    return accepted.isdisjoint(["".join(example.source.split()), NO_ERROR])


def correct_sentences(examples: Iterable[Example]) -> list[str]:
    """Return one correct text for each example: its source if that is right, else its first correction."""
    texts = (next(iter(_usable_targets(e)), "") if has_error(e) else e.source for e in examples)
    return list(dict.fromkeys(filter(None, texts)))


def _usable_targets(example: Example) -> list[str]:
    targets = (example.source if t.strip() == NO_ERROR else t for t in example.targets)
    return [t.strip() for t in targets if t.strip() not in ("", CANNOT_ANNOTATE) and MISSING_PART not in t]


def _read(file: PairFile, to_score: bool = False) -> list[Example]:
    """Rows with one source become one example. All are in simplified script, which the scorer needs."""
    references: dict[str, dict[str, None]] = defaultdict(dict)
    skipped: dict[str, list[str]] = defaultdict(list)
    for example in file.read():
        source = example.source.strip()
        targets = _usable_targets(example)
        if not targets:
            skipped["no correction (to mark a sentence as correct, write it on both sides)"].append(source)
        elif not any(map(is_hanzi, source)):
            skipped["no Chinese sentence"].append(source or targets[0])
        elif to_score and not _can_score(example):
            skipped[f"over {MAX_CHARACTERS:,} characters, which is too long to score"].append(source)
        else:
            if is_traditional(source + targets[0]):
                source = to_simplified(source)
                targets = list(map(to_simplified, targets))
            references[source] |= dict.fromkeys(targets)
    for reason, texts in skipped.items():
        log.warning(
            "%s: skipped %s with %s, such as %.40r", file.path, counted(len(texts), "row"), reason, texts[0]
        )
    examples = [Example(source, tuple(targets)) for source, targets in references.items()]
    if not examples:
        raise InputError(f"{file.path}: holds no pairs; each row needs a Chinese sentence and its correction")
    if not any(map(has_error, examples)):
        raise InputError(
            f"{file.path}: no pair has an error, as each correction equals its sentence; "
            "add sentences with errors, and their corrections"
        )
    return examples


def _sizes(examples: Sequence[Example]) -> str:
    return f"{counted(len(examples), 'pair')}, {sum(map(has_error, examples)):,} with an error"


def _can_score(example: Example) -> bool:
    return max(map(len, (example.source, *example.targets))) <= MAX_CHARACTERS


def _keys(example: Example) -> set[str]:
    return {normalise(text) for text in {example.source, *example.targets}} - {""}


def _without(examples: list[Example], held_out: Sequence[Example], name: str) -> list[Example]:
    if not held_out:
        return examples
    taken = set[str]().union(*map(_keys, held_out))
    kept = [example for example in examples if taken.isdisjoint(_keys(example))]
    if shared := len(examples) - len(kept):
        log.warning("%s: left out %s that a held-out file has too", name, counted(shared, "pair"))
    return kept


def _hold_out(examples: list[Example], share: float, seed: int) -> tuple[list[Example], list[Example]]:
    """Pairs that share a sentence stay together. Those with and without errors each give their share."""
    from scipy.cluster.hierarchy import DisjointSet

    linked = DisjointSet(range(len(examples)))
    first_with: dict[str, int] = {}
    for number, example in enumerate(examples):
        for key in _keys(example):
            linked.merge(number, first_with.setdefault(key, number))
    groups = [sorted((examples[number] for number in subset), key=repr) for subset in linked.subsets()]
    groups.sort(key=lambda group: hashlib.sha256(f"{seed}\t{group[0].source}".encode()).digest())
    held_out: list[Example] = []
    for is_wrong in (True, False):
        alike = [group for group in groups if any(map(has_error, group)) == is_wrong]
        size = sum(map(len, alike))
        wanted = max(round(share * size), is_wrong)
        taken = 0
        for group in alike:
            # The first group may go over the share, or small data in large groups would give none.
            fits = taken + len(group) <= wanted or (wanted and not taken and 2 * len(group) <= size)
            if fits and all(map(_can_score, group)):
                held_out += group
                taken += len(group)
    chosen = set(held_out)
    return [example for example in examples if example not in chosen], held_out
