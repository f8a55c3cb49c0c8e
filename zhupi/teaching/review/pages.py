"""The HTML pages. Each is one file, with no script and nothing to load."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple, get_args

from zhupi.chinese import cedict
from zhupi.chinese.script import is_traditional
from zhupi.formats.templates import html_templates
from zhupi.formats.values import without_bad_bytes
from zhupi.gec.feedback.explanations import Language, explanation
from zhupi.gec.feedback.notes import Note
from zhupi.gec.records import EditType
from zhupi.progress import stop_if_abandoned
from zhupi.teaching.essay import Failure, Feedback
from zhupi.teaching.reasons import REASONS
from zhupi.teaching.review import summary
from zhupi.teaching.review.labels import labels
from zhupi.teaching.review.marking import is_rewritten

_CLOSING = re.compile("[，。、；：？！”’」』）》】…,.;:?!)]{0,4}")
_OPENING = re.compile("[“‘「『（《【(]{0,2}\\Z")


class _Stretch(NamedTuple):
    """Plain text, and then an edit with its number, or a word with 0, or nothing.

    A browser may break a line on either side of a word with a reading, so it holds the marks beside it.
    """

    plain: str
    mark: Any = None
    number: int = 0
    opening: str = ""
    closing: str = ""


class Pages:
    """Writes pages in one `language`. If `is_measured`, they state the starter's precision and recall."""

    def __init__(self, language: Language, is_measured: bool = False) -> None:
        self._language = language
        self._templates = html_templates("zhupi.teaching.review")
        self._templates.globals.update(language=language, is_measured=is_measured, credit=cedict.CREDIT)
        self._templates.tests["rewritten"] = is_rewritten

    def write_essays(self, path: Path, feedbacks: Sequence[Feedback]) -> None:
        """Writes essays with their marks and notes into one file. In print, each begins a sheet."""
        sheets = []
        for feedback in feedbacks:
            text = feedback.essay.text
            script = "zh-Hant" if is_traditional(text) else "zh-Hans"
            own_labels = labels(self._language, text)
            sheets.append(
                (feedback, own_labels, script, _stretches(feedback), _first_numbers(feedback.notes))
            )
        title = feedbacks[0].essay.name if len(feedbacks) == 1 else labels(self._language)["all_pages"]
        self._write(path, "essay.html", title=title, sheets=sheets)

    def write_summary(
        self, path: Path, feedbacks: Sequence[Feedback], failures: Sequence[Failure], is_on_page: bool = False
    ) -> None:
        """Writes the class summary. One that the web page shows speaks of no command and of no file."""
        self._write(
            path,
            "summary.html",
            title=labels(self._language)["class"],
            label=labels(self._language),
            is_on_page=is_on_page,
            is_decided=bool(feedbacks) and all(feedback.is_decided for feedback in feedbacks),
            feedbacks=feedbacks,
            failures=failures,
            why=lambda trouble: REASONS[trouble.code].text(self._language),
            characters=sum(feedback.essay.characters for feedback in feedbacks),
            type_names=get_args(EditType),
            types=sum((feedback.types for feedback in feedbacks), Counter[str]()),
            highest=max((feedback.per_hundred(len(feedback.notes)) for feedback in feedbacks), default=0),
            categories=summary.categories(feedbacks),
            name_of=lambda category: explanation(category, self._language).name,
            common=summary.common_edits(feedbacks),
            words=summary.hard_words(feedbacks),
        )

    def _write(self, path: Path, template: str, **content: Any) -> None:
        page = self._templates.get_template(template).render(content)
        path.write_text(without_bad_bytes(page), encoding="utf-8")


def _first_numbers(notes: Sequence[Note]) -> dict[str, int]:
    """An explanation is printed once, with the first note that has it."""
    return {note.explanation: number for number, note in reversed(list(enumerate(notes, 1)))}


def _stretches(feedback: Feedback) -> Iterator[_Stretch]:
    marks: list[tuple[Any, int]] = [(note.marked, number) for number, note in enumerate(feedback.notes, 1)]
    marks += [(word, 0) for word in feedback.words]
    marks.sort(key=lambda pair: (pair[0].start, pair[0].end))
    position = 0
    text = feedback.essay.text
    for index, (mark, number) in enumerate(marks, 1):
        stop_if_abandoned()
        plain = text[position : mark.start]
        opening = ""
        closing = ""
        if not number:
            following = text[mark.end : marks[index][0].start if index < len(marks) else None]
            opening = _OPENING.findall(plain[-2:])[0]
            closing = _CLOSING.findall(following[:4])[0]
        yield _Stretch(plain.removesuffix(opening), mark, number, opening, closing)
        position = mark.end + len(closing)
    yield _Stretch(text[position:].rstrip())
