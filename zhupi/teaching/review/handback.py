"""From the DOCX files in which a teacher has decided the changes to the pages that the students get back."""

import logging
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein

from zhupi.errors import InputError
from zhupi.formats.destination import refuse_uri
from zhupi.formats.text import open_bytes
from zhupi.gec.feedback.explanations import Language
from zhupi.gec.feedback.notes import Note, notes
from zhupi.migrations.reviews import older_than_review
from zhupi.progress import counted
from zhupi.storage.outputs import DOCUMENT, Output, refuse_replacing
from zhupi.storage.paths import is_standard_output
from zhupi.teaching.documents import extension, read_essay
from zhupi.teaching.docx import earlier, revisions
from zhupi.teaching.docx.comments import Comment, read_comments
from zhupi.teaching.docx.tracking import AUTHOR, TEACHER
from zhupi.teaching.docx.word_file import WordFile
from zhupi.teaching.essay import Essay, Failure, Feedback, Remark
from zhupi.teaching.finding import find_marked
from zhupi.teaching.review.decisions import Comparison, Settled, decided_edits, settle, with_own_changes
from zhupi.teaching.review.marking import nearest_note, rewritten, unmarked
from zhupi.teaching.review.pages import Pages
from zhupi.teaching.review.record import Record, has_record, read_record
from zhupi.teaching.review.settings import HandbackSettings

log = logging.getLogger(__name__)

_LEAST_LIKENESS = 0.2
_MARKUP_ROOM = 10
"""A marked copy has both versions of each word, and marks for its comments."""


class HandedBack(NamedTuple):
    """The number of pages written and of corrections on them, and the files that could not be done."""

    pages: int
    edits: int
    failures: list[Failure]


class Decided(NamedTuple):
    """A marked DOCX as its teacher left it.

    Attributes:
        feedback: What the student gets.
        language: That of its notes.
        pending: The number of suggestions that the teacher has not touched.
        earlier_comments: The number of comments that the essay came with, which are left out.
    """

    feedback: Feedback
    language: Language
    pending: int
    earlier_comments: int


def handback(settings: HandbackSettings) -> HandedBack:
    """Writes a student's page for each DOCX of a review, with what the teacher accepted, changed and said.

    A file that cannot be done is logged and passed over, unless it is the only one.

    Raises:
        InputError: If there is no DOCX, or a page may not be written.
    """
    files = find_marked(settings.inputs)
    targets = _targets(list(files), settings)
    for target in targets:
        refuse_replacing(target, [*files.values(), settings.original])
        Output(target, DOCUMENT).check(settings.overwrite)
    counts = []
    failures = []
    for (name, path), target in zip(files.items(), targets, strict=True):
        try:
            counts.append(_write(name, path, target, settings))
        except InputError as error:
            if len(files) == 1:
                raise
            failures.append(Failure.of(name, path, error))
            failures[-1].warn()
    return HandedBack(len(counts), sum(counts), failures)


def _targets(names: Sequence[str], settings: HandbackSettings) -> list[Path]:
    refuse_uri(settings.output)
    output = Path(settings.output)
    if settings.original and len(names) > 1:
        raise InputError(f"--original is one student's file, and there are {len(names)} DOCX files; name one")
    if extension(output) in (".html", ".htm"):
        if len(names) > 1:
            raise InputError(
                f"{output}: holds one page, and there are {len(names)} DOCX files; name a folder"
            )
        return [output]
    if is_standard_output(settings.output) or output.is_file() or extension(output) in (".docx", ".pdf"):
        raise InputError(f"{settings.output}: name an .html file, or a folder")
    return [output / f"{name}.html" for name in names]


def _write(name: str, path: Path, target: Path, settings: HandbackSettings) -> int:
    feedback, language, pending, earlier_comments = read_decided(name, path, settings)
    if earlier_comments:
        log.info("%s: left out %s that the essay came with", path, counted(earlier_comments, "comment"))
    if pending and not settings.accept_pending:
        log.warning(
            "%s: left out %s; accept or reject each and save, or pass --accept-pending",
            path,
            counted(pending, "undecided suggestion"),
        )
    with Output(target, DOCUMENT).replacing(settings.overwrite) as scratch:
        Pages(language).write_essays(scratch, [feedback])
    return len(feedback.notes)


def holds_review(path: Path, max_characters: int) -> bool:
    """Returns whether a file is a DOCX that a review wrote, and can be opened."""
    if extension(path) != ".docx":
        return False
    try:
        with open_bytes(path) as stream:
            return has_record(WordFile(stream, str(path), _MARKUP_ROOM * max_characters))
    except InputError:
        return False


