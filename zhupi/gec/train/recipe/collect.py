"""Collecting real pairs and correct prose, cleaned and cut into words, for a mix to draw on."""

import hashlib
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any, ClassVar

import pyarrow as pa
import pyarrow.parquet as pq

from zhupi.errors import InputError
from zhupi.formats.arrow import schema_of
from zhupi.formats.rows import batched
from zhupi.formats.text import add_to_digest, read_clean_lines
from zhupi.gec.data.corpora import CLEAN_FORMATS
from zhupi.gec.data.prepare.clean import CleanStage
from zhupi.gec.data.synthetic.confusions import SeenMistakes, find_confusions, with_rival_words
from zhupi.gec.data.synthetic.sentences import CutSentence, cut_sentence
from zhupi.gec.records import CANNOT_ANNOTATE, Example
from zhupi.gec.scoring.tables import THESAURUS, find_tables
from zhupi.gec.train.recipe.sentences import COLLECTION
from zhupi.gec.train.recipe.settings import CollectSettings
from zhupi.inference.stage import Runner
from zhupi.progress import Progress, silent
from zhupi.storage.atomic import replacing
from zhupi.storage.temporary import SeenTexts
from zhupi.training.prepared import TABLES, read_report, write_report

_SHARD_ROWS = 50_000


@dataclass(frozen=True)
class CorpusRow:
    """A row of a corpus, with the name of the set that lists the corpus."""

    set_name: str
    example: Example


@dataclass(frozen=True)
class Collected:
    """The sentences that are kept of one corpus row, and why the row or its other sentences were dropped."""

    set_name: str
    sentences: list[CutSentence]
    row_dropped: str
    sentences_dropped: list[str]
    """The reason for each."""


@dataclass(frozen=True)
class CollectStage:
    """Cleans and filters a row as `gec.prepare` does, and then finds its words."""

    name: ClassVar[str] = "collect"
    input_type: ClassVar[type] = CorpusRow
    output_type: ClassVar[type] = Collected
    batch_size: ClassVar[int] = 2000
    cost: ClassVar[int] = 1
    device: ClassVar[str] = "cpu"

    cleaning: CleanStage

    def load(self) -> Callable[[Sequence[CorpusRow]], list[Collected]]:
        """Load the filter, and return a function that collects a batch of rows."""
        clean = self.cleaning.load()
        return lambda rows: [
            Collected(
                row.set_name,
                [cut_sentence(pair.source, pair.target) for pair in cleaned.pairs if not pair.dropped],
                cleaned.dropped,
                [pair.dropped for pair in cleaned.pairs if pair.dropped],
            )
            for row, cleaned in zip(rows, clean([row.example for row in rows]), strict=True)
        ]


def collect(settings: CollectSettings, run: Runner, progress: Progress = silent) -> dict[str, Any]:
    """Write a collection: its sentences, set after set, with their confusion tables and a report.

    `run` applies the stage to the rows. Returns the report. Raises `InputError` if a corpus cannot be read,
    or no sentence is left.
    """
    output = Path(settings.output)
    tables = find_tables(settings.tables).folder
    thesaurus = (tables / THESAURUS).read_text("gbk", "replace").splitlines() if tables else []
    shapes = list(read_clean_lines(settings.shapes)) if settings.shapes else []
    excluded = tuple(text for c in settings.exclude for e in c.read() for text in (e.source, *e.targets))
    census = _Census(settings)
    stage = CollectStage(CleanStage(settings.cleaning(), excluded))
    with replacing(output) as scratch:
        with SeenTexts() as seen, closing(run([stage], census.corpus_rows())) as collected:
            digest = write_sentences(census.distinct(collected, seen, progress), scratch)
        if not census.words:
            raise InputError(f"{output}: no sentence is left to train on; check the corpora and `exclude`")
        confusions = find_confusions(census.words, census.mistakes, census.typos, shapes)
        with_rival_words(confusions, census.words, thesaurus).write(scratch)
        add_to_digest(digest, scratch / TABLES)
        digest.update(repr([(name, entry["rows"]) for name, entry in census.sets.items()]).encode())
        write_report(scratch, settings, census.findings() | {"digest": digest.hexdigest()})
    return read_report(output)


def write_sentences(sentences: Iterable[CutSentence], folder: Path) -> "hashlib._Hash":
    """Write `sentences` as Parquet shards into the new `folder`, and return a digest of their content."""
    folder.mkdir()
    digest = hashlib.sha256()
    schema = schema_of(CutSentence)
    for number, shard in enumerate(batched(sentences, _SHARD_ROWS)):
        rows = list(map(vars, shard))
        pq.write_table(pa.Table.from_pylist(rows, schema), folder / f"part-{number:05}.parquet")
        digest.update(repr(rows).encode())
    return digest


class _Census:
    """Counts what is read, what is dropped and what is kept."""

    def __init__(self, settings: CollectSettings) -> None:
        self._settings = settings
        self._read: Counter[str] = Counter()
        self._rows_dropped: Counter[str] = Counter()
        self._sentences_dropped: Counter[str] = Counter()
        self.sets = {name: Counter[str]() for name in settings.sets}
        self.words: Counter[str] = Counter()
        self.mistakes = SeenMistakes()
        self.typos = SeenMistakes()
        imitated = settings.sets if settings.mistakes_from is None else settings.mistakes_from
        self._lessons = dict.fromkeys(imitated, self.mistakes) | dict.fromkeys(
            settings.typos_from, self.typos
        )

    def corpus_rows(self) -> Iterator[CorpusRow]:
        for name, corpora in self._settings.sets.items():
            for corpus in corpora:
                for example in islice(corpus.read(), self._settings.limit):
                    self._read[corpus.path] += 1
                    # Among pairs, a row without a target is not known to be correct.
                    is_usable = example.targets or corpus.format in CLEAN_FORMATS
                    yield CorpusRow(
                        name, example if is_usable else Example(example.source, (CANNOT_ANNOTATE,))
                    )

    def distinct(
        self, rows: Iterable[Collected], seen: SeenTexts, progress: Progress
    ) -> Iterator[CutSentence]:
        for done, row in enumerate(rows, 1):
            progress("Collecting", done, None)
            self._rows_dropped.update([row.row_dropped] if row.row_dropped else [])
            self._sentences_dropped.update(row.sentences_dropped)
            for sentence in row.sentences:
                if seen.add(" ".join([sentence.source or sentence.target, *sentence.long_tokens])):
                    self._count(sentence, row.set_name)
                    yield sentence
                else:
                    self._sentences_dropped["duplicate"] += 1

    def findings(self) -> dict[str, Any]:
        sets = {}
        rows = 0
        for name, counts in self.sets.items():
            sizes = {key: counts[key] for key in ("rows", "tokens", "wrong_rows", "wrong_tokens")}
            sets[name] = {"corpora": [c.path for c in self._settings.sets[name]], "start": rows, **sizes}
            rows += counts["rows"]
        dropped = {"rows_dropped": self._rows_dropped, "sentences_dropped": self._sentences_dropped}
        return {"task": COLLECTION, "read": self._read, **dropped, "rows": rows, "sets": sets}

    def _count(self, sentence: CutSentence, set_name: str) -> None:
        self.sets[set_name].update(rows=1, tokens=sentence.length)
        self.words.update(sentence.words())
        if sentence.source:
            self.sets[set_name].update(wrong_rows=1, wrong_tokens=sentence.length)
            if set_name in self._lessons:
                self._lessons[set_name].add(sentence)
