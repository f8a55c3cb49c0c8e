"""What writers confuse with what: learnt from real pairs, and looked up by sound, shape and meaning."""

import json
from bisect import bisect, bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from heapq import nlargest
from itertools import accumulate, islice
from pathlib import Path
from random import Random

from zhupi.chinese import lexicon
from zhupi.gec.data.synthetic.sentences import CutSentence, is_all_hanzi, is_editable
from zhupi.gec.model.tags import differences
from zhupi.storage.atomic import write_text
from zhupi.storage.cache import local_copy
from zhupi.storage.location import Location
from zhupi.storage.versioned import read_versioned
from zhupi.training.prepared import FORMAT_VERSION, TABLES

Options = tuple[list[str], list[float]]
"""Strings to choose from, and the running total of their weights."""
Table = dict[str, Options]

_FUNCTION_WORDS = frozenset(
    "的地得了着过是在有也都就才还又很把被给对向从跟和与为而会能要到上中里个这那所之等"
)
# Initials and finals that speakers of many backgrounds run together.
_MERGERS = [("zh", "z"), ("ch", "c"), ("sh", "s"), ("ng", "n")]
_MAX_SPAN = 4
_PRIOR_OCCURRENCES = 30
"""Holds down the rate of a mistake whose right form was seen only a few times."""
_COMMON_CHARACTERS = 4500
_COMMON_WORDS = 60_000
_MIN_DICTIONARY_COUNT = 12
_WORDS_FOR_A_CHARACTER = 50
_OPTIONS = 16
_CLASS_LETTERS = 4
"""The start of a thesaurus code, such as Aa01, names a class of related words."""


def draw(options: Options, random: Random) -> str:
    """Return one of the strings in `options`, drawn by its weight."""
    strings, totals = options
    return strings[bisect(totals, random.random() * totals[-1])]


@dataclass(frozen=True)
class Confusions:
    """The tables that errors are drawn from. Each `Table` maps a right form to its wrong forms."""

    characters: dict[str, int]
    """How often each occurs in the corpus, the commonest first."""
    seen_words: Table
    seen_characters: Table
    inserted: Options
    """The commonest comes first."""
    dropped: dict[str, float]
    sounds: Table
    shapes: Table
    similar_words: Table = field(default_factory=dict)
    synonyms: Table = field(default_factory=dict)
    homophones: Table = field(default_factory=dict)
    phrases: Table = field(default_factory=dict)
    """Real mistakes in their context, each weighted by the share of occurrences that went that way."""
    listed: list[str] = field(default_factory=list)
    """In a marked collection: the strings of the picker's listed classes of insertion."""

    def write(self, folder: Path) -> None:
        """Write the tables into a collection's `folder`."""
        content = {"format_version": FORMAT_VERSION, "tables": vars(self)}
        write_text(folder / TABLES, json.dumps(content, ensure_ascii=False, separators=(",", ":")))

    @classmethod
    def read(cls, folder: str) -> "Confusions":
        """Return the tables of the collection in `folder`. Raises `InputError` if they cannot be read."""
        return cls(**read_versioned(local_copy(Location(folder) / TABLES), FORMAT_VERSION)["tables"])


class SeenMistakes:
    """Counts the short mistakes in real pairs."""

    def __init__(self) -> None:
        self.words: Counter[tuple[str, str]] = Counter()
        self.characters: Counter[tuple[str, str]] = Counter()
        self.inserted: Counter[str] = Counter()
        self.dropped: Counter[str] = Counter()

    def add(self, pair: CutSentence) -> None:
        """Count the replacements, insertions and omissions of up to `_MAX_SPAN` tokens in `pair`."""
        target = pair.target
        for start, end, wrong_start, wrong_end in differences(target, pair.source or target):
            right = target[start:end]
            wrong = pair.source[wrong_start:wrong_end]
            if max(len(right), len(wrong)) > _MAX_SPAN or not is_editable(right + wrong):
                continue
            if not right:
                self.inserted[wrong] += 1
            elif not wrong:
                self.dropped[right] += 1
            else:
                first, last = whole_words(pair.cuts, start, end)
                self.words[target[first:last], target[first:start] + wrong + target[end:last]] += 1
                if len(right) == len(wrong) == 1 and is_all_hanzi(right + wrong):
                    self.characters[right, wrong] += 1


