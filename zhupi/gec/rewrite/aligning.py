"""From a sentence as a model rewrote it to the changes that may be made. Positions here count tokens."""

import unicodedata
from collections.abc import Callable, Iterator, Sequence
from itertools import combinations, pairwise

from rapidfuzz.distance import Indel

from zhupi.chinese.alike import are_alike
from zhupi.chinese.script import to_simplified
from zhupi.chinese.text import is_hanzi
from zhupi.gec.correct.edits import Group, grouped
from zhupi.gec.correct.guards import is_out_of_bounds, is_risky
from zhupi.gec.correct.reading import Sentence
from zhupi.gec.correct.refine import Change
from zhupi.gec.tokens import is_writable
from zhupi.models.chat import Answer

NO_ESTIMATE = 0.5
"""The confidence of an edit whose model gave no probabilities."""
_FULL_WIDTH = str.maketrans(",;:?!", "，；：？！")
_QUOTES = str.maketrans("“”„「」‘’『』", '"""""\'\'\'\'')


def aligned(sentence: Sentence, window: range, answer: Answer, in_place: bool = False) -> Iterator[Change]:
    """Yields the changes that turn a window of the sentence's tokens into `answer`.

    White space, case and the width of marks count for nothing, as tokenizers lose them. An answer that is
    `in_place` has a character for each of the window's, and gives a change for each that differs.
    """
    owners = [index for index in window for _ in sentence.tokens[index]]
    source = "".join(sentence.tokens[window.start : window.stop])
    places = [place for place, char in enumerate(answer.text) if not char.isspace()]
    written = _in_source_script("".join(answer.text[place] for place in places), source)
    known = answer.probabilities or [NO_ESTIMATE] * (len(answer.text) + 1)
    probabilities = [*(known[place] for place in places), known[-1]]
    if in_place:
        for at, (old, new) in enumerate(zip(source, written, strict=True)):
            if old != new and is_writable(old):
                yield Change(owners[at], owners[at] + 1, new, probabilities[at])
        return
    owners.append(window.stop)
    for start, end, first, last in _differences(source, written):
        # A deletion shows in what the model wrote next.
        confidence = min(probabilities[first : max(last, first + 1)])
        is_inside_a_token = start == end and start > 0 and owners[start - 1] == owners[start]
        stop = owners[end - 1] + 1 if start < end or is_inside_a_token else owners[start]
        yield Change(owners[start], stop, written[first:last], confidence)


def _in_source_script(text: str, source: str) -> str:
    forms = zip(text, to_simplified(text), strict=True)
    return "".join(char if char in source else simplified for char, simplified in forms).translate(
        _FULL_WIDTH
    )


def _differences(source: str, written: str) -> Iterator[tuple[int, int, int, int]]:
    """The stretches of the two texts that lie between those which they have in common."""
    start = first = 0
    for block in Indel.opcodes(list(map(_key, source)), list(map(_key, written))).as_matching_blocks():
        if (start, first) != (block.a, block.b):
            yield start, block.a, first, block.b
        start = block.a + block.size
        first = block.b + block.size


def _key(char: str) -> str:
    return unicodedata.normalize("NFKC", char).casefold().translate(_QUOTES)


def alike_only(changes: Sequence[Change], plain: str) -> Iterator[Change]:
    """Yields the replacements of a character by one that sounds or looks alike."""
    for start, end, written, confidence in changes:
        for at, char in enumerate(written, start) if len(written) == end - start else ():
            if is_hanzi(char) and is_hanzi(plain[at]) and are_alike(plain[at], char):
                yield Change(at, at + 1, char, confidence)


def accepted(
    changes: Sequence[Change],
    sentence: Sentence,
    min_confidence: float = 0.0,
    can_read: Callable[[str], bool] = lambda char: True,
) -> list[Group]:
    """Returns the changes that pass the threshold and the guards, in groups.

    Args:
        changes: What `aligned` gave for the whole sentence.
        sentence: The sentence.
        min_confidence: Less confident changes are withdrawn.
        can_read: Whether the model knows a character. It cannot judge one that it does not.
    """
    plain = sentence.plain
    groups = grouped(changes, plain)
    sureness = [min(change.confidence for change in group) for group in groups]
    withdrawn = {
        index
        for index, group in enumerate(groups)
        if round(sureness[index], 4) < min_confidence
        or not all(_is_allowed(change, sentence, can_read) for change in group)
        or is_out_of_bounds(group, sentence)
        or is_risky(group, plain)
    }
    # Half of a move would lose words or double them.
    pairs = [(i, j) for i, j in combinations(range(len(groups)), 2) if _trade(groups[i], groups[j], sentence)]
    for _ in groups if pairs else ():
        for one, other in pairs:
            sureness[one] = sureness[other] = min(sureness[one], sureness[other])
            if one in withdrawn or other in withdrawn:
                withdrawn |= {one, other}
    return [
        [change._replace(confidence=sureness[index]) for change in group]
        for index, group in enumerate(groups)
        if index not in withdrawn
    ]


def _is_allowed(change: Change, sentence: Sentence, can_read: Callable[[str], bool]) -> bool:
    start, end, written, _ = change
    if not all(map(is_writable, written)):
        return False
    if start == end:
        return not (
            0 < start < len(sentence.tokens) and sentence.is_locked(start - 1) and sentence.is_locked(start)
        )
    return all(not sentence.is_locked(at) and can_read(sentence.plain[at]) for at in range(start, end))


def _trade(one: Group, other: Group, sentence: Sentence) -> bool:
    """Whether one of the two writes what the other removes: two characters of it, or all."""
    for giver, taker in ((one, other), (other, one)):
        removed = ["".join(sentence.tokens[change.start : change.end]) for change in giver]
        written = [change.replacement for change in taker]
        pieces = {a + b for text in removed for a, b in pairwise(text)}
        if any(piece in text for piece in pieces for text in written):
            return True
        if any(text in written and text.isalnum() for text in removed):
            return True
    return False
