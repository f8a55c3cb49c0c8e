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
from zhupi.gec.fcgec import parse_fcgec
from zhupi.gec.pair_tables import EXPECTED, example_of, read_pair_table
from zhupi.gec.records import Example
from zhupi.gec.tokens import is_hanzi

CorpusFormat = Literal[
    "mucgec", "nlpcc", "fcgec", "mcscset", "pairs", "jsonl", "cged", "sighan", "text", "conllu", "squad"
]

CLEAN_FORMATS = ("text", "conllu", "squad")

# For tab-separated formats: the source's column, and how a row looks.
_COLUMNS = {
    "mucgec": (1, "id<TAB>source<TAB>reference..."),
    "nlpcc": (2, "id<TAB>count<TAB>source<TAB>correction..."),
    "pairs": (0, "source<TAB>target"),
    "mcscset": (0, "source<TAB>target"),
}
_CGED_TEXT = re.compile(r"<(TEXT|SENTENCE|CORRECTION)\b([^>]*)>(.*?)</\1>", re.DOTALL)


def read_corpus(
    path: str | Path, format: CorpusFormat, targets: str | Path | None = None, encoding: str | None = None
) -> Iterator[Example]:
    """Returns the examples of a corpus, which are read as they are asked for.

    Args:
        path: A path or a URI.
        format: The corpus's layout.
        targets: The corrected file, for the format `sighan`.
        encoding: The files' encoding. Without one, it is detected.

    Raises:
        InputError: If a file cannot be read, or a line is not in the format. It names the line.
    """
    name, lines = str(path), read_clean_lines(path, encoding)
    if format in ("pairs", "jsonl") and (examples := read_pair_table(name, encoding)):
        return examples
    match format:
        case "sighan":
            return _aligned(lines, name, targets, encoding)
        case "cged":
            return (row for text in _documents(path, encoding) for row in _cged(text, name))
        case "fcgec":
            return parse_fcgec(_json("\n".join(lines), name), name)
        case "squad":
            return _paragraphs(_json("\n".join(lines), name), name)
    return parse_lines(lines, name, format)


def is_line_based(path: str, format: CorpusFormat, encoding: str | None) -> bool:
    """Whether each line of the corpus stands alone, so that `parse_lines` can read any run of them."""
    if format in ("pairs", "jsonl"):
        return read_pair_table(path, encoding) is None
    return format in (*_COLUMNS, "conllu", "text")


def parse_lines(
    lines: Iterable[str], name: str, format: CorpusFormat, first_line: int = 1
) -> Iterator[Example]:
    """The examples in some lines of a corpus that `is_line_based`. Raises `InputError` for a broken line."""
    match format:
        case "jsonl":
            return _json_lines(lines, name, first_line=first_line)
        case "conllu":
            return (Example(line.removeprefix("# text = ")) for line in lines if line.startswith("# text = "))
        case "text":
            return (Example(line) for line in lines if line.strip())
    return _tabbed(lines, name, format, first_line=first_line)


def parse_parallel(lines: list[str], name: str, are_predictions: bool = False) -> Iterator[Example]:
    """Sources with targets, in whichever format the content shows."""
    rows = [line for line in lines if line.strip()]
    if rows and rows[0].lstrip().startswith("{"):
        if re.match(r'\s*\{\s*"[^"]*"\s*:\s*\{\s*"(sentence|error_flag|operation)"', "".join(rows[:3])):
            return parse_fcgec(_json("\n".join(rows), name), name)
        return _json_lines(lines, name, are_predictions)
    if rows and re.match(r"\s*<(DOC|TEXT)\b", rows[0]):
        return _cged("\n".join(lines), name)
    # A first column that is mostly Chinese holds sources, not ids.
    has_ids = 2 * sum(any(map(is_hanzi, row.partition("\t")[0])) for row in rows) < len(rows)
    return _tabbed(lines, name, "mucgec" if has_ids else "pairs", are_predictions)


def _tabbed(
    lines: Iterable[str], name: str, format: str, are_predictions: bool = False, first_line: int = 1
) -> Iterator[Example]:
    column, shape = _COLUMNS[format]
    for number, line in enumerate(lines, first_line):
        if not line.strip():
            continue
        cells = line.split("\t")
        if len(cells) <= max(column, 1) or (format == "nlpcc" and not cells[1].strip().isdigit()):
            raise InputError(f"{name}, line {number}: expected {shape}; mend the line or name another format")
        targets = tuple(cell for cell in cells[column + 1 :] if cell.strip())
        if are_predictions and not targets:
            targets = tuple(cells[column + 1 : column + 2])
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


def _json_lines(
    lines: Iterable[str], name: str, are_predictions: bool = False, first_line: int = 1
) -> Iterator[Example]:
    for number, line in enumerate(lines, first_line):
        if not line.strip():
            continue
        place = f"{name}, line {number}"
        if (example := example_of(_json(line, place), are_predictions)) is None:
            raise InputError(f"{place}: {EXPECTED}")
        yield example


def _paragraphs(content: Any, name: str) -> Iterator[Example]:
    try:
        for article in content["data"]:
            yield from (Example(paragraph["context"]) for paragraph in article["paragraphs"])
    except (KeyError, TypeError):
        raise InputError(f"{name}: expected SQuAD's layout, data[].paragraphs[].context") from None


def _json(text: str, place: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{place}: not valid JSON ({first_line(error)})") from None
