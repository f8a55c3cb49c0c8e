"""Preparation from end to end: clean the corpora, drop repeated sentences, and tag the rest."""

import hashlib
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from zhupi.errors import InputError
from zhupi.formats.arrow import to_table
from zhupi.formats.parquet import from_bytes, to_bytes
from zhupi.formats.sections import Section, line_sections, read_section
from zhupi.formats.text import can_reread, checked_lines
from zhupi.gec.data.corpora import CLEAN_FORMATS, is_line_based, parse_lines
from zhupi.gec.data.prepare.clean import Cleaned, CleanStage, Pair
from zhupi.gec.data.prepare.distinct import DistinctPairs, distinct_splits, pairs_table, sample_pairs
from zhupi.gec.data.prepare.settings import PrepareSettings
from zhupi.gec.data.prepare.synthetic import fitted, learn_mistakes
from zhupi.gec.data.prepare.tagging import Tagged, TagStage, TextStage
from zhupi.gec.model.tags import apply_tags, tag
from zhupi.gec.records import CANNOT_ANNOTATE, Example
from zhupi.gec.settings import Corpus
from zhupi.gec.tokens import token_texts
from zhupi.inference.jobs import refuse_other_work, resume, run_job
from zhupi.inference.journal import Journal, journal_for
from zhupi.inference.scan import Input, InputFile, Source, Split, find_files
from zhupi.inference.shards import Job, Part
from zhupi.migrations.journals import take_over_step
from zhupi.steps.base import Context
from zhupi.storage.atomic import replacing
from zhupi.storage.location import Location
from zhupi.training.prepared import read_report, write_report

_RAY_FROM_BYTES = 5 << 20
_SHARD_CHARACTERS = 500_000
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

    def add(self, notes: dict[str, Any]) -> None:
        for name, own in vars(self).items():
            setattr(self, name, own + type(own)(notes[name]))


@dataclass(frozen=True)
class _Corpora(Source):
    """A split's origin is its corpus."""

    def read(self, split: Split, journal: Journal) -> Iterator[Example]:
        assert split.file
        corpus = split.origin
        path = split.file.path
        section = split.section
        if section:
            lines = checked_lines(read_section(path, section), path, section.first_line)
            examples = parse_lines(lines, path, corpus.format, section.first_line)
        else:
            examples = corpus.model_copy(update={"path": path}).read()
        for example in examples:
            # Among pairs, a row without a target is not known to be correct.
            is_usable = example.targets or corpus.format in CLEAN_FORMATS
            yield example if is_usable else replace(example, targets=(CANNOT_ANNOTATE,))

    def content(self, row: Example) -> Any:
        return row.source, row.targets


def prepare(settings: PrepareSettings, context: Context, output: str | None = None) -> dict[str, Any]:
    """Write the tagged rows and their report. A stopped run goes on.

    Args:
        settings: The corpora and how to prepare them. Its output is on this machine.
        context: The engine, and where progress goes.
        output: The URI that the output is a copy of, if it is one.

    Returns:
        The report.

    Raises:
        InputError: A corpus cannot be read, or leaves nothing to train on.
    """
    folder = Path(settings.output)
    excluded = tuple(
        text for corpus in settings.exclude for e in corpus.read() for text in (e.source, *e.targets)
    )
    files = find_files([corpus.path for corpus in settings.corpora])
    can_resume = all(map(can_reread, settings.inputs()))
    is_large = sum(file.size for file in files) >= _RAY_FROM_BYTES or any(
        Location(f.name).is_uri for f in files
    )
    identity = settings.fingerprint() if can_resume else "piped"
    tally = _Tally()
    with journal_for((output or settings.output) if can_resume else None) as journal:
        refuse_other_work(journal, identity, context.overwrite)
        rows = Input(_Corpora(), journal, context.progress)
        for corpus, file in zip(settings.corpora, files, strict=True):
            # A corpus in two files is read by the driver, which is sure to see both.
            rows.add(
                replace(file, size_and_mtime=None) if corpus.targets else file,
                corpus,
                _sections(corpus, file),
            )
        with context.engine.executor(journal, is_large) as executor, replacing(folder) as scratch:

            def run(job: Job, splits: Sequence[Split], label: str) -> list[Part]:
                take_over_step(journal, job, splits)
                resumed = resume(journal, job, splits, context.overwrite)
                parts = list(run_job(executor, journal, job, splits, resumed, label, context.progress))
                for part in parts:
                    tally.add(part.notes)
                return parts

            rows.scan(executor)
            for split in rows.splits:
                tally.read[split.origin.path] += split.rows
            job = Job(
                rows.source, [CleanStage(settings, excluded)], identity, _encode_cleaned, _SHARD_CHARACTERS
            )
            cleaned = run(job, rows.splits, "Cleaning")
            splits, repeats = distinct_splits(cleaned, executor)
            tally.sentences_dropped += Counter(duplicate=repeats)
            if not splits:
                raise InputError(
                    f"{folder}: no sentence is left to train on; check the corpora and `exclude`"
                )
            sample = sample_pairs(splits, _PAIRS_TO_LEARN_FROM, executor)
            synthetic = fitted(settings.synthetic, sample, sum(split.rows for split in splits))
            mistakes = learn_mistakes(sample) if synthetic.copies else None
            tagging = settings.model_copy(update={"synthetic": synthetic})
            is_text = settings.rows == "text"
            stage = (TextStage if is_text else TagStage)(tagging, _correct_chance(tagging, sample), mistakes)
            encode = partial(_encode_tagged, stage.row_type)
            job = Job(DistinctPairs(), [stage], identity, encode, _SHARD_CHARACTERS)
            tagged = run(job, splits, "Tagging")
            digest = _collect(tagged, journal, scratch)
            if not tally.written:
                raise InputError(f"{folder}: the corpora hold no errors; add pairs, or set synthetic.copies")
            findings = vars(tally) | {"rows": tally.written.total(), "digest": digest}
            write_report(scratch, settings, findings | ({"task": "rewrite"} if is_text else {}))
    return read_report(folder)


