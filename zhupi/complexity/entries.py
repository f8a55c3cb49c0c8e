"""What the dictionaries say of a word in its sentence."""

from typing import NamedTuple

from zhupi.chinese import cantonese, cedict, hsk, pinyin
from zhupi.chinese.pinyin import ReadWord
from zhupi.complexity.records import Variety


class Entry(NamedTuple):
    """The fields of a `RatedWord` that come from dictionaries, and not from the model."""

    reading: str | None
    hsk: int | None
    meaning: str | None
    is_name: bool


class ReadSentence:
    """A sentence whose words can be looked up by their spans.

    Args:
        folded: The sentence from `fold`.
        spelt: The same from its variety's `spell`.
        variety: Its variety.
    """

    def __init__(self, folded: str, spelt: str, variety: Variety) -> None:
        self.folded = folded
        self.spelt = spelt
        self.variety = variety
        self._word_at = {at: word for word in pinyin.read_words(folded) for at in range(word.start, word.end)}

    def words_in(self, start: int, end: int) -> list[ReadWord]:
        """Return the dictionary's words that lie in a span, wholly or in part."""
        return list(dict.fromkeys(self._word_at[at] for at in range(start, end) if at in self._word_at))

    def entry(self, start: int, end: int) -> Entry:
        """Return the entry of the word at a span, which need not be one of the dictionary's words."""
        text = self.folded[start:end]
        words = self.words_in(start, end)
        is_name = len(words) == 1 and words[0].is_name and words[0].text == text
        if self.variety == "cantonese":
            meaning = cedict.name_meaning(text) if is_name else cedict.cantonese_meaning(text)
            return Entry(cantonese.reading(self.spelt[start:end]), None, meaning, is_name)
        syllables = [
            word.syllables[at - word.start] if (word := self._word_at.get(at)) else self.folded[at]
            for at in range(start, end)
        ]
        reading = pinyin.spelt(syllables)
        if is_name:
            return Entry(reading, None, cedict.name_meaning(text), True)
        return Entry(reading, hsk.level(text), cedict.meaning(text, reading), False)
