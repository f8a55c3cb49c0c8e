"""A passage's words as a reader meets them.

The likeliest cut into a dictionary's words looks at no context, and any listed word will do for it.
This mends the cuts that would put a false word or a false name on a handout.
"""

import re
from collections.abc import Iterator, Sequence, Set
from typing import NamedTuple

from zhupi.chinese import cedict, hsk, lexicon, names, pinyin
from zhupi.chinese.segment import Segment, segment
from zhupi.chinese.senses import senses_of
from zhupi.teaching.gloss.people import unlisted_names

_BEGINNER = 2
_LATE = 5
"""HSK levels. Two beginner's words are likelier than a cut of the same characters with a late word."""
_ESTABLISHED_FROM = 25
"""The count in jieba's dictionary from which a coarse word is likelier than the innocent words in it."""
_FAMOUS = re.compile("prefecture-level|provinc[ei]al|capital|[Dd]ynasty")
_PLACE_SUFFIXES = tuple("区县镇乡市")
_DOUBLED = re.compile(r"(.)\1(?:(.)\2?)?")
_NEVER_DOUBLED = names.NOT_IN_NAMES | frozenset("一二三四五六七八九十〇零")


class Word(NamedTuple):
    """A word of a passage.

    Attributes:
        text: The word, in simplified script.
        start: Where it begins.
        syllables: One for each character, or None for an unknown character.
        is_name: Whether it is the name of a person, a place or the like.
        base: The form to look up: 漂亮 for 漂漂亮亮, and 瓶盖 for 瓶盖儿.
    """

    text: str
    start: int
    syllables: tuple[str | None, ...]
    is_name: bool
    base: str

    @property
    def end(self) -> int:
        """Where it ends."""
        return self.start + len(self.text)


def passage_words(text: str, own_words: Set[str] = frozenset()) -> list[Word]:
    """Return the words of a `text` in simplified script, with their readings. `own_words` are kept whole."""
    segments = list(segment(text, own_words))
    if found := unlisted_names(text, segments) - own_words:
        segments = [
            one._replace(is_name=True) if one.text in found else one
            for one in segment(text, own_words | found)
        ]
    segments = [part for one in segments for part in _real_words(one, text, own_words)]
    segments = _with_surnames(_recut(segments, own_words), text)
    words = [Word(*word, base=word.text) for word in pinyin.read_segments(text, segments)]
    return _with_erhua(_with_doubled(words))


def _real_words(word: Segment, text: str, own_words: Set[str]) -> Iterator[Segment]:
    """Yield the `word`, or else the two everyday words that only happen to spell it."""
    whole = word.text
    if whole[1:] and whole not in own_words and not hsk.is_listed(whole):
        cuts = (at for at in range(1, len(whole)) if hsk.is_listed(whole[:at]) and hsk.is_listed(whole[at:]))
        at = next(cuts, None)
        if at and (_is_false_name(word, at, text) if word.is_name else _is_innuendo(whole)):
            yield Segment(whole[:at], word.start)
            yield Segment(whole[at:], word.start + at)
            return
    yield word


def _is_false_name(word: Segment, at: int, text: str) -> bool:
    """大树 is a township and 小熊 could be Mr Xiong, but far more often they are a tree and a bear."""
    first, second = word.text[:at], word.text[at:]
    if text.startswith(_PLACE_SUFFIXES, word.end) or second in _PLACE_SUFFIXES:
        return False
    entries = cedict.entries(word.text)
    if not entries:
        return first in "小老" and second in "熊马牛龙"
    is_described = first in "大小新旧高名" and not (cedict.meaning(second) or "").startswith("to ")
    is_phrase = (
        is_described or second in "上下里" or (first in "百千万" and lexicon.tag(second) in ("m", "q"))
    )
    return is_phrase and not any(_FAMOUS.search(entry.senses[0]) for entry in entries)


def _is_innuendo(word: str) -> bool:
    """吃豆腐 is nearly always a meal, and 你妈 a mother."""
    if word[0] == "性" or lexicon.frequency(word) >= _ESTABLISHED_FROM:
        return False
    return any(sense.is_coarse for sense in senses_of(word)[:2] if not sense.rank or len(word) > 2)


def _recut(segments: Sequence[Segment], own_words: Set[str]) -> list[Segment]:
    """Move the cut between two words where that makes beginner's words of both: 天下 雨 becomes 天 下雨."""
    mended = list(segments)
    for index in range(1, len(mended)):
        first, second = mended[index - 1 : index + 1]
        both = first.text + second.text
        is_fixed = first.is_name or second.is_name or not own_words.isdisjoint((first.text, second.text))
        if is_fixed or first.end != second.start or len(both) != 3:
            continue
        at = 3 - len(first.text)
        longer = max(first.text, second.text, key=len)
        is_late = hsk.is_listed(longer) and _level(longer) >= _LATE
        if is_late and max(_level(both[:at]), _level(both[at:])) <= _BEGINNER:
            mended[index - 1] = Segment(both[:at], first.start)
            mended[index] = Segment(both[at:], first.start + at)
    return mended


