"""Readers for the published correction corpora, and for clean text."""

import html
import json
import re
from collections.abc import Iterable, Iterator
from itertools import chain, zip_longest
from pathlib import Path
from typing import Any, Literal

from zhupi.errors import InputError, first_line
from zhupi.formats.packed import open_zip
from zhupi.formats.text import decode_lines, open_bytes, read_clean_lines
from zhupi.gec.data.fcgec import parse_fcgec
from zhupi.gec.data.pair_columns import Wanted
from zhupi.gec.data.pair_tables import has_plain_lines, plain_pairs, table_pairs
from zhupi.gec.records import Example

CorpusFormat = Literal[
    "mucgec", "nlpcc", "fcgec", "mcscset", "pairs", "jsonl", "cged", "sighan", "text", "conllu", "squad"
]

CLEAN_FORMATS = ("text", "conllu", "squad")
_TABLES = ("pairs", "jsonl")

# For tab-separated formats: the source's column, and how a row looks.
_COLUMNS = {
    "mucgec": (1, "id<TAB>source<TAB>reference..."),
    "nlpcc": (2, "id<TAB>count<TAB>source<TAB>correction..."),
    "mcscset": (0, "source<TAB>target"),
}
_CGED_TEXT = re.compile(r"<(TEXT|SENTENCE|CORRECTION)\b([^>]*)>(.*?)</\1>", re.DOTALL)


def read_corpus(
    path: str | Path,
    format: CorpusFormat,
    targets: str | Path | None = None,
    encoding: str | None = None,
    column: tuple[str, str] | None = None,
) -> Iterator[Example]:
    """Returns the examples of a corpus, which are read as they are asked for.

    Args:
        path: A path or a URI.
        format: The corpus's layout.
        targets: The corrected file, for the format `sighan`.
        encoding: That of a file whose own is unclear.
        column: The columns of the sentence and of its correction, for `pairs` and `jsonl`.

    Raises:
        InputError: If a file cannot be read, or a line is not in the format. It names the line.
    """
    name = str(path)
    lines = read_clean_lines(path, encoding)
    if format in _TABLES:
        return table_pairs(name, lines, Wanted(column, format=format))
    if column:
        raise InputError(f"{name}: the format {format} has fixed columns; remove `column`, or use `pairs`")
    if format == "sighan":
        return _aligned(lines, name, targets, encoding)
    if format in ("cged", "fcgec", "squad"):
        return (row for text in _documents(path, encoding) for row in parse_document(text, name, format))
    return parse_lines(lines, name, format)


def is_line_based(path: str, format: CorpusFormat, encoding: str | None) -> bool:
    """Whether each line of the corpus stands alone, so that `parse_lines` can read any run of them."""
    if format in _TABLES:
        return has_plain_lines(path, read_clean_lines(path, encoding))
    return format in (*_COLUMNS, "conllu", "text")


def parse_lines(
    lines: Iterable[str], name: str, format: CorpusFormat, first_line: int = 1
) -> Iterator[Example]:
    """The examples in some lines of a corpus that `is_line_based`. Raises `InputError` for a broken line."""
    match format:
        case "pairs" | "jsonl":
            return plain_pairs(name, lines, Wanted(format=format), first_line)
        case "conllu":
            return (Example(line.removeprefix("# text = ")) for line in lines if line.startswith("# text = "))
        case "text":
            return (Example(line) for line in lines if line.strip())
    return _tabbed(lines, name, format, first_line)


def parse_document(text: str, name: str, format: str) -> Iterator[Example]:
    """The examples in a whole file of the format `cged`, `fcgec` or `squad`. Raises `InputError`."""
    if format == "cged":
        return _cged(text, name)
    try:
        content = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{name}: not valid JSON ({first_line(error)})") from None
    return parse_fcgec(content, name) if format == "fcgec" else _paragraphs(content, name)


def _tabbed(lines: Iterable[str], name: str, format: str, first_line: int) -> Iterator[Example]:
    column, shape = _COLUMNS[format]
    for number, line in enumerate(lines, first_line):
        if not line.strip():
            continue
        cells = line.split("\t")
        if len(cells) <= max(column, 1) or (format == "nlpcc" and not cells[1].strip().isdigit()):
            raise InputError(f"{name}, line {number}: expected {shape}; mend the line or name another format")
        targets = tuple(cell for cell in cells[column + 1 :] if cell.strip())
        if format == "nlpcc" and not targets:
            targets = (cells[column],)
        yield Example(cells[column], targets, cells[0] if column else "")


def _aligned(
    lines: Iterable[str], name: str, targets: str | Path | None, encoding: str | None
) -> Iterator[Example]:
    if targets is None:
        raise InputError(f"{name}: line-aligned files come in twos; give the corrected one as `targets`")
    for number, (source, target) in enumerate(zip_longest(lines, read_clean_lines(targets, encoding)), 1):
        if source is None or target is None:
            if (source or target or "").strip():
                raise InputError(f"{name} and {targets}, line {number}: one file ends first; align them")
        elif source.strip() or target.strip():
            yield Example(source, (target,))


def _documents(path: str | Path, encoding: str | None) -> Iterator[str]:
    """A file's text, or that of each file in a ZIP archive, as CGED 2016 is published."""
    if not str(path).lower().endswith(".zip"):
        yield "\n".join(read_clean_lines(path, encoding))
        return
    with open_bytes(path) as stream, open_zip(stream, str(path), ".zip") as archive:
        for member in archive.infolist():
            if not member.is_dir() and not member.filename.startswith("__MACOSX"):
                yield "".join(decode_lines(archive.open(member), f"{path}:{member.filename}", encoding))


def _cged(document: str, name: str) -> Iterator[Example]:
    """The files are not well-formed XML: tags are missing and attributes run together."""
    source, key, found = None, "", False
    targets: list[str] = []
    for tag, attributes, content in chain(_CGED_TEXT.findall(document), [("TEXT", "", "")]):
        text = html.unescape(content).strip()
        if tag == "CORRECTION":
            targets.append(text)
            continue
        if source is not None:
            found = True
            yield Example(source, tuple(targets), key)
        source, targets = text, []
        key = match[1] if (match := re.search(r'id="([^"]*)"', attributes)) else ""
    if not found:
        raise InputError(f"{name}: no <TEXT> or <SENTENCE> element; is this CGED's format?")


def _paragraphs(content: Any, name: str) -> Iterator[Example]:
    try:
        for article in content["data"]:
            yield from (Example(paragraph["context"]) for paragraph in article["paragraphs"])
    except (KeyError, TypeError):
        raise InputError(f"{name}: expected SQuAD's layout, data[].paragraphs[].context") from None
