"""`zhupi gloss` from start to finish: passages from their files, and a handout into one."""

import logging
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple, cast, get_args

from zhupi.errors import InputError
from zhupi.formats.text import check_encoding, read_clean_lines
from zhupi.steps.overwriting import without_earlier_result
from zhupi.storage.outputs import DOCUMENT, Output, refuse_replacing
from zhupi.storage.paths import real_path
from zhupi.teaching.documents import extension, read_essay
from zhupi.teaching.essay import Failure
from zhupi.teaching.finding import find_essays
from zhupi.teaching.gloss.handout import Handout
from zhupi.teaching.gloss.make import Format, Glosser, GlossSettings, known_words, render
from zhupi.teaching.gloss.passage import Passage, from_markdown, from_text
from zhupi.teaching.reasons import Caveat

log = logging.getLogger(__name__)

_MARKUP_FACTOR = 10
"""A Markdown file may be this many times as long as its passage may be."""


class PassageFile(NamedTuple):
    """A passage with its file, and a caveat on any text there that was not read."""

    path: Path
    passage: Passage
    unread: Caveat | None = None


class Written(NamedTuple):
    """The handouts that were written, and how many files were left out of them."""

    handouts: list[Handout]
    failures: int


def write_handout(
    paths: Sequence[str],
    output: str,
    settings: GlossSettings,
    known: str | None = None,
    encoding: str | None = None,
    overwrite: bool = False,
) -> Written:
    """Write one handout for the passages in `paths`, and warn of each file that is left out.

    Args:
        paths: Text, Markdown or Word files, or folders of them.
        output: A file whose name ends in .html, .docx or .csv. It appears whole or not at all.
        settings: The class's level, and how passages are read.
        known: A file with the class's own words.
        encoding: That of every text file. Without one, it is detected.
        overwrite: Whether an existing output may be replaced. An input or an edited handout never is.

    Raises:
        ZhupiError: No passage can be read, the output may not be written, or the rater cannot be loaded.
    """
    if (format := extension(Path(output))[1:]) not in get_args(Format) or output.endswith("/"):
        raise InputError(f"{output}: end its name in .html, .docx or .csv")
    check_encoding(encoding)
    refuse_replacing(output, [known, *filter(lambda path: Path(path).is_file(), paths)])
    found = find_essays(paths)
    if known and known not in paths:
        # The class's list may lie in the folder of its passages.
        found = {name: path for name, path in found.items() if real_path(str(path)) != real_path(known)}
    files = set(without_earlier_result(list(map(str, found.values())), output))
    document = Output(output, DOCUMENT)
    document.check(overwrite)
    lines = read_word_list(known, encoding, settings.max_characters) if known else None
    if known and not known_words(lines or ()):
        log.warning("%s: holds no Chinese word", known)
    glosser = Glosser(settings.updated("", known=lines))
    found = {name: path for name, path in found.items() if str(path) in files}
    handouts = []
    failures = []
    for read in read_passages(found, encoding, settings.max_characters):
        if isinstance(made := prepared(read, glosser), Handout):
            handouts.append(made)
        else:
            failures.append(made)
        if isinstance(read, PassageFile) and read.unread:
            log.warning("%s: %s", read.path, read.unread.detail)
    for failure in failures[not handouts :]:
        failure.warn()
    if not handouts:
        raise InputError(str(failures[0]) if failures else f"{', '.join(paths)}: holds no passage")
    with document.replacing(overwrite) as scratch:
        scratch.write_bytes(render(handouts, cast(Format, format)))
    return Written(handouts, len(failures))


def read_passages(
    files: Mapping[str, Path], encoding: str | None, max_characters: int
) -> Iterator[PassageFile | Failure]:
    """Yield the passage in each of the named `files`, or why it cannot be read. Nothing is logged."""
    for name, path in files.items():
        try:
            if extension(path) in (".md", ".markdown"):
                yield PassageFile(path, from_markdown(_markdown(path, encoding, max_characters), name))
            else:
                essay = read_essay(name, path, encoding, max_characters)
                yield PassageFile(path, from_text(essay.text, name), essay.unread)
        except InputError as error:
            yield Failure.of(name, path, error)


def prepared(read: PassageFile | Failure, glosser: Glosser) -> Handout | Failure:
    """Return the handout of what `read_passages` gave, or why there is none."""
    if isinstance(read, Failure):
        return read
    try:
        return glosser.prepare(read.passage)
    except InputError as error:
        return Failure.of(read.passage.name, read.path, error)


def _markdown(path: Path, encoding: str | None, max_characters: int) -> str:
    lines = []
    length = 0
    for line in read_clean_lines(path, encoding):
        lines.append(line)
        length += len(line) + 1
        if length > _MARKUP_FACTOR * max_characters:
            raise InputError(
                f"{path}: is over the limit of {max_characters:,} characters; split it", code="too_long"
            )
    return "\n".join(lines)


def read_word_list(file: str | Path, encoding: str | None, max_characters: int) -> list[str]:
    """Return the lines of a class's word list. Raises `InputError` if it cannot be read."""
    if extension(path := Path(file)) == ".docx":
        return read_essay(path.name, path, None, max_characters).text.splitlines()
    if extension(path) in (".xlsx", ".xls"):
        raise InputError(f"{path}: a workbook is not read as a word list; save it as .csv")
    return list(read_clean_lines(file, encoding))
