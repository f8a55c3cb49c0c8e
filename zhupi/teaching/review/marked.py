"""An essay back out as a DOCX, with tracked changes, a comment on each, and the record of its review."""

from dataclasses import replace
from pathlib import Path

from zhupi.chinese import cedict
from zhupi.chinese.script import is_traditional
from zhupi.errors import InputError
from zhupi.formats.text import open_bytes
from zhupi.gec.feedback.explanations import Language
from zhupi.progress import stop_if_abandoned
from zhupi.teaching.documents import extension
from zhupi.teaching.docx.comments import add_comment, comments_root
from zhupi.teaching.docx.earlier import comments_in, text_before_changes
from zhupi.teaching.docx.tracking import Tracker
from zhupi.teaching.docx.word_file import WordFile, from_plain_text
from zhupi.teaching.docx.word_text import WordText
from zhupi.teaching.essay import Feedback
from zhupi.teaching.review.labels import labels
from zhupi.teaching.review.record import Record, write_record


def write_marked(feedback: Feedback, language: Language, target: Path, max_characters: int) -> None:
    """Writes the marked copy of an essay.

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
        edits = [note.marked for note in feedback.notes]
        comments = _comments(feedback, language)
        if edits:
            root = comments_root(file)
            tracker = Tracker([*file.parts.values(), root], content.pieces)
            ids = [next(tracker.ids) for _ in edits]
            anchored = tracker.track(edits, ids)
            for id, lines in zip(ids, comments, strict=True):
                stop_if_abandoned()
                if id in anchored:
                    add_comment(root, id, tracker.date, lines, language == "zh")
        texts = list(dict.fromkeys(map("\n".join, comments)))
        record = Record(essay.text, language, edits, texts, feedback.words, feedback.is_unvalidated)
        write_record(file, replace(record, earlier_comments=earlier_comments, earlier_text=earlier_text))
        file.save(target)


def _comments(feedback: Feedback, language: Language) -> list[list[str]]:
    """The lines of each note. The last one that quotes the dictionary credits it."""
    comments = [list(note.lines) for note in feedback.notes]
    if quoting := [lines for lines, note in zip(comments, feedback.notes, strict=True) if note.detail]:
        quoting[-1].append(labels(language, feedback.essay.text)["credit"].format(cedict.CREDIT))
    return comments
