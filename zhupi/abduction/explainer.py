"""αNLG: the chain that every engine runs, and the class that Python programs use."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, Self

from pydantic import Field

from zhupi.abduction.applying import LoadedChain, StoryModelSettings, as_names
from zhupi.abduction.hypotheses import FilterStage, GenerateStage
from zhupi.abduction.model.description import GeneratorDescription
from zhupi.abduction.records import Explanation
from zhupi.abduction.sentences import FIELDS
from zhupi.inference.stage import Chain
from zhupi.models.hub import fetch, portable_name


class ExplainerSettings(StoryModelSettings):
    """The settings that decide which models explain, and how."""

    beams: int = Field(default=5, ge=2, le=50)
    filter: bool = True
    nli: str = "cross-encoder/nli-MiniLM2-L6-H768"

    def chain(self) -> Chain:
        """Return the chain of stages, with its models found but not loaded.

        Raises `ZhupiError` if a model cannot be found or is for another task.
        """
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
        """Load a generator and the other models of its chain, downloading them on first use.

        Args:
            model: The generator's folder or hub name. The default is the starter model.
            **options: The flags of `zhupi explain`: `device`, `facts`, `selection`, `filter`, `comet`,
                `comet_prompt`, `selector`, `nli`, `relations`, `facts_per_relation`, `beams` and
                `max_characters`.

        Returns:
            An explainer that is ready to use.

        Raises:
            ZhupiError: An option is invalid, or a model cannot be fetched or opened.
        """
        settings = ExplainerSettings.parse(as_names({"model": model, **options}), "Explainer.load")
        chain = settings.chain()
        return cls(chain)._loaded_from(settings, chain.stages)

    def explain(self, obs1: str, obs2: str) -> Explanation:
        """Say what may have happened between two observations.

        Args:
            obs1: What was observed first, in English.
            obs2: What was observed later.

        Returns:
            The best hypothesis, with the facts and the candidates behind it.

        Raises:
            ZhupiError: An observation is empty, too long or not English, or the generator only repeats the
                observations.
        """
        return self._one(obs1, obs2)

    def explain_batch(self, stories: Iterable[Sequence[str] | Mapping[str, Any]]) -> list[Explanation]:
        """Explain many stories at once, which is faster than one at a time.

        Args:
            stories: Tuples `(obs1, obs2)`, or dicts with those keys.

        Returns:
            One result for each story, in order. A rejected story's has `error` set.

        Raises:
            ZhupiError: `stories` is a table, or an item is neither a dict nor a sequence of two values.
        """
        return self._many("explain_batch", stories)
