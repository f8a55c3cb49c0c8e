"""`zhupi gloss` from start to finish: passages from their files, and a handout into one."""

import logging
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple, cast, get_args

from zhupi.errors import InputError
from zhupi.formats.destination import check_destination, open_destination
from zhupi.formats.text import check_encoding, read_clean_lines
from zhupi.gloss.handout import Handout
from zhupi.gloss.make import Format, Glosser, GlossSettings, known_words, render
from zhupi.gloss.passage import Passage, from_markdown, from_text
from zhupi.review.documents import extension, read_essay
from zhupi.review.finding import find_essays
from zhupi.steps.overwriting import mark_result, real_path, refuse_replacing, without_earlier_result

log = logging.getLogger(__name__)


class Outcome(NamedTuple):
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
) -> Outcome:
    """Write one handout for the passages in `paths`, and warn of each file that is left out.

    Args:
        paths: Text, Markdown or Word files, or folders of them.
        output: A file whose name ends in .html, .docx or .csv. It appears whole or not at all.
        settings: The class's level, and how passages are read.
        known: A file with the class's own words.
        encoding: That of every text file. Without one, it is detected.
        overwrite: Whether an existing output may be replaced. An input never is.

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
    check_destination(output, overwrite)
    glosser = Glosser(settings.updated("", known=_read_known(known, encoding, settings) if known else None))
    handouts, errors = [], []
    for name, path in found.items():
        try:
            if str(path) in files:
                handouts.append(glosser.prepare(_read_passage(name, path, encoding, settings.max_characters)))
        except InputError as error:
            errors.append(str(error) if str(error).startswith(str(path)) else f"{path}: {error}")
    for message in errors[not handouts :]:
        log.warning("%s", message)
    if not handouts:
        raise InputError(errors[0] if errors else f"{', '.join(paths)}: holds no passage")
    with open_destination(output) as stream:
        stream.write(render(handouts, cast(Format, format)))
    if format == "docx":
        mark_result(output, paths)
    return Outcome(handouts, len(errors))


def _read_passage(name: str, path: Path, encoding: str | None, max_characters: int) -> Passage:
    if extension(path) in (".md", ".markdown"):
        return from_markdown("\n".join(read_clean_lines(path, encoding)), name)
    return from_text(read_essay(name, path, encoding, max_characters).text, name)


def _read_known(file: str, encoding: str | None, settings: GlossSettings) -> list[str]:
    if extension(path := Path(file)) == ".docx":
        return read_essay(file, path, None, settings.max_characters).text.splitlines()
    if extension(path) in (".xlsx", ".xls"):
        raise InputError(f"{file}: a workbook is not read as a word list; save it as .csv")
    lines = list(read_clean_lines(file, encoding))
    if not known_words(lines):
        log.warning("%s: holds no Chinese word", file)
    return lines
