"""A review from start to finish: read, correct, rate, write."""

import logging
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from zhupi import __version__
from zhupi.complexity.records import Passage, Rating
from zhupi.errors import InputError
from zhupi.formats.text import check_encoding
from zhupi.formats.values import without_bad_bytes
from zhupi.gec.corrector import CorrectStage, skipped_as
from zhupi.gec.feedback.notes import notes
from zhupi.gec.languages import skipped_warning
from zhupi.gec.records import Edit, Text, apply_edits
from zhupi.gec.spec import CORRECT, read_terms
from zhupi.gec.unwrapping import Unwrapped
from zhupi.pipeline.engines import Engine
from zhupi.progress import Progress, silent
from zhupi.review.documents import read_essay
from zhupi.review.essay import Essay, Failure, Feedback
from zhupi.review.finding import find_essays
from zhupi.review.folder import check_folder, write_manifest
from zhupi.review.marked import write_marked
from zhupi.review.pages import Pages
from zhupi.review.settings import ReviewSettings
from zhupi.review.summary import write_tables
from zhupi.steps.overwriting import refuse_replacing
from zhupi.storage.atomic import replacing

log = logging.getLogger(__name__)

SUMMARY_PAGE = "summary.html"


class Outcome(NamedTuple):
    """The feedback on each essay, and the files that could not be reviewed."""

    feedbacks: list[Feedback]
    failures: list[Failure]


def review(settings: ReviewSettings, engine: Engine, progress: Progress = silent) -> Outcome:
    """Reviews essays into the folder `settings.output`, which appears whole or not at all.

    Returns:
        The feedback on each essay, and the files that could not be reviewed.

    Raises:
        ZhupiError: If there is no essay, the folder may not be replaced, or a model cannot be loaded.
    """
    files = find_essays(settings.inputs)
    refuse_replacing(settings.output, [settings.protect, settings.model, settings.rater])
    check_folder(settings.output, files.values(), settings.overwrite)
    check_encoding(settings.encoding)
    outcome, pages = Outcome([], []), Pages(settings.language, settings.is_measured)
    feedbacks = _assess(list(_read(files, settings, outcome.failures)), settings, engine, progress)
    with replacing(Path(settings.output)) as folder:
        (essays := folder / "essays").mkdir(parents=True)
        for done, feedback in enumerate(feedbacks):
            progress("Writing", done, len(feedbacks))
            essay, document = feedback.essay, essays / f"{feedback.essay.name}.docx"
            try:
                write_marked(feedback, settings.language, document, settings.max_characters)
            except InputError as error:
                document.unlink(missing_ok=True)
                outcome.failures.append(Failure.logged(essay.name, essay.path, error))
                continue
            pages.write_essay(essays / f"{essay.name}.html", feedback)
            outcome.feedbacks.append(feedback)
        pages.write_summary(folder / SUMMARY_PAGE, *outcome)
        write_tables(folder, *outcome, settings.language)
        used = {"model": without_bad_bytes(settings.model), "min_confidence": settings.min_confidence}
        write_manifest(folder, {"zhupi": __version__, **used})
        # The work took a while, and somebody may have saved a file there meanwhile.
        check_folder(settings.output, files.values(), settings.overwrite)
    return outcome


def _read(files: Mapping[str, Path], settings: ReviewSettings, failures: list[Failure]) -> Iterator[Essay]:
    for name, path in files.items():
        try:
            yield read_essay(name, path, settings.encoding, settings.max_characters)
        except InputError as error:
            failures.append(Failure.logged(name, path, error))


def _assess(
    essays: Sequence[Essay], settings: ReviewSettings, engine: Engine, progress: Progress
) -> list[Feedback]:
    protected = read_terms(settings.protect, settings.encoding) if settings.protect else []
    correcting = CorrectStage.describe(settings.corrector_settings, protected).chain.stages
    rating = settings.rater_settings.chain().stages
    variety = None if settings.variety == "auto" else settings.variety
    is_large = sum(len(essay.text) for essay in essays) >= CORRECT.ray_from_characters
    edits, feedbacks, skipped = [], [], Counter[str]()
    with engine.runner(is_large, device=settings.device) as run:
        progress("Correcting", 0, len(essays))
        with closing(run(correcting, (Text(essay.prose) for essay in essays))) as corrections:
            for essay, correction in zip(essays, corrections, strict=True):
                edits.append(list(filter(essay.allows, correction.edits)))
                skipped.update(filter(None, [skipped_as(correction)]))
                progress("Correcting", len(edits), len(essays))
        if skipped and not settings.any_language:
            log.warning(skipped_warning(skipped, "--any-language", "essay"))
        corrected = list(map(_corrected, essays, edits))
        progress("Rating words", 0, len(essays))
        with closing(run(rating, (Passage(each.text, variety=variety) for each in corrected))) as ratings:
            for essay, own, read, rated in zip(essays, edits, corrected, ratings, strict=True):
                found = notes(essay.text, own, settings.language, essay.editable)
                feedbacks.append(Feedback.of(essay, found, _placed(rated, read), protected))
                progress("Rating words", len(feedbacks), len(essays))
    return feedbacks


def _corrected(essay: Essay, edits: Sequence[Edit]) -> Unwrapped:
    """The prose keeps its type, which says how its lines run on."""
    return Unwrapped(type(essay.prose)(apply_edits(essay.prose, edits)))


def _placed(rating: Rating, read: Unwrapped) -> Rating:
    """A word that a line break cuts in two has no room for its reading, and is left out."""
    spans = ((word, read.place(word.start, word.end)) for word in rating.words)
    return replace(rating, words=[replace(word, start=span[0], end=span[1]) for word, span in spans if span])
