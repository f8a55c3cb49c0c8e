"""COMET on its own: the chain that gives each sentence's facts, and the class that Python programs use."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, Self

from pydantic import Field, field_validator

from zhupi.abduction.applying import LoadedChain
from zhupi.abduction.facts import CometSettings, load_comet
from zhupi.abduction.model.description import CometPrompt
from zhupi.abduction.people import as_event
from zhupi.abduction.prompts import RELATIONS
from zhupi.abduction.records import Inference, Inferences, Sentence
from zhupi.abduction.sentences import MAX_CHARACTERS, english_fault
from zhupi.formats.rows import text_fault
from zhupi.inference.loaded import as_names, check_batch
from zhupi.inference.stage import Chain, ModelStage
from zhupi.models.hub import STARTER, portable_name
from zhupi.settings import DeviceName, ModelName, Settings, suggest


class FactFinderSettings(Settings):
    """Which COMET is asked, and what."""

    model: ModelName = STARTER
    comet_prompt: CometPrompt | None = None
    """The default is the model's own prompt, or COMET-BART's for a model that zhupi did not train."""
    relations: tuple[str, ...] = Field(default=tuple(RELATIONS), min_length=1)
    """The ATOMIC relations to ask about."""
    facts_per_relation: int = Field(default=5, ge=1, le=50)
    max_characters: int = Field(default=MAX_CHARACTERS, ge=1)
    device: DeviceName = "auto"

    @field_validator("relations")
    @classmethod
    def _known(cls, relations: tuple[str, ...]) -> tuple[str, ...]:
        for relation in relations:
            if relation not in RELATIONS:
                raise ValueError(f"{relation!r} is not a relation; {suggest(relation, RELATIONS)}")
        return tuple(dict.fromkeys(relations))

    def chain(self) -> Chain:
        """Return the chain, with its model found but not loaded. Raises `ZhupiError` if it is no COMET."""
        prompt = CometSettings(comet=self.model, comet_prompt=self.comet_prompt).prompt()
        model = portable_name(self.model)
        stage = InferStage(model, self.device, prompt, self.relations, self.facts_per_relation)
        return Chain((stage,), ("text",), self.accept, _rejected)

    def accept(self, text: Any) -> Sentence:
        """Return the stage's input for a row's `text`, or raise `RowError` if COMET cannot take it."""
        fault = text_fault(text, "the text", self.max_characters, "one sentence; split it")
        if not fault and text.strip():
            fault = english_fault(text, "the text")
        if fault:
            raise fault
        return Sentence(text)


def _rejected(values: Sequence[Any], reason: str) -> Inferences:
    return Inferences([], reason)


@dataclass(frozen=True)
class InferStage(ModelStage):
    """The stage that asks COMET about each sentence, once for each relation."""

    name: ClassVar[str] = "comet"
    starter: ClassVar[str] = "comet"
    input_type: ClassVar[type] = Sentence
    output_type: ClassVar[type] = Inferences
    batch_size: ClassVar[int] = 32
    cost: ClassVar[int] = 1

    model: str
    device: str
    prompt: str
    relations: tuple[str, ...]
    beams: int

    def load_model(self) -> Any:
        """Return the loaded COMET. Raises `ZhupiError` if it cannot be loaded."""
        return load_comet(self.model, self.device, self.prompt, self.beams)

    def over(self, comet: Callable[..., list[list[str]]]) -> Callable[[Sequence[Sentence]], list[Inferences]]:
        """Return a function from a batch of sentences to their facts. A blank sentence has none."""

        def infer(sentences: Sequence[Sentence]) -> list[Inferences]:
            results = [Inferences([]) for _ in sentences]
            events = [as_event(sentence.text) for sentence in sentences]
            asked = [
                (result, event, relation)
                for result, event in zip(results, events, strict=True)
                if event.head
                for relation in self.relations
            ]
            answers = comet([(event.head, relation) for _, event, relation in asked])
            for (result, event, relation), tails in zip(asked, answers, strict=True):
                texts = dict.fromkeys(map(event.restore, tails))
                result.facts.extend(Inference(relation, text) for text in texts)
            return results

        return infer


class FactFinder(LoadedChain):
    """Gives COMET's common-sense inferences about English sentences. Make one with `FactFinder.load()`."""

    @classmethod
    def load(cls, model: str | Path | None = None, **options: Any) -> Self:
        """Load a COMET, downloading its base on first use.

        Args:
            model: Its folder or hub name. The default is the starter COMET.
            **options: The flags of `zhupi facts`: `relations` (a list), `facts_per_relation`,
                `comet_prompt`, `max_characters` and `device`.

        Returns:
            A fact finder that is ready to use.

        Raises:
            ZhupiError: An option is invalid, or the model cannot be fetched or opened.
        """
        settings = FactFinderSettings.parse(as_names({"model": model, **options}), "FactFinder.load")
        chain = settings.chain()
        return cls(chain)._loaded_from(settings, chain.stages)

    def find(self, text: str) -> Inferences:
        """Infer what led to an event, what follows it, and how its people feel.

        Args:
            text: One English sentence.

        Returns:
            Its facts.

        Raises:
            ZhupiError: The text is too long, or not English.
        """
        return self._one(text)

    def find_batch(self, texts: Iterable[str]) -> list[Inferences]:
        """Find the facts of many sentences at once, which is faster than one at a time.

        Args:
            texts: The sentences.

        Returns:
            One result for each sentence, in order. A rejected sentence's has `error` set.

        Raises:
            ZhupiError: `texts` is a table, a dict or one string.
        """
        check_batch(texts, "find_batch")
        return self._chain.results(([text] for text in texts), self._work)
