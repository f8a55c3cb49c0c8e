"""A file of sentence pairs whose format has to be told from its content."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Literal

from zhupi.errors import InputError
from zhupi.formats.listing import format_of
from zhupi.formats.text import read_clean_lines
from zhupi.gec.data.corpora import CorpusFormat, parse_document, read_corpus
from zhupi.gec.data.pair_columns import Wanted
from zhupi.gec.data.pair_tables import BINARY_FORMATS, is_json, table_pairs
from zhupi.gec.records import Example
from zhupi.gec.scoring.m2 import parse_m2
from zhupi.settings import EncodingName, FileName, PathName, Settings

_FCGEC = re.compile(r'\s*\{\s*"[^"]*"\s*:\s*\{\s*"(sentence|error_flag|operation)"')
_CGED = re.compile(r"\s*<(DOC|TEXT)\b")


class PairFile(Settings):
    """A file of sentences with their corrections."""

    path: PathName
    format: Literal["auto", CorpusFormat] = "auto"
    targets: FileName | None = None
    """A second file with the corrections, line for line."""
    column: tuple[str, str] | None = None
    """The columns of the sentence and of its correction, by name or by number from 1."""
    encoding: EncodingName | None = None

    def read(self) -> list[Example]:
        """Returns the file's rows. Raises `InputError` if it cannot be read, or its layout is unclear."""
        if self.column and (self.targets or self.format != "auto"):
            raise InputError(f"{self.path}: --column does not go with --input-format or --targets; give one")
        if self.targets:
            return list(read_corpus(self.path, "sighan", self.targets, self.encoding))
        if self.format != "auto":
            return list(read_corpus(self.path, self.format, encoding=self.encoding))
        return list(OpenPairs(self.path, self.encoding).examples(Wanted(self.column)))


class OpenPairs:
    """A file whose lines are read once, as it may be a pipe, and whose `format` they show.

    Raises `InputError` if it cannot be read.
    """

    def __init__(self, path: str, encoding: str | None) -> None:
        self.path = path
        self._encoding = encoding
        self.lines: list[str] = []
        self.format: Literal["table", "m2", "fcgec", "cged", "zip", "text"]
        """`text` has none of the signs of a table, and may be a sentence a line."""
        if path.lower().endswith(".zip"):
            self.format = "zip"
        elif format_of(path) in BINARY_FORMATS:
            self.format = "table"
        else:
            self.lines = list(read_clean_lines(path, encoding))
            self.format = _format_of_lines(self.lines, path)

    def examples(self, wanted: Wanted) -> Iterator[Example]:
        """Returns its pairs. Raises `InputError` for a broken row, or a doubt about the columns."""
        match self.format:
            case "zip":
                return read_corpus(self.path, "cged", encoding=self._encoding)
            case "m2":
                sentences = parse_m2(self.lines, self.path)
                return (
                    Example(each.text, tuple(t for t in each.targets() if t is not None))
                    for each in sentences
                )
            case "fcgec" | "cged":
                return parse_document("\n".join(self.lines), self.path, self.format)
        return table_pairs(self.path, self.lines, wanted)


def _format_of_lines(lines: Sequence[str], path: str) -> Literal["table", "m2", "fcgec", "cged", "text"]:
    top = list(islice(filter(str.strip, lines), 3))
    start = "\n".join(top)
    if _FCGEC.match(start):
        return "fcgec"
    if _CGED.match(start):
        return "cged"
    if start.startswith("S ") and any(line.startswith("A ") and "|||" in line for line in lines):
        return "m2"
    # In a .tsv file, a title may stand above the first tab.
    has_tabs = any("\t" in line for line in (lines if format_of(path) == "tsv" else top[:1]))
    return "table" if has_tabs or is_json(top) or format_of(path) == "csv" else "text"
