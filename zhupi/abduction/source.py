"""Stories to train on: αNLG's dev and test stories are αNLI training stories, and must come out."""

import hashlib
from collections import Counter
from collections.abc import Iterator
from typing import Any

from pydantic import Field

from zhupi.abduction.art import LabelledStory, labels_beside, stream_stories
from zhupi.abduction.sentences import bare
from zhupi.formats.listing import list_files
from zhupi.settings import FilePattern, Settings

_UUID_LENGTH = 36
"""ART adds a suffix to the id of the story that a row was cut from."""


def shuffling_key(*texts: str) -> bytes:
    """Return a key for `texts` whose sort order looks random, and does not depend on the other rows."""
    text = "\t".join(texts).encode()
    return hashlib.blake2b(text, digest_size=8).digest() + text


class StorySource(Settings):
    """The files of stories to train on, and those of the evaluation stories to leave out."""

    corpora: tuple[FilePattern, ...] = Field(min_length=1)
    exclude: tuple[FilePattern, ...]
    """Required, so that leaving the evaluation sets in takes an explicit empty list."""

    def inputs(self) -> list[str]:
        """Return the files of the corpora, of their labels and of the excluded stories."""
        corpora = list_files(self.corpora)
        return [*corpora, *filter(None, map(labels_beside, corpora)), *list_files(self.exclude)]

    def stories(self, report: dict[str, Any]) -> Iterator[LabelledStory]:
        """Yield the stories to train on, and count in `report` the rows that are read and dropped.

        Raises `InputError` if a file cannot be read.
        """
        marks, removed = self.excluded_marks(), Counter[Any]()
        for file in list_files(self.corpora):
            kept = 0
            before = removed.total()
            for kept, story in enumerate(without_excluded(file, marks, removed), 1):  # noqa: B007
                yield story
            count_stories(report, file, kept + removed.total() - before, removed)

    def excluded_marks(self) -> set[str]:
        """Return the first observations and the ids by which the evaluation stories are recognised."""
        stories = (story for file in list_files(self.exclude) for story in stream_stories(file))
        return {mark for story in stories for mark in _marks(story)}


def without_excluded(file: str, marks: set[str], removed: Counter[Any]) -> Iterator[LabelledStory]:
    """Yield the stories of `file` that have none of the `marks`, and count the others in `removed`."""
    for story in stream_stories(file):
        if marks.isdisjoint(_marks(story)):
            yield story
        else:
            removed[story.key] += 1


def count_stories(report: dict[str, Any], file: str, rows: int, removed: Counter[Any]) -> None:
    """Note in a report how many rows a file had, and the evaluation stories that were removed so far."""
    read, dropped = (report.setdefault(name, Counter()) for name in ("read", "rows_dropped"))
    read[file] += rows
    report["evaluation_stories"] = len(removed)
    if removed:
        dropped["evaluation story"] = removed.total()


def _marks(story: LabelledStory) -> list[str]:
    """A short id is a row number, which says nothing across files."""
    return [bare(story.obs1), *([story.id[:_UUID_LENGTH]] if len(story.id) >= _UUID_LENGTH else [])]
