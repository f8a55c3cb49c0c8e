"""What a marked DOCX remembers of its review. Once a change is accepted, its old text is nowhere else."""

import json
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import count, pairwise
from uuid import uuid4

from lxml import etree
from pydantic import ValidationError

from zhupi.chinese.text import has_hanzi
from zhupi.complexity.records import RatedWord
from zhupi.errors import InputError
from zhupi.formats.arrow import from_dict, to_dict
from zhupi.gec.feedback.explanations import Language
from zhupi.gec.records import Edit
from zhupi.storage.versioned import parse_if_whole
from zhupi.teaching.docx.word_file import WordFile

FORMAT_VERSION = 1
_NAMESPACE = "urn:zhupi:review"
_CUSTOM_XML = "http://schemas.openxmlformats.org/officeDocument/2006/customXml"
_PROPERTIES_TYPE = "application/vnd.openxmlformats-officedocument.customXmlProperties+xml"


@dataclass(frozen=True)
class Record:
    """An essay's review, as it was before the teacher decided anything.

    Attributes:
        text: The student's text.
        language: The language of the notes.
        edits: The tracked changes.
        comments: The text of each comment that zhupi wrote.
        words: The medium and hard words.
        is_unvalidated: Whether the model that rated them saw no ratings of their language.
        earlier_comments: The author and the text of each comment that the file came with. 0.2.0 kept none.
        earlier_text: The text without the tracked changes that the file came with, if it had any.
    """

    text: str
    language: Language = "zh"
    edits: list[Edit] = field(default_factory=list)
    comments: list[str] = field(default_factory=list)
    words: list[RatedWord] = field(default_factory=list)
    is_unvalidated: bool = False
    earlier_comments: list[tuple[str, str]] | None = None
    earlier_text: str | None = None


def write_record(file: WordFile, record: Record) -> None:
    """Puts the record into a custom XML part of the document, in the place of any earlier one."""
    if part := _find(file):
        root = file.edit(part)
    else:
        root = etree.Element(f"{{{_NAMESPACE}}}review", nsmap={None: _NAMESPACE})
        part = file.add(_names("item"), root, "application/xml", file.main, "customXml")
        # Word and LibreOffice keep a custom part only if it has properties.
        properties = etree.XML(
            f'<ds:datastoreItem xmlns:ds="{_CUSTOM_XML}" ds:itemID="{{{str(uuid4()).upper()}}}">'
            f'<ds:schemaRefs><ds:schemaRef ds:uri="{_NAMESPACE}"/></ds:schemaRefs></ds:datastoreItem>'
        )
        file.add(_names("itemProps"), properties, _PROPERTIES_TYPE, part, "customXmlProps")
    root.text = json.dumps({"format_version": FORMAT_VERSION, **to_dict(record)}, ensure_ascii=False)


def has_record(file: WordFile) -> bool:
    """Returns whether a document has a record, whole or not."""
    return _find(file) is not None


def read_record(file: WordFile, name: str) -> Record | None:
    """Returns the record of a document called `name`, or None if it has none.

    Raises:
        InputError: If the record is damaged, or a later release wrote it.
    """
    if not (part := _find(file)):
        return None
    content = parse_if_whole((file.read(part).text or "").encode(), f"{name}: its review", FORMAT_VERSION)
    with suppress(ValidationError):
        record: Record = from_dict(content or {}, Record)
        if _fits(record):
            return record
    raise InputError(f"{name}: its review is damaged; name the student's file with --original")


def _fits(record: Record) -> bool:
    """Whether the text holds the edits and the words where they say, and the edits are in order."""
    text = record.text
    spans = [(edit.start, edit.end, edit.original) for edit in record.edits]
    spans += [(word.start, word.end, word.word) for word in record.words]
    return (
        has_hanzi(text)
        and all(0 <= start <= end <= len(text) and text[start:end] == held for start, end, held in spans)
        and all(one.end <= other.start for one, other in pairwise(record.edits))
    )


def _names(stem: str) -> Iterator[str]:
    return (f"customXml/{stem}{number}.xml" for number in count(1))


def _find(file: WordFile) -> str | None:
    marks = [_NAMESPACE.encode(encoding) for encoding in ("utf-8", "utf-16-le")]
    parts = file.related(file.main, "customXml")
    return next((part for part in parts if any(file.holds(part, mark) for mark in marks)), None)
