"""An essay from its file."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path

from zhupi.chinese.text import has_hanzi
from zhupi.errors import EncodingError, InputError
from zhupi.formats.text import INVALID_BYTES, is_encodable, open_bytes, read_lines
from zhupi.gec.prose import markdown
from zhupi.teaching.docx.word_file import WordFile
from zhupi.teaching.docx.word_text import WordText
from zhupi.teaching.docx.word_unread import unread_text
from zhupi.teaching.essay import Essay, Failure
from zhupi.teaching.reasons import Caveat

EXTENSIONS = (".txt", ".md", ".markdown", ".docx")
_INDENTED = Caveat("indented", "lines indented by four spaces are code in Markdown, and are not reviewed")
_LINE_END = re.compile("\r\n|[\r\v\f]")
NOT_XML = re.compile("[\x00-\x08\x0e-\x1f\ufffe\uffff]")


def extension(path: Path) -> str:
    """Returns a file's extension in lower case."""
    return path.suffix.strip().lower()


def read_essays(
    files: Mapping[str, Path], encoding: str | None, max_characters: int
) -> Iterator[Essay | Failure]:
    """Yields the essay in each of the named `files`, or why it cannot be read. Nothing is logged."""
    for name, path in files.items():
        try:
            yield read_essay(name, path, encoding, max_characters)
        except InputError as error:
            yield Failure.of(name, path, error)


def read_essay(name: str, path: Path, encoding: str | None, max_characters: int) -> Essay:
    """Reads an essay. Its `unread` names any text in the file that is not read.

    Args:
        name: What the essay is called in its class.
        path: A text, Markdown or Word file.
        encoding: That of a text or Markdown file. It is used if the bytes leave a doubt.
        max_characters: The longest essay.

    Raises:
        InputError: If it cannot be read, is too long or has no Chinese. The message begins with the path.
    """
    if extension(path) not in EXTENSIONS:
        raise InputError(f"{path}: this kind of file is not read; save it as .docx or .txt", code="kind")
    where = ""
    if extension(path) == ".docx":
        with open_bytes(path) as stream:
            parts = WordFile(stream, str(path), max_characters).parts.values()
            content = WordText(parts, max_characters)
            unread = unread_text(stream, parts)
        _check_length(len(content.text), path, max_characters)
        essay = Essay(name, path, content.text, content.prose, content.editable, unread)
        where = f" that zhupi can read; {unread.detail if unread else 'text in pictures is not read'}"
    elif extension(path) == ".txt":
        text = _plain_text(path, encoding, max_characters)
        essay = Essay(name, path, text, text, b"\1" * len(text))
    else:
        text = _plain_text(path, encoding, max_characters)
        masked = markdown.mask(text)
        unread = _INDENTED if masked.hides_indented_chinese else None
        essay = Essay(name, path, text, masked.prose, masked.editable, unread)
        where = " outside its code, links and indented lines" if has_hanzi(text) else ""
    if not essay.characters:
        is_imported = essay.unread and essay.unread.code == "imported"
        code = "imported" if is_imported else "no_chinese"
        raise InputError(f"{path}: holds no Chinese text{where}", code=code)
    return essay


def _plain_text(path: Path, encoding: str | None, max_characters: int) -> str:
    lines = []
    length = 0
    for line in read_lines(path, encoding):
        lines.append(_LINE_END.sub("\n", line))
        length += len(lines[-1])
        _check_length(length - lines[-1].endswith("\n"), path, max_characters)
    text = "".join(lines).removesuffix("\n")
    if not is_encodable(text):
        raise EncodingError(f"{path}: has {INVALID_BYTES}")
    return NOT_XML.sub("\ufffd", text)


def _check_length(length: int, path: Path, limit: int) -> None:
    if length > limit:
        raise InputError(
            f"{path}: is over the limit of {limit:,} characters for one essay; "
            "split it or raise --max-characters",
            code="too_long",
        )
