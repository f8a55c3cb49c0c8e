"""What a teacher made of an essay, from comparing the DOCX's text with the student's."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein

from zhupi.gec.correct.edits import as_edit, grouped, span, trim
from zhupi.gec.correct.refine import Change
from zhupi.gec.feedback.categories import categorized
from zhupi.gec.feedback.words import narrowed
from zhupi.gec.records import Correction, Edit, apply_edits
from zhupi.teaching.docx.revisions import Stretch

_MOST_CLOSING = 20
"""So many paragraphs at most are tried as a closing remark, since each takes two comparisons."""


class Settled(NamedTuple):
    """A document's text once its waiting changes are made or left out.

    Attributes:
        text: That text.
        comments: The span of the text that each comment is on, by the comment's identifier.
        pending: The number of suggestions that the teacher has not touched.
    """

    text: str
    comments: dict[str, tuple[int, int]]
    pending: int


class Comparison:
    """The differences between an `old` text and a `new` one.

    Attributes:
        changes: The changes that make the new text from the old.
    """

    def __init__(self, old: str, new: str) -> None:
        self.changes: list[Change] = []
        self._new_spans: list[tuple[int, int]] = []
        for differs, run in groupby(
            Levenshtein.opcodes(old, new, score_hint=100), lambda op: op.tag != "equal"
        ):
            if differs:
                steps = list(run)
                first = steps[0]
                last = steps[-1]
                self.changes.append(
                    Change(first.src_start, last.src_end, new[first.dest_start : last.dest_end], 1.0)
                )
                self._new_spans.append((first.dest_start, last.dest_end))

    def in_old(self, offset: int) -> int:
        """Returns the place in the old text of an offset in the new one."""
        if (index := bisect_left(self._new_spans, offset, key=lambda span: span[0]) - 1) < 0:
            return offset
        return self.changes[index].end + max(offset - self._new_spans[index][1], 0)

    def touches(self, start: int, end: int) -> bool:
        """Returns whether a change lies in a span of the new text, or beside it."""
        index = bisect_right(self._new_spans, end, key=lambda span: span[0]) - 1
        return index >= 0 and self._new_spans[index][1] >= start


def settle(
    found: Sequence[Stretch],
    original: str,
    suggested: Sequence[Edit] | None,
    accept_pending: bool,
    is_signed: bool,
) -> Settled:
    """Makes or leaves out each tracked change that still waits.

    A replacement is a deletion and an insertion, and Word lets a teacher decide one alone. The other then
    goes the same way. A suggestion that the teacher has reworded is made.

    Args:
        found: The document.
        original: The student's text.
        suggested: The review's edits, or None if they are not known.
        accept_pending: Whether to make the suggestions that the teacher has not touched.
        is_signed: Whether the waiting changes are known to be zhupi's. If not, any but a suggestion is made.
    """
    unchanged = Comparison(original, "".join(text for kind, text in found if kind in ("text", "deleted")))
    pieces: list[str] = []
    comments: dict[str, tuple[int, int]] = {}
    position = length = pending = 0
    for _, run in groupby(found, lambda stretch: stretch.kind == "text"):
        group = list(run)
        settled, deleted, inserted = (
            "".join(t for k, t in group if k == kind) for kind in ("text", "deleted", "inserted")
        )
        end = position + len(settled + deleted)
        is_made = True
        if deleted or inserted:
            near = _near(suggested or [], unchanged.in_old(position), unchanged.in_old(end))
            count = int(is_signed) if suggested is None else _how_many(near, deleted, inserted)
            is_touched = unchanged.touches(position, end)
            # A teacher who types beside a deletion has made it a replacement.
            if count and not (is_touched and not inserted and len(near) == 1):
                pending = pending + count
                is_made = accept_pending
            elif is_signed:
                is_made = is_touched or _is_reworded(near, deleted, inserted)
        for kind, text in group:
            if kind == "comment":
                comments[text] = comments.get(text, (length,))[0], length
            elif kind in ("text", "inserted" if is_made else "deleted"):
                pieces.append(text)
                length += len(text)
        position = end
    return Settled("".join(pieces), comments, pending)


def decided_edits(original: str, final: str, suggested: Sequence[Edit]) -> tuple[list[Edit], list[str]]:
    """Tells the accepted suggestions from the teacher's own changes.

    Args:
        original: The student's text.
        final: The teacher's.
        suggested: The review's edits.

    Returns:
        The edits, each with its category, and the paragraphs that the teacher added, which are remarks
        and no corrections. Changes to white space alone are left out.
    """
    accepted: list[Edit] = []
    own: list[Change] = []
    final, closing = _without_closing(original, final)
    for changes, offered in _clusters(Comparison(original, final).changes, suggested):
        if (chosen := _choice(original, changes, offered)) is None:
            own += changes
        else:
            accepted += map(narrowed, chosen)
    remarks = []
    edits = list(accepted)
    for change in _moves_joined(own, accepted, original):
        change, paragraphs = _without_paragraphs(change, original)
        remarks += paragraphs
        if original[change.start : change.end].split() != change.replacement.split():
            edits.append(as_edit(change, original))
    edits.sort(key=lambda edit: (edit.start, edit.end))
    return categorized(Correction(apply_edits(original, edits), edits)).edits, remarks + closing


def _without_closing(original: str, final: str) -> tuple[str, list[str]]:
    """Takes off the paragraphs added at the end, whose 。 an alignment would take for the essay's."""
    closing: list[str] = []
    for _ in range(min(final.count("\n") - original.count("\n"), _MOST_CLOSING)):
        shorter, line = final.rsplit("\n", 1)
        if _distance(original, shorter) + len(line) / 2 > _distance(original, final):
            break
        final = shorter
        closing.insert(0, line.strip())
    return final, list(filter(None, closing))


