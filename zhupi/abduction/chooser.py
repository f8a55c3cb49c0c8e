"""αNLI: the stage that picks a hypothesis, its chain, and the class that Python programs use."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Self

from zhupi.abduction.applying import LoadedChain, StoryModelSettings, as_names
from zhupi.abduction.english import FIELDS
from zhupi.abduction.facts import StoryStage
from zhupi.abduction.model.description import ChooserDescription
from zhupi.abduction.prompts import chooser_pair
from zhupi.abduction.records import Choice, Story
from zhupi.inference.stage import Chain
from zhupi.models.hub import portable_name

if TYPE_CHECKING:
    from zhupi.abduction.model.folder import Loaded


@dataclass(frozen=True)
class ChooseStage(StoryStage):
    name: ClassVar[str] = "choose"
    output_type: ClassVar[type] = Choice
    batch_size: ClassVar[int] = 128
    cost: ClassVar[int] = 2

    def load_model(self) -> "Loaded":
        from zhupi.abduction.model.folder import load_for_inference

        return load_for_inference(self.model, ChooserDescription, self.device)

    def over(self, loaded: "Loaded") -> Callable[[Sequence[Story]], list[Choice]]:
        return partial(choose, loaded)


def choose(loaded: "Loaded", stories: Sequence[Story]) -> list[Choice]:
    from zhupi.abduction.model.plausibility import plausibilities
    from zhupi.models.pretrained import max_tokens

    pairs = [
        [chooser_pair(story, hypothesis) for hypothesis in (story.hyp1, story.hyp2)] for story in stories
    ]
    limit = max_tokens(loaded.tokenizer, loaded.model.config)
    fit = [
        all(len(loaded.tokenizer(*pair, verbose=False).input_ids) <= limit for pair in both) for both in pairs
    ]
    scores = iter(
        plausibilities(loaded, [p for both, fits in zip(pairs, fit, strict=True) if fits for p in both])
    )
    return [
        _likelier(story, next(scores), next(scores))
        if fits
        else _rejected((), "the story is longer than the model can read; shorten it")
        for story, fits in zip(stories, fit, strict=True)
    ]


def _likelier(story: Story, first: float, second: float) -> Choice:
    """A tie goes by the text and not by the place, so that swapping the hypotheses changes nothing."""
    choice = 1 if (first, story.hyp1) >= (second, story.hyp2) else 2
    return Choice(choice, 1 / (1 + math.exp(-abs(first - second))))


def _rejected(values: Sequence[Any], reason: str) -> Choice:
    return Choice(None, None, reason)


class ChooserSettings(StoryModelSettings):
    def chain(self) -> Chain:
        """Checks the settings and finds the models, without loading them."""
        stages = (
            *self.stages_before(ChooserDescription),
            ChooseStage(portable_name(self.model), self.device),
        )
        return Chain(stages, FIELDS, self.accept, _rejected)


class Chooser(LoadedChain):
    """Picks the likelier of two hypotheses. Make one with `Chooser.load()`."""

    @classmethod
    def load(cls, model: str | Path | None = None, **options: Any) -> Self:
        """`model` is a folder or a hub name; without one, the starter model.

        The options are the flags of `zhupi choose`: `device`, `facts`, `selection`, `comet`, `comet_prompt`,
        `selector`, `relations`, `facts_per_relation` and `max_characters`.
        """
        return cls(ChooserSettings.parse(as_names({"model": model, **options}), "Chooser.load").chain())

    def choose(self, obs1: str, obs2: str, hyp1: str, hyp2: str) -> Choice:
        """Raises `ZhupiError` for a story that is rejected."""
        return self._one(obs1, obs2, hyp1, hyp2)

    def choose_batch(self, stories: Iterable[Sequence[str] | Mapping[str, Any]]) -> list[Choice]:
        """One result for each `(obs1, obs2, hyp1, hyp2)`, or dict of them. A rejected one has `error` set."""
        return self._many(stories)
