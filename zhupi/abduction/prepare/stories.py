"""The generator's and the chooser's training data: ART's stories, with their facts."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

from zhupi.abduction.art import LabelledStory
from zhupi.abduction.model.description import ChooserDescription
from zhupi.abduction.prepare.rows import WithDev, length_of, new_report, write_rows
from zhupi.abduction.records import Fact, Story
from zhupi.abduction.sentences import bare
from zhupi.abduction.source import StorySource, shuffling_key
from zhupi.abduction.stored_facts import FACTS_REPORT, read_facts
from zhupi.errors import InputError
from zhupi.settings import FolderName, PretrainedName
from zhupi.storage.location import Location
from zhupi.storage.temporary import DiskTable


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

    hard_for: PretrainedName | None = None
    """A weaker chooser, or an NLI model. Only the held-out rows that it gets wrong become the dev set, as
    ART's training rows are much easier than its test rows."""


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
        for row in _examples(settings, known, report):
            hypotheses = sorted([bare(row.hyp1), bare(row.hyp2)])
            if rows.add(shuffling_key(bare(row.obs1), bare(row.obs2), *hypotheses), row):
                report["rows_with_facts"] += bool(row.facts)
            else:
                report["rows_dropped"]["duplicate"] += 1
        if settings.facts and rows and not report["rows_with_facts"]:
            raise InputError(
                f"{settings.facts}: has facts for none of these stories; make them from the same corpora"
            )
        weaker = settings.hard_for if isinstance(settings, ChooserData) else None
        sift = partial(_missed_by, weaker) if weaker else list
        return write_rows(rows, lambda row: row.obs1, settings, report, sift)


def _missed_by(chooser: str, rows: list[StoryRow]) -> list[StoryRow]:
    from zhupi.abduction.model.plausibility import margins
    from zhupi.models.folder import load_for_inference

    loaded = load_for_inference(chooser, ChooserDescription, "auto")
    stories = [Story(row.obs1, row.obs2, row.hyp1, row.hyp2) for row in rows]
    leads = margins(loaded, stories, [row.label for row in rows])
    missed = [row for row, lead in zip(rows, leads, strict=True) if lead <= 0]
    if not missed:
        raise InputError(f"hard_for: {chooser} gets every held-out row right; raise dev_rows")
    return missed


def _examples(
    settings: ExampleSettings, known: DiskTable[list[Fact]], report: dict[str, Any]
) -> Iterator[StoryRow]:
    for story in settings.stories(report):
        facts = known.get(shuffling_key(*story.key)) or []
        examples = _as_choice(story) if report["task"] == "choose" else [(r, "", 1) for r in story.references]
        if not examples:
            report["rows_dropped"]["unlabelled"] += 1
        for first, second, label in examples:
            length = length_of(story.obs1, story.obs2, max(first, second, key=len), *(f.text for f in facts))
            yield StoryRow(story.obs1, story.obs2, first, second, label, facts, length)


def _as_choice(story: LabelledStory) -> list[tuple[str, str, int]]:
    if story.label and story.label > 2:
        return [(story.references[0], other, 1) for other in (story.hyp1, story.hyp2) if other]
    return [(story.hyp1, story.hyp2, story.label)] if story.label and story.hyp1 and story.hyp2 else []