def with_own_changes(original: str, final: str, earlier: str, suggested: Sequence[Edit]) -> str:
    """Puts back the student's own tracked changes, which Word's Reject All takes out along with zhupi's.

    Args:
        original: The student's text.
        final: The teacher's.
        earlier: The student's text without those changes.
        suggested: The review's edits.

    Returns:
        The teacher's text, with each of those changes where it was merely rejected.
    """
    rejections = []
    for change in Comparison(original, earlier).changes:
        near = _near(suggested, change.start, change.end)
        # A suggestion can undo the student's change too, and then it is the teacher's to accept.
        if not any(
            edit.start <= change.start and change.end <= edit.end and _grows(edit) == _grows(change)
            for edit in near
        ):
            rejections.append(as_edit(change, original))
    kept = []
    for changes, undone in _clusters(Comparison(original, final).changes, rejections):
        if changes:
            whole = _widened(span(changes, original), undone, original)
            kept.append(as_edit(_restored(whole, undone, original), original))
    return apply_edits(original, kept)


def _grows(change: Change | Edit) -> int:
    return len(change.replacement) - (change.end - change.start)


def _widened(change: Change, edits: Sequence[Edit], text: str) -> Change:
    """The same change, over a span that takes in the edits."""
    start = min([change.start, *(edit.start for edit in edits)])
    end = max([change.end, *(edit.end for edit in edits)])
    return Change(start, end, text[start : change.start] + change.replacement + text[change.end : end], 1.0)


def _restored(change: Change, rejections: Sequence[Edit], text: str) -> Change:
    """The change without the rejections that are a part of it: those that bring the text that much nearer."""
    old = text[change.start : change.end]
    new = change.replacement
    for rejection in reversed(rejections):
        start = rejection.start - change.start
        rejected = old[:start] + rejection.replacement + old[rejection.end - change.start :]
        if _distance(old, rejected) + _distance(rejected, new) == _distance(old, new):
            comparison = Comparison(new, rejected)
            before = new[: comparison.in_old(start)]
            after = new[comparison.in_old(start + len(rejection.replacement)) :]
            new = before + rejection.original + after
    return change._replace(replacement=new)


