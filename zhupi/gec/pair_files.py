"""A user's own pairs, in a file whose layout has to be worked out from its content."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import chain, islice
from typing import Any, Literal

from rapidfuzz.distance import Indel

from zhupi.errors import InputError
from zhupi.formats.listing import format_of
from zhupi.formats.rows import Row, find_column, same_name
from zhupi.formats.text import INVALID_BYTES, can_reread, is_encodable, read_clean_lines
from zhupi.gec.corpora import CorpusFormat, parse_parallel, read_corpus
from zhupi.gec.pair_tables import example_of
from zhupi.gec.records import CANNOT_ANNOTATE, NO_ERROR, Example
from zhupi.gec.scoring.m2 import parse_m2
from zhupi.gec.tokens import is_hanzi
from zhupi.settings import Settings

SOURCE_NAMES = (
    *("source", "text", "src", "original", "original_text", "wrong", "incorrect", "input", "sentence"),
    *("before", "原句", "原文", "错句", "錯句", "病句", "错误句子", "錯誤句子", "偏误句", "修改前"),
)
_TARGET_NAME = re.compile(
    r"(targets?|tgt|trg|corrected|corrections?|correct(_text)?|references?|right|output|after"
    r"|修改[后後句]?|改正[后後句]?|改句|正[确確](句子?)?)[\d_ ]*",
    re.IGNORECASE,
)
_OTHER_TEXT_FORMAT = re.compile(
    r'\s*(<(DOC|TEXT)\b|\{\s*"[^"]*"\s*:\s*\{\s*"(sentence|error_flag|operation)")'
)
_SAMPLED_ROWS = 200
_LONGEST_HEADING = 12
_NAME_THEM = "name the two columns, as in --column wrong --column right, or by number from 1"

_Table = Sequence[tuple[str, list[str]]]
"""Each row's place in its file, and its cells."""


class PairFile(Settings):
    """A file of sentences with their corrections."""

    path: str
    format: Literal["auto", CorpusFormat] = "auto"
    targets: str | None = None
    """A second file with the corrections, line for line."""
    column: tuple[str, str] | None = None
    """The columns of the sentence and of its correction, by name or by number from 1."""
    encoding: str | None = None

    def read(self) -> list[Example]:
        """Returns the file's rows. Raises `InputError` if it cannot be read, or its layout is unclear."""
        if self.column and (self.targets or self.format != "auto"):
            raise InputError(f"{self.path}: --column does not go with --input-format or --targets; give one")
        if self.targets:
            return list(read_corpus(self.path, "sighan", self.targets, self.encoding))
        if self.format != "auto":
            return list(read_corpus(self.path, self.format, encoding=self.encoding))
        if self.path.lower().endswith(".zip"):
            return list(read_corpus(self.path, "cged", encoding=self.encoding))
        format = format_of(self.path)
        if format in ("xlsx", "parquet"):
            return self._read_table(format)
        lines = list(read_clean_lines(self.path, self.encoding))
        if not can_reread(self.path):
            raise InputError(f"{self.path}: is a pipe, which cannot be read twice; save the pairs to a file")
        top = "\n".join(islice(filter(str.strip, lines), 3))
        if _OTHER_TEXT_FORMAT.match(top):
            return list(parse_parallel(lines, self.path))
        if top.startswith("S ") and any(line.startswith("A ") and "|||" in line for line in lines):
            return list(_m2_examples(lines, self.path))
        if format in ("json", "jsonl") or re.match(r'\s*\{\s*"', top):
            return self._read_table("json" if format == "json" else "jsonl")
        return self._read_table("csv" if format == "csv" else "tsv")

    def _read_table(self, format: str) -> list[Example]:
        # Imported late, as PyArrow would slow the start of every command.
        from zhupi.formats.header import HEADER_SEARCH_ROWS
        from zhupi.formats.read import Reader, read_cells

        names: tuple[str, ...] = self.column[:1] if self.column else SOURCE_NAMES
        if format in ("xlsx", "csv", "tsv"):
            cells = read_cells(self.path, format, self.encoding)
            top = list(islice(cells, HEADER_SEARCH_ROWS))
            if self.column and all(map(str.isdecimal, self.column)):
                return self._by_number([*top, *cells])
            # A title has one cell, and may be such a name too.
            wide = [row for _, row in top if sum(map(bool, row)) > 1]
            if not self.column and not (
                names := tuple(n for n in names if any(find_column(r, n) for r in wide))
            ):
                return _by_content([*top, *cells], self.path)
        rows = Reader(names[0], self.encoding, aliases=names[1:]).read(self.path, format)
        return self._by_name(list(rows))

    def _by_name(self, rows: Sequence[Row]) -> list[Example]:
        if broken := next((row for row in rows if row.error), None):
            raise InputError(f"{broken.place}: {broken.error}")
        records = [self._renamed(row.fields) for row in rows]
        if rows and all(len(record) < 2 for record in records):
            wanted = repr(self.column[1]) if self.column else "of corrections, such as 'target'"
            raise InputError(
                f"{self.path}: has no column {wanted} (its columns: {', '.join(map(repr, rows[0].fields))}); "
                + _NAME_THEM
            )
        examples = []
        for row, record in zip(rows, records, strict=True):
            if (example := example_of(record, is_prediction=False)) is None:
                raise InputError(f"{row.place}: the sentence and its correction must be text; mend the row")
            if not all(map(is_encodable, (example.source, *example.targets))):
                raise InputError(f"{row.place}: {INVALID_BYTES}")
            examples.append(example)
        return examples

    def _renamed(self, fields: Mapping[str, Any]) -> dict[str, Any]:
        """The row under the names `source`, `target0`, `target1` and so on."""
        sources, targets = _columns(tuple(fields), self.column)
        found = [fields[name] or "" for name in sources]
        cells = [fields[name] for name in targets]
        # A column named `source` may only say where the text came from.
        source = max(found, key=lambda text: Indel.normalized_similarity(str(text), str(cells)), default="")
        return {"source": source} | {f"target{number}": cell for number, cell in enumerate(cells)}

    def _by_number(self, table: _Table) -> list[Example]:
        source, target = (int(number) - 1 for number in self.column or ())
        width = max((len(cells) for _, cells in table), default=0)
        if not (0 <= source < width and 0 <= target < width):
            raise InputError(f"{self.path}: its columns are numbered from 1 to {width}; give two of those")
        examples = [Example(_cell(cells, source), (_cell(cells, target),)) for _, cells in table]
        return examples[1:] if _is_heading(examples[0]) else examples