def whole_words(cuts: bytes, start: int, end: int) -> tuple[int, int]:
    """Return the span from `start` to `end`, widened to the word boundaries in `cuts`."""
    return cuts[bisect(cuts, start) - 1], cuts[bisect_left(cuts, end)]


def find_confusions(
    words: Mapping[str, int], mistakes: SeenMistakes, typos: SeenMistakes, shapes: Iterable[str] = ()
) -> Confusions:
    """Build the tables of real mistakes and of characters.

    Args:
        words: How often each word occurs in the corpus. Only their characters get entries.
        mistakes: What the writers to be imitated got wrong.
        typos: Further misspellings, which count for less.
        shapes: Lines that hold a character and then its look-alikes.
    """
    counted: Counter[str] = Counter()
    for word, count in words.items():
        for character in filter(is_editable, word):
            counted[character] += count
    characters = dict(counted.most_common())
    known = _known(characters)
    sounding = defaultdict(list)
    for character in known:
        sounding[_sound_of(character)].append(character)
    look_alikes: dict[str, str] = defaultdict(str)
    for line in filter(None, map(str.strip, shapes)):
        look_alikes[line[0]] += line[1:]
    # The function words let a corpus without real pairs make these errors too.
    function_words = Counter(sorted(_FUNCTION_WORDS))
    return Confusions(
        characters=characters,
        seen_words=_seen(mistakes.words, typos.words),
        seen_characters=_seen(mistakes.characters, typos.characters),
        inserted=_options(dict((mistakes.inserted + function_words).most_common())),
        dropped={word: count**0.6 for word, count in (mistakes.dropped + function_words).items()},
        sounds=_table((c, {o: known[o] ** 0.6 for o in sounding[_sound_of(c)]}) for c in known),
        shapes=_table((c, {o: known[o] ** 0.4 for o in look_alikes[c] if o in known}) for c in known),
    )


def with_rival_words(confusions: Confusions, words: Counter[str], thesaurus: Iterable[str]) -> Confusions:
    """Add the similar words, synonyms and homophones of the commonest `words`, which takes some seconds.

    `thesaurus` has the lines of Cilin, each a code and its words.
    """
    rivals = _Rivals(_known(confusions.characters), thesaurus)
    common = [word for word, _ in words.most_common(_COMMON_WORDS) if word in rivals.counts]
    return replace(
        confusions,
        similar_words=_table((word, rivals.similar(word)) for word in common),
        synonyms=_table((word, rivals.synonyms(word)) for word in common),
        homophones=_table((word, rivals.homophones(word)) for word in common),
    )


def with_phrases(confusions: Confusions, pairs: Sequence[tuple[str, str]]) -> Confusions:
    """Add the short mistakes of `pairs`, each a source and its target, with the rates at which they occur."""
    seen = Counter(mistake for source, target in pairs for mistake in _in_context(source, target))
    rights = {right for right, _ in seen}
    occurrences = Counter(
        phrase for _, target in pairs for _, phrase in phrases_in(target) if phrase in rights
    )
    rates: dict[str, dict[str, float]] = defaultdict(dict)
    for (right, wrong), count in seen.items():
        rates[right][wrong] = (count - 0.5) / (occurrences[right] + _PRIOR_OCCURRENCES)
    phrases = {right: (list(wrong), list(accumulate(wrong.values()))) for right, wrong in rates.items()}
    return replace(confusions, phrases=phrases)


def phrases_in(text: str) -> Iterator[tuple[int, str]]:
    """Yield each substring of `text` that is short enough to be a key of `phrases`, after its offset."""
    for start in range(len(text)):
        for end in range(start + 1, min(start + _MAX_SPAN + 1, len(text)) + 1):
            yield start, text[start:end]


def _in_context(source: str, target: str) -> Iterator[tuple[str, str]]:
    """The right and the wrong form of each difference: alone, and with a character on either side."""
    for wrong_start, wrong_end, start, end in differences(source, target):
        wrong = source[wrong_start:wrong_end]
        right = target[start:end]
        if max(len(wrong), len(right)) > _MAX_SPAN or not is_editable(wrong + right):
            continue
        before = target[max(start - 1, 0) : start]
        after = target[end : end + 1]
        contexts = [(before, ""), ("", after), ("", "") if right else (before, after)]
        for left, tail in contexts:
            if left + right + tail:
                yield left + right + tail, left + wrong + tail


