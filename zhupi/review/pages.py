"""The HTML pages. Each is one file, with no script and nothing to load."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from zhupi.formats.values import without_bad_bytes
from zhupi.gec.notes import TYPE_NAMES, Language, note
from zhupi.review import summary
from zhupi.review.essay import Failure, Feedback
from zhupi.review.labels import LABELS
from zhupi.script import is_traditional


class Pages:
    def __init__(self, language: Language, is_measured: bool) -> None:
        self._templates = Environment(
            loader=PackageLoader("zhupi.review"),
            autoescape=True,
            undefined=StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
        )
        labels = {key: texts[language == "en"] for key, texts in LABELS.items()}
        self._templates.globals.update(
            language=language,
            label=labels,
            measured=labels["measured"] if is_measured else "",
            type_names={name: names[language] for name, names in TYPE_NAMES.items()},
            note=lambda edit: note(edit, language),
        )

    def write_essay(self, path: Path, feedback: Feedback) -> None:
        script = "zh-Hant" if is_traditional(feedback.essay.text) else "zh-Hans"
        self._write(path, "essay.html", feedback=feedback, stretches=_stretches(feedback), script=script)

    def write_summary(self, path: Path, feedbacks: Sequence[Feedback], failures: Sequence[Failure]) -> None:
        self._write(
            path,
            "summary.html",
            feedbacks=feedbacks,
            failures=failures,
            characters=sum(feedback.essay.characters for feedback in feedbacks),
            types=sum((feedback.types for feedback in feedbacks), Counter[str]()),
            highest=max((feedback.per_hundred(len(feedback.edits)) for feedback in feedbacks), default=0),
            common=summary.common_edits(feedbacks),
            words=summary.hard_words(feedbacks),
        )

    def _write(self, path: Path, template: str, **content: Any) -> None:
        page = self._templates.get_template(template).render(content)
        path.write_text(without_bad_bytes(page), encoding="utf-8")


def _stretches(feedback: Feedback) -> Iterator[tuple[str, Any, int]]:
    """The essay in order: plain text, then an edit with its number, or a word with 0, or nothing."""
    marks: list[tuple[Any, int]] = [(edit, number) for number, edit in enumerate(feedback.edits, 1)]
    marks += [(word, 0) for word in feedback.words]
    position, text = 0, feedback.essay.text
    for mark, number in sorted(marks, key=lambda pair: (pair[0].start, pair[0].end)):
        yield text[position : mark.start], mark, number
        position = mark.end
    yield text[position:].rstrip(), None, 0
