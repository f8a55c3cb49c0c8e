"""What COGEN's models start from, and what their folders say about them."""

from string import Formatter
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Field

from zhupi.abduction.prompts import Preset
from zhupi.models.description import ModelDescription
from zhupi.settings import Settings

PUBLISHED_PROMPT = "{head} {relation} [GEN]"
"""COMET-BART's, and the default for a COMET that zhupi did not train."""


def _valid_prompt(prompt: str) -> str:
    parts = [part for part in Formatter().parse(prompt) if part[1] is not None]
    names = {name for _, name, _, _ in parts}
    is_plain = not any(format or conversion for _, _, format, conversion in parts)
    if not (is_plain and {"head"} < names <= {"head", "relation", "question"}):
        raise ValueError("a prompt holds {head}, and {relation} or {question}")
    return prompt


CometPrompt = Annotated[str, AfterValidator(_valid_prompt)]


class CometDescription(ModelDescription):
    task: Literal["comet"] = "comet"
    prompt: CometPrompt = PUBLISHED_PROMPT


class StoryModelDescription(ModelDescription):
    relations: Preset | None = None
    """The preset of the facts that it was trained with; None if it saw no facts."""


class GeneratorDescription(StoryModelDescription):
    task: Literal["explain"] = "explain"


class ChooserDescription(StoryModelDescription):
    task: Literal["choose"] = "choose"


def find_label(config: Any, beginning: str) -> int | None:
    names = config.id2label.items()
    return next((int(index) for index, name in names if name.lower().startswith(beginning)), None)


class BaseSettings(Settings):
    base: str
    """A pretrained model by hub name or folder, or a zhupi model to go on from."""
    dropout: float | None = Field(default=None, ge=0, lt=1)
    """Unless given, the model's own."""


class CometBaseSettings(BaseSettings):
    prompt: CometPrompt = PUBLISHED_PROMPT
    """`{question}` is the relation in plain English, which suits an instruction-tuned model."""
