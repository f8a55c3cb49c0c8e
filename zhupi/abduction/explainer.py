"""αNLG: the chain that every engine runs, and the class that Python programs use."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, Self

from pydantic import Field

from zhupi.abduction.applying import LoadedChain, StoryModelSettings, as_names
from zhupi.abduction.english import FIELDS
from zhupi.abduction.hypotheses import FilterStage, GenerateStage
from zhupi.abduction.model.description import GeneratorDescription
from zhupi.abduction.records import Explanation
from zhupi.inference.stage import Chain
from zhupi.models.hub import fetch, portable_name


class ExplainerSettings(StoryModelSettings):
    beams: int = Field(default=5, ge=2, le=50)
    filter: bool = True
    nli: str = "cross-encoder/nli-MiniLM2-L6-H768"

    def chain(self) -> Chain:
        """Checks the settings and finds the models, without loading them."""
        stages = self.stages_before(GeneratorDescription)
        if self.filter:
            fetch(self.nli)
        stages.append(GenerateStage(portable_name(self.model), self.device, self.beams))
        stages.append(FilterStage(portable_name(self.nli) if self.filter else None, self.device))
        return Chain(tuple(stages), FIELDS[:2], self.accept, _rejected)


def _rejected(values: Sequence[Any], reason: str) -> Explanation:
    return Explanation("", False, [], [], reason)


class Explainer(LoadedChain):
    """Says what may have happened between two observations. Make one with `Explainer.load()`."""

    @classmethod
    def load(cls, model: str | Path | None = None, **options: Any) -> Self:
        """`model` is the generator's folder or hub name; without one, the starter model.

        The options are the flags of `zhupi explain`: `device`, `facts`, `selection`, `filter`, `comet`,
        `comet_prompt`, `selector`, `nli`, `relations`, `facts_per_relation`, `beams` and `max_characters`.
        """
        return cls(ExplainerSettings.parse(as_names({"model": model, **options}), "Explainer.load").chain())

    def explain(self, obs1: str, obs2: str) -> Explanation:
        """Raises `ZhupiError` for a story that is rejected."""
        return self._one(obs1, obs2)

    def explain_batch(self, stories: Iterable[Sequence[str] | Mapping[str, Any]]) -> list[Explanation]:
        """One result for each `(obs1, obs2)`, or dict of them, in order. A rejected one has `error` set."""
        return self._many(stories)