def read_decided(name: str, path: Path, settings: HandbackSettings) -> Decided:
    """Reads what a teacher made of a marked DOCX. Raises `InputError` if it is none, or is damaged."""
    record, settled, comments, left_out = _read(path, settings)
    text = record.text
    language = settings.language or record.language
    final = settled.text
    if record.earlier_text is not None:
        final = with_own_changes(text, final, record.earlier_text, record.edits)
    edits, closing = decided_edits(text, final, record.edits)
    found, remarks = _with_comments(notes(text, edits, language), record, settled, comments)
    # The web page puts its closing remark into a comment that is on no words.
    closing += [remark.text for remark in remarks if remark.start == remark.end and not remark.author]
    feedback = Feedback(
        Essay(name, path, text, text, b"\1" * len(text)),
        found,
        unmarked(record.words, found),
        record.is_unvalidated,
        remarks=[remark for remark in remarks if remark.start < remark.end or remark.author],
        closing="\n".join(closing),
        is_decided=True,
    )
    return Decided(feedback, language, settled.pending, left_out)


def _read(path: Path, settings: HandbackSettings) -> tuple[Record, Settled, dict[str, Comment], int]:
    """The review, the text, the teacher's comments, and the number of other comments."""
    limit = settings.max_characters
    if extension(path) != ".docx":
        raise InputError(f"{path}: this kind of file is not read; save the marked essay as .docx")
    with open_bytes(path) as stream:
        file = WordFile(stream, str(path), _MARKUP_ROOM * limit)
        record = None if settings.original else read_record(file, str(path))
        comments = read_comments(file, limit)
    suggested = record.edits if record else None
    if settings.original:
        record = _record_of_original(Path(settings.original), settings)
        comments = {id: comment for id, comment in comments.items() if comment.author != AUTHOR}
    if record is None:
        raise InputError(
            f"{path}: holds no review; give a DOCX that `zhupi review` wrote, "
            "or name the student's own file with --original"
        )
    teachers = _teachers(comments, record, file)
    is_signed = revisions.is_signed(file.parts.values())
    found = revisions.stretches(file.parts.values(), AUTHOR if is_signed else None, _MARKUP_ROOM * limit)
    settled = settle(found, record.text, suggested, settings.accept_pending, is_signed)
    if len(settled.text) > 2 * limit:
        raise InputError(f"{path}: is over the limit of {limit:,} characters; raise --max-characters")
    if (
        Levenshtein.normalized_similarity(record.text, settled.text[: 2 * len(record.text)], score_hint=0.9)
        < _LEAST_LIKENESS
    ):
        raise InputError(
            f"{path}: is not the essay that was reviewed; name the student's file with --original"
        )
    return record, settled, teachers, len(comments) - len(teachers)


def _record_of_original(path: Path, settings: HandbackSettings) -> Record:
    limit = settings.max_characters
    original = read_essay("", path, settings.encoding, limit)
    original.warn()
    if extension(path) != ".docx":
        return Record(original.text, earlier_comments=[])
    with open_bytes(path) as stream:
        file = WordFile(stream, str(path), limit)
        return Record(
            original.text,
            earlier_comments=earlier.comments_in(file, limit),
            earlier_text=earlier.text_before_changes(file, limit),
        )


def _teachers(comments: dict[str, Comment], record: Record, file: WordFile) -> dict[str, Comment]:
    """The comments without those that the essay came with."""
    before = record.earlier_comments
    if before is None:
        before = older_than_review(comments.values(), file.parts.values())
    return earlier.added_since(comments, before)


def _with_comments(
    found: list[Note], record: Record, settled: Settled, comments: dict[str, Comment]
) -> tuple[list[Note], list[Remark]]:
    """The teacher's comments become remarks. One of zhupi's that the teacher rewrote replaces its note."""
    written = {"".join(text.split()) for text in record.comments}
    headings = {"".join(text.partition("\n")[0].split()) for text in record.comments}
    comparison = Comparison(record.text, settled.text)
    remarks = []
    for id, (author, text, _) in sorted(
        comments.items(), key=lambda item: settled.comments.get(item[0], (len(settled.text),))
    ):
        if not text or "".join(text.split()) in written:
            continue
        start, end = map(comparison.in_old, settled.comments.get(id, (0, 0)))
        heading, _, rest = text.partition("\n")
        is_rewritten = "".join(heading.split()) in headings
        if author != AUTHOR and not is_rewritten:
            remarks.append(Remark(text, start, end, "" if author in TEACHER.values() else author))
        elif (index := nearest_note(found, start, end)) is not None:
            found[index] = rewritten(found[index], rest if is_rewritten else text)
    return found, remarks
