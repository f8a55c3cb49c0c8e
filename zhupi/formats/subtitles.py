"""Subtitle files, a cue at a time.

pysubs2 and webvtt-py find the cues. Their writers renumber cues, respell times and drop comments, so each
cue's text goes back between the file's own characters.
"""

import codecs
import logging
import re
import warnings
from collections.abc import Iterator
from typing import NamedTuple

from zhupi.errors import InputError, first_line
from zhupi.formats.flowed import Cue
from zhupi.formats.rows import LINE_END, Frame, Row
from zhupi.formats.text import read_text
from zhupi.progress import counted

log = logging.getLogger(__name__)

SUBTITLES = ("srt", "vtt", "ass")
_TIMES = re.compile(r"^.*\d[ \t]*-+ ?>[ \t]*-?\d.*$", re.MULTILINE)
_DIALOGUE = re.compile(r"^[^\S\n]*Dialogue:(?:[^,\n]*,){9}", re.MULTILINE)
_SHORT_DIALOGUE = re.compile(r"^[^\S\n]*Dialogue:(?!(?:[^,\n]*,){9})", re.MULTILINE)
_TEXT_FOLLOWS = re.compile(r"\n(?!\d+ *\n)[^\S\n]*\S")
_ENDS_IN_A_NUMBER = re.compile(r"\S[^\S\n]*\n *\d+\s*\Z")
_SPACE = re.compile(r"\s*")


class _Event(NamedTuple):
    start: str
    end: str
    text: str


def read_subtitles(location: str, format: str, column: str, encoding: str | None) -> Iterator[Row]:
    """Reads a file in one of `SUBTITLES`, which is held in memory whole.

    Yields:
        A row for each cue that has text, with `start_time`, `end_time`, and the text with its tags under
        `column`. The rows' frames hold all the rest of the file.

    Raises:
        InputError: If the file cannot be read, or has no cue.
    """
    content, encoding = read_text(location, encoding)
    line_ends = LINE_END.findall(content)
    content = LINE_END.sub("\n", content)
    # Players on Windows take a file without a mark for one in the system's code page.
    mark = "" if codecs.lookup(encoding).name == "utf-8" else "\ufeff"
    events = [event for event in _events(content, format, location) if event.text]
    spans = list(_spans(content, format, events, location))
    if not spans:
        raise InputError(f"{location}: holds no subtitle in the format {format}; name its --input-format")
    position = 0
    line = 1
    for index, (event, (start, end)) in enumerate(zip(events, spans, strict=True)):
        before = content[position:start]
        is_last = index == len(spans) - 1
        fields = {"start_time": event.start, "end_time": event.end, column: Cue(content[start:end])}
        after = content[end:] if is_last else ""
        lines = content.count("\n", position, end + len(after))
        own_ends = tuple(line_ends[line - 1 : line - 1 + lines])
        frame = Frame(format, before, after, own_ends, "" if index else mark, is_last)
        yield Row(fields, f"{location}, line {line + before.count(chr(10))}", frame=frame)
        position = end
        line += lines


def _events(content: str, format: str, location: str) -> list[_Event]:
    import pysubs2
    import webvtt

    if format != "ass":
        content = _TIMES.sub(lambda times: times[0].replace("\t", " "), content)
    if format == "srt" and _ENDS_IN_A_NUMBER.search(content):
        # pysubs2 drops the number that ends each cue, as the next cue's. So the last cue needs one too.
        content += "\n\n0\n"
    try:
        if format == "vtt":
            captions = webvtt.from_string(content.lstrip()).captions
            return [_Event(each.start, each.end, each.raw_text.strip()) for each in captions]
        if format == "ass":
            # Players forgive styles and comments that pysubs2 refuses, and only the dialogue is needed.
            content = "\n".join(["[Events]", *filter(_DIALOGUE.match, content.split("\n"))])
        with warnings.catch_warnings(action="ignore"):
            subtitles = pysubs2.SSAFile.from_string(content, format, keep_html_tags=True)
    except (
        ValueError,
        TypeError,
        webvtt.errors.MalformedFileError,
        webvtt.errors.MalformedCaptionError,
    ) as error:
        raise InputError(f"{location}: not readable as {format} ({first_line(error)}); mend it") from None
    return [_Event(_spelt(each.start), _spelt(each.end), each.text.strip()) for each in subtitles]


def _spans(content: str, format: str, events: list[_Event], location: str) -> Iterator[tuple[int, int]]:
    """Where each event's text stands in the file, which is right after its times."""
    headings = (_DIALOGUE if format == "ass" else _TIMES).finditer(content)
    unread = []
    position = 0
    for event in events:
        for heading in headings:
            start = _SPACE.match(content, heading.end()).end()  # type: ignore[union-attr]
            if start < position:
                continue
            end = _end_of(event.text, content, start)
            if end:
                yield start, end
                position = end
                break
            unread.append(heading)
        else:
            raise InputError(f"{location}: the times before {event.text[:30]!r} are malformed; mend them")
    if format == "ass":
        skipped = list(_SHORT_DIALOGUE.finditer(content))
    else:
        unread += [each for each in headings if each.start() >= position]
        skipped = [each for each in unread if _TEXT_FOLLOWS.match(content, each.end())]
    if skipped:
        line = content.count("\n", 0, skipped[0].start()) + 1
        cues = counted(len(skipped), "cue")
        log.warning("%s: skipped %s with malformed times or fields, from line %d", location, cues, line)


def _end_of(text: str, content: str, start: int) -> int | None:
    """pysubs2 spells a line break as SubStation does, which a SubRip file may hold too."""
    first, *lines = text.split("\\N")
    if not content.startswith(first, start):
        return None
    end = start + len(first)
    for line in lines:
        written = next((each for each in (f"\n{line}", f"\\N{line}") if content.startswith(each, end)), None)
        if written is None:
            return None
        end += len(written)
    return end


def _spelt(milliseconds: int) -> str:
    seconds, rest = divmod(max(milliseconds, 0), 1000)
    return f"{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02}.{rest:03}"
