"""`zhupi review` and `zhupi gloss` for uploaded files, on the served models.

Nothing here is logged, since even a file's name may be a student's.
"""

import io
import zipfile
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from zhupi.complexity.spec import COMPLEXITY
from zhupi.errors import InputError
from zhupi.formats.text import check_encoding, read_clean_lines
from zhupi.formats.values import without_bad_bytes
from zhupi.gec.correct.protect import parse_terms
from zhupi.gec.spec import CORRECT
from zhupi.serve.refusals import Refused
from zhupi.serve.settings import ServerSettings
from zhupi.serve.uploads_forms import (
    MEDIA_TYPES,
    Upload,
    invalid,
    store_files,
    store_list,
)
from zhupi.serve.uploads_job import Job, Product, Step
from zhupi.teaching.documents import read_essays
from zhupi.teaching.essay import Essay, Failure
from zhupi.teaching.finding import named
from zhupi.teaching.gloss.changes import changed
from zhupi.teaching.gloss.handout import Handout
from zhupi.teaching.gloss.handouts import PassageFile, prepared, read_passages, read_word_list
from zhupi.teaching.gloss.make import Glosser, GlossSettings, render
from zhupi.teaching.reasons import REASONS
from zhupi.teaching.review.assessing import CORRECTING, RATING, Models, Reviewed, assess
from zhupi.teaching.review.results import WRITING, write_results
from zhupi.teaching.review.settings import ReviewChoices, ReviewOptions

Read = TypeVar("Read")

_READING = "Reading"
_STEPS = {
    _READING: ("reading", 0.0, 0.05),
    CORRECTING: ("correcting", 0.05, 0.5),
    RATING: ("rating", 0.5, 0.9),
    WRITING: ("writing", 0.9, 1.0),
}
"""Each step's name for clients, and roughly where it begins and ends in the whole."""


def review(settings: ServerSettings, upload: Upload, job: Job, folder: Path) -> Product:
    """Review the uploaded essays, and return the results as a ZIP archive. Raises `Refused`."""
    sent_as = store_files(upload.files, folder / "in")
    reviewed = assessed(settings, upload, job, folder, named(list(sent_as)))
    options = review_options(settings, upload.options)
    feedbacks, failures = write_results(folder / "out", reviewed, options, partial(_report, job), sent_as)
    facts = {
        "essays": [
            {"name": one.essay.name, "caveats": [trouble(one.essay.path, *why) for why in one.caveats]}
            for one in feedbacks
        ],
        "suggestions": sum(len(one.notes) for one in feedbacks),
        "failures": [trouble(one.path, one.code, one.reason) for one in failures],
    }
    return Product("feedback.zip", MEDIA_TYPES["zip"], zipped(folder / "out"), facts)


def review_options(settings: ServerSettings, form: ReviewChoices) -> ReviewOptions:
    """Return the options of a review on this server. They do not show where it keeps its model."""
    served = getattr(settings, CORRECT.name)
    model = Path(served.model)
    return ReviewOptions(
        **form.model_dump(include=set(ReviewChoices.model_fields)),
        model=model.name if model.exists() else served.model,
        precision=served.precision,
        max_characters=min(served.max_characters, getattr(settings, COMPLEXITY.name).max_characters),
    )


def assessed(
    settings: ServerSettings, upload: Upload, job: Job, folder: Path, files: Mapping[str, Path]
) -> Reviewed:
    """Read the named `files`, and have the served models assess them. Raises `Refused`."""
    form = upload.options
    protected = parse_terms(_word_list(upload, "protect", folder, read_clean_lines))
    correcting = form.correcting | {"protect": protected}
    reading = read_essays(files, form.encoding, review_options(settings, form).max_characters)
    read = list(within_limit(reading, len(files), lambda essay: essay.text, settings, job))
    models = Models(
        lambda texts: (answer.result for answer in job.answers(CORRECT, texts, correcting)),
        lambda texts: job.results(COMPLEXITY, texts, {"variety": form.variety}),
    )
    essays = [one for one in read if isinstance(one, Essay)]
    protected = [*getattr(settings, CORRECT.name).protect, *protected]
    feedbacks, unanswered = assess(essays, models, form.language, protected, partial(_report, job))
    return Reviewed(feedbacks, [one for one in read if isinstance(one, Failure)] + unanswered)


