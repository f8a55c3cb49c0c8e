"""An essay back out as a DOCX, with tracked changes, a comment on each, and the record of its review."""

from collections.abc import Container, Sequence
from dataclasses import replace
from pathlib import Path

from zhupi.chinese import cedict
from zhupi.chinese.script import is_traditional
from zhupi.errors import InputError
from zhupi.formats.text import open_bytes
from zhupi.gec.feedback.explanations import Language
from zhupi.gec.records import Edit
from zhupi.progress import stop_if_abandoned
from zhupi.teaching.documents import extension
from zhupi.teaching.docx.comments import Comment, add_comment, comments_root
from zhupi.teaching.docx.earlier import comments_in, text_before_changes
from zhupi.teaching.docx.tracking import AUTHOR, TEACHER, Tracker
from zhupi.teaching.docx.word_file import WordFile, from_plain_text
from zhupi.teaching.docx.word_text import WordText
from zhupi.teaching.essay import Essay, Feedback, Remark
from zhupi.teaching.review.labels import labels
from zhupi.teaching.review.marking import is_rewritten
from zhupi.teaching.review.record import Record, write_record


def write_marked(feedback: Feedback, language: Language, target: Path, max_characters: int) -> None:
    """Writes the marked copy of an essay. What a teacher has accepted or said is in the teacher's name.

    Args:
        feedback: The essay and its notes.
        language: The language of the notes.
        target: The DOCX to write.
        max_characters: The longest essay, which bounds the size of a DOCX's parts.

    Raises:
        InputError: If the essay's file is damaged, or has changed since it was read.
    """
    essay = feedback.essay
    is_word = extension(essay.path) == ".docx"
    with (
        open_bytes(essay.path)
        if is_word
        else from_plain_text(essay.text, is_traditional(essay.text)) as stream
    ):
        file = WordFile(stream, str(essay.path), max_characters)
        content = WordText(file.parts.values(), len(essay.text))
        if content.text != essay.text:
            raise InputError(f"{essay.path}: changed while it was being reviewed; run the review again")
        earlier_comments = comments_in(file, max_characters)
        earlier_text = text_before_changes(file, max_characters)
        editable = replace(essay, editable=content.editable)
        tracked = [index for index, note in enumerate(feedback.notes) if _can_track(note.marked, editable)]
        if remarks := _remarks(feedback, set(tracked)):
            _add_remarks(file, content, remarks, language)
            content = WordText(file.parts.values(), len(essay.text))
        comments = _comments(feedback, language)
        edits = [feedback.notes[index].marked for index in tracked]
        if edits:
            root = comments_root(file)
            tracker = Tracker([*file.parts.values(), root], content.pieces)
            ids = [next(tracker.ids) for _ in edits]
            authors = [TEACHER[language] if index in feedback.accepted else AUTHOR for index in tracked]
            anchored = tracker.track(edits, ids, authors)
            for id, author, index in zip(ids, authors, tracked, strict=True):
                stop_if_abandoned()
                note = feedback.notes[index]
                text = f"{note.lines[0]}\n{note.explanation}" if is_rewritten(note) else comments[index]
                if id in anchored:
                    add_comment(root, id, Comment(author, text, tracker.date), language == "zh", True)
        texts = list(dict.fromkeys(comments))
        record = Record(essay.text, language, edits, texts, feedback.words, feedback.is_unvalidated)
        write_record(file, replace(record, earlier_comments=earlier_comments, earlier_text=earlier_text))
        file.save(target)


def _can_track(edit: Edit, essay: Essay) -> bool:
    """A teacher can correct what a model may not, such as a link's text or the end of a paragraph."""
    return essay.allows(edit) and "\n" not in edit.replacement


def _remarks(feedback: Feedback, tracked: Container[int]) -> list[Remark]:
    """The teacher's comments, and one for each correction that cannot be a tracked change."""
    remarks = list(feedback.remarks)
    for index, note in enumerate(feedback.notes):
        if index not in tracked:
            change = f"{note.marked.original} → {note.marked.replacement or '✕'}"
            remarks.append(Remark(f"{change}\n{note.explanation}", note.marked.start, note.marked.end))
    if feedback.closing:
        end = len(feedback.essay.text)
        remarks.append(Remark(feedback.closing, end, end))
    return remarks


def _add_remarks(file: WordFile, content: WordText, remarks: Sequence[Remark], language: Language) -> None:
    root = comments_root(file)
    tracker = Tracker([*file.parts.values(), root], content.pieces)
    by_id = {next(tracker.ids): remark for remark in remarks}
    tracker.anchor({id: (remark.start, remark.end) for id, remark in by_id.items()})
    for id, remark in by_id.items():
        said = Comment(remark.author or TEACHER[language], remark.text, tracker.date)
        add_comment(root, id, said, language == "zh", False)


def _comments(feedback: Feedback, language: Language) -> list[str]:
    """What zhupi says in each note. The last one that quotes the dictionary credits it."""
    comments = [list(note.lines) for note in feedback.notes]
    if quoting := [lines for lines, note in zip(comments, feedback.notes, strict=True) if note.detail]:
        quoting[-1].append(labels(language, feedback.essay.text)["credit"].format(cedict.CREDIT))
    return ["\n".join(lines) for lines in comments]
