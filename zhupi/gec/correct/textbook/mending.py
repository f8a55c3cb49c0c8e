"""From the rules' findings to edits of a row, and from two passes over a row to one list of edits.

The rules mend a row before the tagger reads it. So the tagger does not mend the same error in another way,
and it sees a better sentence around the errors that are left.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from zhupi.chinese.languages import other_language
from zhupi.chinese.text import sentence_spans
from zhupi.gec.correct.edits import as_edit
from zhupi.gec.correct.reading import Reading
from zhupi.gec.correct.refine import Change
from zhupi.gec.correct.rules import in_traditional
from zhupi.gec.correct.textbook.patterns import Span
from zhupi.gec.correct.textbook.rulebook import Finding, findings
from zhupi.gec.records import Edit
from zhupi.gec.tokens import is_free

_TITLE = re.compile("《[^《》]{1,60}》")


def textbook_edits(row: Reading, any_language: bool) -> list[Edit]:
    """Returns the rules' edits of a row, sorted and apart. Of two that meet, the earlier rule's is made.

    Args:
        row: The row, with the offsets that protected terms and the user's replacements cover.
        any_language: Whether to mend sentences in Cantonese and Japanese too.
    """
    edits: list[Edit] = []
    titles = {at for title in _TITLE.finditer(row.view) for at in range(title.start() + 1, title.end() - 1)}
    for start, end in sentence_spans(row.view):
        if not any_language and other_language(row.masked[start:end]):
            continue
        taken: list[Span] = []
        for found in findings(row.view[start:end]):
            is_apart = all(found.end < first or last < found.start for first, last in taken)
            if is_apart and start + found.start not in titles and (made := _edits(found, start, row)):
                taken.append((found.start, found.end))
                edits += made
    return sorted(edits, key=lambda edit: (edit.start, edit.end))


def _edits(found: Finding, offset: int, row: Reading) -> list[Edit]:
    """One edit, or one on each side of what must stay where it is. Empty if that cannot stay."""
    start, end = found.start + offset, found.end + offset
    changes = []
    written = ""
    for piece in found.pieces:
        if isinstance(piece, str):
            written += _in_script(piece, found, offset, row)
            continue
        first = piece[0] + offset
        last = piece[1] + offset
        if any(_is_locked(row, at) for at in range(first, last)):
            changes.append(Change(start, first, written, 1.0))
            start = last
            written = ""
        else:
            written += row.text[first:last]
    changes.append(Change(start, end, written, 1.0))
    edits = [
        as_edit(change, row.text) for change in changes if change.start != change.end or change.replacement
    ]
    if any(edit.start > edit.end or _does_harm(edit, row) for edit in edits):
        return []
    return [replace(edit, category=found.rule.category, rule=found.rule.id) for edit in edits]


def _in_script(text: str, found: Finding, offset: int, row: Reading) -> str:
    if not row.is_traditional:
        return text
    return in_traditional(Change(found.start + offset, found.end + offset, text, 1.0), row.folded, row.text)


def _is_locked(row: Reading, at: int) -> bool:
    return row.text[at].isascii() or not is_free(row.view, at) or at in row.protected or at in row.settled


def _does_harm(edit: Edit, row: Reading) -> bool:
    if edit.original:
        return any(_is_locked(row, at) for at in range(edit.start, edit.end))
    around = {edit.start - 1, edit.start}
    return around <= row.protected or not around.isdisjoint(row.settled)


def settled_offsets(edits: Sequence[Edit]) -> set[int]:
    """Returns where the edits lie in the text that they give. A deletion lies on the character before it."""
    return {at for start, end in _written_spans(edits) for at in range(start, end) or [max(start - 1, 0)]}


def combined(first: Sequence[Edit], second: Sequence[Edit]) -> list[Edit]:
    """Returns the edits of two passes as edits of the original text.

    Args:
        first: The edits of the original text.
        second: The edits of the text that `first` gives. One that reaches into an edit of `first` is dropped.
    """
    edits = list(first)
    spans = list(_written_spans(first))
    index = 0
    shift = 0
    for edit in second:
        while index < len(spans) and spans[index][1] <= edit.start:
            shift = first[index].end - spans[index][1]
            index += 1
        if index == len(spans) or edit.end <= spans[index][0]:
            edits.append(replace(edit, start=edit.start + shift, end=edit.end + shift))
    return sorted(edits, key=lambda edit: (edit.start, edit.end))


def _written_spans(edits: Sequence[Edit]) -> Iterator[Span]:
    shift = 0
    for edit in edits:
        yield edit.start + shift, edit.start + shift + len(edit.replacement)
        shift += len(edit.replacement) - len(edit.original)
