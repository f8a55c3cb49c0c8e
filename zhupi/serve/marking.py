"""The two routes of the page's tab for essays. The browser keeps the class, and sends it when needed."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, get_args

from pydantic import TypeAdapter, ValidationError

from zhupi.errors import InputError
from zhupi.formats.arrow import to_dict
from zhupi.gec.feedback.explanations import Language
from zhupi.progress import silent
from zhupi.serve.settings import ServerSettings
from zhupi.serve.uploads_forms import MEDIA_TYPES, Upload, invalid, store_files
from zhupi.serve.uploads_job import Job, Product
from zhupi.serve.uploads_work import assessed, review_options, trouble, within_limit, zipped
from zhupi.teaching.essay import Failure, Feedback
from zhupi.teaching.finding import named
from zhupi.teaching.review.assessing import Reviewed
from zhupi.teaching.review.handback import holds_review, read_decided
from zhupi.teaching.review.marked import write_marked
from zhupi.teaching.review.marking import Marking, nearest_note
from zhupi.teaching.review.pages import Pages
from zhupi.teaching.review.results import write_results
from zhupi.teaching.review.settings import HandbackSettings

_CLASS = TypeAdapter(list[Marking])


def mark(settings: ServerSettings, upload: Upload, job: Job, folder: Path) -> Product:
    """Return each uploaded essay's marking. A DOCX that holds a review gives what was decided in it."""
    limit = review_options(settings, upload.options).max_characters
    sent_as = store_files(upload.files, folder / "in")
    files = named(list(sent_as))
    is_afresh = upload.options.afresh
    decided = {name: path for name, path in files.items() if not is_afresh and holds_review(path, limit)}
    others = {name: path for name, path in files.items() if name not in decided}
    feedbacks, failures = assessed(settings, upload, job, folder, others)
    reading = (_taken_back(name, path, limit) for name, path in decided.items())
    for one in within_limit(reading, len(decided), lambda feedback: feedback.essay.text, settings, job):
        if isinstance(one, Failure):
            failures.append(one)
        else:
            feedbacks.append(one)
    facts = {
        "essays": [_for_page(one, sent_as[one.essay.path], one.essay.name in decided) for one in feedbacks],
        "failures": [trouble(sent_as[one.path], one.code, one.reason) for one in failures],
    }
    return Product("", "", None, facts)


def _taken_back(name: str, path: Path, limit: int) -> Feedback | Failure:
    """The suggestions that were left alone in Word are still to be decided."""
    settings = partial(HandbackSettings, inputs=(), output=name, max_characters=limit)
    try:
        decided = read_decided(name, path, settings())
        whole = read_decided(name, path, settings(accept_pending=True)) if decided.pending else decided
    except InputError as error:
        return Failure.of(name, path, error)
    made = {note.marked for note in decided.feedback.notes}
    accepted = frozenset(index for index, note in enumerate(whole.feedback.notes) if note.marked in made)
    return replace(whole.feedback, accepted=accepted)


def _for_page(feedback: Feedback, sent_as: Path, is_from_word: bool) -> dict[str, Any]:
    """Each mark gets its note in both of the page's languages."""
    marking = Marking.of(feedback)
    spelt = to_dict(marking)
    for language in get_args(Language):
        found = marking.notes(language)
        for one in spelt["marks"]:
            note = found[nearest_note(found, one["start"], one["end"]) or 0]
            one.setdefault("notes", {})[language] = to_dict(note)
    return spelt | {
        "path": sent_as.as_posix(),
        "troubles": [trouble(sent_as, *why) for why in feedback.caveats],
        "is_from_word": is_from_word,
    }


def hand_back(settings: ServerSettings, upload: Upload, job: Job, folder: Path) -> Product:
    """Return a file made from markings. Raises `Refused`.

    The first uploaded file is their list, as JSON. An essay's own DOCX is named by its index, as in `3.docx`.
    """
    form = upload.options
    options = review_options(settings, form)
    listed, *documents = store_files(upload.files, folder / "in")
    try:
        markings = _CLASS.validate_json(listed.read_bytes())
    except ValidationError as error:
        problem = error.errors(include_input=False)[0]
        raise invalid("files", f"{'.'.join(map(str, problem['loc']))}: {problem['msg']}") from None
    if not markings:
        raise invalid("files", "there is no essay")
    names = named([Path(f"{one.name.replace('/', '_')}.docx") for one in markings])
    by_index = {path.stem: path for path in documents}
    made = []
    shown_as = {}
    read = within_limit(markings, len(markings), _all_text, settings, job)
    for index, (name, marking) in enumerate(zip(names, read, strict=True)):
        # Without its own DOCX, an essay's is made from its text.
        path = by_index.get(str(index), folder / f"{index}.txt")
        shown_as[path] = Path(marking.path)
        made.append(replace(marking, name=name, path=str(path)).feedback(form.language))

    target = folder / "out"
    pages = Pages(form.language, options.is_measured)
    failures: list[Failure] = []
    match form.format:
        case "summary":
            pages.write_summary(target, made, [], is_on_page=True)
        case "html":
            pages.write_essays(target, made)
        case "docx":
            try:
                write_marked(made[0], form.language, target, options.max_characters)
            except InputError as error:
                raise invalid("files", Failure.of("", made[0].essay.path, error).reason) from None
        case "zip":
            _, failures = write_results(target, Reviewed(made, []), options, silent, shown_as)
    extension = "html" if form.format == "summary" else form.format
    content = zipped(target) if target.is_dir() else target.read_bytes()
    facts = {"failures": [trouble(one.path, one.code, one.reason) for one in failures]}
    return Product(f"feedback.{extension}", MEDIA_TYPES[extension], content, facts)


def _all_text(marking: Marking) -> str:
    """What counts towards the limit on characters."""
    said = [mark.comment for mark in marking.marks] + [f"{remark.text} " for remark in marking.remarks]
    return "".join([marking.text, marking.closing, *said, *(mark.replacement for mark in marking.marks)])
