"""COGEN's steps 1 and 2: generating facts about each observation, and keeping those closest to the other."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Any, ClassVar

from pydantic import Field

from zhupi.abduction.model.description import CometDescription, CometPrompt
from zhupi.abduction.people import as_event
from zhupi.abduction.prompts import Preset, questions
from zhupi.abduction.records import Fact, Story
from zhupi.abduction.sentences import tidy
from zhupi.inference.stage import ModelStage, Stage
from zhupi.models.description import DESCRIPTION
from zhupi.models.hub import STARTER, fetch, locate, portable_name
from zhupi.settings import DeviceName, PretrainedName, Settings

Work = Callable[[Sequence[Story]], list[Story]]


class CometSettings(Settings):
    """Which COMET generates the facts, and how many it gives for each relation."""

    comet: PretrainedName = STARTER
    comet_prompt: CometPrompt | None = None
    """The default is the model's own prompt, or COMET-BART's for a model that zhupi did not train."""
    facts_per_relation: int = Field(default=5, ge=1, le=50)
    device: DeviceName = "auto"

    def prompt(self) -> str:
        """Return the prompt template to use. Raises `ZhupiError` if the model cannot be found."""
        folder = locate(self.comet, "comet")
        described = CometDescription.read(folder) if (folder / DESCRIPTION).exists() else CometDescription()
        return self.comet_prompt or described.prompt


class FactSettings(CometSettings):
    """How facts are generated and selected."""

    relations: Preset | None = None
    """The default is the preset that the model was trained with, or else `gap`."""
    selection: bool = True
    selector: PretrainedName = "cross-encoder/stsb-distilroberta-base"

    def fact_stages(self, trained_with: Preset | None = None) -> list[Stage[Any, Any]]:
        """Return the stages that generate and select facts, with their models found but not loaded.

        `trained_with` is the preset of the model that will read the facts. Raises `ZhupiError` if a model
        cannot be found.
        """
        if self.selection:
            fetch(self.selector)
        return self.unfetched_fact_stages(trained_with)

    def unfetched_fact_stages(self, trained_with: Preset | None = None) -> list[Stage[Any, Any]]:
        """Return the same stages as `fact_stages`, without looking for the selector."""
        generating = FactStage(
            portable_name(self.comet),
            self.device,
            self.prompt(),
            self.relations or trained_with or "gap",
            self.facts_per_relation,
            kept=self.facts_per_relation if self.selection else 1,
        )
        if not self.selection:
            return [generating]
        return [generating, SelectStage(portable_name(self.selector), self.device)]


@dataclass(frozen=True)
class StoryStage(ModelStage):
    """The base of the stages that run one model over stories."""

    input_type: ClassVar[type] = Story
    output_type: ClassVar[type] = Story
    batch_size: ClassVar[int] = 16

    model: str
    device: str


def load_comet(model: str, device: str, prompt: str, beams: int) -> Callable[..., list[list[str]]]:
    """Load `model` on `device`, and return a function from (head, relation) pairs to their tails."""
    from zhupi.abduction.model.comet import Comet
    from zhupi.models.folder import load_for_inference

    return Comet(load_for_inference(model, CometDescription, device), prompt, beams)


@dataclass(frozen=True)
class FactStage(StoryStage):
    """The stage that asks COMET about each observation, and keeps up to `kept` facts for each relation."""

    name: ClassVar[str] = "facts"
    starter: ClassVar[str] = "comet"
    cost: ClassVar[int] = 3

    prompt: str
    relations: Preset
    beams: int
    kept: int

    def load_model(self) -> Any:
        """Return the loaded COMET. Raises `ZhupiError` if it cannot be loaded."""
        return load_comet(self.model, self.device, self.prompt, self.beams)

    def over(self, comet: Callable[[Sequence[tuple[str, str]]], list[list[str]]]) -> Work:
        """Return a function that adds facts from `comet` to a batch of stories."""
        asked = questions(self.relations)

        def add_facts(stories: Sequence[Story]) -> list[Story]:
            events = [{"obs1": as_event(story.obs1), "obs2": as_event(story.obs2)} for story in stories]
            tails = iter(comet([(pair[side].head, relation) for pair in events for side, relation in asked]))
            found = []
            for story, pair in zip(stories, events, strict=True):
                facts = [
                    Fact(side, relation, text)
                    for side, relation in asked
                    for text in list(dict.fromkeys(map(pair[side].restore, next(tails))))[: self.kept]
                ]
                found.append(replace(story, facts=facts))
            return found

        return add_facts


@dataclass(frozen=True)
class SelectStage(StoryStage):
    """The stage that keeps, for each relation, the fact that is most similar to the other observation."""

    name: ClassVar[str] = "select"
    cost: ClassVar[int] = 3

    def load_model(self) -> Any:
        """Return the model that scores similarity. Raises `ZhupiError` if it cannot be loaded."""
        from zhupi.abduction.model.cross_encoder import Similarity

        return Similarity(self.model, self.device)

    def over(self, similarity: Callable[[Sequence[tuple[str, str]]], list[float]]) -> Work:
        """Return a function that selects the facts of a batch of stories by their `similarity`."""

        def select(stories: Sequence[Story]) -> list[Story]:
            pairs = [against(story, fact) for story in stories for fact in story.facts]
            scores = dict(zip(pairs, similarity(pairs), strict=True))

            def closest(story: Story) -> list[Fact]:
                groups = groupby(story.facts, key=lambda fact: fact.relation)
                return [max(facts, key=lambda fact: scores[against(story, fact)]) for _, facts in groups]

            return [replace(story, facts=closest(story)) for story in stories]

        return select


def against(story: Story, fact: Fact) -> tuple[str, str]:
    """Pair `fact` with the observation that it is not about, as equations 3 and 4 do."""
    return tidy(story.obs2 if fact.observation == "obs1" else story.obs1), fact.text
