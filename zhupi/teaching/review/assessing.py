"""From essays to the feedback on them, through models that may run anywhere."""

from collections.abc import Callable, Generator, Iterable, Sequence
from contextlib import closing
from dataclasses import replace
from typing import NamedTuple

from zhupi.complexity.records import Rating
from zhupi.gec.correct.unwrapping import Unwrapped
from zhupi.gec.feedback.explanations import Language
from zhupi.gec.feedback.notes import notes
from zhupi.gec.records import Correction, Edit, apply_edits
from zhupi.progress import Progress
from zhupi.teaching.essay import Essay, Failure, Feedback

CORRECTING = "Correcting"
RATING = "Rating words"


class Models(NamedTuple):
    """The two models of a review. Each takes texts, and yields a result for each in order."""

    correct: Callable[[Iterable[str]], Generator[Correction, None, None]]
    rate: Callable[[Iterable[str]], Generator[Rating, None, None]]


class Reviewed(NamedTuple):
    """The feedback on each essay, and the files that could not be reviewed."""

    feedbacks: list[Feedback]
    failures: list[Failure]


def assess(
    essays: Sequence[Essay], models: Models, language: Language, protected: Sequence[str], progress: Progress
) -> Reviewed:
    """Corrects the essays, explains the edits in `language`, and rates the words of the corrected texts.

    The `protected` terms are never listed as hard words. An essay on which the corrector fails is a failure,
    since it would otherwise pass for faultless.
    """
    failures = []
    answered = []
    edits = []
    skipped = []
    feedbacks = list[Feedback]()
    progress(CORRECTING, 0, len(essays))
    with closing(models.correct(essay.prose for essay in essays)) as corrections:
        for essay, correction in zip(essays, corrections, strict=True):
            if correction.error:
                failures.append(Failure(essay.name, essay.path, correction.error, "unanswered"))
            else:
                answered.append(essay)
                edits.append(list(filter(essay.allows, correction.edits)))
                skipped.append(correction.skipped)
            progress(CORRECTING, len(answered) + len(failures), len(essays))
    essays = answered
    corrected = list(map(_corrected, essays, edits))
    progress(RATING, 0, len(essays))
    with closing(models.rate(each.text for each in corrected)) as ratings:
        for essay, own, other, read, rated in zip(essays, edits, skipped, corrected, ratings, strict=True):
            found = notes(essay.text, own, language, essay.editable)
            feedback = Feedback.of(essay, found, _placed(rated, read), protected)
            feedbacks.append(replace(feedback, skipped_as=other))
            progress(RATING, len(feedbacks), len(essays))
    return Reviewed(feedbacks, failures)


def _corrected(essay: Essay, edits: Sequence[Edit]) -> Unwrapped:
    """The prose keeps its type, which says how its lines run on."""
    return Unwrapped(type(essay.prose)(apply_edits(essay.prose, edits)))


def _placed(rating: Rating, read: Unwrapped) -> Rating:
    """A word that a line break cuts in two has no room for its reading, and is left out."""
    spans = ((word, read.place(word.start, word.end)) for word in rating.words)
    return replace(rating, words=[replace(word, start=span[0], end=span[1]) for word, span in spans if span])
