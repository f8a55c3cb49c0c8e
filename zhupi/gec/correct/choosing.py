"""A tagger's edits to sentences, as its scorer decides them."""

from collections.abc import Sequence

from zhupi.chinese.alike import are_alike
from zhupi.gec.correct.candidates import Candidate, Read, deletes_copies, find_candidates, is_weighed
from zhupi.gec.correct.edits import Group, span
from zhupi.gec.correct.features import features_of
from zhupi.gec.correct.guards import changes_a_fact
from zhupi.gec.correct.protect import ProtectedTerms
from zhupi.gec.correct.reading import Reading, Sentence
from zhupi.gec.correct.scorer import Scorer
from zhupi.gec.settings import Decoding


def scored_groups(
    read: Read, scorer: Scorer, decoding: Decoding, sentences: Sequence[Sentence], spelling_only: bool
) -> list[list[Group]]:
    """Returns the changes to each sentence's tokens that the scorer accepts, with its probabilities.

    A change that a check of the corrected sentence would undo is withdrawn.
    """

    def decide(given: Sequence[Sentence]) -> list[list[Candidate]]:
        decided = []
        for sentence, found in zip(given, find_candidates(given, read, decoding.rounds), strict=True):
            plain = sentence.plain
            allowed = [each for each in found if not spelling_only or _is_spelling(each.group, plain)]
            features = [features_of(each, found, plain) for each in allowed]
            probabilities = scorer(features, [each.gist for each in allowed]) if allowed else []
            probabilities = [_trusted(each, p, plain) for each, p in zip(allowed, probabilities, strict=True)]
            decided.append(chosen(plain, allowed, probabilities, decoding.min_confidence))
        return decided

    decided = decide(sentences)
    again = [
        (index, corrected)
        for index, (sentence, own) in enumerate(zip(sentences, decided, strict=True))
        if any(_may_be_undone(each, sentence.plain) for each in own)
        for corrected in _corrected(sentence, own)
    ]
    for (index, corrected), seconds in zip(again, decide([each for _, each in again]), strict=True):
        undone = {_wording(each, corrected.plain)[::-1] for each in seconds}
        plain = sentences[index].plain
        decided[index] = [each for each in decided[index] if _wording(each, plain) not in undone]
    return [[each.group for each in own] for own in decided]


def chosen(
    plain: str, candidates: Sequence[Candidate], probabilities: Sequence[float], least: float
) -> list[Candidate]:
    """Returns a sentence's likeliest candidates that are no rivals, in order, each with its probability."""
    taken: list[Candidate] = []
    for probability, candidate in sorted(zip(probabilities, candidates, strict=True), key=lambda p: -p[0]):
        if round(probability, 4) < least:
            break
        # The rounds have read their own edits together, so those are no rivals.
        others = (each for each in taken if not (candidate.was_tried and each.was_tried))
        if not any(map(candidate.is_near, others)) and not changes_a_fact(candidate.group, plain):
            group = [change._replace(confidence=probability) for change in candidate.group]
            taken.append(candidate._replace(group=group))
    return sorted(taken, key=lambda each: each.group[0])


def _trusted(candidate: Candidate, probability: float, plain: str) -> float:
    """The corpora have too few tripled characters for a scorer to learn, so the tagger's word holds."""
    if deletes_copies(candidate.group, plain):
        return max(probability, candidate.group[0].confidence)
    return probability


def _is_spelling(group: Group, plain: str) -> bool:
    (start, end, new, _), *others = group
    old = plain[start:end]
    return not others and len(old) == len(new) and all(map(are_alike, old, new))


def _wording(candidate: Candidate, plain: str) -> tuple[str, str]:
    """What the candidate replaces, and what it writes."""
    start, end, new, _ = span(candidate.group, plain)
    return plain[start:end], new


def _may_be_undone(candidate: Candidate, plain: str) -> bool:
    """Whether the tagger has thought of going back. Where it has not read the edit, only spellings waver."""
    draft, _, after = candidate.trial
    if after is None or not candidate.was_tried:
        return _is_spelling(candidate.group, plain)
    near = draft.positions_near(span(candidate.group, plain))
    old, _ = _wording(candidate, plain)
    return any(
        option.written == old[:1] and option.position in near and is_weighed(option, draft.state)
        for option in after.options
    )


def _corrected(sentence: Sentence, candidates: Sequence[Candidate]) -> list[Sentence]:
    text = sentence.row.view[sentence.start : sentence.end]
    for change in sorted((change for each in candidates for change in each.group), reverse=True):
        start, end = (offset - sentence.start for offset in sentence.place(change))
        text = text[:start] + change.replacement + text[end:]
    return Reading(text, ProtectedTerms(()), masked=text).sentences()