def _level(word: str) -> int:
    return hsk.level(word) or hsk.level(word, "2021") or hsk.ADVANCED


def _with_surnames(segments: Sequence[Segment], text: str) -> list[Segment]:
    mended = list(segments)
    for index, word in enumerate(segments[:-1]):
        title = segments[index + 1]
        if title.text not in names.TITLES or title.start != word.end or word.text[1:]:
            continue
        if word.text in "熊牛龙" and title.text in "爷爷 奶奶 伯伯 叔叔 阿姨":
            # These are the animals of children's stories.
            mended[index] = word._replace(is_name=False)
        elif not word.is_name:
            is_first = not index or segments[index - 1].end < word.start
            before = "" if is_first else segments[index - 1].text
            mended[index] = word._replace(is_name=_is_surname(word.text, before))
    return mended


def _is_surname(char: str, before: str) -> bool:
    """Return whether `char` is a surname before a title, as in 单老师, and not as in 向老师 or 新老师."""
    if not any("surname" in entry.senses[0] for entry in cedict.entries(char) if entry.is_name):
        return False
    if char in "连于向同由经从原副代老全那和春秋冬":
        return False
    # After its subject or a number, a character such as 任 or 班 is an ordinary word.
    has_place = not before or lexicon.tag(before) not in ("r", "nr", "d", "m", "q")
    is_common_surname = char in names.WORDLIKE_SURNAMES or char in pinyin.SURNAME_READINGS
    return has_place and (is_common_surname or _level(char) >= _LATE)


def _with_doubled(words: Sequence[Word]) -> list[Word]:
    joined = []
    index = 0
    while index < len(words):
        # A doubled word has at most four pieces.
        found = ((count, _doubled(words[index : index + count])) for count in (4, 3, 2))
        count, word = next(((count, word) for count, word in found if word), (1, words[index]))
        joined.append(word)
        index += count
    return joined


def _doubled(parts: Sequence[Word]) -> Word | None:
    """Return the word of the form AA, AAB or AABB that the `parts` spell, or None."""
    text = "".join(part.text for part in parts)
    match = _DOUBLED.fullmatch(text)
    if not match or not parts[1:] or parts[-1].end - parts[0].start != len(text):
        return None
    base = match[1] + (match[2] or "")
    entry = cedict.lookup(base)
    if not entry or entry.is_name or len(entry.syllables) != len(base):
        return None
    if len(text) == 2:
        fits = (
            base not in _NEVER_DOUBLED and parts[0].syllables == parts[1].syllables and not parts[0].is_name
        )
        return Word(text, parts[0].start, parts[0].syllables * 2, False, base) if fits else None
    if len(text) == 3:
        # 散散步 is a verb with its object, but 好好看 and 看看到 are none.
        fits = lexicon.tag(base) == "v" and (lexicon.tag(base[1]) or "x")[0] == "n"
    else:
        # Nor is 爸爸妈妈 a form of 爸妈.
        fits = not hsk.is_listed(text[:2]) or lexicon.tag(base) == "a"
    first, second = entry.syllables
    if len(text) == 4 and second.isascii():
        # 漂亮 ends in a neutral tone, and 漂漂亮亮 does not.
        second = next((one for one in cedict.readings(base[1]) if pinyin.toneless(one) == second), second)
    syllables = (first, first, second, second)[: len(text)]
    return Word(text, parts[0].start, syllables, False, base) if fits else None


def _with_erhua(words: Sequence[Word]) -> list[Word]:
    joined: list[Word] = []
    for word in words:
        last = joined[-1] if joined else None
        # In 我儿 and 的儿, it is a son.
        if word.text == "儿" and last and last.end == word.start and last.text not in names.NOT_IN_NAMES:
            syllable = "ér" if last.is_name else "r"
            joined[-1] = last._replace(text=last.text + "儿", syllables=(*last.syllables, syllable))
        elif word.syllables[-1] == "r" and _is_erhua_variant(word.text):
            joined.append(word._replace(base=word.text[:-1]))
        else:
            joined.append(word)
    return joined


def _is_erhua_variant(word: str) -> bool:
    """点儿 is only a way to say 点, but 头儿 is a boss."""
    return all(sense.startswith("erhua variant") for entry in cedict.entries(word) for sense in entry.senses)
