"""The settings of the HTTP service: `zhupi serve --set`, and `args` in a Serve config."""

from collections.abc import Sequence
from typing import Any, Literal, Self, get_args

import yaml
from omegaconf import OmegaConf
from omegaconf.errors import OmegaConfBaseException
from pydantic import Field

from zhupi.abduction.chooser import ChooserSettings
from zhupi.abduction.explainer import ExplainerSettings
from zhupi.complexity.rater import RaterSettings
from zhupi.errors import InputError, first_line
from zhupi.formats.read import MAX_JSON_DEPTH
from zhupi.gec.corrector import CorrectorSettings, CorrectStage
from zhupi.inference.stage import Chain
from zhupi.settings import Settings

TaskName = Literal["correct", "complexity", "explain", "choose"]
TASKS: tuple[TaskName, ...] = get_args(TaskName)


class ServedCorrector(CorrectorSettings):
    protect: tuple[str, ...] = ()

    def chain(self) -> Chain:
        return CorrectStage.describe(self, self.protect).chain


class ServerSettings(Settings):
    tasks: tuple[TaskName, ...] | None = Field(default=None, min_length=1)
    """Unless given: all of them."""
    correct: ServedCorrector = ServedCorrector()
    complexity: RaterSettings = RaterSettings()
    explain: ExplainerSettings = ExplainerSettings()
    choose: ChooserSettings = ChooserSettings()

    cors_origins: tuple[str, ...] = ()
    max_body_bytes: int = Field(default=2 << 20, ge=1)
    max_inputs: int = Field(default=256, ge=1)
    max_json_depth: int = Field(default=MAX_JSON_DEPTH, ge=1, le=500)
    max_pending_requests: int = Field(default=128, ge=1)
    drain_seconds: float = Field(default=120, ge=0)

    max_batch: int = Field(default=64, ge=1)
    """In portions. 1 switches batching off."""
    batch_wait_seconds: float = Field(default=0.005, ge=0)
    portion_characters: int = Field(default=400, ge=1)
    portions_at_once: int = Field(default=2, ge=1)
    """A request goes to the models in portions, a few at a time, so that others get their turn in between."""

    @classmethod
    def from_overrides(cls, overrides: Sequence[str], tasks: Sequence[str] | None, device: str) -> Self:
        if stray := [text for text in overrides if "=" not in text]:
            raise InputError(f"--set {stray[0]}: write key=value, such as correct.model=runs/mine")
        given: dict[str, Any] = {"tasks": tasks, **{task: {"device": device} for task in TASKS}}
        try:
            values = OmegaConf.merge(given, OmegaConf.from_dotlist(list(overrides)))
        except (yaml.YAMLError, OmegaConfBaseException) as error:
            raise InputError(f"--set: {first_line(error)}") from None
        return cls.parse(OmegaConf.to_container(values), "")

    def served(self) -> list[TaskName]:
        return list(dict.fromkeys(self.tasks or TASKS))

    def chain(self, task: TaskName, **options: Any) -> Chain:
        """As the task's command would run it. A request's protected terms add to the server's."""
        if "protect" in options:
            options["protect"] = (*self.correct.protect, *options["protect"])
        return getattr(self, task).updated("options", **options).chain()
