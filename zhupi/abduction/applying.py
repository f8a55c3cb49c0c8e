"""What `Explainer` and `Chooser` have in common: settings, and a loaded chain."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from pydantic import Field

from zhupi.abduction.english import MAX_CHARACTERS, story_fault
from zhupi.abduction.facts import FactSettings
from zhupi.abduction.model.description import StoryModelDescription
from zhupi.abduction.records import Story
from zhupi.errors import InputError, RowError
from zhupi.inference.stage import Chain, Stage, load_all
from zhupi.models.hub import STARTER, locate


class StoryModelSettings(FactSettings):
    model: str = STARTER
    facts: bool | None = None
    """Unless given: on for a model that was trained with facts."""
    max_characters: int = Field(default=MAX_CHARACTERS, ge=1)

    def accept(self, *values: Any) -> Story:
        if fault := story_fault(self.max_characters, *values):
            raise RowError(fault)
        return Story(*values)

    def stages_before(self, kind: type[StoryModelDescription]) -> list[Stage[Any, Any]]:
        trained_with = kind.read(locate(self.model, kind.model_fields["task"].default)).relations
        return self.fact_stages(trained_with) if (trained_with if self.facts is None else self.facts) else []


def as_names(options: Mapping[str, Any]) -> dict[str, Any]:
    """Paths and torch's devices as the text that settings hold."""
    return {
        k: str(v) if isinstance(v, Path) or k == "device" else v for k, v in options.items() if v is not None
    }


class LoadedChain:
    def __init__(self, chain: Chain) -> None:
        self._chain, self._work = chain, load_all(chain.stages)

    def _one(self, *values: str) -> Any:
        (result,) = self._chain.results([values], self._work)
        if result.error:
            raise RowError(result.error)
        return result

    def _many(self, stories: Iterable[Sequence[str] | Mapping[str, Any]]) -> list[Any]:
        return self._chain.results(map(self._values, stories), self._work)

    def _values(self, story: Any) -> Sequence[Any]:
        fields = self._chain.fields
        if isinstance(story, Mapping):
            return [story.get(field) for field in fields]
        if isinstance(story, str) or not hasattr(story, "__len__") or len(story) != len(fields):
            raise InputError(f"a batch is a list of stories, each a tuple or a dict of {', '.join(fields)}")
        return list(story)
