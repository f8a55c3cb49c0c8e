"""The settings of the HTTP service: `zhupi serve --set`, and `args` in a Serve config."""

from collections.abc import Sequence
from functools import cache
from typing import Any, ClassVar, Literal, Self

import yaml
from omegaconf import OmegaConf
from omegaconf.errors import OmegaConfBaseException
from pydantic import Field, create_model

from zhupi.errors import InputError, first_line
from zhupi.formats.read import MAX_JSON_DEPTH
from zhupi.inference.stage import Chain
from zhupi.pipeline.tasks import TASKS
from zhupi.settings import Settings
from zhupi.steps.spec import TaskSpec
from zhupi.teaching.gloss.meanings import DEFAULT_MODEL as SENSE_MODEL


class ServerSettings(Settings):
    """The server's own settings. `for_tasks()` adds a section for each task's model."""

    specs: ClassVar[tuple[TaskSpec[Any], ...]]

    tasks: tuple[str, ...] | None = None
    """The default is all but `facts`."""
    editors_textbook_rules: bool = True
    """Whether LanguageTool's clients get the textbook rules."""
    open_to_all: bool = False
    """Whether the server may listen beyond loopback without a key."""
    cors_origins: tuple[str, ...] = ()
    """Other sites whose pages may call the server, such as `https://school.example`."""
    allowed_hosts: tuple[str, ...] = ()
    """Further names under which a server on loopback, without a key, may be reached."""
    max_body_bytes: int = Field(default=2 << 20, ge=1)
    max_inputs: int = Field(default=256, ge=1)
    max_json_depth: int = Field(default=MAX_JSON_DEPTH, ge=1, le=500)
    max_pending_requests: int = Field(default=128, ge=1)
    max_upload_bytes: int = Field(default=50 << 20, ge=1)
    max_upload_files: int = Field(default=200, ge=1)
    max_upload_characters: int = Field(default=1_000_000, ge=1)
    """These three limit one request to /v1/review or /v1/gloss."""
    max_uploads: int = Field(default=4, ge=1)
    """How many requests each of those two routes works on at once."""
    sense_model: str = SENSE_MODEL
    """The encoder that chooses a handout's meanings, or `none`. The server's own process runs it."""
    drain_seconds: float = Field(default=120, ge=0)

    max_batch: int = Field(default=64, ge=1)
    """The most portions in a batch. 1 switches batching off."""
    batch_wait_seconds: float = Field(default=0.005, ge=0)
    portion_characters: int = Field(default=400, ge=1)
    portions_at_once: int = Field(default=2, ge=1)
    """A request goes to the models in portions, a few at a time, so that others get their turn in between."""

    @classmethod
    @cache
    def for_tasks(cls, specs: tuple[TaskSpec[Any], ...] = TASKS) -> type[Self]:
        """The class of settings for a server that can offer these tasks."""
        names: Any = Literal[tuple(spec.name for spec in specs)]
        fields: Any = {spec.name: (spec.server_settings, spec.server_settings()) for spec in specs}
        fields["tasks"] = (tuple[names, ...] | None, Field(default=None, min_length=1))
        with_sections = create_model(cls.__name__, __base__=cls, **fields)
        with_sections.specs = specs
        return with_sections

    def __reduce__(self) -> tuple[Any, ...]:
        """A class that was made at run time cannot be pickled by its name."""
        return _restore, (self.specs, self.model_dump())

    @classmethod
    def from_overrides(cls, overrides: Sequence[str], tasks: Sequence[str] | None, device: str) -> Self:
        """The settings that `zhupi serve` was given. Raises `InputError` for a wrong key or value."""
        if stray := [text for text in overrides if "=" not in text]:
            raise InputError(f"--set {stray[0]}: write key=value, such as correct.model=runs/mine")
        given: dict[str, Any] = {"tasks": tasks, **{spec.name: {"device": device} for spec in cls.specs}}
        try:
            values = OmegaConf.merge(given, OmegaConf.from_dotlist(list(overrides)))
        except (yaml.YAMLError, OmegaConfBaseException) as error:
            raise InputError(f"--set: {first_line(error)}") from None
        return cls.parse(OmegaConf.to_container(values), "")

    def served(self) -> list[TaskSpec[Any]]:
        """The tasks that the server offers."""
        by_name = {spec.name: spec for spec in self.specs}
        names = self.tasks or [spec.name for spec in self.specs if spec.is_default]
        return [by_name[name] for name in dict.fromkeys(names)]

    def chain(self, spec: TaskSpec[Any], **options: Any) -> Chain:
        """A task's chain with a request's options. Raises `InputError` for one that cannot be used."""
        return spec.request_settings(getattr(self, spec.name), options).chain()


def _restore(specs: tuple[TaskSpec[Any], ...], values: dict[str, Any]) -> ServerSettings:
    return ServerSettings.for_tasks(specs).model_validate(values)