def _known(characters: Mapping[str, int]) -> dict[str, int]:
    """The commonest hanzi, with their counts. Writers reach for the characters that they know."""
    return {c: count for c, count in islice(characters.items(), _COMMON_CHARACTERS) if is_all_hanzi(c)}


class _Rivals:
    """The common words of jieba's dictionary. Each method gives a word's rivals, with their weights."""

    def __init__(self, characters: Mapping[str, int], thesaurus: Iterable[str]) -> None:
        entries = sorted(_dictionary(characters), key=lambda entry: -entry[1])
        self.counts = {word: count for word, count, _ in entries}
        self._parts_of_speech = {word: part for word, _, part in entries}
        self._sounds = {word: _sound_of(word) for word in self.counts if len(word) > 1}
        self._sounding = defaultdict(list)
        self._containing = defaultdict(list)
        for word, sound in self._sounds.items():
            self._sounding[sound].append(word)
        for word in self.counts:
            for character in word if len(word) <= 2 else ():
                self._containing[character].append(word)
        self._classes: dict[str, set[str]] = defaultdict(set)
        self._synonyms: dict[str, list[str]] = defaultdict(list)
        for code, *group in filter(None, map(str.split, thesaurus)):
            members = [word for word in group if word in self.counts]
            for word in members:
                self._classes[word].add(code[:_CLASS_LETTERS])
                self._synonyms[word] += members if code.endswith("=") else []

    def similar(self, word: str) -> dict[str, float]:
        """Words that share a character, above all those of related meaning: 经验 for 经历."""
        rivals = (r for c in word if len(word) <= 2 for r in self._containing[c][:_WORDS_FOR_A_CHARACTER])
        return {rival: self.counts[rival] ** 0.5 * self._nearness(word, rival) for rival in rivals}

    def synonyms(self, word: str) -> dict[str, float]:
        return {rival: self.counts[rival] ** 0.7 for rival in self._synonyms[word]}

    def homophones(self, word: str) -> dict[str, float]:
        """What a pinyin keyboard offers for the same keys, tones aside: 权力 for 权利."""
        return {rival: self.counts[rival] ** 0.5 for rival in self._sounding[self._sounds.get(word, "")]}

    def _nearness(self, word: str, rival: str) -> float:
        if not self._classes[word].isdisjoint(self._classes[rival]):
            return 12
        return 1 if self._parts_of_speech[word] == self._parts_of_speech[rival] else 0.2


def _dictionary(characters: Mapping[str, int]) -> Iterator[tuple[str, int, str]]:
    for first in sorted(characters):
        counts, tags, _ = lexicon.starting_with(first)
        for word, count in counts.items():
            if count >= _MIN_DICTIONARY_COUNT and len(word) <= 4 and all(c in characters for c in word):
                yield word, count, tags[word][0]


def _sound_of(text: str) -> str:
    """Return the pinyin of `text` without tones, with zh, ch, sh and ng merged into z, c, s and n."""
    from pypinyin import lazy_pinyin

    sound = " ".join(lazy_pinyin(text))
    for spelling, merged in _MERGERS:
        sound = sound.replace(spelling, merged)
    return sound


def _options(weights: Mapping[str, float]) -> Options:
    return list(weights), [round(total, 2) for total in accumulate(weights.values())]


def _table(entries: Iterable[tuple[str, dict[str, float]]]) -> Table:
    table = {}
    for right, weights in entries:
        weights.pop(right, None)
        if weights:
            table[right] = _options({w: weights[w] for w in nlargest(_OPTIONS, weights, weights.__getitem__)})
    return table


def _seen(mistakes: Counter[tuple[str, str]], typos: Counter[tuple[str, str]]) -> Table:
    weights: dict[str, dict[str, float]] = defaultdict(dict)
    for right, wrong in mistakes + typos:
        weights[right][wrong] = mistakes[right, wrong] + typos[right, wrong] ** 0.5 / 2
    return {right: _options(wrong) for right, wrong in weights.items()}
