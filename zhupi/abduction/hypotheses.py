"""Generating hypotheses, ranking them, and rejecting those that contradict an observation."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from typing import Any, ClassVar, Literal

from zhupi.abduction.facts import StoryStage, Work
from zhupi.abduction.model.description import ChooserDescription, GeneratorDescription
from zhupi.abduction.prompts import PromptStyle, chooser_pair
from zhupi.abduction.records import Candidate, Explanation, Story
from zhupi.abduction.restating import is_copy, is_rewording, restates
from zhupi.abduction.sentences import bare, first_sentence, tidy
from zhupi.abduction.served import candidate_of, hypothesis_in, requests
from zhupi.inference.stage import ModelStage
from zhupi.models.chat import Answer
from zhupi.models.endpoint import Client, Endpoint

Precision = Literal["auto", "mixed", "fp32", "bf16"]
Pairs = Sequence[tuple[str, str]]
Judge = Callable[[Pairs], list[tuple[bool, float]]]
_WIDER = 4
"""How much wider the second search is, for a story whose first gave only restatements."""
_PLAUSIBILITY_WEIGHT = 0.05
"""It makes the chooser's scores for a story's candidates vary about as much as the generator's."""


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


@dataclass(frozen=True)
class RankStage(StoryStage):
    """The stage that orders the candidates, counting how well the chooser finds that they lead to obs2."""

    name: ClassVar[str] = "rank"
    starter: ClassVar[str] = "choose"
    cost: ClassVar[int] = 1

    def load_model(self) -> Callable[[Pairs], list[float]]:
        """Return the chooser's scoring function. Raises `ZhupiError` if it cannot be loaded."""
        from zhupi.abduction.model.plausibility import plausibilities
        from zhupi.models.folder import load_for_inference

        return partial(plausibilities, load_for_inference(self.model, ChooserDescription, self.device))

    def over(self, chooser: Callable[[Pairs], list[float]]) -> Work:
        """Return a function that ranks the candidates of a batch of stories with `chooser`."""

        def rank(stories: Sequence[Story]) -> list[Story]:
            pairs = [chooser_pair(Story(s.obs1, s.obs2), c.text) for s in stories for c in s.candidates]
            scores = iter(chooser(pairs))
            scored = [[_scored(c, next(scores)) for c in story.candidates] for story in stories]
            return [
                replace(story, candidates=sorted(own, key=lambda candidate: -candidate.score))
                for story, own in zip(stories, scored, strict=True)
            ]

        return rank


def _scored(candidate: Candidate, plausibility: float) -> Candidate:
    score = candidate.score + _PLAUSIBILITY_WEIGHT * plausibility
    return replace(candidate, score=score, plausibility=plausibility)


@dataclass(frozen=True)
class FilterStage(ModelStage):
    """The stage that rejects contradictory candidates, and answers with the best that is left.

    Without a model it rejects none. If it rejects all, it answers with the least contradictory.
    """

    name: ClassVar[str] = "filter"
    input_type: ClassVar[type] = Story
    output_type: ClassVar[type] = Explanation
    batch_size: ClassVar[int] = StoryStage.batch_size
    cost: ClassVar[int] = 1

    model: str | None
    device: str
    threshold: float | None = None
    """The probability of a contradiction from which it rejects. With None, it must be the top label."""

    def load_model(self) -> Judge | None:
        """Return the entailment model, or None without one. Raises `ZhupiError` if it cannot be loaded."""
        if self.model is None:
            return None
        from zhupi.abduction.model.cross_encoder import Entailment

        return Entailment(self.model, self.device)

    def over(self, judge: Judge | None) -> Callable[[Sequence[Story]], list[Explanation]]:
        """Return a function from a batch of stories to their explanations, filtered by `judge`."""
        if judge is None:
            return lambda stories: [_conclude(story, story.candidates) for story in stories]

        def filter(stories: Sequence[Story]) -> list[Explanation]:
            pairs = [
                pair
                for story in stories
                for candidate in story.candidates
                for pair in ((tidy(story.obs1), candidate.text), (candidate.text, tidy(story.obs2)))
            ]
            verdicts = (
                (is_likeliest if self.threshold is None else probability >= self.threshold, probability)
                for is_likeliest, probability in judge(pairs)
            )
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