def gloss(settings: ServerSettings, upload: Upload, job: Job, folder: Path) -> Product:
    """Return the handout of the uploaded passages, with no content if none can be used. Raises `Refused`."""
    form = upload.options
    limit = getattr(settings, COMPLEXITY.name).max_characters
    known = _word_list(upload, "known", folder, partial(read_word_list, max_characters=limit))
    try:
        given = form.model_dump(include={"level", "standard", "variety", "language"})
        served = {"max_characters": limit, "sense_model": settings.sense_model, "device": "cpu"}
        wanted = GlossSettings.parse(given | served | {"known": known}, "")
    except InputError as error:
        raise invalid("level", error) from None

    def rate(text: str) -> Any:
        if COMPLEXITY not in settings.served():
            raise InputError(
                "is Cantonese, which needs the task `complexity`; start the server with it", code="no_rater"
            )
        return next(job.results(COMPLEXITY, [text], {"variety": "cantonese"}))

    sent_as = store_files(upload.files, folder / "in")
    glosser = Glosser(wanted, rate)
    reading = read_passages(named(list(sent_as)), form.encoding, limit)
    read = list(within_limit(reading, len(sent_as), lambda file: file.passage.text, settings, job))
    handouts = []
    passages = []
    failures = []
    for done, one in enumerate(read):
        job.report(Step("writing", done, len(read), _STEPS[_READING][2] + 0.9 * done / len(read)))
        made = prepared(one, glosser)
        if isinstance(made, Handout) and isinstance(one, PassageFile):
            made = changed(made, form.changes or {})
            handouts.append(made)
            caveats = [trouble(sent_as[one.path], *one.unread)] if one.unread else []
            counts = {"new_words": len(made.glossary), "coverage": made.coverage(made.level)}
            entries = [asdict(word) | {"is_name": False} for word in made.glossary]
            entries += [asdict(name) | {"is_name": True} for name in made.names]
            about = {"entries": entries, "lacks_model": made.variety == "mandarin" and glosser.lacks_model}
            passages.append({"name": made.name, **counts, "caveats": caveats, **about})
        elif isinstance(made, Failure):
            failures.append(trouble(sent_as[made.path], made.code, made.reason))
    content = render(handouts, form.format) if handouts else None
    facts = {"passages": passages, "failures": failures}
    return Product(f"handout.{form.format}", MEDIA_TYPES[form.format], content, facts)


def _report(job: Job, label: str, done: int, total: int | None, note: str = "") -> None:
    name, begin, end = _STEPS[label]
    job.report(Step(name, done, total or 0, round(begin + (end - begin) * done / (total or 1), 3)))


def within_limit(
    reading: Iterable[Read], total: int, text_of: Callable[[Any], str], settings: ServerSettings, job: Job
) -> Iterator[Read]:
    """Pass on what is read, and raise `Refused` as soon as all of it together is over the limit."""
    length = 0
    limit = settings.max_upload_characters
    for done, one in enumerate(reading, 1):
        length += 0 if isinstance(one, Failure) else len(text_of(one))
        if length > limit:
            detail = (
                f"files: over the limit of {limit:,} characters in all (max_upload_characters); send fewer"
            )
            raise Refused(413, "too_many_characters", detail, limit=limit)
        _report(job, _READING, done, total)
        yield one


def _word_list(upload: Upload, field: str, folder: Path, read: Callable[..., Iterable[str]]) -> list[str]:
    """Return the lines of the upload's list of words. This also checks the form's encoding."""
    try:
        check_encoding(upload.options.encoding)
    except ValueError:
        raise invalid("encoding", "give the name of an encoding, such as gb18030") from None
    if isinstance(upload.words, str):
        return without_bad_bytes(upload.words).splitlines()
    path = store_list(upload.words, field, folder)
    try:
        return list(read(path, upload.options.encoding))
    except InputError as error:
        raise invalid(field, Failure.of(field, path, error).reason) from None


def trouble(file: Path, code: str, detail: str) -> dict[str, Any]:
    """Return what a client is told of a file that was left out, or was read only in part."""
    return {"file": file.as_posix(), "code": code, "detail": detail, "reason": REASONS[code]._asdict()}


def zipped(folder: Path) -> bytes:
    """Return a folder's files as a ZIP archive."""
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for file in sorted(filter(Path.is_file, folder.rglob("*"))):
            archive.write(file, file.relative_to(folder).as_posix())
    return packed.getvalue()
