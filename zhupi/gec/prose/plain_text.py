"""A text or Markdown file's rows for correction: its lines, or the sentences that run across them."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice

from zhupi.formats.flowed import PARAGRAPH_END, Flowed, Markdown
from zhupi.formats.read import Reader
from zhupi.formats.rows import LINE_END, Frame, Row
from zhupi.formats.sections import read_after, read_section
from zhupi.formats.text import read_lines, read_text
from zhupi.gec.prose.markdown import mask
from zhupi.gec.prose.wrapping import is_closed, runs_on, wrap_width

log = logging.getLogger(__name__)

_SAMPLE_LINES, _LONGEST_PASSAGE = 200, 1000
_WRAPPED_FROM = 0.25
"""A file looks wrapped if this share of its first lines run on."""


def read_plain_text(reader: Reader, file: str, join_lines: bool) -> Iterator[Row]:
    """Reads a text file, or the reader's section of it.

    Args:
        reader: Has the column, the encoding and the section.
        file: A path, a URI or `-`.
        join_lines: Make one row of the lines that a sentence runs across. Otherwise each line is a row, and
            a file that looks hard-wrapped gets a warning.

    Yields:
        The rows. A file's sections together give the same rows as the whole.

    Raises:
        InputError: If the file cannot be read.
    """
    rows, column, section = reader.read(file, "txt"), reader.column, reader.section
    first = list(islice(rows, _SAMPLE_LINES))
    top, rows = [row.fields[column] for row in first], chain(first, rows)
    if not join_lines:
        if reader.is_at_start and _looks_wrapped(top):
            log.warning(
                "%s looks hard-wrapped, but each line is corrected by itself; "
                "--join-lines reads on across the line breaks",
                file,
            )
        yield from rows
        return
    if section:
        top = [line.rstrip("\r\n") for line in islice(read_lines(file, section.encoding), _SAMPLE_LINES)]
        rows = _whole_passages(rows, reader, file)
    width = wrap_width(top)
    for passage in _passages(rows, column):
        yield from _joined(passage, runs_on([row.fields[column] for row in passage], width), column)


def read_markdown(file: str, column: str, encoding: str | None, join_lines: bool = True) -> Iterator[Row]:
    """Reads a Markdown file, which is held in memory whole.

    Yields:
        A row for each line. With `join_lines`, the lines that a sentence runs across are one row.

    Raises:
        InputError: If the file cannot be read.
    """
    content, encoding = read_text(file, encoding, keep_mark=True)
    mark = "\ufeff" if content.startswith("\ufeff") else ""
    line_ends = LINE_END.findall(content)
    content = LINE_END.sub("\n", content.removeprefix(mark))
    prose, _, hides_indented_chinese = mask(content)
    if hides_indented_chinese:
        log.warning(
            "%s: lines that are indented by four spaces are code in Markdown, and are left alone", file
        )
    start = line = 0
    while start < len(content):
        end = _row_end(content, prose, start, join_lines)
        text = Markdown(content[start:end])
        text.prose = prose[start:end]
        after = content[end : end + 1]
        lines = text.count("\n") + len(after)
        is_last = end + 1 >= len(content)
        frame = Frame(
            "md", "", after, tuple(line_ends[line : line + lines]), "" if start else mark, is_last, encoding
        )
        yield Row({column: text}, f"{file}, line {line + 1}", frame=frame)
        start = end + 1
        line += lines


def _row_end(content: str, prose: str, start: int, join_lines: bool) -> int:
    end = content.find("\n", start)
    while join_lines and end >= 0 and prose[end] != PARAGRAPH_END:
        end = content.find("\n", end + 1)
    return end if end >= 0 else len(content)


def _joined(rows: Sequence[Row], flags: Sequence[bool], column: str) -> Iterator[Row]:
    """Each row whose flag is set is joined to the next."""
    start = 0
    for end, flag in enumerate(flags, 1):
        if not flag:
            text = "\n".join(row.fields[column] for row in rows[start:end])
            yield Row({column: Flowed(text)}, rows[start].place, line=rows[start].line)
            start = end


def _looks_wrapped(lines: Sequence[str]) -> bool:
    """A corpus that was cut at commas has lines that run on too, so those do not count."""
    cut = sum(flag and line.rstrip()[-1].isalnum() for line, flag in zip(lines, runs_on(lines), strict=True))
    return cut >= max(_WRAPPED_FROM * sum(map(bool, lines)), 1)


def _passages(rows: Iterable[Row], column: str) -> Iterator[list[Row]]:
    passage = []
    for row in rows:
        passage.append(row)
        if is_closed(row.fields[column]) or len(passage) == _LONGEST_PASSAGE:
            yield passage
            passage = []
    yield passage


def _whole_passages(rows: Iterator[Row], reader: Reader, file: str) -> Iterator[Row]:
    """A section leaves its lines up to its first closed one to the section before, and takes the next's."""
    assert reader.section
    if not (reader.is_at_start or any(is_closed(row.fields[reader.column]) for row in rows)):
        return
    yield from rows
    following = reader.section.first_line + sum(1 for _ in read_section(file, reader.section))
    for number, line in enumerate(read_after(file, reader.section), following):
        yield Row({reader.column: line.rstrip("\r\n")}, f"{file}, line {number}")
        if is_closed(line):
            return
