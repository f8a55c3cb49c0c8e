"""What the generator and the chooser read. Training and inference both come here."""

from collections.abc import Sequence

from zhupi.abduction.records import Fact, Story
from zhupi.abduction.relations import RELATIONS
from zhupi.abduction.sentences import tidy


def generator_prompt(story: Story) -> str:
    """obs1 comes last, so that the hypothesis is the story's next sentence, as in pretraining."""
    return f"{_facts(story.facts)}Ending: {tidy(story.obs2)}\nStory: {tidy(story.obs1)}"


def generator_target(hypothesis: str) -> str:
    return " " + tidy(hypothesis)


def chooser_pair(story: Story, hypothesis: str) -> tuple[str, str]:
    """One hypothesis at a time, so that its score cannot depend on its place."""
    return tidy(f"{_facts(story.facts)}{story.obs1} {hypothesis}"), tidy(story.obs2)


def _facts(facts: Sequence[Fact]) -> str:
    lines = []
    for observation, title in (("obs1", "Start"), ("obs2", "End")):
        if told := [f"{RELATIONS[f.relation].cue} {f.text}" for f in facts if f.observation == observation]:
            lines.append(f"{title}: {'; '.join(told)}\n")
    return "".join(lines)
