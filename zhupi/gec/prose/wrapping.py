"""Telling the line breaks of hard-wrapped text from those that end a title, a list's line or a paragraph.

Widths count columns: two for a hanzi, and one for a Latin letter.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise

from zhupi.chinese import lexicon
from zhupi.chinese.script import to_simplified
from zhupi.chinese.text import HANZI, has_hanzi
from zhupi.formats.values import without_bad_bytes

_CLOSED = re.compile(rf"(?:[。！？…：:]|(?<=[{HANZI}])[.?!])[”’」』）》】\"')*\s]*$")
_FINAL_MARK = re.compile(rf"[。！？…]|(?<=[{HANZI}])[.?!]")
_PUNCTUATED = re.compile(rf"[，。；！？]|(?<=[{HANZI}])[,;]")
_NEVER_LAST, _NEVER_FIRST = "，、；,（《“‘「『【", "，、；：。！？）》”’」』】"
_NUMBER = "[一二三四五六七八九十百]{1,4}"
_ITEM = re.compile(
    rf"""\s*(?: [-–－•·●○◆◇■□▪★☆※✓\uf0b7①-⒛㈠-㈩] | [*+](?=\s)
    | (?:\d{{1,3}}|[A-Za-z]|{_NUMBER}) (?: [、)）] | [.．](?!\d) )
    | \d{{1,2}}(?:\.\d{{1,2}})+\s | [(（] (?:\d{{1,3}}|[A-Za-z]|{_NUMBER}) [)）] )""",
    re.VERBOSE,
)
_ALONE = re.compile(
    rf"\s*(?:\#|\||```|第(?:\d+|{_NUMBER})[章节節课課篇](?:\s|$)|[《【][^《》【】]*[》】]\s*$)"
)
_LABEL = re.compile(rf"\s*[{HANZI}A-Za-z]{{1,5}}[：:]")
_OPEN_WORD = re.compile("[的和与或把被从在是很也都就还又更最不而但]|因为|所以|但是")
_LEANING_WORD = re.compile("[的了得着们吗呢吧]")
_OPEN_BRACKET = re.compile("（[^）)]*$|《[^》]*$")
_LATIN_WORD = re.compile("[!-~]*")
_CONTEXT, _NEARBY = 4, 3
_NARROWEST, _WIDEST = 16, 200
"""A line outside these widths shows nothing by its width. Classical verse is narrower."""
_LONGEST_TITLE = 20
"""In characters. One with a comma is taken to be half as long at most."""
_SLACK = 5
"""A full line may lack an indent of two hanzi that pasting dropped, or a mark that moved down."""


def is_closed(line: str) -> bool:
    """Returns whether a line is blank or ends a sentence, so that nothing runs on from it."""
    return not line.strip() or _CLOSED.search(line.rstrip()[-12:]) is not None


def is_item(line: str) -> bool:
    """Returns whether a line begins with a list's bullet or number."""
    return _ITEM.match(line) is not None


def is_cut_at_a_mark(line: str, following: str) -> bool:
    """Returns whether a comma or a bracket at the break shows that a sentence goes on."""
    return line.rstrip().endswith(tuple(_NEVER_LAST)) or following.lstrip().startswith(tuple(_NEVER_FIRST))


def may_be_a_title(line: str, following: str) -> bool:
    """Returns whether a line that seems to begin a sentence could stand alone instead."""
    has_its_form = len(line.strip()) <= _LONGEST_TITLE or not _PUNCTUATED.search(line)
    return has_its_form and not _FINAL_MARK.search(line) and not is_cut_at_a_mark(line, following)


def runs_on(lines: Sequence[str], width: int | None = None, is_flowed: bool = False) -> list[bool]:
    """Finds the lines whose sentence goes on in the next line.

    Only the lines between two that are closed bear on one another.

    Args:
        lines: Lines without their endings.
        width: The width at which the text is wrapped, if `wrap_width` found one.
        is_flowed: The lines are one paragraph by their format, so they may be of any length.

    Returns:
        A flag for each line.
    """
    flags: list[bool] = []
    for passage in _passages(lines):
        flags += _runs_on(passage, width, is_flowed, may_have_title=not flags)
    return flags


