"""Making errors in a correct sentence: by rule, as a typist does, or where a picker expects them."""

import re
from bisect import bisect
from collections.abc import Callable, Iterable, Mapping
from itertools import accumulate, pairwise
from random import Random

from zhupi.chinese.text import BMP_HANZI
from zhupi.gec.data.synthetic import picks
from zhupi.gec.data.synthetic.confusions import Confusions, Table, draw, phrases_in, whole_words
from zhupi.gec.data.synthetic.sentences import CutSentence, is_all_hanzi, is_editable
from zhupi.gec.data.synthetic.settings import ErrorWeights
from zhupi.gec.model.tags import APPEND, tagged_edits

Error = tuple[int, int, str | None]
"""A span of the correct sentence, and what takes its place. That is None if the error does not fit."""

_TYPING = ErrorWeights(
    seen=1,
    similar_word=0,
    synonym=0,
    homophone=12,
    sound=8,
    shape=2,
    dropped=2,
    inserted=1,
    doubled=1,
    moved=1,
)
_TRIES_FOR_AN_ERROR = 3
_MIN_TRIES = 10
_TITLE = re.compile(f"(?<=[《“])[{BMP_HANZI}]{{4,16}}(?=[》”])")
_CLAUSE = re.compile(f"(?:^|(?<=[，；：、]))[{BMP_HANZI}]{{4,16}}(?=[，。；：、])")