def _sections(corpus: Corpus, file: InputFile) -> list[Section]:
    # A pipe has no size, and cannot be looked into.
    if corpus.column or not file.size or not is_line_based(file.name, corpus.format, corpus.encoding):
        return []
    return line_sections(file.name, file.size, corpus.encoding)


def _encode_cleaned(
    start: int, examples: Sequence[Example], rows: Sequence[Cleaned]
) -> tuple[bytes, dict[str, Any]]:
    pairs = [pair for row in rows for pair in row.pairs]
    tally = _Tally(
        rows_dropped=Counter(row.dropped for row in rows if row.dropped),
        rows_folded=sum(row.folded for row in rows),
        spare_references=sum(row.spare_references for row in rows),
        sentences=len(pairs),
        sentences_dropped=Counter(pair.dropped for pair in pairs if pair.dropped),
    )
    table, notes = pairs_table([pair for pair in pairs if not pair.dropped])
    return to_bytes(table), vars(tally) | notes


def _encode_tagged(
    row_type: type, start: int, pairs: Sequence[Pair], tagged: Sequence[Tagged]
) -> tuple[bytes, dict[str, Any]]:
    rows = [row for sentence in tagged for row in sentence.rows]
    clean = sum(pair.source == pair.target for pair in pairs)
    written = Counter(row.kind for row in rows)
    tally = _Tally(sentences_with_errors=len(pairs) - clean, sentences_clean=clean, written=written)
    return to_bytes(to_table(rows, row_type)), vars(tally)


def _correct_chance(settings: PrepareSettings, sample: list[Pair]) -> float:
    """The chance for each clean side that makes correct rows about `correct_share` of all rows."""
    erroneous = settings.synthetic.copies * len(sample)
    for pair in sample:
        source, target = token_texts(pair.source), token_texts(pair.target)
        if source != target:
            erroneous += 1 + settings.follow_up_share * (apply_tags(source, tag(source, target)) != target)
    return erroneous / len(sample) * settings.correct_share / (1 - settings.correct_share)


def _collect(parts: Iterable[Part], journal: Journal, folder: Path) -> str:
    """Copy the parts into the folder. Returns a digest of their rows, which does not depend on the shards."""
    folder.mkdir()
    digest = hashlib.sha256()
    for number, part in enumerate(part for part in parts if part.notes["written"]):
        content = journal.read(part.name)
        (folder / f"part-{number:05}.parquet").write_bytes(content)
        table = from_bytes(content)
        if "tags" in table.schema.names:
            cells = [pc.binary_join(table[name], "\t") for name in ("tokens", "tags")]
        else:
            cells = [table["source"], table["target"]]
        lines = pc.binary_join_element_wise(*cells, "\n", "\t")
        digest.update(b"".join(lines.cast(pa.binary()).to_pylist()))
    return digest.hexdigest()
