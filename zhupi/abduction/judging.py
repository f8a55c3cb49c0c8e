"""Ranking a story's candidates, and rejecting those that contradict it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import ClassVar, NamedTuple

from zhupi.abduction.facts import StoryStage, Work
from zhupi.abduction.model.description import ChooserDescription
from zhupi.abduction.prompts import chooser_pair
from zhupi.abduction.records import Candidate, Explanation, Story
from zhupi.abduction.sentences import tidy
from zhupi.inference.stage import ModelStage
from zhupi.models.adapter import is_adapter
from zhupi.models.hub import locate

Pairs = Sequence[tuple[str, str]]
Judge = Callable[[Pairs], list[tuple[bool, float]]]
"""For each premise and hypothesis: whether a contradiction is likeliest, and its probability."""
PLAUSIBILITY_WEIGHT = 0.1
"""That of the chooser's score beside the generator's. It was chosen on the tuning stories."""


@dataclass(frozen=True)
class Filter:
    """What an entailment model is asked about a candidate, and which answers reject it.

    Attributes:
        threshold: The probability of a contradiction from which it rejects. With None, that must be the
            likeliest label.
        whole_story: Whether the premises are both observations, and obs1 with the candidate. The paper's are
            obs1 alone, and the candidate alone.
    """

    threshold: float | None = None
    whole_story: bool = False

    def __call__(self, judge: Judge, stories: Sequence[Story]) -> list[Story]:
        """Return `stories` with the verdict on each candidate."""
        pairs = [pair for s in stories for c in s.candidates for pair in self._pairs(s, c.text)]
        verdicts = (
            (is_likeliest if self.threshold is None else probability >= self.threshold, probability)
            for is_likeliest, probability in judge(pairs)
        )
        return [
            replace(story, candidates=[_judged(c, next(verdicts), next(verdicts)) for c in story.candidates])
            for story in stories
        ]

    def _pairs(self, story: Story, text: str) -> Pairs:
        first, second = tidy(story.obs1), tidy(story.obs2)
        if self.whole_story:
            return (f"{first} {second}", text), (f"{first} {text}", second)
        return (first, text), (text, second)


def _judged(candidate: Candidate, first: tuple[bool, float], second: tuple[bool, float]) -> Candidate:
    return replace(
        candidate,
        contradicts_obs1=first[0],
        contradicts_obs2=second[0],
        kept=not (first[0] or second[0]),
        contradiction=max(first[1], second[1]),
    )


class Ranker(NamedTuple):
    """A loaded chooser. If it is an adapter, `judge` is the model under it, with the same weights."""

    scores: Callable[[Pairs], list[float]]
    judge: Judge | None = None


@dataclass(frozen=True)
class RankStage(StoryStage):
    """The stage that orders the candidates, counting how well the chooser finds that they lead to obs2.

    If the filter's model is the chooser's base, this stage also gives the verdicts, and so loads it once.
    """

    name: ClassVar[str] = "rank"
    starter: ClassVar[str] = "choose"
    cost: ClassVar[int] = 5

    ranks: bool = True
    filter: Filter | None = None

    def load_model(self) -> Ranker:
        """Return the chooser. Raises `ZhupiError` if it cannot be loaded."""
        from zhupi.abduction.model.plausibility import contradictions, plausibilities
        from zhupi.models.folder import load_for_inference, load_with_base

        if not is_adapter(locate(self.model, self.starter)):
            whole = load_for_inference(self.model, ChooserDescription, self.device)
            return Ranker(partial(plausibilities, whole))
        adapted, base = load_with_base(self.model, ChooserDescription, self.device)
        return Ranker(partial(plausibilities, adapted), partial(contradictions, base))

    def over(self, ranker: Ranker) -> Work:
        """Return a function that ranks and judges the candidates of a batch of stories."""

        def rank(stories: Sequence[Story]) -> list[Story]:
            ranked = _ranked(ranker, stories) if self.ranks else list(stories)
            return self.filter(ranker.judge, ranked) if self.filter and ranker.judge else ranked

        return rank


def _ranked(ranker: Ranker, stories: Sequence[Story]) -> list[Story]:
    pairs = [chooser_pair(Story(s.obs1, s.obs2), c.text) for s in stories for c in s.candidates]
    scores = iter(ranker.scores(pairs))
    scored = [[_scored(c, next(scores)) for c in story.candidates] for story in stories]
    return [
        replace(story, candidates=sorted(own, key=lambda candidate: -candidate.score))
        for story, own in zip(stories, scored, strict=True)
    ]


def _scored(candidate: Candidate, plausibility: float) -> Candidate:
    score = candidate.score + PLAUSIBILITY_WEIGHT * plausibility
    return replace(candidate, score=score, plausibility=plausibility)


@dataclass(frozen=True)
class FilterStage(ModelStage):
    """The stage that rejects contradictory candidates, and answers with the best that is left.

    Without a model it keeps any verdicts that they have. If all are rejected, it answers with the least
    contradictory.
    """

    name: ClassVar[str] = "filter"
    input_type: ClassVar[type] = Story
    output_type: ClassVar[type] = Explanation
    batch_size: ClassVar[int] = StoryStage.batch_size
    cost: ClassVar[int] = 1

    model: str | None
    device: str
    threshold: float | None = None
    whole_story: bool = False
    """These two are those of `Filter`."""

    def load_model(self) -> Judge | None:
        """Return the entailment model, or None without one. Raises `ZhupiError` if it cannot be loaded."""
        if self.model is None:
            return None
        from zhupi.abduction.model.cross_encoder import Entailment

        return Entailment(self.model, self.device)

    def over(self, judge: Judge | None) -> Callable[[Sequence[Story]], list[Explanation]]:
        """Return a function from a batch of stories to their explanations, filtered by `judge`."""
        filter = Filter(self.threshold, self.whole_story)
        return lambda stories: list(map(_conclude, filter(judge, stories) if judge else stories))


def _conclude(story: Story) -> Explanation:
    if story.error:
        return Explanation("", False, story.facts, [], story.error)
    kept = [candidate for candidate in story.candidates if candidate.kept]
    chosen = kept[0] if kept else min(story.candidates, key=lambda candidate: candidate.contradiction or 0)
    return Explanation(chosen.text, not kept, story.facts, story.candidates)
