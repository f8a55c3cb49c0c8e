"""The edits that a scorer chooses among: those that the rounds of tagging make, and the tags passed over."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from numpy.typing import NDArray

from zhupi.chinese import lexicon
from zhupi.chinese.alike import are_alike
from zhupi.gec.correct.edits import Group, grouped
from zhupi.gec.correct.evidence import Evidence, Option
from zhupi.gec.correct.guards import completed, is_out_of_bounds
from zhupi.gec.correct.reading import Sentence
from zhupi.gec.correct.refine import HINT_FROM, Change, Draft, Prediction, Proposal, refine
from zhupi.gec.settings import Decoding

Tokens = tuple[str, ...]
Read = Callable[[Sequence[Tokens]], list[Evidence]]

_TRIED_FROM = 0.3
"""A tag this likely is applied, and its sentence is read again."""
_ALIKE_TRIED_FROM = 0.1
"""Few characters are like the one that was typed, so a far lower probability is worth acting on."""
_WEIGHED_FROM = 0.1
_ALIKE_WEIGHED_FROM = 0.02


class Trial(NamedTuple):
    """A draft after its rounds, with the tagger's readings of it."""

    draft: Draft
    before: Evidence
    after: Evidence | None
    """None if the rounds changed nothing, or ran out before the last change was read."""


class Candidate(NamedTuple):
    """An edit that may be made. Its changes carry the tagger's probabilities."""

    group: Group
    trial: Trial
    was_tried: bool
    """Whether the rounds made it. Otherwise it is a single tag of the first reading."""

    @property
    def gist(self) -> NDArray:
        """That of its sentence as it was written."""
        return self.trial.before.gist

    def is_near(self, other: "Candidate") -> bool:
        """Whether at most one token lies between the two, so that they may be fixes of one error."""
        return (
            self.group[0].start <= other.group[-1].end + 1 and other.group[0].start <= self.group[-1].end + 1
        )


def find_candidates(sentences: Sequence[Sentence], read: Read, rounds: int) -> list[list[Candidate]]:
    """Returns each sentence's candidates, which may overlap."""
    readings: dict[Tokens, Evidence] = {}

    def predict(states: Sequence[Tokens], _: float, /, spelling_only: bool = False) -> list[Prediction]:
        readings.update(zip(states, read(states), strict=True))
        return [_worth_trying(state, readings[state]) for state in states]

    drafts = [sentence.drafts() for sentence in sentences]
    firsts = {draft: draft.state for own in drafts for draft in own}
    refine(list(firsts), predict, Decoding(rounds=rounds, keep_bias=-1))

    def trial(draft: Draft) -> Trial:
        first = firsts[draft]
        return Trial(draft, readings[first], None if draft.state == first else readings.get(draft.state))

    return [
        _candidates(sentence, [trial(draft) for draft in own if readings[firsts[draft]].options])
        for sentence, own in zip(sentences, drafts, strict=True)
    ]


def _worth_trying(state: Tokens, evidence: Evidence) -> Prediction:
    best: dict[int, Option] = {}
    for option in sorted(evidence.options):
        if _reaches(option, state, _TRIED_FROM, _ALIKE_TRIED_FROM):
            best[option.position] = option
    proposals = [
        Proposal(position, 0, written, 0 if appends else probability, written, probability if appends else 0)
        for position, (probability, _, appends, written) in sorted(best.items())
    ]
    hints = [
        (option.position, option.written, option.probability)
        for option in evidence.options
        if option.appends and option.probability >= HINT_FROM
    ]
    return Prediction(1, proposals, hints)


def is_weighed(option: Option, tokens: Sequence[str]) -> bool:
    """Whether a tag for these tokens is likely enough to become a candidate."""
    return _reaches(option, tokens, _WEIGHED_FROM, _ALIKE_WEIGHED_FROM)


def _reaches(option: Option, tokens: Sequence[str], least: float, least_if_alike: float) -> bool:
    if option.probability >= least:
        return True
    if option.appends or option.probability < least_if_alike:
        return False
    return are_alike(tokens[option.position - 1], option.written)


def _candidates(sentence: Sentence, trials: list[Trial]) -> list[Candidate]:
    if not trials:
        return []
    plain = sentence.plain
    drafts = [trial.draft for trial in trials]
    by_result: dict[str, Candidate] = {}
    for trial in trials:
        groups = completed(grouped(trial.draft.changes(), plain), [trial.draft], plain)
        tried = [Candidate(group, trial, True) for group in groups]
        for candidate in (*tried, *_single_tags(sentence, trial, tried)):
            by_result.setdefault(applied(candidate.group, plain), candidate)
    return [each for each in by_result.values() if not is_out_of_bounds(each.group, sentence, drafts)]


def _single_tags(sentence: Sentence, trial: Trial, tried: list[Candidate]) -> Iterator[Candidate]:
    draft = trial.draft
    tokens = sentence.tokens[draft.first :]
    for option in sorted(trial.before.options, reverse=True):
        end = draft.first + option.position
        change = Change(end if option.appends else end - 1, end, option.written, option.probability)
        if is_weighed(option, tokens) and draft.allows(change):
            change = change if option.written else _with_copies(change, sentence.plain, draft)
            candidate = Candidate([change], trial, False)
            # If a later round undid it, so would a second check of the corrected text.
            is_undone = _reaches(option, tokens, _TRIED_FROM, _ALIKE_TRIED_FROM) and not any(
                map(candidate.is_near, tried)
            )
            if not is_undone or change.end - change.start > 1:
                yield candidate


def _with_copies(deletion: Change, plain: str, draft: Draft) -> Change:
    """Of a character that was typed three times, the tagger deletes only one. All but one should go.

    That is so only at the beginning of a word. Elsewhere, as in 啾啾啾, the copies are meant.
    """
    copies = _copies(plain, deletion.start)
    if not copies or not all(draft.allows(Change(at, at + 1, "", 0)) for at in copies):
        return deletion
    return deletion._replace(start=copies.start + 1, end=copies.stop)


def _copies(plain: str, at: int) -> range:
    """The run of the character at an offset, if that is three or more long and begins a word."""
    start = len(plain[:at].rstrip(plain[at]))
    end = len(plain) - len(plain[at:].lstrip(plain[at]))
    begins_word = end < len(plain) and lexicon.frequency(plain[end - 1 : end + 1])
    return range(start, end) if end - start >= 3 and begins_word else range(0)


def deletes_copies(group: Group, plain: str) -> bool:
    """Whether the changes leave one of a character that was typed three times or more.

    Where two of it are a word, as in 姐姐姐夫, the copies may be meant.
    """
    (start, end, new, _), *others = group
    if others or new or end - start < 2 or lexicon.frequency(plain[start : start + 2]):
        return False
    copies = _copies(plain, start)
    return end - start == len(copies) - 1 and end <= copies.stop


def applied(group: Group, plain: str) -> str:
    """Returns a sentence with one group of changes made."""
    for start, end, replacement, _ in reversed(group):
        plain = plain[:start] + replacement + plain[end:]
    return plain
