"""What a class's essays have in common, for the page and for the CSV files."""

import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from zhupi.complexity.records import RatedWord
from zhupi.formats.write import write_plain_table
from zhupi.gec.notes import TYPE_NAMES
from zhupi.gec.records import Edit
from zhupi.review.essay import Failure, Feedback

_CONTEXT = 16
_CLAUSE_END = re.compile("(?<=[，。；！？\n])(?!$)|(?<=[。！？\n])")


class Occurrence(NamedTuple):
    essay: str
    before: str
    edit: Edit
    after: str


class CommonEdit(NamedTuple):
    occurrences: list[Occurrence]

    @property
    def edit(self) -> Edit:
        return self.occurrences[0].edit

    @property
    def examples(self) -> list[Occurrence]:
        """The first in each essay."""
        return list({found.essay: found for found in reversed(self.occurrences)}.values())[::-1]


class HardWord(NamedTuple):
    word: RatedWord
    essays: list[str]


def common_edits(feedbacks: Sequence[Feedback]) -> list[CommonEdit]:
    """Those in the most essays come first: one writer's habit is no lesson for the class."""
    groups = defaultdict[tuple[str, str], list[Occurrence]](list)
    for feedback in feedbacks:
        text = feedback.essay.text
        for edit in feedback.edits:
            before = _CLAUSE_END.split(text[max(edit.start - _CONTEXT, 0) : edit.start])[-1].lstrip()
            after = _CLAUSE_END.split(text[edit.end : edit.end + _CONTEXT])[0].rstrip()
            groups[edit.original, edit.replacement].append(
                Occurrence(feedback.essay.name, before, edit, after)
            )
    return sorted(map(CommonEdit, groups.values()), key=lambda e: (-len(e.examples), -len(e.occurrences)))


def hard_words(feedbacks: Sequence[Feedback]) -> list[HardWord]:
    found: dict[str, HardWord] = {}
    rated = ((word, feedback.essay.name) for feedback in feedbacks for word in feedback.hardest)
    for word, essay in sorted(rated, key=lambda pair: -pair[0].score):
        found.setdefault(word.word, HardWord(word, [])).essays.append(essay)
    return list(found.values())


def write_tables(folder: Path, feedbacks: Sequence[Feedback], failures: Sequence[Failure]) -> None:
    rates = [f"{name}_per_100" for name in ("edits", *TYPE_NAMES)]
    failed = [{"essay": one.name, "file": str(one.path), "error": one.reason} for one in failures]
    write_plain_table(
        [*map(_essay_row, feedbacks), *failed],
        str(folder / "summary.csv"),
        ["essay", "file", "characters", "edits", *TYPE_NAMES, *rates, "error"],
    )
    write_plain_table(
        list(map(_edit_row, common_edits(feedbacks))),
        str(folder / "corrections.csv"),
        ["original", "replacement", "type", "count", "essays", "example", "example_from"],
    )
    write_plain_table(
        [{**vars(word), "essays": len(essays)} for word, essays in hard_words(feedbacks)],
        str(folder / "hard-words.csv"),
        ["word", "reading", "band", "score", "essays"],
    )


def _essay_row(feedback: Feedback) -> dict[str, Any]:
    essay, types = feedback.essay, feedback.types
    counts: dict[str, int] = {"edits": len(feedback.edits), **{name: types[name] for name in TYPE_NAMES}}
    rates = {f"{name}_per_100": round(feedback.per_hundred(count), 2) for name, count in counts.items()}
    return {"essay": essay.name, "file": str(essay.path), "characters": essay.characters, **counts, **rates}


def _edit_row(common: CommonEdit) -> dict[str, Any]:
    essay, before, edit, after = common.occurrences[0]
    counts = {"count": len(common.occurrences), "essays": len(common.examples)}
    return vars(edit) | counts | {"example": before + edit.original + after, "example_from": essay}
