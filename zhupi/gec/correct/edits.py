"""From the changes of all rounds to typed edits over the untouched original."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from os.path import commonprefix

from zhupi.chinese import lexicon
from zhupi.gec.correct.reading import Sentence
from zhupi.gec.correct.refine import Change
from zhupi.gec.correct.rules import in_traditional
from zhupi.gec.records import Edit, EditType

Group = Sequence[Change]
"""Changes to a sentence's tokens that stand or fall together: one change, or the halves of a move."""
_MAX_MOVE = 24
_SPACES = " \u3000"
_MAX_SEGMENT = 2.5
"""Spaces separate words, not phrases, if they leave pieces of at most this many tokens on average."""
_JOINED_FROM = 20
"""The least dictionary count at which an inserted character becomes part of the word beside it."""


def grouped(changes: Iterable[Change], plain: str) -> list[Group]:
    """Joins the changes that touch, and groups those that delete text here and write it there."""
    trimmed = [trim(change, plain) for change in _join_touching(changes)]
    real = [change for change in trimmed if change.start < change.end or change.replacement]
    if len(real) == 1:
        return [real]
    groups: list[Group] = []
    index = 0
    while index < len(real):
        runs = (real[index : index + size] for size in (2, 3) if index + size <= len(real))
        groups.append(next((run for run in runs if is_move(run, plain)), [real[index]]))
        index += len(groups[-1])
    return groups


def is_move(group: Group, plain: str) -> bool:
    """Whether the changes together only reorder a short stretch of text."""
    start, end = group[0].start, group[-1].end
    if end - start > _MAX_MOVE or sum(len(c.replacement) - c.end + c.start for c in group) != 0:
        return False
    return sorted(plain[start:end]) == sorted(span(group, plain).replacement)


def span(changes: Group, plain: str) -> Change:
    """Returns one change that covers several and the text between, as sure as the least sure of them."""
    replacement = ""
    position = changes[0].start
    for change in changes:
        replacement += plain[position : change.start] + change.replacement
        position = change.end
    return Change(changes[0].start, position, replacement, min([change.confidence for change in changes]))


def trim(change: Change, text: str) -> Change:
    """Returns the change without the characters at its ends that it leaves as they are."""
    old = text[change.start : change.end]
    new = change.replacement
    if not (old and new) or (old[0] != new[0] and old[-1] != new[-1]):
        return change
    head = len(commonprefix([old, new]))
    tail = len(commonprefix([old[head:][::-1], new[head:][::-1]]))
    return Change(change.start + head, change.end - tail, new[head : len(new) - tail], change.confidence)


def placed(groups: Sequence[Group], sentence: Sentence) -> Iterator[Change]:
    """Turns changes to tokens into changes to the row, in its script and with its spacing."""
    segmented = is_segmented(sentence)
    for group in groups:
        if len(group) > 1:
            whole = span(group, sentence.plain)
            start, end = sentence.place(whole)
            is_plain = end - start == whole.end - whole.start
            inside = sum(whole.start <= change.start <= whole.end for each in groups for change in each)
            if (
                is_plain
                and inside == len(group)
                and not any(map(sentence.is_locked, range(whole.start, whole.end)))
            ):
                group = [whole]
            else:
                group = [change._replace(confidence=whole.confidence) for change in group]
        for change in group:
            if sentence.row.is_traditional:
                change = change._replace(replacement=_in_script(change, sentence))
            for part in _between_gaps(change, sentence) if change.end - change.start > 1 else (change,):
                moved = Change(*sentence.place(part), part.replacement, part.confidence)
                yield _spaced(moved, sentence) if segmented else moved


def is_segmented(sentence: Sentence) -> bool:
    """Whether the sentence has spaces between its words or between its characters."""
    if len(sentence.tokens) == sentence.end - sentence.start:
        return False
    pieces = [
        piece for piece in sentence.row.text[sentence.start : sentence.end].split() if not piece.isascii()
    ]
    gaps = sum(not (one[-1].isascii() or other[0].isascii()) for one, other in pairwise(pieces))
    latin = sum(token.isascii() for token in sentence.tokens)
    return gaps >= 2 and len(sentence.tokens) - latin <= _MAX_SEGMENT * len(pieces) and gaps > latin


def as_edit(change: Change, text: str) -> Edit:
    """Returns the record of a change to `text`."""
    start, end, replacement, confidence = change
    original = text[start:end]
    return Edit(start, end, original, replacement, _classify(original, replacement), round(confidence, 4))


def _join_touching(changes: Iterable[Change]) -> list[Change]:
    joined: list[Change] = []
    for change in changes:
        if joined and joined[-1].end == change.start:
            start, _, written, confidence = joined[-1]
            joined[-1] = Change(
                start, change.end, written + change.replacement, min(confidence, change.confidence)
            )
        else:
            joined.append(change)
    return joined


def _in_script(change: Change, sentence: Sentence) -> str:
    """A character that only moved keeps its form."""
    text = sentence.row.text
    starts = sentence.starts
    forms = {sentence.plain[index]: text[starts[index]] for index in range(change.start, change.end)}
    converted = in_traditional(change, sentence.plain, text)
    return "".join(forms.get(char, form) for char, form in zip(change.replacement, converted, strict=True))


def _between_gaps(change: Change, sentence: Sentence) -> Iterator[Change]:
    """Cuts a change wherever white space or markup lies between its tokens."""
    start, end, rest, confidence = change
    for index in range(start + 1, end):
        if sentence.starts[index] > sentence.starts[index - 1] + 1:
            yield Change(start, index, rest[: index - start], confidence)
            start, rest = index, rest[index - start :]
    yield Change(start, end, rest, confidence)


def _spaced(change: Change, sentence: Sentence) -> Change:
    """In segmented text, a new word comes with a space, and a deleted word takes its space along."""
    text, (start, end, written, confidence) = sentence.row.text, change
    line = text[sentence.start : sentence.end]
    space = max(_SPACES, key=line.count)
    opens = start == sentence.starts[0] or text[start - 1].isspace()
    closes = not text[end : end + 1].strip()
    if not written:
        has_space = opens and closes and text[end : end + 1] == space
        if opens and closes and not has_space and text[start - 1 : start] == space:
            return Change(start - 1, end, "", confidence)
        return Change(start, end + has_space, "", confidence)
    by_character = all(len(piece) == 1 or piece.isascii() for piece in line.split())
    if start < end:
        return change._replace(replacement=space.join(written) if by_character else written)
    words = list(written) if by_character else lexicon.segment(written)
    before = "".join(text[sentence.start : start].split()[-1:])
    after = "".join(text[end : sentence.end].split()[:1])
    joins_before = not by_character and before and lexicon.frequency(before + words[0]) >= _JOINED_FROM
    joins_after = not by_character and after and lexicon.frequency(words[-1] + after) >= _JOINED_FROM
    written = space.join(words)
    if opens:
        return Change(start, end, written if joins_after else written + space, confidence)
    if not closes or joins_before:
        return Change(start, end, written, confidence)
    if joins_after and text[end] == space:
        return Change(start + 1, end + 1, written, confidence)
    return Change(start, end, space + written, confidence)


def _classify(original: str, replacement: str) -> EditType:
    if not original:
        return "missing"
    if not replacement:
        return "redundant"
    return "word_order" if sorted(original) == sorted(replacement) else "substitution"
