"""From the changes of all rounds to typed edits over the untouched original."""

from collections.abc import Iterable, Iterator, Sequence
from os.path import commonprefix

from zhupi.gec.records import Edit, EditType
from zhupi.gec.refine import Change
from zhupi.gec.tokens import Token
from zhupi.script import to_traditional

_MAX_MOVE = 24
_SCRIPT_CONTEXT = 4


def make_edits(
    text: str, folded: str, tokens: Sequence[Token], changes: Iterable[Change], traditional: bool
) -> list[Edit]:
    """`folded` is `text` as the tagger read it, and of the same length."""
    editable = {token.start for token in tokens if not token.locked}
    trimmed = (_trim(change, folded) for change in _join_touching(changes))
    real = [change for change in trimmed if change.start < change.end or change.replacement]
    edits = []
    for change in _join_moves(real, folded, editable):
        original = text[change.start : change.end]
        replacement = _in_traditional(change, text, folded) if traditional else change.replacement
        if replacement != original:
            kind = _classify(original, replacement)
            edits.append(
                Edit(change.start, change.end, original, replacement, kind, round(change.confidence, 4))
            )
    return edits


def _join_touching(changes: Iterable[Change]) -> list[Change]:
    joined: list[Change] = []
    for change in changes:
        if joined and joined[-1].end == change.start:
            joined[-1] = _span([joined[-1], change], "")
        else:
            joined.append(change)
    return joined


def _span(changes: Sequence[Change], folded: str) -> Change:
    """One change that covers several and the text between them, as sure as the least sure of them."""
    replacement, position = "", changes[0].start
    for change in changes:
        replacement += folded[position : change.start] + change.replacement
        position = change.end
    return Change(changes[0].start, position, replacement, min(change.confidence for change in changes))


def _trim(change: Change, folded: str) -> Change:
    old, new = folded[change.start : change.end], change.replacement
    head = len(commonprefix([old, new]))
    tail = len(commonprefix([old[head:][::-1], new[head:][::-1]]))
    return Change(change.start + head, change.end - tail, new[head : len(new) - tail], change.confidence)


def _join_moves(changes: Sequence[Change], folded: str, editable: set[int]) -> Iterator[Change]:
    """Tags move text by deleting it here and writing it there. The halves stand or fall together."""
    index = 0
    while index < len(changes):
        group = changes[index : index + 1]
        for size in (2, 3):
            whole = _span(changes[index : index + size], folded)
            old = folded[whole.start : whole.end]
            if len(old) <= _MAX_MOVE and sorted(old) == sorted(whole.replacement):
                group = changes[index : index + size]
                break
        index += len(group)
        whole = _span(group, folded)
        if editable.issuperset(range(whole.start, whole.end)):
            yield whole
        else:
            yield from (change._replace(confidence=whole.confidence) for change in group)


def _in_traditional(change: Change, text: str, folded: str) -> str:
    """Context decides between forms such as 發 and 髮. A character that only moved keeps its form."""
    before = folded[max(change.start - _SCRIPT_CONTEXT, 0) : change.start]
    after = folded[change.end : change.end + _SCRIPT_CONTEXT]
    converted = to_traditional(before + change.replacement + after)[len(before) :]
    forms = dict(zip(folded[change.start : change.end], text[change.start : change.end], strict=True))
    return "".join(forms.get(char, form) for char, form in zip(change.replacement, converted, strict=False))


def _classify(original: str, replacement: str) -> EditType:
    if not original:
        return "missing"
    if not replacement:
        return "redundant"
    return "word_order" if sorted(original) == sorted(replacement) else "substitution"
