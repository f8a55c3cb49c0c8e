"""References and predictions from files, lined up story by story."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import islice

from zhupi.abduction.art import LabelledStory, read_stories
from zhupi.abduction.sentences import bare, tidy
from zhupi.abduction.story_files import read_rows, sniff
from zhupi.errors import InputError
from zhupi.formats.read import Reader
from zhupi.formats.rows import Row, value_in
from zhupi.formats.text import read_clean_lines

Key = tuple[str, str]


class References:
    """A file's stories. Its rows are grouped by observations, as a story is repeated for each reference."""

    def __init__(self, location: str, encoding: str | None = None) -> None:
        self.location, self.rows = location, read_stories(location, encoding)
        self.stories: dict[Key, LabelledStory] = {}
        for row in self.rows:
            known = self.stories.get(row.key, replace(row, references=()))
            texts = dict.fromkeys([*known.references, *map(tidy, row.references)])
            self.stories[row.key] = replace(known, references=tuple(texts))

    def first(self, count: int | None) -> list[LabelledStory]:
        """Return the first `count` different stories, or all of them for None."""
        return list(islice(self.stories.values(), count))

    def predictions(
        self, location: str, encoding: str | None = None, first: int | None = None
    ) -> dict[Key, str]:
        """Return each story's prediction from the file at `location`.

        A rejected row's is empty. Rows are matched by their observations if the file has them, and otherwise
        line by line, with all stories or with the `first` of them. Raises `InputError` if they cannot be
        matched.
        """
        rows = read_predictions(location, "hypothesis", encoding)
        keys = [key_of(row) for row in rows]
        is_plain = not any(keys)
        if is_plain:
            listed = self.rows if len(rows) == len(self.rows) else list(self.stories.values())
            if len(rows) == first:
                listed = self.first(first)
            if len(rows) != len(listed):
                raise InputError(
                    f"{location}: has {len(rows):,} predictions for the {len(listed):,} stories of "
                    f"{self.location}; give one for each, or a file that also has obs1 and obs2"
                )
            keys = [story.key for story in listed]
        found: dict[Key, str] = {}
        for key, row in zip(keys, rows, strict=True):
            text = row.fields.get("hypothesis")
            if not isinstance(text, str) and not row.fields.get("error"):
                raise InputError(f"{row.place}: has no hypothesis")
            # A text file has a rejected row's input, with tabs.
            if key and is_plain and tuple(map(bare, (text or "").split("\t"))) == key:
                text = ""
            if key:
                found.setdefault(key, tidy(text or ""))
        return found


def read_predictions(location: str, column: str, encoding: str | None) -> Sequence[Row]:
    """Return a file's rows, with the prediction in `column`. Raises `InputError` for a bad or empty file."""
    format = sniff(location, encoding)
    if format == "txt":
        lines = enumerate(read_clean_lines(location, encoding), 1)
        rows = [Row({column: line}, f"{location}, line {number}") for number, line in lines]
    else:
        rows = list(read_rows(Reader(column, encoding), location, [column], format))
    if broken := next((row for row in rows if row.error), None):
        raise InputError(f"{broken.place}: {broken.error}")
    if not rows:
        raise InputError(f"{location}: holds no predictions")
    return rows


def key_of(row: Row) -> Key | None:
    """Return the key of the story in `row`, or None if the row has no observations."""
    obs1, obs2 = (value_in(row.fields, name) for name in ("obs1", "obs2"))
    return (bare(obs1), bare(obs2)) if isinstance(obs1, str) and isinstance(obs2, str) else None
