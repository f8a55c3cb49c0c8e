"""Preparation from end to end. The stages run on any engine; this part counts, and drops duplicates."""

import hashlib
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path
from typing import Any

import pyarrow.parquet as pq

from zhupi.errors import InputError
from zhupi.formats.arrow import to_table
from zhupi.formats.rows import batched
from zhupi.gec.corpora import CLEAN_FORMATS
from zhupi.gec.prepare.clean import Cleaned, CleanStage, Pair
from zhupi.gec.prepare.mistakes import learn_mistakes
from zhupi.gec.prepare.settings import PrepareSettings
from zhupi.gec.prepare.tagging import TaggedRow, TagStage
from zhupi.gec.records import CANNOT_ANNOTATE, Example
from zhupi.gec.tags import apply_tags, tag
from zhupi.gec.tokens import token_texts
from zhupi.inference.stage import Runner
from zhupi.progress import Progress, silent
from zhupi.storage.atomic import replacing
from zhupi.storage.temporary import DiskList, SeenTexts
from zhupi.training.prepared import check_output, read_report, write_report

_SHARD_ROWS = 50_000
_PAIRS_TO_LEARN_FROM = 100_000


@dataclass
class _Tally:
    read: Counter[str] = field(default_factory=Counter)
    rows_dropped: Counter[str] = field(default_factory=Counter)
    rows_folded: int = 0
    spare_references: int = 0
    sentences: int = 0
    sentences_dropped: Counter[str] = field(default_factory=Counter)
    sentences_with_errors: int = 0
    sentences_clean: int = 0
    written: Counter[str] = field(default_factory=Counter)


def prepare(settings: PrepareSettings, run: Runner, progress: Progress = silent) -> dict[str, Any]:
    """Write the tagged rows and their report, and return the report."""
    output = Path(settings.output)
    check_output(output)
    excluded = tuple(
        text for corpus in settings.exclude for e in corpus.read() for text in (e.source, *e.targets)
    )
    tally = _Tally()
    with DiskList[Pair]() as pairs, replacing(output) as scratch:
        with (
            SeenTexts() as seen,
            closing(run([CleanStage(settings, excluded)], _read(settings, tally))) as cleaned,
        ):
            for pair in _distinct(cleaned, seen, tally, progress):
                pairs.add(pair)
        if not len(pairs):
            raise InputError(f"{output}: no sentence is left to train on; check the corpora and `exclude`")
        sample = list(islice(pairs, 0, None, len(pairs) // _PAIRS_TO_LEARN_FROM + 1))
        mistakes = learn_mistakes(sample) if settings.synthetic.copies else None
        stage = TagStage(settings, _correct_chance(settings, sample), mistakes)

        def rows() -> Iterator[TaggedRow]:
            for done, tagged in enumerate(results, 1):
                progress("Tagging", done, len(pairs))
                yield from tagged.rows

        with closing(run([stage], pairs)) as results:
            digest = _write(rows(), scratch, tally)
        if not tally.written:
            raise InputError(f"{output}: the corpora hold no errors; add pairs, or set synthetic.copies")
        write_report(scratch, settings, vars(tally) | {"rows": tally.written.total(), "digest": digest})
    return read_report(output)


def _read(settings: PrepareSettings, tally: _Tally) -> Iterator[Example]:
    for corpus in settings.corpora:
        for example in corpus.read():
            tally.read[corpus.path] += 1
            # Among pairs, a row without a target is not known to be correct.
            is_usable = example.targets or corpus.format in CLEAN_FORMATS
            yield example if is_usable else replace(example, targets=(CANNOT_ANNOTATE,))


def _distinct(rows: Iterable[Cleaned], seen: SeenTexts, tally: _Tally, progress: Progress) -> Iterator[Pair]:
    for done, row in enumerate(rows, 1):
        progress("Cleaning", done, None)
        tally.rows_dropped.update([row.dropped] if row.dropped else [])
        tally.rows_folded += row.folded
        tally.spare_references += row.spare_references
        for pair in row.pairs:
            tally.sentences += 1
            if pair.dropped or not seen.add("".join(pair.source.split())):
                tally.sentences_dropped[pair.dropped or "duplicate"] += 1
                continue
            tally.sentences_with_errors += pair.source != pair.target
            tally.sentences_clean += pair.source == pair.target
            yield pair


def _correct_chance(settings: PrepareSettings, sample: list[Pair]) -> float:
    """The chance for each clean side that makes correct rows about `correct_share` of all rows."""
    erroneous = settings.synthetic.copies * len(sample)
    for pair in sample:
        source, target = token_texts(pair.source), token_texts(pair.target)
        if source != target:
            erroneous += 1 + settings.follow_up_share * (apply_tags(source, tag(source, target)) != target)
    return erroneous / len(sample) * settings.correct_share / (1 - settings.correct_share)


def _write(rows: Iterable[TaggedRow], folder: Path, tally: _Tally) -> str:
    folder.mkdir()
    digest = hashlib.sha256()
    for number, shard in enumerate(batched(rows, _SHARD_ROWS)):
        pq.write_table(to_table(shard, TaggedRow), folder / f"part-{number:05}.parquet")
        for row in shard:
            tally.written[row.kind] += 1
            digest.update("\t".join([*row.tokens, *row.tags, "\n"]).encode())
    return digest.hexdigest()
