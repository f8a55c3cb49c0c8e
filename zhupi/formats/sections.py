"""Cutting a large file into sections that can be read apart: byte ranges of lines, or Parquet row groups."""

import codecs
import io
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import pairwise

from zhupi.formats.packed import unpacked_limit
from zhupi.formats.text import decode_section, encoding_of_plain_file, open_bytes

SECTION_BYTES = 512 << 10
_LOOK_AHEAD = 16 << 10
_KEEP_LINE_FEEDS = {"utf-8", "utf-8-sig", "ascii", "gb18030", "gbk", "gb2312", "big5", "big5hkscs", "cp950"}
"""Encodings in which the byte of a line feed is never a part of another character."""


@dataclass(frozen=True)
class Section:
    """The lines that begin at a byte from `start` up to `end`, or without an encoding, those row groups."""

    start: int
    end: int
    encoding: str | None = None
    first_line: int = 1
    """The number of its first line or row in the file. It is set once the earlier lines are counted."""


def line_sections(location: str, size: int, encoding: str | None) -> list[Section]:
    """A text file's sections. There are none if it is small or packed, or its encoding cannot be cut."""
    if size < 2 * SECTION_BYTES:
        return []
    encoding = encoding_of_plain_file(location, encoding)
    if not encoding or codecs.lookup(encoding).name not in _KEEP_LINE_FEEDS:
        return []
    # A mark counts only at the file's start, where `read_section` drops it.
    if codecs.lookup(encoding).name == "utf-8-sig":
        encoding = "utf-8"
    with open_bytes(location) as stream:
        if b"\n" not in stream.read(SECTION_BYTES):
            return []
    return [Section(start, end, encoding) for start, end in pairwise([*range(0, size, SECTION_BYTES), size])]


def row_group_sections(location: str, size: int) -> list[Section]:
    """A Parquet file's sections. There are none if it is small, or broken, which reading it will report."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    sections: list[Section] = []
    if size >= 2 * SECTION_BYTES:
        with open_bytes(location) as stream, suppress(pa.ArrowException):
            metadata = pq.ParquetFile(stream).metadata
            start = rows = first_row = taken = 0
            for number in range(metadata.num_row_groups):
                group = metadata.row_group(number)
                taken += group.total_byte_size
                rows += group.num_rows
                if taken >= SECTION_BYTES or number == metadata.num_row_groups - 1:
                    sections.append(Section(start, number + 1, first_line=first_row + 1))
                    start = number + 1
                    first_row = rows
                    taken = 0
    return sections


def read_section(location: str, section: Section) -> Iterator[str]:
    """The section's lines, as `read_lines` gives them."""
    assert section.encoding
    with open_bytes(location) as stream:
        # A line belongs to the section in which it begins, so the byte before this one is looked at too.
        start = max(section.start - 1, 0)
        stream.seek(start)
        content = bytearray(stream.read(section.end - start))
        if section.start:
            del content[: content.find(b"\n") + 1 or len(content)]
        # At four bytes a character, a line that is cut off here is over the limit anyway.
        longest = len(content) + 4 * unpacked_limit()
        while content and not content.endswith(b"\n") and len(content) <= longest:
            more = stream.read(_LOOK_AHEAD)
            if not more:
                break
            content += more[: more.find(b"\n") + 1 or None]
    stream = io.BytesIO(content)
    return decode_section(stream, location, section.encoding, section.first_line, has_mark=not section.start)


def read_after(location: str, section: Section) -> Iterator[str]:
    """Yields the lines of the file that follow a section's. Raises `InputError` if it cannot be read."""
    with open_bytes(location) as stream:
        size = stream.seek(0, io.SEEK_END)
    for start in range(section.end, size, _LOOK_AHEAD):
        yield from read_section(location, replace(section, start=start, end=start + _LOOK_AHEAD))
