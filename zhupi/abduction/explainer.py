"""αNLG: the chain that every engine runs, and the class that Python programs use."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

from pydantic import Field

from zhupi.abduction.applying import LoadedChain, StoryModelSettings
from zhupi.abduction.facts import FactSettings
from zhupi.abduction.hypotheses import EndpointStage, GenerateStage, Precision
from zhupi.abduction.judging import Filter, FilterStage, RankStage
from zhupi.abduction.model.description import ChooserDescription, GeneratorDescription
from zhupi.abduction.records import Explanation
from zhupi.abduction.sentences import FIELDS
from zhupi.errors import ModelError
from zhupi.inference.loaded import as_names
from zhupi.inference.stage import Chain, Stages
from zhupi.models.adapter import base_of, is_adapter
from zhupi.models.endpoint import EndpointSettings
from zhupi.models.hub import STARTER, fetch, locate, portable_name
from zhupi.settings import ModelName, PretrainedName
from zhupi.storage.versioned import read_json

DEFAULT_GENERATOR = "HuggingFaceTB/SmolLM2-1.7B-Instruct"
DEFAULT_NLI = "cross-encoder/nli-deberta-v3-large"
"""It is also the starter chooser's base."""
PAPERS_NLI = "cross-encoder/nli-MiniLM2-L6-H768"
PAPERS_NLI_THRESHOLD = 0.972
"""With it, `PAPERS_NLI` rejects under 10% of plausible hypotheses. benchmarks/filter.py finds it."""


class ExplainerSettings(EndpointSettings, StoryModelSettings):
    """The settings that decide which models explain, and how."""

    model: ModelName = DEFAULT_GENERATOR
    """The generator: a causal or sequence-to-sequence model, or `starter` for COGEN's GPT-2."""
    beams: int | None = Field(default=None, ge=2, le=50)
    """How many candidates to write. The default is 5."""
    precision: Precision = "auto"
    """The generator's. `mixed` computes in fp32, and leaves weights in 16 bits if they are stored so. `auto`
    is that on a CPU, and `bf16` on a GPU."""
    rank: bool | None = None
    """Whether the chooser helps to order the candidates. The default is yes, except for a COGEN generator."""
    chooser: PretrainedName = STARTER
    filter: bool | None = None
    """Whether to reject contradictions. The default is yes."""
    nli: PretrainedName | None = None
    """The filter's model. The default is the starter chooser's base, or a small one for a COGEN generator."""
    filter_threshold: float | None = Field(default=None, gt=0, le=1)
    """The probability of a contradiction that rejects a candidate. Unless given, the likeliest label does."""
    paper: bool = False
    """Whether to keep restatements, not rank, and filter without a threshold, as the paper does."""

    def chain(self) -> Chain:
        """Return the chain of stages, with its models found but not loaded.

        Raises `ZhupiError` if a model cannot be found or is for another task.
        """
        endpoint = self.served(self.model)
        described = (
            GeneratorDescription(prompt="examples")
            if endpoint
            else GeneratorDescription.of(locate(self.model, "explain"))
        )
        is_cogen = described.prompt == "cogen"
        stages = self.stages_before(described)
        writing = self.beams or 5, described.prompt, not self.paper, self.precision
        if endpoint:
            stages.append(EndpointStage("", "cpu", *writing, endpoint=endpoint))
        else:
            stages.append(GenerateStage(portable_name(self.model), self.device, *writing))
        return Chain((*stages, *self._judging_stages(is_cogen)), FIELDS[:2], self.accept, _rejected)

    def _has_facts_by_default(self, described: Any) -> bool:
        """A generator that zhupi did not train gets facts if one of their settings is given."""
        names = FactSettings.model_fields.keys() - {"device", "selection"}
        changed = self.model_dump(include=names, exclude_defaults=True)
        return bool(changed if described.prompt == "examples" else described.relations)

    def _judging_stages(self, is_cogen: bool) -> Stages:
        """The stages that rank and filter. COGEN's own generator keeps the paper's small filter."""
        as_in_paper = is_cogen or self.paper
        ranks = (self.chooser != STARTER or not as_in_paper) if self.rank is None else self.rank
        nli = portable_name(self.nli or (PAPERS_NLI if as_in_paper else DEFAULT_NLI))
        usual = PAPERS_NLI_THRESHOLD if nli == PAPERS_NLI and is_cogen and not self.paper else None
        filter = Filter(self.filter_threshold or usual, whole_story=not as_in_paper)
        chooser = locate(self.chooser, "choose")
        ChooserDescription.read(chooser)
        ranking = RankStage(portable_name(self.chooser), self.device, ranks)
        concluding = FilterStage(None, "cpu")
        if self.filter is not False:
            fetch(nli)
            if is_adapter(chooser) and base_of(chooser) == nli and _is_nli(nli):
                return replace(ranking, filter=filter), concluding
            concluding = FilterStage(nli, self.device, filter.threshold, filter.whole_story)
        return (ranking, concluding) if ranks else (concluding,)


def _is_nli(model: str) -> bool:
    labels = " ".join(read_json(fetch(model) / "config.json", ModelError).get("id2label", {}).values())
    return "contradict" in labels.lower() and "entail" in labels.lower()


def _rejected(values: Sequence[Any], reason: str) -> Explanation:
    return Explanation("", False, [], [], reason)


class Explainer(LoadedChain):
    """Says what may have happened between two observations. Make one with `Explainer.load()`."""

    @classmethod
    def load(cls, model: str | Path | None = None, **options: Any) -> Self:
        """Load a generator and the other models of its chain, downloading them on first use.

        Args:
            model: The generator's folder or hub name, or `starter` for COGEN's small GPT-2. The default is
                SmolLM2-1.7B-Instruct, a download of 3.4 GB.
            **options: The flags of `zhupi explain`: `device`, `precision`, `beams`, `rank`, `chooser`,
                `filter`, `filter_threshold`, `nli`, `facts`, `selection`, `comet`, `comet_prompt`,
                `selector`, `relations`, `facts_per_relation`, `paper`, `max_characters`, `endpoint`,
                `concurrency` and `endpoint_options`.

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
