"""The generator's and the chooser's training data: ART's stories, with their facts."""

from dataclasses import dataclass
from typing import Any

from zhupi.abduction.art import LabelledStory
from zhupi.abduction.prepare.rows import WithDev, length_of, new_report, write_rows
from zhupi.abduction.records import Fact
from zhupi.abduction.sentences import bare
from zhupi.abduction.source import StorySource
from zhupi.abduction.stored_facts import FACTS_REPORT, read_facts
from zhupi.errors import InputError
from zhupi.places import inside


class ExampleSettings(StorySource, WithDev):
    facts: str | None = None
    """The output of a `cogen.facts` step. Stories that it lacks are trained on without facts."""

    def inputs(self) -> list[str]:
        return [*super().inputs(), *([inside(self.facts, FACTS_REPORT)] if self.facts else [])]


class GeneratorData(ExampleSettings):
    pass


class ChooserData(ExampleSettings):
    pass


@dataclass(frozen=True)
class StoryRow:
    """For the generator, `hyp1` is the target and `hyp2` is empty."""

    obs1: str
    obs2: str
    hyp1: str
    hyp2: str
    label: int
    facts: list[Fact]
    length: int


def prepare_stories(settings: ExampleSettings) -> dict[str, Any]:
    """Returns the report."""
    report = new_report("choose" if isinstance(settings, ChooserData) else "explain", settings)
    return write_rows(_examples(settings, report), lambda row: row.obs1, settings, report)


def _examples(settings: ExampleSettings, report: dict[str, Any]) -> list[StoryRow]:
    report["relations"], known = read_facts(settings.facts) if settings.facts else (None, {})
    rows: dict[tuple[str, ...], StoryRow] = {}
    for story in settings.stories(report["read"], report["rows_dropped"]):
        facts = known.get(story.key, [])
        examples = _as_choice(story) if report["task"] == "choose" else [(r, "", 1) for r in story.references]
        if not examples:
            report["rows_dropped"]["unlabelled"] += 1
        for first, second, label in examples:
            key = (*story.key, *sorted([bare(first), bare(second)]))
            report["rows_dropped"].update(["duplicate"] if key in rows else [])
            length = length_of(story.obs1, story.obs2, max(first, second, key=len), *(f.text for f in facts))
            rows.setdefault(key, StoryRow(story.obs1, story.obs2, first, second, label, facts, length))
    report["rows_with_facts"] = sum(bool(row.facts) for row in rows.values())
    if settings.facts and rows and not report["rows_with_facts"]:
        raise InputError(
            f"{settings.facts}: has facts for none of these stories; make them from the same corpora"
        )
    return list(rows.values())


def _as_choice(story: LabelledStory) -> list[tuple[str, str, int]]:
    return [(story.hyp1, story.hyp2, story.label)] if story.label and story.hyp1 and story.hyp2 else []
