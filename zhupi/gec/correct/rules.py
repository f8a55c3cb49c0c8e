"""Errors that a rule mends more surely than a model. Positions here count characters."""

import re
from collections.abc import Iterator
from operator import ne

from zhupi.chinese import lexicon
from zhupi.chinese.names import FOREIGN
from zhupi.chinese.script import is_only_simplified, to_traditional_like
from zhupi.chinese.text import HANZI
from zhupi.gec.correct.refine import Change

_FULL_WIDTH = str.maketrans(",.;:?!()", "，。；：？！（）")
_CLOSED = f"{HANZI}”’」』）》】"
_OPENED = f"{HANZI}“‘「『（《【"
_ANY_HALF_WIDTH = re.compile(r"[,.;:?!(]")
_HALF_WIDTH = re.compile(
    rf"""
    (?<=[{_CLOSED}]) (?: [?!]++ | [,.;:] ) (?= ["']? \s*+ (?: [{_OPENED}”’」』）] | $ ) )
    | (?<=[{_CLOSED}]) (?: [?!]++ | [,;] ) (?= \ ?[A-Za-z0-9]++ [!-~]{{0,12}} \ ?[{HANZI}] )
    | (?P<after_latin> (?<=[A-Za-z0-9%")]) (?: [?!]++ | , ) (?= \ ?[{_OPENED}] ) )
    | (?P<brackets> (?<=[{_CLOSED}]) \( (?= [{HANZI}] [{HANZI}，、,]*+ \) ) )
    """,
    re.VERBOSE | re.MULTILINE,
)
_NUMBERING = re.compile(r"(?<![^\s，。；：])[一二三四五六七八九十甲乙丙丁]{1,3}$")
_HANZI = re.compile(f"[{HANZI}]")
_LATIN_WORD = re.compile("[A-Za-z]+")
_PHRASE = re.compile(f"[{HANZI}]+")
_SIMPLIFIED_IN_WORDS = frozenset("后么几于并")
"""These are traditional characters too, but hardly ever in the words that OpenCC converts."""
_CONTEXT = 4


def half_width_marks(text: str) -> list[Change]:
    """Makes the half-width marks of a masked Chinese text full-width.

    Marks stay in numbers, Latin text, ellipses, foreign names (约翰.史密斯) and numbering (一.概述).
    """
    if not _ANY_HALF_WIDTH.search(text) or len(_HANZI.findall(text)) <= len(_LATIN_WORD.findall(text)):
        return []
    changes = []
    for match in _HALF_WIDTH.finditer(text):
        start, end = match.span()
        if match[0] == "." and _is_separator(text, start):
            continue
        # A Chinese word after a list of Latin words or numbers does not make the list's commas Chinese.
        if match["after_latin"] and not _HANZI.search(text, max(start - 16, 0), start):
            continue
        changes.append(Change(start, end, match[0].translate(_FULL_WIDTH), 1.0))
        if match["brackets"]:
            closing = text.index(")", start)
            changes.append(Change(closing, closing + 1, "）", 1.0))
    return changes


def _is_separator(text: str, dot: int) -> bool:
    before = text[max(dot - 2, 0) : dot]
    after = text[dot + 1 : dot + 3]
    is_name = len(after) == 2 and FOREIGN.issuperset(before + after)
    return is_name or bool(after.strip() and _NUMBERING.search(text, max(dot - 3, 0), dot))


def stray_simplified(text: str, folded: str) -> Iterator[Change]:
    """Mends the simplified characters of a traditional text. `folded` is that text in simplified script."""
    strays = {char for char in set(text) if char in _SIMPLIFIED_IN_WORDS or is_only_simplified(char)}
    if not strays:
        return
    # In a row that is much in both scripts, as when it cites a title, each phrase keeps its own.
    is_mixed = sum(map(ne, text, folded)) < 2 * sum(map(is_only_simplified, text))
    for phrase in _PHRASE.finditer(text):
        if is_mixed and phrase[0] == folded[phrase.start() : phrase.end()]:
            continue
        for at, char in enumerate(phrase[0], phrase.start()):
            if char in strays and (char not in _SIMPLIFIED_IN_WORDS or _is_in_word(folded, at)):
                right = in_traditional(Change(at, at + 1, char, 1.0), folded, text)
                if right != char:
                    yield Change(at, at + 1, right, 1.0)


def _is_in_word(folded: str, at: int) -> bool:
    start = max(at - _CONTEXT, 0)
    word = lexicon.word_at(folded[start : at + _CONTEXT], at - start)[1]
    return len(word) > 1 and lexicon.tag(word) not in ("nr", "nrfg")


def in_traditional(change: Change, folded: str, sample: str) -> str:
    """Returns a change's replacement in the forms of `sample`. Context decides between 發 and 髮."""
    before = folded[max(change.start - _CONTEXT, 0) : change.start]
    converted = to_traditional_like(
        before + change.replacement + folded[change.end : change.end + _CONTEXT], sample
    )
    return converted[len(before) : len(before) + len(change.replacement)]
