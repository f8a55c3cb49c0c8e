"""A result that a stopped run of an earlier release stored, as today's release would give it."""

import csv
import io
import json
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, get_type_hints

import pyarrow as pa
from rapidfuzz.distance import Levenshtein

from zhupi.abduction.records import Choice
from zhupi.chinese.languages import has_signs, other_language
from zhupi.complexity.rater import caveat_for, summed_up
from zhupi.complexity.records import Passage, Rating
from zhupi.complexity.words import entries_of
from zhupi.formats.arrow import from_dict, schema_of
from zhupi.formats.delimited import unescape_formula
from zhupi.formats.flowed import Cue
from zhupi.formats.parquet import from_bytes
from zhupi.formats.rows import LINE_END, Row
from zhupi.formats.subtitles import SUBTITLES
from zhupi.gec.correct.edits import as_edit, grouped, span
from zhupi.gec.correct.protect import ProtectedTerms
from zhupi.gec.correct.reading import Reading
from zhupi.gec.correct.refine import Change
from zhupi.gec.correct.unwrapping import Unwrapped
from zhupi.gec.feedback.categories import categorized
from zhupi.gec.records import Correction, Edit
from zhupi.steps.files import FileRows

_NO_TERMS = ProtectedTerms(())
_FIELDS = ("corrected", "edits", "error")
"""They are a record's last columns."""


def completed(stage: Any, item: Any, stored: Any) -> Any:
    """Returns a stored result with the fields that were added since, or None if its row must be done again.

    Args:
        stage: The last of today's chain.
        item: The row, as the chain's first stage takes it.
        stored: The result. The new fields have their defaults.
    """
    if isinstance(stored, Correction):
        return _correction(item.text, stored, stage.switches.any_language)
    if isinstance(stored, Rating):
        return _rating(item, stored)
    if isinstance(stored, Choice):
        return _choice(stored)
    return stored


def _choice(stored: Choice) -> Choice:
    """Version 0.1.0 chose between two hypotheses, and kept no ranking."""
    if stored.ranking or stored.choice is None or stored.probability is None:
        return stored
    probabilities = [stored.probability, 1 - stored.probability]
    if stored.choice == 2:
        probabilities.reverse()
    return replace(stored, ranking=[stored.choice, 3 - stored.choice], probabilities=probabilities)


def _rating(passage: Passage, stored: Rating) -> Rating:
    """Adds what the dictionaries say of its words today."""
    if stored.variety is None:
        return stored
    entries = entries_of(passage.text, stored.variety, [(word.start, word.end) for word in stored.words])
    words = [replace(word, **entry._asdict()) for word, entry in zip(stored.words, entries, strict=True)]
    rating = replace(stored, words=words, caveat=caveat_for(passage, words, stored.caveat))
    if any(word.is_name for word in words):
        return summed_up(passage, rating)
    return rating


def _correction(text: str, stored: Correction, any_language: bool) -> Correction | None:
    """Returns the stored correction of `text` with the fields that were added since.

    Returns None if the row must be corrected again: those releases edited code, paths and quoted words, and
    read a title as a part of the next line, and a subtitle's cue without the rest of its sentence.
    """
    if stored.error:
        return None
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


def results_in(source: FileRows, content: bytes, rows: Sequence[Row]) -> list[Any]:
    """Reads a part of 0.2.0 back into the results of its `rows`. A format of lines has kept no edits."""
    format = source.settings.format
    result_type = source.spec.result_type
    hints = get_type_hints(result_type)
    if result_type is Correction:
        hints = {name: hints[name] for name in _FIELDS}
    if format == "parquet":
        records = from_bytes(content).to_pylist()
    elif format == "jsonl":
        records = [json.loads(line) for line in content.splitlines()]
    elif format in ("csv", "tsv"):
        records = list(_from_table(content.decode(), format, hints, schema_of(result_type)))
    else:
        text = content.decode(errors="surrogateescape")
        lines = _from_lines(text, rows, source.columns[0], format)
        records = [{"corrected": line, "edits": [], "error": None} for line in lines]
    return [from_dict({name: record[name] for name in hints}, result_type) for record in records]


def _from_table(text: str, format: str, hints: dict[str, Any], schema: pa.Schema) -> Iterator[dict[str, Any]]:
    """The result's fields, whose types are `hints`, are the last columns."""
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))
    delimiter = "," if format == "csv" else "\t"
    for cells in csv.reader(io.StringIO(text, newline=""), delimiter=delimiter):
        record: dict[str, Any] = {}
        for name, cell in zip(hints, cells[-len(hints) :], strict=True):
            if not cell and hints[name] is not str:
                record[name] = None
            elif schema.field(name).type != pa.string():
                record[name] = json.loads(cell)
            else:
                record[name] = unescape_formula(cell) if format == "csv" else cell
        yield record


def _from_lines(text: str, rows: Sequence[Row], column: str, format: str) -> Iterator[str]:
    """No edit touches a line break, so each row has as many lines as it had in the input."""
    lines = LINE_END.split(text)
    position = 0
    for row in rows:
        given = row.fields.get(column)
        count = len(LINE_END.split(given)) if isinstance(given, str) else 1
        frame = row.frame
        if format == "para":
            yield lines[position].rpartition("\t")[2]
            position += 1
        elif frame and frame.format in SUBTITLES:
            *above, beside = frame.before.split("\n")
            position += len(above)
            yield "\n".join(lines[position : position + count]).removeprefix(beside).rstrip()
            position += count - 1
            if frame.is_last:
                position += frame.after.removesuffix("\n").count("\n") + 1
        else:
            yield "\n".join(lines[position : position + count])
            position += count
