"""Making errors in clean text."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from random import Random

from zhupi.chinese.mandarin import _tokenizer as jieba_tokenizer
from zhupi.chinese.text import is_hanzi
from zhupi.gec.data.prepare.clean import Pair
from zhupi.gec.data.prepare.mistakes import Mistakes, spans
from zhupi.gec.data.prepare.settings import Synthetic
from zhupi.gec.model.tags import differences

FUNCTION_WORDS = frozenset("的地得了着过是在有也都就才还又很把被给对向从跟和与为而会能要到上中里个这那所之等")
# Initials and finals that speakers of many backgrounds run together.
_MERGERS = [("zh", "z"), ("ch", "c"), ("sh", "s"), ("ng", "n")]
_MAX_COPIES, _MAX_ERRORS_PER_HUNDRED = 10, 20

_Error = tuple[int, int, str]
"""A span of the clean sentence, and what takes its place."""
_Word = tuple[str, int, int]


def fitted(settings: Synthetic, sample: Sequence[Pair], sentences: int) -> Synthetic:
    """Return `settings` with `min_rows` and `like_pairs` applied to a `sample` of a corpus's `sentences`."""
    copies = max(settings.copies, min(settings.min_rows / sentences, _MAX_COPIES))
    wrong = [pair for pair in sample if pair.source != pair.target] if settings.like_pairs else []
    if not wrong:
        return settings.updated("", copies=copies)
    kinds = Counter(kind for pair in wrong for kind in _kinds_in(pair))
    rate = min(100 * kinds.total() / sum(len(pair.target) for pair in wrong), _MAX_ERRORS_PER_HUNDRED)
    # Half of the errors repeat a real mistake, and the others are new ones of the same kinds.
    weights = {kind: kinds[kind] / kinds.total() for kind in ("sound", "drop", "double", "swap")}
    return settings.updated("", copies=copies, errors_per_hundred=rate, learned=1, **weights)


def _kinds_in(pair: Pair) -> Iterator[str]:
    """For each error in the pair, the kind of synthetic error that is most like it."""
    changes = [(pair.source[a:b], pair.target[c:d]) for a, b, c, d in differences(pair.source, pair.target)]
    for wrong, right in changes:
        if wrong and right:
            yield from ["sound"] * min(len(wrong), len(right))
        elif (right, wrong) in changes:
            # A move shows as a removal and an insertion.
            yield from ["swap"] * bool(wrong)
        else:
            yield "double" if wrong else "drop"


def _common_hanzi() -> str:
    """The 3,755 characters of GB 2312's first level."""
    codes = (bytes([row, cell]) for row in range(0xB0, 0xD8) for cell in range(0xA1, 0xFF))
    return "".join(filter(is_hanzi, (code.decode("gb2312", "ignore") or " " for code in codes)))


class Corrupter:
    """Makes errors in correct text, at the rates in `settings`, in part by imitating real `mistakes`."""

    def __init__(self, settings: Synthetic, mistakes: Mistakes) -> None:
        self._segmenter = jieba_tokenizer()
        self._settings = settings
        self._mistakes = mistakes
        # A few hundred pairs hold too few characters for most to have a homophone among them.
        self._counts = (
            dict.fromkeys(_common_hanzi() if settings.like_pairs else "", 1) | mistakes.hanzi_counts
        )
        self._sounds = {char: sound_of(char) for char in self._counts}
        self._total_rates = {right: sum(rate for _, rate in wrong) for right, wrong in mistakes.rates.items()}
        self._homophones = defaultdict(list)
        for char, sound in self._sounds.items():
            self._homophones[sound].append(char)

    def corrupt(self, text: str, random: Random) -> str:
        """Return `text` with errors drawn by `random`, or unchanged if none fits."""
        settings = self._settings
        kinds: dict[Callable[[str, list[_Word], Random], _Error | None], float] = {
            self._learned: settings.learned,
            self._like_sounding: settings.sound,
            self._dropped: settings.drop,
            self._doubled: settings.double,
            self._swapped: settings.swap,
        }
        words = [word for word in self._segmenter.tokenize(text, HMM=False) if all(map(is_hanzi, word[0]))]
        wanted = max(sum(random.random() < settings.errors_per_hundred / 100 for _ in text), 1)
        errors: list[_Error] = []
        for kind in random.choices(list(kinds), list(kinds.values()), k=4 * wanted if words else 0):
            error = kind(text, words, random)
            if error and all(error[1] < start or end < error[0] for start, end, _ in errors):
                errors.append(error)
            if len(errors) == wanted:
                break
        for start, end, replacement in sorted(errors, reverse=True):
            text = text[:start] + replacement + text[end:]
        return text

    def _learned(self, text: str, words: list[_Word], random: Random) -> _Error | None:
        rates = self._mistakes.rates
        candidates = [(start, right) for start, right in spans(text) if right in rates]
        if not candidates:
            return None
        ((start, right),) = random.choices(candidates, [self._total_rates[right] for _, right in candidates])
        ((wrong, _),) = random.choices(rates[right], [rate for _, rate in rates[right]])
        return start, start + len(right), wrong

    def _like_sounding(self, text: str, words: list[_Word], random: Random) -> _Error | None:
        _, start, end = random.choice(words)
        place = random.randrange(start, end)
        others = [
            char
            for char in self._homophones.get(self._sounds.get(text[place], ""), ())
            if char != text[place]
        ]
        if not others:
            return None
        # Writers reach for the characters that they know.
        return (
            place,
            place + 1,
            random.choices(others, [self._counts[c] ** 0.7 for c in others])[0],
        )

    def _dropped(self, text: str, words: list[_Word], random: Random) -> _Error | None:
        word = _function_word(words, random)
        return word and (word[1], word[2], "")

    def _doubled(self, text: str, words: list[_Word], random: Random) -> _Error | None:
        word = _function_word(words, random) if random.random() < 0.5 else random.choice(words)
        if not word:
            return None
        place = random.randrange(word[1], word[2])
        return place, place + 1, text[place] * 2

    def _swapped(self, text: str, words: list[_Word], random: Random) -> _Error | None:
        """A word changes places with the one to three words after or before it."""
        index = random.randrange(len(words))
        run = words[index : index + random.choice((2, 2, 3, 4))]
        start, end = run[0][1], run[-1][2]
        if len(run) < 2 or "".join(word for word, _, _ in run) != text[start:end]:
            return None
        cut = random.choice((run[0][2], run[-1][1]))
        return start, end, text[cut:end] + text[start:cut]


def _function_word(words: list[_Word], random: Random) -> _Word | None:
    found = [word for word in words if word[0] in FUNCTION_WORDS]
    return random.choice(found) if found else None


def sound_of(text: str) -> str:
    """Return the pinyin of `text` without tones, with zh, ch, sh and ng merged into z, c, s and n."""
    from pypinyin import lazy_pinyin

    sound = " ".join(lazy_pinyin(text))
    for spelling, merged in _MERGERS:
        sound = sound.replace(spelling, merged)
    return sound
