"""The zhupi.json of each of the three trained models."""

from string import Formatter
from typing import Annotated, Literal

from pydantic import AfterValidator

from zhupi.abduction.relations import Preset
from zhupi.training.description import ModelDescription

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