@lru_cache(maxsize=16)
def _columns(names: tuple[str, ...], chosen: tuple[str, str] | None) -> tuple[list[str], list[str]]:
    """Those of `names` that may hold the sentences, and those that hold their corrections."""
    sources = [
        name for wanted in (chosen[:1] if chosen else SOURCE_NAMES) if (name := find_column(names, wanted))
    ]
    if chosen:
        return sources, [name for name in names if same_name(name, chosen[1])]
    targets = [name for name in names if _TARGET_NAME.fullmatch(name.strip())]
    # Of a file with both, `corrected` holds a model's predictions.
    return sources, [name for name in targets if not same_name(name, "corrected")] or targets


def _by_content(table: _Table, path: str) -> list[Example]:
    """The sentences are the first Chinese column that a later one resembles, which holds corrections."""
    if not table:
        return []
    rows = [cells for _, cells in table]
    width = max(map(len, rows))
    for source in range(width):
        if targets := [later for later in range(source + 1, width) if _corrects(rows, source, later)]:
            break
    else:
        raise InputError(
            f"{path}: found no column of Chinese sentences with their corrections beside it; "
            f"write a sentence, a tab and its correction on each line, or {_NAME_THEM}"
        )
    ((usual, _),) = Counter(map(len, rows)).most_common(1)
    examples = []
    for place, cells in table:
        corrections = tuple(filter(str.strip, (_cell(cells, column) for column in targets)))
        example = Example(_cell(cells, source), corrections)
        if len(cells) > max(usual, targets[-1] + 1) and corrections and not _is_like(example):
            raise InputError(f"{place}: {len(cells)} cells, where most rows have {usual}; quote the sentence")
        # NLPCC2018 gives the number of corrections, which is 0 for a correct sentence.
        is_correct = source > 1 and _cell(cells, source - 1) == "0" and not corrections
        examples.append(Example(example.source, (example.source,)) if is_correct else example)
    first = next(example for example in examples if example.targets)
    if _is_heading(first):
        raise InputError(
            f"{path}: cannot tell which of the columns {first.source!r} and {first.targets[0]!r} "
            f"holds the corrections; {_NAME_THEM}"
        )
    return examples


def _corrects(rows: Iterable[Sequence[str]], source: int, target: int) -> bool:
    pairs = (Example(_cell(cells, source), (_cell(cells, target),)) for cells in rows)
    sample = list(islice((pair for pair in pairs if pair.targets[0].strip()), _SAMPLED_ROWS))
    long = sum(len(pair.source) > 3 for pair in sample)
    # Names and marks are short, and can be alike by chance.
    return 2 * sum(map(_is_like, sample)) >= len(sample) and 2 * long > len(sample)


def _is_like(pair: Example) -> bool:
    target = pair.targets[0].strip()
    return any(map(is_hanzi, pair.source)) and (
        target in (NO_ERROR, CANNOT_ANNOTATE) or Indel.normalized_similarity(pair.source, target) >= 0.5
    )


def _is_heading(pair: Example) -> bool:
    """Whether the cells are names of columns: in Latin letters, or short, unpunctuated and no pair."""
    cells = [pair.source.strip(), pair.targets[0].strip()]
    if not any(map(is_hanzi, chain(*cells))):
        return True
    is_short = all(len(cell) <= _LONGEST_HEADING and cell.isalnum() for cell in cells)
    names_sentences = all(re.search("(句子?|文本|[前后後]|版本?)$", cell) for cell in cells)
    return is_short and cells[0] != cells[1] and (names_sentences or not _is_like(pair))


def _cell(cells: Sequence[str], column: int) -> str:
    return cells[column] if column < len(cells) else ""


def _m2_examples(lines: Iterable[str], path: str) -> Iterator[Example]:
    for sentence in parse_m2(lines, path):
        targets = [annotation.corrected(sentence.source) for annotation in sentence.annotations.values()]
        yield Example(sentence.text, tuple(filter(None, targets)) if targets else (sentence.text,))
