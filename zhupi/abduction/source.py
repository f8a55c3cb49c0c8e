"""Stories to train on: αNLG's dev and test stories are αNLI training stories, and must come out."""

import hashlib
from collections import Counter
from collections.abc import Iterator
from typing import Any

from pydantic import Field

from zhupi.abduction.art import LabelledStory, labels_beside, stream_stories
from zhupi.abduction.sentences import bare
from zhupi.formats.listing import list_files
from zhupi.settings import Settings

_UUID_LENGTH = 36
"""ART adds a suffix to the id of the story that a row was cut from."""


def shuffling_key(*texts: str) -> bytes:
    """An identity whose order looks random, and does not change when other rows come or go."""
    text = "\t".join(texts).encode()
    return hashlib.blake2b(text, digest_size=8).digest() + text


class StorySource(Settings):
    corpora: tuple[str, ...] = Field(min_length=1)
    exclude: tuple[str, ...]
    """Required, so that leaving the evaluation sets in takes an explicit empty list."""

    def inputs(self) -> list[str]:
        corpora = list_files(self.corpora)
        return [*corpora, *filter(None, map(labels_beside, corpora)), *list_files(self.exclude)]

    def stories(self, report: dict[str, Any]) -> Iterator[LabelledStory]:
        """Counts into the report the rows that are read and dropped, and the stories behind the latter."""
        read, dropped = (report.setdefault(name, Counter()) for name in ("read", "rows_dropped"))
        removed = set()
        marks = {
            mark
            for file in list_files(self.exclude)
            for story in stream_stories(file)
            for mark in _marks(story)
        }
        for file in list_files(self.corpora):
            for story in stream_stories(file):
                read[file] += 1
                if marks.isdisjoint(_marks(story)):
                    yield story
                else:
                    dropped["evaluation story"] += 1
                    removed.add(story.key)
        report["evaluation_stories"] = len(removed)


def _marks(story: LabelledStory) -> list[str]:
    """A short id is a row number, which says nothing across files."""
    return [bare(story.obs1), *([story.id[:_UUID_LENGTH]] if len(story.id) >= _UUID_LENGTH else [])]