def _distance(one: str, other: str) -> int:
    return Levenshtein.distance(one, other, score_hint=100)


def _near(suggested: Sequence[Edit], start: int, end: int) -> Sequence[Edit]:
    first = bisect_left(suggested, start - 1, key=lambda edit: edit.end)
    return suggested[first : bisect_right(suggested, end + 1, key=lambda edit: edit.start)]


def _how_many(near: Sequence[Edit], deleted: str, inserted: str) -> int:
    """How many whole suggestions in a row a waiting change is, or 0."""
    runs = (near[first:last] for last in range(1, len(near) + 1) for first in range(last))
    for run in runs:
        if ("".join(e.original for e in run), "".join(e.replacement for e in run)) == (deleted, inserted):
            return len(run)
    return 0


def _is_reworded(near: Sequence[Edit], deleted: str, inserted: str) -> bool:
    """Whether the teacher struck out a part of the insertion, and rejected neither half."""
    return bool(inserted) and any(e.original == deleted and e.replacement != inserted for e in near)


def _clusters(
    changes: Sequence[Change], suggested: Sequence[Edit]
) -> Iterator[tuple[list[Change], list[Edit]]]:
    """Groups changes with the suggestions that they may be. A change can shift along repeated text."""
    cluster: tuple[list[Change], list[Edit]] = [], []
    reach = 0
    items: list[Change | Edit] = [*changes, *suggested]
    for item in sorted(items, key=lambda item: item.start):
        if item.start > reach + 1:
            yield cluster
            cluster = [], []
        if isinstance(item, Edit):
            cluster[1].append(item)
        else:
            cluster[0].append(item)
        reach = max(reach, item.end)
    yield cluster


def _choice(text: str, changes: Sequence[Change], offered: Sequence[Edit]) -> list[Edit] | None:
    """The suggestions that together make exactly these changes, if there are such."""
    if not changes:
        return []
    position, end, wanted, _ = _widened(span(changes, text), offered, text)
    choices: dict[int, list[Edit]] = {0: []}
    """By how much of `wanted` they make."""
    for edit in offered:
        between = text[position : edit.start]
        position = edit.end
        ways: dict[str, list[Edit]] = {between + edit.original: [], between + edit.replacement: [edit]}
        choices = {
            made + len(written): chosen + more
            for made, chosen in choices.items()
            for written, more in ways.items()
            if wanted.startswith(written, made)
        }
    return next((chosen for made, chosen in choices.items() if wanted[made:] == text[position:end]), None)


def _moves_joined(own: Sequence[Change], accepted: Sequence[Edit], text: str) -> Iterator[Change]:
    """A deletion and an insertion of the same words become one change, unless a suggestion lies between."""
    for _, run in groupby(
        own, lambda change: bisect_right(accepted, change.start, key=lambda edit: edit.start)
    ):
        yield from (span(group, text) for group in grouped(_unsplit(run, text), text))


def _unsplit(changes: Iterable[Change], text: str) -> list[Change]:
    """An alignment may cut one insertion or deletion in two: 大学 before 学 as 大 before it and 学 after."""
    whole: list[Change] = []
    for change in changes:
        joined = trim(span([*whole[-1:], change], text), text)
        if whole and (joined.start == joined.end or not joined.replacement):
            whole[-1] = joined
        else:
            whole.append(change)
    return whole


def _without_paragraphs(change: Change, text: str) -> tuple[Change, list[str]]:
    """Takes out of a change the whole paragraphs that it adds."""
    if "\n" not in change.replacement or "\n" in text[change.start : change.end]:
        return change, []
    first, *middle, last = change.replacement.split("\n")
    if text[change.end : change.end + 1] in ("", "\n"):
        middle = [*middle, last]
        last = ""
    elif text[change.start - 1 : change.start] in ("", "\n"):
        first, middle = "", [first, *middle]
    return change._replace(replacement=first + last), [line.strip() for line in middle if line.strip()]
