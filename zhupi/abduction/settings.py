"""What a training step starts from."""

from pydantic import Field

from zhupi.abduction.model.description import PUBLISHED_PROMPT, CometPrompt
from zhupi.settings import Settings


class BaseSettings(Settings):
    base: str
    """A pretrained model by hub name or folder, or a zhupi model to go on from."""
    dropout: float | None = Field(default=None, ge=0, lt=1)
    """Unless given, the model's own."""


class CometBaseSettings(BaseSettings):
    prompt: CometPrompt = PUBLISHED_PROMPT
    """`{question}` is the relation in plain English, which suits an instruction-tuned model."""
