"""The names in a passage that no dictionary has, and whose characters would be glossed one by one."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from zhupi.chinese import cedict, hsk, lexicon, names
from zhupi.chinese.segment import Segment, segment
from zhupi.chinese.text import HANZI
from zhupi.progress import stop_if_abandoned

_INTRODUCED = re.compile(rf"(?:名字(?:叫做?|是)|[取起]名[为叫]?|名叫)([{HANZI}]{{2,6}}?)(?=的|[^{HANZI}]|$)")
_LONGEST = 6
_WORDLIKE = frozenset("叶林汪奇沙麦桑文吉汉施休纳金")
"""These spell names, and no HSK list has them as words, but they are part of many."""
_NO_NAMES = frozenset("省市县镇乡村区家氏某长王督主记娘人军朝墓")
"""After a surname, these make a place or a title."""
_LATE = 5
"""The HSK level from which a word is rare enough to be taken for a given name."""


def unlisted_names(text: str, segments: Sequence[Segment]) -> set[str]:
    """Return the names in a `text` in simplified script that its `segments` cut into pieces."""
    found = {name for name in _INTRODUCED.findall(text) if _are_pieces(list(segment(name)))}
    doubtful = Counter[str]()
    for index in range(len(segments)):
        stop_if_abandoned()
        for pieces in _stretches(segments[index : index + _LONGEST]):
            name = "".join(piece.text for piece in pieces)
            if _is_chinese_name(name, pieces) or _is_foreign_name(name, pieces):
                found.add(name)
            elif len(name) > 2 and _is_spelt_as_foreign(name) and _are_pieces(pieces):
                doubtful[name] += 1
    return found | {name for name, count in doubtful.items() if count > 1}


def _stretches(segments: Sequence[Segment]) -> Iterator[Sequence[Segment]]:
    """Yield the first two `segments`, then three and so on, while they could be one name."""
    for count in range(2, len(segments) + 1):
        last = segments[count - 1]
        if last.start != segments[count - 2].end or last.end - segments[0].start > _LONGEST:
            return
        if last.text in names.NOT_IN_NAMES or last.text in names.TITLES:
            return
        yield segments[:count]


def _are_pieces(pieces: Sequence[Segment]) -> bool:
    """Return whether there are several `pieces`, of which none is an everyday word."""
    return len(pieces) > 1 and not any(
        hsk.is_listed(piece.text) if piece.text[1:] else piece.text in names.NOT_IN_NAMES for piece in pieces
    )


def _is_chinese_name(name: str, pieces: Sequence[Segment]) -> bool:
    """A surname such as 刘 is never a word itself, so a rare word after it is a given name."""
    first, *others = pieces
    if len(name) != 3 or name[0] not in names.SURNAMES - _WORDLIKE or not _NO_NAMES.isdisjoint(name[1:]):
        return False
    if first.text[1:]:
        is_begun = first.is_name and not cedict.is_listed(first.text)
    else:
        is_begun = not hsk.is_listed(first.text) or lexicon.tag(name) == "nr"
    return is_begun and all(_is_rare(piece.text) or piece.text in names.GIVEN for piece in others)


def _is_foreign_name(name: str, pieces: Sequence[Segment]) -> bool:
    """One of its characters must be of those, such as 尔 and 娜, that serve for little else."""
    if not _are_pieces(pieces) or name[0] == name[1] or name[-1] in "里内":
        return False
    if len(name) > 2 and lexicon.tag(name) in ("nr", "nrt", "ns") and not any(one.is_name for one in pieces):
        return 2 * sum(char in names.FOREIGN for char in name) >= len(name)
    telling = (piece.text in names.FOREIGN - _WORDLIKE and not hsk.is_listed(piece.text) for piece in pieces)
    return _is_spelt_as_foreign(name) and any(telling)


def _is_spelt_as_foreign(name: str) -> bool:
    ends_fit = (
        name[0] in names.FOREIGN and name[-1] in names.FOREIGN and name[0] != "比" and name[-1] not in "里内"
    )
    return ends_fit and sum(char not in names.FOREIGN for char in name) < 2


def _is_rare(word: str) -> bool:
    return (hsk.level(word) or hsk.level(word, "2021") or hsk.ADVANCED) >= _LATE
