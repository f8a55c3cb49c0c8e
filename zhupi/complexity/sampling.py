"""Drawing target words across frequency bands from a corpus, with sentences for raters to judge them in."""

import hashlib
import logging
from bisect import bisect_right, insort
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise
from pathlib import PurePath
from typing import Any, NamedTuple, Self

from pydantic import Field, model_validator

from zhupi.chinese.languages import variety_of
from zhupi.chinese.script import fold
from zhupi.complexity.dataset import source_of
from zhupi.complexity.records import Passage, VarietyChoice
from zhupi.complexity.target import TEXT_COLUMNS
from zhupi.complexity.text import context_spans
from zhupi.complexity.words import Word, find_words
from zhupi.errors import InputError
from zhupi.formats.listing import format_of, list_files, unpacked_name
from zhupi.formats.read import Reader
from zhupi.formats.rows import text_fault, value_in
from zhupi.formats.write import choose_table_format, write_plain_table
from zhupi.progress import Progress, silent
from zhupi.settings import EncodingName, FilePattern, Settings

log = logging.getLogger(__name__)


class SampleSettings(Settings):
    """The settings of `complexity.sample`."""

    corpora: tuple[FilePattern, ...] = Field(min_length=1)
    output: str
    column: str = TEXT_COLUMNS[0]
    variety: VarietyChoice = "auto"
    band_edges: tuple[float, ...] = (2, 3, 4, 5)
    """Zipf frequencies. Four edges make five bands."""
    max_frequency: float = 6.0
    """The paper rates content words. Those above this are nearly all function words."""
    words_per_band: int = Field(default=50, ge=1)
    sentences_per_word: int = Field(default=3, ge=1)
    min_characters: int = Field(default=8, ge=1)
    max_characters: int = Field(default=100, ge=1)
    name_sources: bool = False
    """Adds a column `source`, from the corpus's column of that name, or else from its file's name."""
    seed: int = 0
    encoding: EncodingName | None = None

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if any(low >= high for low, high in pairwise([*self.band_edges, self.max_frequency])):
            raise ValueError("band_edges must rise, and end under max_frequency")
        choose_table_format(self.output)
        return self


class _Use(NamedTuple):
    rank: bytes
    sentence: str
    start: int
    end: int
    variety: str
    frequency: float
    source: str


def sample_targets(settings: SampleSettings, progress: Progress = silent) -> list[dict[str, Any]]:
    """Draw the samples, write them, and return them.

    The draw depends on the seed, and not on the corpus's order. Raises `InputError` if a row is bad or no
    sentence has a suitable length.
    """
    uses = defaultdict[str, list[_Use]](list)
    for sentence, variety, source, word in _occurrences(settings, progress):
        kept = uses[fold(word.text)]
        if word.features.frequency <= settings.max_frequency and all(u.sentence != sentence for u in kept):
            rank = _rank(settings.seed, sentence + word.text)
            insort(kept, _Use(rank, sentence, word.start, word.end, variety, word.features.frequency, source))
            del kept[settings.sentences_per_word :]
    bands = defaultdict[int, list[str]](list)
    for word_text in sorted(filter(uses.get, uses), key=lambda word: _rank(settings.seed, word)):
        bands[bisect_right(settings.band_edges, uses[word_text][0].frequency)].append(word_text)
    edges = [0, *settings.band_edges, settings.max_frequency]
    chosen = list[tuple[_Use, str]]()
    for number, (low, high) in enumerate(pairwise(edges)):
        name = f"{low:g} to {high:g}"
        drawn = bands[number][: settings.words_per_band]
        if len(drawn) < settings.words_per_band:
            log.warning("the corpus has only %d words of frequency %s", len(drawn), name)
        chosen += [(use, name) for word_text in drawn for use in uses[word_text]]
    if not chosen:
        raise InputError(
            f"{settings.corpora[0]}: has no Chinese sentence of {settings.min_characters} to "
            f"{settings.max_characters} characters; check the file, or widen the range"
        )
    # Raters should not meet the words in order of frequency.
    chosen.sort(key=lambda pair: _rank(settings.seed, repr(_sample(*pair))))
    samples = [
        {"id": number, **_sample(use, band), **({"source": use.source} if settings.name_sources else {})}
        for number, (use, band) in enumerate(chosen, 1)
    ]
    write_plain_table(samples, settings.output)
    return samples


def _occurrences(settings: SampleSettings, progress: Progress) -> Iterator[tuple[str, str, str, Word]]:
    names = TEXT_COLUMNS if settings.column == TEXT_COLUMNS[0] else (settings.column,)
    reader = Reader(names[0], settings.encoding, aliases=names[1:])
    stated = settings.variety
    files = list_files(settings.corpora, settings.output)
    rows = ((file, row) for file in files for row in reader.read(file, format_of(file) or "txt"))
    for done, (file, row) in enumerate(rows):
        progress("Reading the corpus", done, None)
        text = value_in(row.fields, *names)
        if fault := row.error or text_fault(text, "the text", 1 << 62, ""):
            raise InputError(f"{row.place}: {fault}")
        variety = variety_of(fold(text)) if stated == "auto" else stated
        source = source_of(row) or PurePath(unpacked_name(file)).stem
        for start, end in context_spans(text):
            sentence = text[start:end].rstrip()
            if settings.min_characters <= len(sentence) <= settings.max_characters:
                for word in find_words(Passage(sentence, variety=variety))[1]:
                    yield sentence, variety, source, word


def _rank(seed: int, text: str) -> bytes:
    return hashlib.blake2b(f"{seed}:{text}".encode(), digest_size=8).digest()


def _sample(use: _Use, band: str) -> dict[str, Any]:
    return {
        "sentence": use.sentence,
        "word": use.sentence[use.start : use.end],
        "index": use.start + 1,
        "variety": use.variety,
        "frequency": use.frequency,
        "frequency_band": band,
    }
