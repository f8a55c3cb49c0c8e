"""The generator's and the chooser's training data: ART's stories, with their facts."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import product
from typing import Any

from rapidfuzz.distance import Indel

from zhupi.abduction.art import LabelledStory
from zhupi.abduction.prepare.rows import WithDev, length_of, new_report, write_rows
from zhupi.abduction.records import Fact
from zhupi.abduction.sentences import bare, words
from zhupi.abduction.source import StorySource, shuffling_key
from zhupi.abduction.stored_facts import FACTS_REPORT, read_facts
from zhupi.errors import InputError
from zhupi.settings import FolderName
from zhupi.storage.location import Location
from zhupi.storage.temporary import DiskTable

_PAIRS_A_STORY = 3
_UNLIKE_BELOW = 0.4


class ExampleSettings(StorySource, WithDev):
    """Which stories to prepare, and where their facts are stored."""

    facts: FolderName | None = None
    """The output of a `cogen.facts` step. Stories that it lacks are trained on without facts."""

    def inputs(self) -> list[str]:
        """Return the files of the stories, and the report of the stored facts if there are any."""
        return [*super().inputs(), *([str(Location(self.facts) / FACTS_REPORT)] if self.facts else [])]


class GeneratorData(ExampleSettings):
    """The settings of `explain.prepare`."""


class ChooserData(ExampleSettings):
    """The settings of `choose.prepare`."""

    unlike_pairs: bool = False
    """Whether to pair each story's right and wrong hypotheses anew, the least alike first, and to keep only
    unlike pairs in the dev set. Most of ART's training pairs differ in a word or two, and are too easy."""


@dataclass(frozen=True)
class StoryRow:
    """One training example. For the generator, `hyp1` is the target and `hyp2` is empty."""

    obs1: str
    obs2: str
    hyp1: str
    hyp2: str
    label: int
    facts: list[Fact]
    length: int


def prepare_stories(settings: ExampleSettings) -> dict[str, Any]:
    """Write the training data without duplicates, and return its report.

    Raises `InputError` if a corpus is bad, too few rows are left, or the facts are for other stories.
    """
    report = new_report("choose" if isinstance(settings, ChooserData) else "explain")
    report["relations"], told = read_facts(settings.facts) if settings.facts else (None, iter(()))
    with DiskTable[list[Fact]]() as known, DiskTable[StoryRow]() as rows:
        for story in told:
            known.put(shuffling_key(bare(story.obs1), bare(story.obs2)), story.facts)
        report["rows_with_facts"] = 0
        examples = _examples(settings, known, report)
        pairs_anew = isinstance(settings, ChooserData) and settings.unlike_pairs
        for row in _paired_anew(examples, report) if pairs_anew else examples:
            hypotheses = sorted([bare(row.hyp1), bare(row.hyp2)])
            if rows.add(shuffling_key(bare(row.obs1), bare(row.obs2), *hypotheses), row):
                report["rows_with_facts"] += bool(row.facts)
            else:
                report["rows_dropped"]["duplicate"] += 1
        if settings.facts and rows and not report["rows_with_facts"]:
            raise InputError(
                f"{settings.facts}: has facts for none of these stories; make them from the same corpora"
            )
        return write_rows(rows, lambda row: row.obs1, settings, report, _unlike if pairs_anew else list)


def _paired_anew(rows: Iterable[StoryRow], report: dict[str, Any]) -> Iterator[StoryRow]:
    with DiskTable[list[StoryRow]]() as stories:
        for row in rows:
            key = shuffling_key(bare(row.obs1), bare(row.obs2))
            stories.put(key, [*(stories.get(key) or ()), row])
        for own in stories:
            paired = _least_alike(own)
            report["rows_dropped"]["beyond a story's pairs"] += len(own) - len(paired)
            yield from paired


def _least_alike(rows: list[StoryRow]) -> list[StoryRow]:
    """A story's right and wrong hypotheses in new pairs. None is used twice."""
    sides = [(row.hyp1, row.hyp2) if row.label == 1 else (row.hyp2, row.hyp1) for row in rows]
    rights, wrongs = (set(side) for side in zip(*sides, strict=True))
    pairs = list(product(sorted(rights - wrongs), sorted(wrongs - rights)))
    paired: list[StoryRow] = []
    while pairs and len(paired) < _PAIRS_A_STORY:
        right, wrong = min(pairs, key=lambda pair: _likeness(*pair))
        pairs = [pair for pair in pairs if pair[0] != right and pair[1] != wrong]
        paired.append(_row(rows[0].obs1, rows[0].obs2, right, wrong, 1, rows[0].facts))
    return paired


def _unlike(rows: list[StoryRow]) -> list[StoryRow]:
    """Those whose hypotheses share few words, if there are any."""
    return [row for row in rows if _likeness(row.hyp1, row.hyp2) < _UNLIKE_BELOW] or rows


def _likeness(one: str, other: str) -> float:
    return Indel.normalized_similarity(words(one), words(other))


def _row(obs1: str, obs2: str, first: str, second: str, label: int, facts: list[Fact]) -> StoryRow:
    length = length_of(obs1, obs2, max(first, second, key=len), *(fact.text for fact in facts))
    return StoryRow(obs1, obs2, first, second, label, facts, length)


def _examples(
    settings: ExampleSettings, known: DiskTable[list[Fact]], report: dict[str, Any]
) -> Iterator[StoryRow]:
    for story in settings.stories(report):
        facts = known.get(shuffling_key(*story.key)) or []
        examples = _as_choice(story) if report["task"] == "choose" else [(r, "", 1) for r in story.references]
        if not examples:
            report["rows_dropped"]["unlabelled"] += 1
        for first, second, label in examples:
            yield _row(story.obs1, story.obs2, first, second, label, facts)


def _as_choice(story: LabelledStory) -> list[tuple[str, str, int]]:
    if story.label and story.label > 2:
        return [(story.references[0], other, 1) for other in (story.hyp1, story.hyp2) if other]
    return [(story.hyp1, story.hyp2, story.label)] if story.label and story.hyp1 and story.hyp2 else []
