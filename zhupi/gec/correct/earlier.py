"""A correction that a stopped run of an earlier release stored, as today's release would give it."""

from dataclasses import replace

from rapidfuzz.distance import Levenshtein

from zhupi.formats.flowed import Cue
from zhupi.gec.correct.edits import as_edit, grouped, span
from zhupi.gec.correct.languages import has_signs, other_language
from zhupi.gec.correct.protect import ProtectedTerms
from zhupi.gec.correct.reading import Reading
from zhupi.gec.correct.refine import Change
from zhupi.gec.correct.unwrapping import Unwrapped
from zhupi.gec.feedback.categories import categorized
from zhupi.gec.records import Correction, Edit

_NO_TERMS = ProtectedTerms(())


def completed(text: str, stored: Correction, any_language: bool) -> Correction | None:
    """Returns the stored correction of `text` with the fields that were added since.

    Returns None if the row must be corrected again: those releases edited code, paths and quoted words, and
    read a title as a part of the next line, and a subtitle's cue without the rest of its sentence.
    """
    if stored.corrected != text and not stored.edits:
        stored = replace(stored, edits=_differences(text, stored.corrected))
    may_be_skipped = not any_language and has_signs(text)
    if not stored.edits and not may_be_skipped:
        return stored
    reading = Reading(text, _NO_TERMS)
    if stored.edits and _is_read_otherwise(text):
        return None
    if not all(_is_allowed(edit, reading) for edit in stored.edits):
        return None
    if may_be_skipped:
        if language := other_language(reading.masked):
            return replace(categorized(stored), skipped=language)
        if any(other_language(reading.masked[each.start : each.end]) for each in reading.sentences()):
            return None
    return categorized(stored)


def _differences(text: str, corrected: str) -> list[Edit]:
    """A format of lines keeps no edits. These serve only to check the row and to count it."""
    changes = [
        Change(step.src_start, step.src_end, corrected[step.dest_start : step.dest_end], 1.0)
        for step in Levenshtein.opcodes(text, corrected, score_hint=100)
        if step.tag != "equal"
    ]
    return [as_edit(span(group, text), text) for group in grouped(changes, text)]


def _is_read_otherwise(text: str) -> bool:
    if isinstance(text, Cue) and any(text.likely):
        return True
    return (isinstance(text, Cue) or "\n" in text) and Unwrapped(text).is_in_doubt


def _is_allowed(edit: Edit, reading: Reading) -> bool:
    def is_free(offset: int) -> bool:
        is_prose = reading.masked[offset] == reading.text[offset]
        return is_prose and offset not in reading.protected and offset not in reading.settled

    if edit.original:
        return all(map(is_free, range(edit.start, edit.end)))
    return any(is_free(offset) for offset in (edit.start - 1, edit.start) if 0 <= offset < len(reading.text))
