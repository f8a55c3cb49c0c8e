"""αNLI: the stage that picks a hypothesis, its chain, and the class that Python programs use."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Self

from zhupi.abduction.applying import LoadedChain, StoryModelSettings
from zhupi.abduction.facts import StoryStage
from zhupi.abduction.model.description import ChooserDescription
from zhupi.abduction.prompts import chooser_pair
from zhupi.abduction.records import Choice, Story
from zhupi.abduction.sentences import FIELDS, MORE_FIELDS
from zhupi.inference.loaded import as_names
from zhupi.inference.stage import Chain
from zhupi.models.hub import locate, portable_name

if TYPE_CHECKING:
    from zhupi.models.folder import LoadedModel


@dataclass(frozen=True)
class ChooseStage(StoryStage):
    """The stage that scores a story's hypotheses and ranks them."""

    name: ClassVar[str] = "choose"
    starter: ClassVar[str] = "choose"
    output_type: ClassVar[type] = Choice
    batch_size: ClassVar[int] = 128
    cost: ClassVar[int] = 2

    def load_model(self) -> "LoadedModel":
        """Load the chooser. Raises `ModelError` if it cannot be opened."""
        from zhupi.models.folder import load_for_inference

        return load_for_inference(self.model, ChooserDescription, self.device)

    def over(self, loaded: "LoadedModel") -> Callable[[Sequence[Story]], list[Choice]]:
        """Return the function that chooses for a batch of stories with a loaded model."""
        described = ChooserDescription.read(locate(self.model, self.starter))
        return partial(choose, loaded, described.temperature)


def choose(loaded: "LoadedModel", temperature: float, stories: Sequence[Story]) -> list[Choice]:
    """Return a `Choice` for each story. One that is too long for the model has `error` set."""
    from zhupi.abduction.model.plausibility import plausibilities
    from zhupi.models.pretrained import max_tokens

    pairs = [[chooser_pair(story, hypothesis) for hypothesis in _hypotheses(story)] for story in stories]
    limit = max_tokens(loaded.tokenizer, loaded.model.config)
    fit = [
        all(len(loaded.tokenizer(*pair, verbose=False).input_ids) <= limit for pair in own) for own in pairs
    ]
    scores = iter(
        plausibilities(loaded, [p for own, fits in zip(pairs, fit, strict=True) if fits for p in own])
    )
    return [
        _ranked([(next(scores) / temperature, hypothesis) for hypothesis in _hypotheses(story)])
        if fits
        else _rejected((), "the story is longer than the model can read; shorten it")
        for story, fits in zip(stories, fit, strict=True)
    ]


def _hypotheses(story: Story) -> list[str]:
    return [story.hyp1, story.hyp2, *story.more]


def _ranked(scored: Sequence[tuple[float, str]]) -> Choice:
    """Order the hypotheses by score. A tie is decided by the text, so that their order has no effect."""
    order = sorted(range(len(scored)), key=scored.__getitem__, reverse=True)
    weights = [math.exp(score - scored[order[0]][0]) for score, _ in scored]
    probabilities = [weight / math.fsum(weights) for weight in weights]
    ranking = [index + 1 for index in order]
    return Choice(ranking[0], probabilities[order[0]], ranking=ranking, probabilities=probabilities)


def _rejected(values: Sequence[Any], reason: str) -> Choice:
    return Choice(None, None, reason)


class ChooserSettings(StoryModelSettings):
    """The settings that decide which models choose, and how."""

    def chain(self) -> Chain:
        """Return the chain of stages, with its models found but not loaded.

        Raises `ZhupiError` if a model cannot be found or is for another task.
        """
        stages = (
            *self.stages_before(ChooserDescription.read(locate(self.model, "choose"))),
            ChooseStage(portable_name(self.model), self.device),
        )
        return Chain(stages, FIELDS, self.accept, _rejected, optional=MORE_FIELDS)


class Chooser(LoadedChain):
    """Picks the likeliest of two or more hypotheses. Make one with `Chooser.load()`."""

    @classmethod
    def load(cls, model: str | Path | None = None, **options: Any) -> Self:
        """Load a chooser and the models that it needs, downloading them on first use.

        Args:
            model: A model's folder or hub name. The default is the starter model.
            **options: The flags of `zhupi choose`: `device`, `facts`, `selection`, `comet`, `comet_prompt`,
                `selector`, `relations`, `facts_per_relation` and `max_characters`.

        Returns:
            A chooser that is ready to use.

        Raises:
            ZhupiError: An option is invalid, or a model cannot be fetched or opened.
        """
        settings = ChooserSettings.parse(as_names({"model": model, **options}), "Chooser.load")
        chain = settings.chain()
        return cls(chain)._loaded_from(settings, chain.stages)

    def choose(self, obs1: str, obs2: str, hyp1: str, hyp2: str, *more: str) -> Choice:
        """Pick the hypothesis that best explains two observations.

        Args:
            obs1: What was observed first, in English.
            obs2: What was observed later.
            hyp1: One account of what happened in between.
            hyp2: Another account.
            *more: Further accounts, up to 50 in all.

        Returns:
            The number of the likeliest hypothesis and its probability, and the ranking of them all.

        Raises:
            ZhupiError: A text is empty, too long or not English.
        """
        return self._one(obs1, obs2, hyp1, hyp2, *more)

    def choose_batch(self, stories: Iterable[Sequence[str] | Mapping[str, Any]]) -> list[Choice]:
        """Choose for many stories at once, which is faster than one at a time.

        Args:
            stories: Tuples `(obs1, obs2, hyp1, hyp2)`, or dicts with those keys. Either may go on
                with `hyp3`, `hyp4` and so on.

        Returns:
            One result for each story, in order. A rejected story's has `error` set.

        Raises:
            ZhupiError: `stories` is a table, or an item is neither a dict nor four or more values.
        """
        return self._many("choose_batch", stories)
