"""What `Explainer` and `Chooser` share: their common settings, and running a loaded chain of stages."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from pydantic import Field

from zhupi.abduction.facts import FactSettings
from zhupi.abduction.model.description import StoryModelDescription
from zhupi.abduction.records import Story
from zhupi.abduction.sentences import FIELDS, MAX_CHARACTERS, story_fault, without_spare_hypotheses
from zhupi.errors import InputError, RowError
from zhupi.inference.loaded import PicklesBySettings, check_batch
from zhupi.inference.stage import Chain, Stage, load_all
from zhupi.models.hub import STARTER
from zhupi.settings import ModelName


class StoryModelSettings(FactSettings):
    """The settings that explaining and choosing have in common."""

    model: ModelName = STARTER
    facts: bool | None = None
    """Whether to generate facts first. By default they are generated if the model was trained with them."""
    max_characters: int = Field(default=MAX_CHARACTERS, ge=1)

    def accept(self, *values: Any) -> Story:
        """Return the `Story` for one row's `values`, or raise `RowError` if the models cannot take them."""
        values = without_spare_hypotheses(values)
        if fault := story_fault(self.max_characters, *values):
            raise fault
        return Story(**dict(zip(FIELDS, values, strict=False)), more=list(values[len(FIELDS) :]))

    def stages_before(self, described: StoryModelDescription) -> list[Stage[Any, Any]]:
        """Return the stages that add facts before the `described` model, or none if facts are off."""
        has_facts = self._has_facts_by_default(described) if self.facts is None else self.facts
        return self.fact_stages(described.relations) if has_facts else []

    def _has_facts_by_default(self, described: StoryModelDescription) -> bool:
        return bool(described.relations)


class LoadedChain(PicklesBySettings):
    """A chain of stages whose models are loaded in this process."""

    def __init__(self, chain: Chain) -> None:
        self._chain = chain
        self._work = load_all(chain.stages)

    def _one(self, *values: str) -> Any:
        (result,) = self._chain.results([values], self._work)
        if result.error:
            raise RowError(result.error)
        return result

    def _many(self, method: str, stories: Iterable[Sequence[str] | Mapping[str, Any]]) -> list[Any]:
        columns = ", ".join(f"table[{field!r}]" for field in self._chain.fields)
        check_batch(stories, method, f"its columns, as zip({columns})")
        return self._chain.results(map(self._values, stories), self._work)

    def _values(self, story: Any) -> Sequence[Any]:
        fields = self._chain.fields
        optional = self._chain.optional
        if isinstance(story, Mapping):
            return [story.get(field) for field in (*fields, *optional)]
        size = len(story) if hasattr(story, "__len__") and not isinstance(story, str) else 0
        if size < len(fields) or (size > len(fields) and not optional):
            raise InputError(f"a batch is a list of stories, each a tuple or a dict of {', '.join(fields)}")
        return list(story)
