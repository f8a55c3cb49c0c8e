"""COGEN's steps 3 and 4: generating hypotheses, and rejecting those that contradict an observation."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar

from zhupi.abduction.facts import StoryStage, Work
from zhupi.abduction.model.description import GeneratorDescription
from zhupi.abduction.prompts import generator_prompt
from zhupi.abduction.records import Candidate, Explanation, Story
from zhupi.abduction.sentences import bare, first_sentence, is_near_duplicate, tidy
from zhupi.inference.stage import ModelStage

Judge = Callable[[Sequence[tuple[str, str]]], list[tuple[bool, float]]]
_WIDER = 4
"""How much wider the second search is, for a story whose first gave only copies of its observations."""


@dataclass(frozen=True)
class GenerateStage(StoryStage):
    """The stage that gives each story up to `beams` different candidate hypotheses."""

    name: ClassVar[str] = "generate"
    cost: ClassVar[int] = 2

    beams: int

    def load_model(self) -> Any:
        """Return the loaded generator. Raises `ZhupiError` if it cannot be loaded."""
        from zhupi.abduction.model.folder import load_for_inference
        from zhupi.abduction.model.generator import Generator

        return Generator(load_for_inference(self.model, GeneratorDescription, self.device))

    def over(self, generator: Any) -> Work:
        """Return a function that gives each story of a batch its candidates from `generator`, or an error."""

        def generate(stories: Sequence[Story]) -> list[Story]:
            prompts = [generator_prompt(story) for story in stories]
            fitting = [index for index, prompt in enumerate(prompts) if generator.fits(prompt)]
            found: dict[int, list[Candidate]] = {}
            for beams in (self.beams, _WIDER * self.beams):
                waiting = [index for index in fitting if not found.get(index)]
                for index, raw in zip(waiting, generator([prompts[i] for i in waiting], beams), strict=True):
                    found[index] = distinct_sentences(raw, stories[index])[: self.beams]
            return [_with_candidates(story, found.get(index)) for index, story in enumerate(stories)]

        return generate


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


def distinct_sentences(candidates: Iterable[Candidate], story: Story) -> list[Candidate]:
    """Cut each candidate to its first sentence, and drop those that repeat another or an observation."""
    taken = [text for whole in (story.obs1, story.obs2) for text in (whole, first_sentence(whole))]
    distinct = []
    for candidate in candidates:
        text = first_sentence(candidate.text)
        if bare(text) and not any(is_near_duplicate(text, other) for other in taken):
            taken.append(text)
            distinct.append(replace(candidate, text=text))
    return distinct


@dataclass(frozen=True)
class FilterStage(ModelStage):
    """The stage that rejects contradictory candidates, and answers with the likeliest that is left.

    Without a model it rejects none. If it rejects all, it answers with the least contradictory.
    """

    name: ClassVar[str] = "filter"
    input_type: ClassVar[type] = Story
    output_type: ClassVar[type] = Explanation
    batch_size: ClassVar[int] = StoryStage.batch_size
    cost: ClassVar[int] = 1

    model: str | None
    device: str

    def load_model(self) -> Judge | None:
        """Return the entailment model, or None without one. Raises `ZhupiError` if it cannot be loaded."""
        if self.model is None:
            return None
        from zhupi.abduction.model.cross_encoder import Entailment

        return Entailment(self.model, self.device)

    def over(self, judge: Judge | None) -> Callable[[Sequence[Story]], list[Explanation]]:
        """Return a function from a batch of stories to their explanations, filtered by `judge` if given."""
        if self.model is None or judge is None:
            return lambda stories: [_conclude(story, story.candidates) for story in stories]

        def filter(stories: Sequence[Story]) -> list[Explanation]:
            pairs = [
                pair
                for story in stories
                for candidate in story.candidates
                for pair in ((tidy(story.obs1), candidate.text), (candidate.text, tidy(story.obs2)))
            ]
            verdicts = iter(judge(pairs))
            return [
                _conclude(story, [_judged(c, next(verdicts), next(verdicts)) for c in story.candidates])
                for story in stories
            ]

        return filter


def _judged(candidate: Candidate, first: tuple[bool, float], second: tuple[bool, float]) -> Candidate:
    return replace(
        candidate,
        contradicts_obs1=first[0],
        contradicts_obs2=second[0],
        kept=not (first[0] or second[0]),
        contradiction=max(first[1], second[1]),
    )


def _conclude(story: Story, candidates: list[Candidate]) -> Explanation:
    if story.error:
        return Explanation("", False, story.facts, [], story.error)
    kept = [candidate for candidate in candidates if candidate.kept]
    chosen = kept[0] if kept else min(candidates, key=lambda candidate: candidate.contradiction or 0)
    return Explanation(chosen.text, not kept, story.facts, candidates)
