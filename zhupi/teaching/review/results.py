"""The files that a review writes."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from zhupi import __version__
from zhupi.errors import InputError
from zhupi.formats.values import without_bad_bytes
from zhupi.progress import Progress
from zhupi.teaching.essay import Failure, Feedback
from zhupi.teaching.folder import write_manifest
from zhupi.teaching.review.assessing import Reviewed
from zhupi.teaching.review.marked import write_marked
from zhupi.teaching.review.pages import Pages
from zhupi.teaching.review.settings import ReviewOptions
from zhupi.teaching.review.summary import write_tables

SUMMARY_PAGE = "summary.html"
WRITING = "Writing"


def write_results(
    folder: Path,
    assessed: Reviewed,
    options: ReviewOptions,
    progress: Progress,
    shown_as: Mapping[Path, Path] | None = None,
) -> Reviewed:
    """Writes each essay's DOCX and page, the summary, its tables and the manifest.

    Args:
        folder: A folder that is empty or does not exist yet.
        assessed: What there is to write.
        options: Those that the essays were assessed with.
        progress: It is told of each essay.
        shown_as: For a file that is a temporary copy, the path that the teacher knows it by.

    Returns:
        What was written. An essay whose DOCX could not be written has moved to the end of the failures.
    """
    essays = folder / "essays"
    essays.mkdir(parents=True)
    pages = Pages(options.language, options.is_measured)
    written = []
    failed = list(assessed.failures)
    for done, feedback in enumerate(assessed.feedbacks):
        progress(WRITING, done, len(assessed.feedbacks))
        essay = feedback.essay
        document = essays / f"{essay.name}.docx"
        try:
            write_marked(feedback, options.language, document, options.max_characters)
        except InputError as error:
            document.unlink(missing_ok=True)
            failed.append(Failure.of(essay.name, essay.path, error))
            continue
        pages.write_essays(essays / f"{essay.name}.html", [feedback])
        written.append(feedback)
    outcome = _renamed(written, failed, shown_as) if shown_as else Reviewed(written, failed)
    pages.write_summary(folder / SUMMARY_PAGE, *outcome)
    write_tables(folder, *outcome, options.language)
    used = {"model": without_bad_bytes(options.model), "min_confidence": options.min_confidence}
    write_manifest(folder, {"zhupi": __version__, **used})
    return outcome


def _renamed(
    feedbacks: Sequence[Feedback], failures: Sequence[Failure], paths: Mapping[Path, Path]
) -> Reviewed:
    return Reviewed(
        [replace(one, essay=replace(one.essay, path=paths[one.essay.path])) for one in feedbacks],
        [replace(one, path=paths[one.path]) for one in failures],
    )
