"""The settings of `zhupi review` and `zhupi handback`."""

from typing import Any

from pydantic import Field

from zhupi.complexity.rater import RaterSettings
from zhupi.complexity.records import VarietyChoice
from zhupi.formats.rows import MAX_CHARACTERS
from zhupi.gec.corrector import CorrectorSettings
from zhupi.gec.feedback.explanations import Language
from zhupi.gec.settings import Precision
from zhupi.models.endpoint import EndpointSettings
from zhupi.models.hub import STARTER
from zhupi.settings import Settings

ABOUT_ENCODING = "That of the text files. By default it is detected."


class ReviewChoices(Settings):
    """What a teacher chooses for a review, named like the flags of `zhupi review`."""

    language: Language = Field(default="zh", description="That of the notes and the summary.")
    min_confidence: float | None = Field(default=None, ge=0, le=1, description="By default, the model's own.")
    textbook_rules: bool = True
    any_language: bool = Field(default=False, description="Mark Cantonese and Japanese too.")
    variety: VarietyChoice = "auto"
    encoding: str | None = Field(default=None, description=ABOUT_ENCODING)

    @property
    def correcting(self) -> dict[str, Any]:
        """Those of these settings that are the corrector's."""
        return self.model_dump(include=set(CorrectorSettings.model_fields))


class ReviewOptions(ReviewChoices):
    """What decides the results of a review, wherever it runs."""

    model: str = STARTER
    precision: Precision = "auto"
    max_characters: int = Field(default=MAX_CHARACTERS, ge=1)

    @property
    def is_measured(self) -> bool:
        """Whether the starter's precision and recall hold for these settings."""
        return self.model == STARTER and self.min_confidence is None


class ReviewSettings(EndpointSettings, ReviewOptions):
    """The options of `zhupi review`, named like its flags."""

    inputs: tuple[str, ...]
    output: str = Field(min_length=1)
    rater: str = STARTER
    protect: str | None = None
    prompt: str | None = None
    screen: bool = False
    device: str = "auto"
    overwrite: bool = False

    @property
    def corrector_settings(self) -> CorrectorSettings:
        """The settings of the model that corrects."""
        return CorrectorSettings.parse(self.correcting, "")

    @property
    def rater_settings(self) -> RaterSettings:
        """The settings of the model that rates words."""
        return RaterSettings(model=self.rater, device=self.device)


class HandbackSettings(Settings):
    """The options of `zhupi handback`, named like its flags."""

    inputs: tuple[str, ...]
    output: str = Field(min_length=1)
    accept_pending: bool = False
    original: str | None = None
    language: Language | None = None
    encoding: str | None = None
    max_characters: int = Field(default=MAX_CHARACTERS, ge=1)
    overwrite: bool = False