class Noise:
    """Makes errors from the tables in `confusions`, with each kind as often as `weights` says.

    Every choice comes from `random`, so seeding it fixes a sentence's errors. The methods take a correct
    `text`, and its word boundaries as `cuts`.
    """

    def __init__(self, confusions: Confusions, weights: ErrorWeights, random: Random) -> None:
        self._tables = confusions
        self._random = random
        self._chance = random.random
        self._rewordings: dict[str, Callable[[str], str | None]] = {
            "seen": self._seen,
            "similar_word": lambda word: self._rival(confusions.similar_words, word),
            "synonym": lambda word: self._rival(confusions.synonyms, word),
            "homophone": lambda word: self._rival(confusions.homophones, word),
            "sound": self._like_sounding,
            "shape": lambda word: self._misspelt(word, confusions.shapes),
        }
        self._others = {
            "dropped": self._dropped,
            "inserted": self._inserted,
            "doubled": self._doubled,
            "moved": self._moved,
        }
        given = weights.model_dump()
        self._kinds = _kinds(given)
        self._typing_kinds = _kinds(_TYPING.model_dump())
        self._unseen_kinds = _kinds({kind: given[kind] for kind in self._rewordings if kind != "seen"})

    def error_count(self, text: str, per_hundred: float) -> int:
        """Return how many errors to make in `text`: at least one, at about `per_hundred` characters.

        Writers differ, so each sentence has a rate of its own around that mean.
        """
        return max(int(len(text) * per_hundred / 100 * (0.2 + 1.6 * self._chance()) + self._chance()), 1)

    def by_rule(self, text: str, cuts: bytes, count: int) -> str:
        """Return `text` with up to `count` errors at random words."""
        return _spoilt(text, count, lambda: self.error(draw(self._kinds, self._random), text, cuts))

    def in_proportion(self, text: str, cuts: bytes, count: int) -> str:
        """Return `text` with up to `count` errors, each at a word that its kind fits.

        `by_rule` draws another kind where one does not fit, so small tables would seldom be used. Here
        the kind `seen` repeats a real mistake in its context, from the table of `phrases`.
        """

        def propose() -> Error:
            kind = draw(self._kinds, self._random)
            if kind == "seen":
                return self._seen_phrase(text)
            for index in self._random.sample(range(len(cuts) - 1), len(cuts) - 1):
                error = self._error_at(kind, text, cuts, index)
                if _fits(error, text):
                    break
            return error

        return _spoilt(text, count, propose)

    def with_typo(self, text: str, cuts: bytes) -> str:
        """Return `text` with one typing error, or unchanged if none fits."""
        return _spoilt(text, 1, lambda: self.error(draw(self._typing_kinds, self._random), text, cuts))

    def as_picked(self, sentence: CutSentence, count: int) -> str:
        """Return a marked sentence's target with up to `count` of the errors that the picker found likely."""
        return _spoilt(sentence.target, count, lambda: self._picked(sentence))

    def half_corrected(self, source: str, target: str) -> str:
        """Return `source` with most of one round's edits towards `target` made, as a later round reads it."""
        made = (edit for edit in tagged_edits(source, target) if self._chance() < 0.7)
        return _apply(source, ((place - (kind != APPEND), place, token) for place, kind, token in made))

    def fragment(self, text: str, cuts: bytes) -> tuple[str, bytes]:
        """Return a quoted title or else a clause of `text`, with no final mark, and its word boundaries.

        A text with neither is returned whole.
        """
        found = list(_TITLE.finditer(text)) or list(_CLAUSE.finditer(text))
        if not found:
            return text, cuts
        start, end = found[self._below(len(found))].span()
        return text[start:end], bytes(cut - start for cut in cuts if start <= cut <= end)

    def error(self, kind: str, text: str, cuts: bytes) -> Error:
        """Return an error at a random word. `kind` is one of the fields of `ErrorWeights`."""
        return self._error_at(kind, text, cuts, self._below(len(cuts) - 1))

    def _error_at(self, kind: str, text: str, cuts: bytes, index: int) -> Error:
        if kind in self._others:
            return self._others[kind](text, cuts, index)
        start, end = cuts[index : index + 2]
        return start, end, self._rewordings[kind](text[start:end])

    def _picked(self, sentence: CutSentence) -> Error:
        text = sentence.target
        cuts = sentence.cuts
        size = picks.PICK.size
        offset = size * self._below(len(sentence.picks) // size)
        head, position, label = picks.PICK.unpack_from(sentence.picks, offset)
        start = max(position - 1, 0)
        index = bisect(cuts, start) - 1
        if head == picks.INSERTION:
            if label >= picks.LISTED:
                return position, position, self._tables.listed[label - picks.LISTED]
            is_doubled = label == picks.DOUBLED
            added = text[start:position] if is_doubled else self._redundant(text[cuts[index] : position])
            return position, position, added
        if label >= picks.MOVE:
            before, after = divmod(label - picks.MOVE, picks.MAX_MOVED)
            return _exchanged(text, cuts, index, before + 1, after + 1)
        if label == picks.REVERSED:
            return _reversed(text, start)
        if label < picks.CHANGE:
            end = start + label - picks.DROP + 1
            return start, end, "" if end == start + 1 or (start in cuts and end in cuts) else None
        start, end = whole_words(cuts, start, min(start + label - picks.CHANGE + 1, len(text)))
        if text[start:end] not in self._tables.seen_words:
            end = cuts[index + 1]
        return start, end, self._reworded(text[start:end])

    def _reworded(self, word: str) -> str | None:
        wrong = self._seen(word)
        for _ in range(_TRIES_FOR_AN_ERROR if self._unseen_kinds[0] else 0):
            wrong = wrong or self._rewordings[draw(self._unseen_kinds, self._random)](word)
        return wrong

    def _seen(self, word: str) -> str | None:
        """A form that real writers used. A word that they seldom got wrong is often passed over."""
        options = self._tables.seen_words.get(word)
        if options and self._chance() * (options[1][-1] + 2) < options[1][-1]:
            return draw(options, self._random)
        return None

    def _seen_phrase(self, text: str) -> Error:
        phrases = self._tables.phrases
        found = [(start, right) for start, right in phrases_in(text) if right in phrases]
        if not found:
            return 0, 0, None
        rates = [phrases[right][1][-1] for _, right in found]
        start, right = self._random.choices(found, rates)[0]
        return start, start + len(right), draw(phrases[right], self._random)

    def _like_sounding(self, word: str) -> str | None:
        seen = self._misspelt(word, self._tables.seen_characters) if self._chance() < 0.35 else None
        return seen or self._misspelt(word, self._tables.sounds)

    def _misspelt(self, word: str, table: Table) -> str | None:
        place = self._below(len(word))
        wrong = self._rival(table, word[place])
        return wrong and word[:place] + wrong + word[place + 1 :]

    def _dropped(self, text: str, cuts: bytes, index: int) -> Error:
        """Half of a word, or a whole word of those that real writers leave out."""
        start, end = cuts[index : index + 2]
        if end - start > 1 and self._chance() < 0.4:
            start += self._below(end - start)
            return start, start + 1, ""
        weight = self._tables.dropped.get
        totals = list(accumulate([weight(text[a:b], 0.1) for a, b in pairwise(cuts)]))
        index = bisect(totals, self._chance() * totals[-1])
        return cuts[index], cuts[index + 1], ""

    def _inserted(self, text: str, cuts: bytes, index: int) -> Error:
        start, end = cuts[index : index + 2]
        if self._chance() < 0.15:
            return end, end, self._redundant(text[start:end])
        return start, start, draw(self._tables.inserted, self._random)

    def _redundant(self, word: str) -> str:
        return self._rival(self._tables.synonyms, word) or draw(self._tables.inserted, self._random)

    def _doubled(self, text: str, cuts: bytes, index: int) -> Error:
        start, end = cuts[index : index + 2]
        return end, end, text[start if self._chance() < 0.5 else end - 1 : end]

    def _moved(self, text: str, cuts: bytes, index: int) -> Error:
        if cuts[index + 1] - cuts[index] > 1 and self._chance() < 0.2:
            return _reversed(text, cuts[index])
        return _exchanged(text, cuts, index, (1, 1, 1, 2, 3)[self._below(5)], (1, 1, 2, 3)[self._below(4)])

    def _rival(self, table: Table, right: str) -> str | None:
        options = table.get(right)
        return draw(options, self._random) if options else None

    def _below(self, limit: int) -> int:
        """Several times as quick as `randrange`."""
        return int(self._chance() * limit)


def _kinds(weights: Mapping[str, float]) -> tuple[list[str], list[float]]:
    kinds = [kind for kind, weight in weights.items() if weight]
    return kinds, list(accumulate(weights[kind] for kind in kinds))


def _exchanged(text: str, cuts: bytes, index: int, before: int, after: int) -> Error:
    """From word `index` on, a phrase of `before` words changes places with the next `after` words."""
    if index + before + after >= len(cuts):
        return 0, 0, None
    start = cuts[index]
    middle = cuts[index + before]
    end = cuts[index + before + after]
    return start, end, text[middle:end] + text[start:middle] if is_all_hanzi(text, start, end) else None


def _reversed(text: str, start: int) -> Error:
    both = text[start : start + 2]
    return start, start + len(both), both[::-1] if is_all_hanzi(both) else None


def _fits(error: Error, text: str) -> bool:
    start, end, wrong = error
    return wrong is not None and wrong != text[start:end] and is_editable(text[start:end] + wrong) is not None


def _spoilt(text: str, count: int, propose: Callable[[], Error]) -> str:
    """The text with up to `count` proposed errors, none of which touches another or a locked token."""
    errors: list[tuple[int, int, str]] = []
    for _ in range(max(_TRIES_FOR_AN_ERROR * count, _MIN_TRIES)):
        start, end, wrong = error = propose()
        if wrong is None or not _fits(error, text):
            continue
        if all(end < other_start or other_end < start for other_start, other_end, _ in errors):
            errors.append((start, end, wrong))
            if len(errors) == count:
                break
    return _apply(text, errors) or text


def _apply(text: str, changes: Iterable[tuple[int, int, str]]) -> str:
    for start, end, replacement in sorted(changes, reverse=True):
        text = text[:start] + replacement + text[end:]
    return text
