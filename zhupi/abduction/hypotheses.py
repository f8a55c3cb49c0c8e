"""Generating hypotheses, in this process or behind a server."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any, ClassVar, Literal

from zhupi.abduction.facts import StoryStage, Work
from zhupi.abduction.model.description import GeneratorDescription
from zhupi.abduction.prompts import PromptStyle
from zhupi.abduction.records import Candidate, Story
from zhupi.abduction.restating import is_copy, is_rewording, restates
from zhupi.abduction.sentences import bare, first_sentence
from zhupi.abduction.served import candidate_of, hypothesis_in, requests
from zhupi.models.chat import Answer
from zhupi.models.endpoint import Client, Endpoint

Precision = Literal["auto", "mixed", "fp32", "bf16"]
_WIDER = 4
"""How much wider the second search is, for a story whose first gave only restatements."""


@dataclass(frozen=True)
class GenerateStage(StoryStage):
    """The stage that gives each story up to `beams` different candidate hypotheses."""

    name: ClassVar[str] = "generate"
    starter: ClassVar[str] = "explain"

    beams: int
    prompt: PromptStyle = "cogen"
    drops_restatements: bool = False
    """If false, only near copies of an observation are dropped."""
    precision: Precision = "auto"

    @property
    def cost(self) -> int:
        """A model that follows instructions is some ten times as large as COGEN's."""
        return 2 if self.prompt == "cogen" else 20

    def load_model(self) -> Any:
        """Return the loaded generator. Raises `ZhupiError` if it cannot be loaded."""
        from zhupi.abduction.model.generator import Generator
        from zhupi.models.folder import load_for_inference

        loaded = load_for_inference(self.model, GeneratorDescription, self.device, self.precision)
        return Generator(loaded, self.prompt)

    def over(self, generator: Any) -> Work:
        """Return a function that gives each story of a batch its candidates from `generator`, or an error."""

        def generate(stories: Sequence[Story]) -> list[Story]:
            fitting = [index for index, story in enumerate(stories) if generator.fits(story)]
            found: dict[int, list[Candidate]] = {}
            for beams in (self.beams, _WIDER * self.beams):
                waiting = [index for index in fitting if not found.get(index)]
                for index, raw in zip(waiting, generator([stories[i] for i in waiting], beams), strict=True):
                    distinct = distinct_sentences(raw, stories[index], self.drops_restatements)
                    found[index] = distinct[: self.beams]
            return [_with_candidates(story, found.get(index)) for index, story in enumerate(stories)]

        return generate


@dataclass(frozen=True, kw_only=True)
class EndpointStage(GenerateStage):
    """The same, with a generator behind a server. `model` is empty, as there is no folder."""

    max_workers: ClassVar[int] = 1
    """More would multiply the concurrency."""

    endpoint: Endpoint

    @property
    def cost(self) -> int:
        """The server does the work, so the cores go to the other stages."""
        return 1

    def load_model(self) -> Client:
        """Return the endpoint's client."""
        return Client(self.endpoint)

    def over(self, client: Client) -> Work:
        """Return a function that gives each story of a batch its candidates, or an error."""

        def generate(stories: Sequence[Story]) -> list[Story]:
            answers = iter(client([request for story in stories for request in requests(story, self.beams)]))
            return [self._answered(story, list(islice(answers, self.beams))) for story in stories]

        return generate

    def _answered(self, story: Story, answers: Sequence[Answer]) -> Story:
        answers = list(map(hypothesis_in, answers))
        written = [candidate_of(answer) for answer in answers if not answer.fault]
        if not written:
            return replace(story, error=answers[0].fault)
        written.sort(key=lambda candidate: -candidate.score)
        return _with_candidates(story, distinct_sentences(written, story, self.drops_restatements))


def _with_candidates(story: Story, candidates: list[Candidate] | None) -> Story:
    if candidates is None:
        return replace(
            story, error="the story is longer than the generator can read; shorten the observations"
        )
    if not candidates:
        return replace(
            story, error="the generator only repeated the observations; reword them or raise --beams"
        )
    return replace(story, candidates=candidates)


def distinct_sentences(
    candidates: Iterable[Candidate], story: Story, drops_restatements: bool = False
) -> list[Candidate]:
    """Cut each candidate to its first sentence, and drop those that repeat another or an observation."""
    observed = story.obs1, story.obs2
    distinct: list[Candidate] = []
    for candidate in candidates:
        text = first_sentence(candidate.text)
        earlier = [other.text for other in distinct]
        if drops_restatements:
            repeats = restates(text, *observed) or any(is_rewording(text, e, *observed) for e in earlier)
        else:
            repeats = is_copy(text, *observed, *earlier)
        if bare(text) and not repeats:
            distinct.append(replace(candidate, text=text))
    return distinct
