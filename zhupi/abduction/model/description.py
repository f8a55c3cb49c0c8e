"""The zhupi.json of COGEN's three models, and the settings that name the base to train one from."""

from pathlib import Path
from string import Formatter
from typing import Annotated, ClassVar, Literal, Self

from pydantic import AfterValidator, Field

from zhupi.abduction.prompts import Preset, PromptStyle
from zhupi.models.adapter import is_adapter
from zhupi.models.description import DESCRIPTION, Head, ModelDescription
from zhupi.training.settings import BaseSettings

PUBLISHED_PROMPT = "{head} {relation} [GEN]"
"""COMET-BART's prompt, which is also the default for a COMET that zhupi did not train."""


def _valid_prompt(prompt: str) -> str:
    parts = [part for part in Formatter().parse(prompt) if part[1] is not None]
    names = {name for _, name, _, _ in parts}
    is_plain = not any(format or conversion for _, _, format, conversion in parts)
    if not (is_plain and {"head"} < names <= {"head", "relation", "question"}):
        raise ValueError("a prompt holds {head}, and {relation} or {question}")
    return prompt


CometPrompt = Annotated[str, AfterValidator(_valid_prompt)]


class CometDescription(ModelDescription):
    """A COMET's zhupi.json, which records the prompt that it was trained with."""

    head: ClassVar[Head] = "seq2seq"
    task: Literal["comet"] = "comet"
    prompt: CometPrompt = PUBLISHED_PROMPT


class StoryModelDescription(ModelDescription):
    """What a generator's and a chooser's zhupi.json have in common."""

    relations: Preset | None = None
    """The preset of the facts that it was trained with; None if it saw no facts."""


class GeneratorDescription(StoryModelDescription):
    """A generator's zhupi.json."""

    task: Literal["explain"] = "explain"
    prompt: PromptStyle = "cogen"

    @classmethod
    def of(cls, folder: Path) -> Self:
        """Return the description in `folder`. A model that zhupi did not train is prompted with examples."""
        is_foreign = (folder / "config.json").exists() and not (folder / DESCRIPTION).exists()
        return cls(prompt="examples") if is_foreign and not is_adapter(folder) else cls.read(folder)


class ChooserDescription(StoryModelDescription):
    """A chooser's zhupi.json."""

    head: ClassVar[Head] = "classifier"
    task: Literal["choose"] = "choose"
    temperature: float = Field(default=1, gt=0)
    """What its scores are divided by before they become probabilities. Training fits it on held-out rows."""


class GeneratorBaseSettings(BaseSettings):
    """The model that a generator's training starts from, and how it is prompted."""

    prompt: Literal["cogen", "instruction"] | None = None
    """`instruction` suits an instruction-tuned model. The default is a zhupi model's own, or else `cogen`."""


class ChooserBaseSettings(BaseSettings):
    """The model that a chooser's training starts from, and its loss."""

    pointwise_weight: float = Field(default=0, ge=0)
    """That of a loss on each hypothesis alone, which makes the scores of unlike hypotheses comparable."""


class CometBaseSettings(BaseSettings):
    """The model that COMET's training starts from, and the prompt to train it with."""

    prompt: CometPrompt = PUBLISHED_PROMPT
    """`{question}` is the relation in plain English, which suits an instruction-tuned model."""
