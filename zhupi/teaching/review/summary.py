"""What a class's essays have in common, for the page and for the CSV files."""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple, get_args

from zhupi.complexity.records import RatedWord
from zhupi.formats.write import write_plain_table
from zhupi.gec.feedback.explanations import Language, explanation
from zhupi.gec.feedback.notes import Note
from zhupi.gec.records import Edit, EditType
from zhupi.teaching.essay import Failure, Feedback

_TYPES = get_args(EditType)
_CONTEXT = 16
_CLAUSE_END = re.compile("(?<=[，。；！？\n])(?!$)|(?<=[。！？\n])")


class Occurrence(NamedTuple):
    """A note in an essay, with the rest of its clause before and after the marked text."""

    essay: str
    before: str
    note: Note
    after: str


class Group(NamedTuple):
    """The occurrences of one correction, or of one category."""

    occurrences: list[Occurrence]

    @property
    def edit(self) -> Edit:
        """The first of the edits."""
        return self.occurrences[0].note.edit

    @property
    def examples(self) -> list[Occurrence]:
        """The first occurrence in each essay."""
        first: dict[str, Occurrence] = {}
        for found in self.occurrences:
            first.setdefault(found.essay, found)
        return list(first.values())

    @property
    def commonest(self) -> "Group":
        """The occurrences of the grammar point that the most essays need."""
        return _ranked(self.occurrences, lambda note: note.explanation)[0]


class HardWord(NamedTuple):
    """A word, and the names of the essays that use it."""

    word: RatedWord
    essays: list[str]


def common_edits(feedbacks: Sequence[Feedback]) -> list[Group]:
    """Returns each correction's occurrences, ranked by their essays and then by their number."""
    return _ranked(_occurrences(feedbacks), lambda note: (note.edit.original, note.edit.replacement))


def categories(feedbacks: Sequence[Feedback]) -> list[Group]:
    """Returns each category's occurrences, ranked likewise. `other` is last, as it is no lesson."""
    ranked = _ranked(_occurrences(feedbacks), lambda note: note.edit.category)
    return sorted(ranked, key=lambda group: group.edit.category == "other")


def _ranked(occurrences: Iterable[Occurrence], key: Callable[[Note], Hashable]) -> list[Group]:
    """Those in the most essays come first: one writer's habit is no lesson for the class."""
    groups = defaultdict[Hashable, list[Occurrence]](list)
    for found in occurrences:
        groups[key(found.note)].append(found)
    return sorted(map(Group, groups.values()), key=lambda g: (-len(g.examples), -len(g.occurrences)))


def _occurrences(feedbacks: Sequence[Feedback]) -> Iterator[Occurrence]:
    for feedback in feedbacks:
        text = feedback.essay.text
        for note in feedback.notes:
            start = note.marked.start
            end = note.marked.end
            before = _CLAUSE_END.split(text[max(start - _CONTEXT, 0) : start])[-1].lstrip()
            after = _CLAUSE_END.split(text[end : end + _CONTEXT])[0].rstrip()
            yield Occurrence(feedback.essay.name, before, note, after)


def hard_words(feedbacks: Sequence[Feedback]) -> list[HardWord]:
    """Returns the medium and hard words of all the essays, the hardest first."""
    found: dict[str, HardWord] = {}
    rated = ((word, feedback.essay.name) for feedback in feedbacks for word in feedback.hardest)
    for word, essay in sorted(rated, key=lambda pair: -pair[0].score):
        found.setdefault(word.word, HardWord(word, [])).essays.append(essay)
    return list(found.values())


def write_tables(
    folder: Path, feedbacks: Sequence[Feedback], failures: Sequence[Failure], language: Language
) -> None:
    """Writes the CSV files into `folder`. `language` is that of the categories' names."""
    rates = [f"{name}_per_100" for name in ("edits", *_TYPES)]
    failed = [{"essay": one.name, "file": str(one.path), "error": one.reason} for one in failures]
    write_plain_table(
        [*map(_essay_row, feedbacks), *failed],
        str(folder / "summary.csv"),
        ["essay", "file", "characters", "edits", *_TYPES, *rates, "error"],
    )
    write_plain_table(
        list(map(_group_row, common_edits(feedbacks))),
        str(folder / "corrections.csv"),
        ["original", "replacement", "type", "count", "essays", "example", "example_from", "category"],
    )
    write_plain_table(
        [
            _group_row(group) | {"name": explanation(group.edit.category, language).name}
            for group in categories(feedbacks)
        ],
        str(folder / "categories.csv"),
        ["category", "name", "count", "essays", "example", "original", "replacement", "example_from"],
    )
    write_plain_table(
        [{**vars(word), "essays": len(essays)} for word, essays in hard_words(feedbacks)],
        str(folder / "hard-words.csv"),
        ["word", "reading", "band", "score", "essays", "hsk", "meaning"],
    )


def _essay_row(feedback: Feedback) -> dict[str, Any]:
    essay = feedback.essay
    types = feedback.types
    counts: dict[str, int] = {"edits": len(feedback.edits), **{name: types[name] for name in _TYPES}}
    rates = {f"{name}_per_100": round(feedback.per_hundred(count), 2) for name, count in counts.items()}
    return {"essay": essay.name, "file": str(essay.path), "characters": essay.characters, **counts, **rates}


def _group_row(group: Group) -> dict[str, Any]:
    essay, before, note, after = group.occurrences[0]
    counts = {"count": len(group.occurrences), "essays": len(group.examples)}
    return (
        vars(note.edit) | counts | {"example": before + note.marked.original + after, "example_from": essay}
    )