def wrap_width(lines: Sequence[str]) -> int | None:
    """Returns the commonest width of the lines that run on, or None if fewer than two do."""
    widths = Counter(_width(line) for line, flag in zip(lines, runs_on(lines), strict=True) if flag)
    return widths.most_common(1)[0][0] if widths.total() > 1 else None


def _passages(lines: Sequence[str]) -> Iterator[Sequence[str]]:
    start = 0
    for end, line in enumerate(lines, 1):
        if end == len(lines) or is_closed(line):
            yield lines[start:end]
            start = end


def _runs_on(lines: Sequence[str], width: int | None, is_flowed: bool, may_have_title: bool) -> list[bool]:
    flags = [False] * len(lines)
    # Verse, lists and messages have no final marks.
    is_prose = any(map(_FINAL_MARK.search, lines))
    for index, (line, following) in enumerate(pairwise(lines)):
        is_begun = index > 0 and flags[index - 1]
        if not may_join(line, following, is_begun):
            continue
        line, rest = line.rstrip(), following.strip()
        is_listed, is_punctuated = is_item(line) and not is_begun, bool(_PUNCTUATED.search(line))
        is_title = may_have_title and index == 0 and may_be_a_title(line, rest)
        widest = max(map(_width, lines[max(index - _NEARBY, 0) : index + _NEARBY + 1]))
        if rest[0] in _NEVER_FIRST or (line[-1] in _NEVER_LAST and not is_listed):
            flags[index] = True
        elif not (is_prose or is_punctuated):
            continue
        elif is_flowed and (is_begun or is_punctuated) and not (is_listed or is_title):
            flags[index] = True
        elif (is_begun or is_punctuated or 2 * _width(line) >= widest) and _splits_a_phrase(line, rest):
            flags[index] = is_prose or _is_full(lines, index)
        elif is_prose and _is_full(lines, index):
            is_level = not is_closed(following) and abs(_width(line) - _width(following)) <= 1
            is_usual = width is not None and -2 <= width - _width(line) <= (_SLACK if is_punctuated else 2)
            is_too_long = len(line) >= (_LONGEST_TITLE // 2 if is_punctuated else _LONGEST_TITLE)
            is_hanging = _indent(following) > _indent(line)
            flags[index] = is_begun or is_level or is_usual or (is_hanging if is_listed else is_too_long)
    return flags


def may_join(line: str, following: str, is_begun: bool) -> bool:
    """Returns whether two lines' forms allow one sentence. `is_begun` says that it began above them."""
    if not following.strip() or _ALONE.match(line) or _ALONE.match(following) or is_item(following):
        return False
    # A form or a script has a label on each line.
    if _LABEL.match(following) and _LABEL.match(line):
        return False
    is_indented = following[0] in "\u3000\t" or _indent(following) > _indent(line) + 1
    return (is_item(line) or not is_indented) and (is_begun or not line.isascii())


def _is_full(lines: Sequence[str], index: int) -> bool:
    """Programs wrap at a width or at a count of characters, and move a Latin word down whole."""
    line, nearby = lines[index].rstrip(), lines[max(index - _NEARBY, 0) : index + _NEARBY + 1]
    moved = _LATIN_WORD.match(lines[index + 1].lstrip())
    filled = line + (moved[0] if moved else "")
    return (
        _width(filled) >= _NARROWEST
        and _width(line) <= _WIDEST
        and (
            _width(filled) + _SLACK >= 0.9 * max(map(_width, nearby))
            or len(filled) >= max(len(other.rstrip()) for other in nearby)
        )
    )


def _splits_a_phrase(line: str, following: str) -> bool:
    """Whether the break cuts a word or a pair of brackets, or parts a function word from what it needs."""
    if _OPEN_BRACKET.search(line[-_WIDEST:]):
        return True
    if not (has_hanzi(line[-1]) and has_hanzi(following[0])):
        return False
    before = line[-_CONTEXT:]
    text = to_simplified(without_bad_bytes(before + following[:_CONTEXT]))
    start, word = lexicon.word_at(text, len(before) - 1)
    if start + len(word) > len(before):
        return True
    return bool(_OPEN_WORD.fullmatch(word) or _LEANING_WORD.fullmatch(lexicon.word_at(text, len(before))[1]))


def _width(line: str) -> int:
    line = line.rstrip()
    return 2 * len(line) - len(line.encode("ascii", "ignore"))


def _indent(line: str) -> int:
    return _width(line) - _width(line.lstrip())
