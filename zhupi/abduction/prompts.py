"""ATOMIC's relations, which observation is asked which, and the prompts of the generator and the chooser."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from zhupi.abduction.records import Fact, Observation, Story
from zhupi.abduction.sentences import tidy

Preset = Literal["gap", "paper", "code"]
PromptStyle = Literal["cogen", "instruction", "examples"]
"""The story alone, as in COGEN; the story after an instruction; or after an instruction and examples."""

INSTRUCTION = (
    "You are given the beginning and the ending of a short story. "
    "Say in one short sentence what happened in between and caused the ending."
)
EXAMPLES = (
    Story(
        "Ella went camping with a cheap air mattress.",
        "She woke up lying on the hard ground.",
        "The air leaked out of the mattress during the night.",
    ),
    Story(
        "I sent my aunt a vase for her birthday.",
        "The post office gave me a refund.",
        "The vase broke in the mail.",
    ),
    Story(
        "Marco's old dog had been missing for a week.",
        "Marco cried with happiness.",
        "A neighbor found the dog and brought it home.",
    ),
    Story(
        "The band was booked to play on Saturday.",
        "Everyone got their money back.",
        "The singer fell ill and the show was cancelled.",
    ),
    Story(
        "Judy wanted to see the sunrise from the hill.",
        "She decided to try again the next day.",
        "She slept through her alarm and missed it.",
    ),
)
"""What a causal model that zhupi did not train is shown first. `hyp1` is the answer."""


class Relation(NamedTuple):
    """How one of ATOMIC's relations is put into words."""

    question: str
    """What a COMET that is built on an instruction-tuned model is asked."""
    cue: str
    """What introduces the fact to the generator and the chooser."""


RELATIONS = {
    "isBefore": Relation("What happens next?", "then"),
    "Causes": Relation("What does this cause?", "causes"),
    "xEffect": Relation("What happens to PersonX as a result?", "result"),
    "xReact": Relation("How does PersonX feel afterwards?", "feels"),
    "xWant": Relation("What does PersonX want to do next?", "wants"),
    "oEffect": Relation("What happens to others as a result?", "others"),
    "oReact": Relation("How do others feel afterwards?", "others feel"),
    "oWant": Relation("What do others want to do next?", "others want"),
    "isAfter": Relation("What happened before this?", "earlier"),
    "xIntent": Relation("What did PersonX intend?", "intended"),
    "xReason": Relation("What is the reason for this?", "because"),
}
_PAPERS_FOR_OBS1 = {"isAfter", "xReason", "oEffect", "oReact", "oWant"}
_FOR_OBS1 = {
    # Every question points into the gap: obs1 is asked what follows, and obs2 what came before.
    "gap": set(RELATIONS) - {"isAfter", "xIntent", "xReason"},
    "paper": _PAPERS_FOR_OBS1,
    "code": set(RELATIONS) - _PAPERS_FOR_OBS1,
}


def questions(preset: Preset) -> list[tuple[Observation, str]]:
    """Return (observation, relation) for each question that `preset` asks, those about obs1 first."""
    return sorted(
        (("obs1" if relation in _FOR_OBS1[preset] else "obs2", relation) for relation in RELATIONS),
        key=lambda question: question[0],
    )


def generator_prompt(story: Story) -> str:
    """Return the generator's prompt for `story`: the facts, obs2, and then obs1.

    With obs1 last, the hypothesis is the story's next sentence, as in pretraining.
    """
    return f"{_facts(story.facts)}Ending: {tidy(story.obs2)}\nStory: {tidy(story.obs1)}"


def story_question(story: Story) -> str:
    """Return `story` as it is put to a generator that follows an instruction, with any facts before it."""
    hints = f"Hints, which may be wrong:\n{_facts(story.facts)}" if story.facts else ""
    return f"{hints}Beginning: {tidy(story.obs1)}\nEnding: {tidy(story.obs2)}"


def generator_target(hypothesis: str) -> str:
    """Return the text that the generator learns to write after its prompt."""
    return " " + tidy(hypothesis)


def chooser_pair(story: Story, hypothesis: str) -> tuple[str, str]:
    """Return the two texts by which the chooser scores `hypothesis`.

    Each hypothesis is scored alone, so that its score cannot depend on whether it came first.
    """
    return tidy(f"{_facts(story.facts)}{story.obs1} {hypothesis}"), tidy(story.obs2)


def _facts(facts: Sequence[Fact]) -> str:
    lines = []
    for observation, title in (("obs1", "Start"), ("obs2", "End")):
        if told := [f"{RELATIONS[f.relation].cue} {f.text}" for f in facts if f.observation == observation]:
            lines.append(f"{title}: {'; '.join(told)}\n")
    return "".join(lines)
