"""Applying a model: the stage that every engine runs, and the class that Python programs use."""

import logging
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, ClassVar, Self

from pydantic import Field, model_validator

from zhupi.errors import InputError, RowError
from zhupi.formats.rows import MAX_CHARACTERS, text_fault
from zhupi.gec.correct.choosing import scored_groups
from zhupi.gec.correct.decode import Mend, Scope, correct_with
from zhupi.gec.correct.protect import Pairs, ProtectedTerms, Replacements, as_pairs, as_terms
from zhupi.gec.correct.scorer import Scorer
from zhupi.gec.correct.tagging import tagged_groups
from zhupi.gec.feedback.categories import categorized
from zhupi.gec.model.description import locate, read_description
from zhupi.gec.model.predictor import Predictor
from zhupi.gec.records import Correction, Text, skipped_warning
from zhupi.gec.rewrite.description import MaskedDescription, RewriterDescription, kind_of, prompt_of
from zhupi.gec.rewrite.mending import Mender, Rewriter
from zhupi.gec.rewrite.prompts import Prompt, own_prompt, usual_prompt
from zhupi.gec.rewrite.served import ServedModel
from zhupi.gec.settings import Decoding, Precision, Switches
from zhupi.inference.loaded import PicklesBySettings, as_names, check_batch
from zhupi.inference.stage import Chain, ModelStage
from zhupi.models.endpoint import Endpoint, EndpointSettings
from zhupi.models.hub import STARTER, portable_name
from zhupi.settings import DeviceName, ModelName, Settings

log = logging.getLogger(__name__)

_MASKED_MIN_CONFIDENCE = 0.7
"""MacBERT4CSC's threshold in pycorrector."""
_TAGGERS_OWN = ("rounds", "keep_bias", "min_error_probability")


class _ModelSettings(Settings):
    """A base of its own, as a finished step's fingerprint has these keys before the switches."""

    model: ModelName = STARTER
    device: DeviceName = "auto"
    precision: Precision = "auto"
    rounds: int | None = None
    keep_bias: float | None = None
    min_error_probability: float | None = None
    min_confidence: float | None = None
    max_characters: int = Field(default=MAX_CHARACTERS, ge=1)


class CorrectorSettings(EndpointSettings, Switches, _ModelSettings):
    """The options that `Corrector.load` describes."""

    screen: bool = False
    """Give the model only the sentences that the starter suspects."""

    def applied_to(self, decoding: Decoding) -> Decoding:
        """Returns a model's decoding settings, with those that are given here in their place."""
        return decoding.updated("", **self.model_dump(include=set(Decoding.model_fields)))

    @model_validator(mode="after")
    def _is_coherent(self) -> Self:
        self.applied_to(Decoding())
        if self.precision == "int8" and self.device not in ("auto", "cpu"):
            raise ValueError(f"int8 is for CPUs; use bf16 on {self.device}")
        if self.endpoint and self.model == STARTER:
            raise ValueError("an endpoint needs --model, with the model's name on that server")
        return self


@dataclass(frozen=True)
class CorrectStage(ModelStage):
    """Correction as a stage. Make one with `describe`."""

    name: ClassVar[str] = "correct"
    starter: ClassVar[str] = "correct"
    input_type: ClassVar[type] = Text
    output_type: ClassVar[type] = Correction
    batch_size: ClassVar[int] = 256
    cost: ClassVar[int] = 1

    model: str
    device: str
    decoding: Decoding
    protected: tuple[str, ...]
    max_characters: int
    precision: Precision = "auto"
    replacements: Pairs = ()
    switches: Switches = Switches()  # noqa: RUF009 (it is frozen)

    @staticmethod
    def describe(
        settings: CorrectorSettings,
        protected: Iterable[str] = (),
        replace: Mapping[str, str] | None = None,
        prompt: str | None = None,
    ) -> "CorrectStage":
        """Checks the settings and finds the model, without loading it.

        Args:
            settings: The model and its options.
            protected: Terms that no edit may touch.
            replace: Wrong wordings with the right ones.
            prompt: A generator's instruction, in which `{text}` stands for the sentence.

        Raises:
            ZhupiError: If a setting is wrong, or the model cannot be found.
        """
        common: dict[str, Any] = {
            "protected": as_terms(protected),
            "max_characters": settings.max_characters,
            "precision": settings.precision,
            "replacements": () if replace is None else as_pairs(replace),
            "switches": Switches.among(settings),
        }
        if settings.endpoint or kind_of(locate(settings.model)) != "tagger":
            return _rewrite_stage(settings, prompt, common)
        description = read_description(locate(settings.model))
        if settings.screen or prompt is not None:
            option = "--screen" if settings.screen else "--prompt"
            raise InputError(
                f"{option} is not for a tagger such as the starter; name another kind with --model"
            )
        by_thresholds = settings.keep_bias is not None or settings.min_error_probability is not None
        return CorrectStage(
            model=portable_name(settings.model),
            device="cpu" if settings.precision == "int8" else settings.device,
            decoding=settings.applied_to(description.decoding_for(settings.spelling_only, by_thresholds)),
            **common,
        )

    def load_model(self) -> Any:
        """Loads the tagger, which stages that differ only in their options can share."""
        return load_predictor(self.model, self.device, self.precision)

    def over(self, model: Any) -> Callable[[Sequence[Text]], list[Correction]]:
        """Returns the function that corrects a batch with what `load_model` gave."""
        mend = self._mend(model)
        protected = ProtectedTerms(self.protected)
        scope = Scope(**dict(self.switches), replacements=Replacements(self.replacements))

        def correct(rows: Sequence[Text]) -> list[Correction]:
            results = correct_with([row.text for row in rows], mend, protected, scope)
            return [categorized(result) for result in results]

        return correct

    @property
    def chain(self) -> Chain:
        """This stage alone, with the check of a row's text."""
        return Chain((self,), ("text",), self._accept, _rejected)

    def _mend(self, model: Any) -> Mend:
        if self.decoding.is_scored:
            return partial(scored_groups, model.evidence, model.scorer, self.decoding)
        return partial(tagged_groups, model, self.decoding)

    def _accept(self, text: Any) -> Text:
        if fault := text_fault(text, "the text", self.max_characters, "one row; split it"):
            raise fault
        return Text(text)


@dataclass(frozen=True)
class RewriteStage(CorrectStage):
    """Correction by a model that rewrites sentences. Of `decoding`, only `min_confidence` counts."""

    prompt: Prompt | None = None
    """None for a masked model."""
    screen: bool = False

    def load_model(self) -> Mender:
        """Loads the model, and the starter if that is to screen."""
        screen = load_predictor(STARTER, self.device) if self.screen else None
        return Mender(self._load_rewriter(), in_place=self.prompt is None, screen=screen)

    def _load_rewriter(self) -> Rewriter:
        from zhupi.gec.rewrite.generator import Generator
        from zhupi.gec.rewrite.masked import MaskedModel
        from zhupi.models.folder import load_for_inference

        precision = self.precision if self.precision in ("auto", "bf16") else "mixed"
        load = partial(load_for_inference, self.model, device=self.device, precision=precision)
        if self.prompt is None:
            return MaskedModel(load(MaskedDescription))
        return Generator(load(RewriterDescription), self.prompt)

    def _mend(self, model: Any) -> Mend:
        return partial(model, min_confidence=self.decoding.min_confidence)


@dataclass(frozen=True)
class GenerateStage(RewriteStage):
    """Correction by a causal or sequence-to-sequence model, which may take seconds for a sentence."""

    batch_size: ClassVar[int] = 48
    shard_characters: ClassVar[int] = 2000


@dataclass(frozen=True, kw_only=True)
class EndpointStage(RewriteStage):
    """Correction by a model behind a server. `model` is empty, as there is no folder."""

    shard_characters: ClassVar[int] = 10_000
    max_workers: ClassVar[int] = 1
    """More would multiply the concurrency."""

    prompt: Prompt = Prompt()  # noqa: RUF009 (it is frozen)
    endpoint: Endpoint

    def _load_rewriter(self) -> Rewriter:
        return ServedModel(self.endpoint, self.prompt)


def _rewrite_stage(settings: CorrectorSettings, template: str | None, common: dict[str, Any]) -> RewriteStage:
    for option in _TAGGERS_OWN:
        if getattr(settings, option) is not None:
            raise InputError(
                f"{option} is for taggers, which this model is not; use min_confidence", field=option
            )
    if settings.precision == "int8":
        raise InputError(
            "int8 is for taggers, which this model is not; serve a quantised copy with --endpoint"
        )
    prompt = None if template is None else own_prompt(template)
    common = common | {"decoding": settings.applied_to(Decoding()), "screen": settings.screen}
    if endpoint := settings.served(settings.model):
        return EndpointStage(
            "", "cpu", prompt=prompt or usual_prompt(settings.model), endpoint=endpoint, **common
        )
    model = portable_name(settings.model)
    folder = locate(model)
    if kind_of(folder) == "generator":
        return GenerateStage(model, settings.device, prompt=prompt or prompt_of(folder, model), **common)
    if prompt:
        raise InputError("a masked model takes no instruction; leave out --prompt")
    common["decoding"] = settings.applied_to(Decoding(min_confidence=_MASKED_MIN_CONFIDENCE))
    return RewriteStage(model, settings.device, **common)


def _rejected(values: Sequence[Any], reason: str) -> Correction:
    return Correction(values[0] if isinstance(values[0], str) else "", [], reason)


def load_predictor(model: str, device: str, precision: Precision = "auto") -> Predictor:
    """Loads a model by folder or hub name, on ONNX Runtime for a CPU and on PyTorch otherwise."""
    from zhupi.gec.model.runtime import load_network

    folder = locate(model)
    scorer = Scorer.read(folder) if read_description(folder).scored else None
    return Predictor(load_network(model, device, precision), scorer)


class Corrector(PicklesBySettings):
    """Corrects Chinese grammar and spelling. Make one with `Corrector.load()`."""

    def __init__(self, stage: CorrectStage, model: Any) -> None:
        self._stage = stage
        self._chain = stage.chain
        self._model = model
        self._correct = stage.over(model)

    @classmethod
    def load(
        cls,
        model: str | Path | None = None,
        *,
        device: str = "auto",
        precision: Precision = "auto",
        protect: Iterable[str] = (),
        rounds: int | None = None,
        keep_bias: float | None = None,
        min_error_probability: float | None = None,
        min_confidence: float | None = None,
        max_characters: int = MAX_CHARACTERS,
        spelling_only: bool = False,
        replace: Mapping[str, str] | None = None,
        keep_half_width: bool = False,
        any_language: bool = False,
        textbook_rules: bool = False,
        prompt: str | None = None,
        screen: bool = False,
        endpoint: str | None = None,
        concurrency: int | None = None,
        endpoint_options: Mapping[str, Any] | None = None,
    ) -> Self:
        """Loads a model. The four decoding settings are the model's own unless given.

        Args:
            model: The folder or hub name of a zhupi model, or of a masked, sequence-to-sequence or causal
                one. With `endpoint`, a name on that server. Without one, the starter model.
            device: `auto`, `cpu`, `cuda` or `cuda:N`.
            precision: `auto`, `fp32`, `bf16` or `int8`.
            protect: Terms that no edit may touch, matched in either script.
            rounds: The most rounds of refinement, from 1 to 5.
            keep_bias: The paper's β, added to the probability of KEEP. Negative values make more edits. With
                this or δ, the tagger's thresholds decide, and not the model's scorer.
            min_error_probability: The paper's δ. A round skips a sentence in which no token reaches it.
            min_confidence: The model's edits under this value are withdrawn.
            max_characters: Longer texts are rejected.
            spelling_only: Only replace characters by ones that sound or look alike.
            replace: Wrong wordings with the right ones. These edits apply whatever the model says.
            keep_half_width: Leave half-width marks as they are.
            any_language: Correct Cantonese and Japanese too, as though they were Mandarin.
            textbook_rules: Also mend the learners' errors that textbooks list, by rule. It has no effect
                with `spelling_only`.
            prompt: A generator's instruction, in which `{text}` stands for the sentence.
            screen: Give the model only the sentences that the starter suspects.
            endpoint: The address of an OpenAI-compatible server. Its key is in ZHUPI_ENDPOINT_KEY.
            concurrency: The most requests that wait for the endpoint at once. The default is 8.
            endpoint_options: Fields to add to each request. None leaves that field out.

        Returns:
            A corrector, which threads may share. It pickles as its settings, without the weights.

        Raises:
            ZhupiError: If an option is wrong, or the model cannot be found or opened.
        """
        options = {key: value for key, value in locals().items() if key in CorrectorSettings.model_fields}
        settings = CorrectorSettings.parse(as_names(options), "Corrector.load")
        stage = CorrectStage.describe(settings, protect, replace, prompt)
        corrector = cls(stage, stage.load_model())
        lists = {"protect": stage.protected, "replace": dict(stage.replacements)}
        return corrector._loaded_from(settings, [stage], **lists, **as_names({"prompt": prompt}))

    def correct(self, text: str, *, protect: Iterable[str] = ()) -> Correction:
        """Corrects one text.

        Args:
            text: A sentence, a paragraph or a whole essay.
            protect: More terms that no edit may touch, for this call alone.

        Returns:
            The corrected text and its edits.

        Raises:
            ZhupiError: If the text is too long or is no valid string, or the model gave no correction.
        """
        (result,) = self.correct_batch([text], protect=protect)
        if result.error:
            raise RowError(result.error)
        return result

    def correct_batch(self, texts: Iterable[str], *, protect: Iterable[str] = ()) -> list[Correction]:
        """Corrects many texts, which is quicker than one at a time. Texts left as Cantonese or Japanese are
        counted in one logged warning.

        Args:
            texts: The texts.
            protect: More terms that no edit may touch, for this call alone.

        Returns:
            A result for each text, in order. A rejected text comes back unchanged, with `error` set.

        Raises:
            ZhupiError: If `texts` is one string or a table, or an endpoint stays down.
        """
        check_batch(texts, "correct_batch")
        correct = self._correct
        if terms := as_terms(protect):
            correct = replace(self._stage, protected=self._stage.protected + terms).over(self._model)
        results = self._chain.results(([text] for text in texts), correct)
        if skipped := Counter(result.skipped for result in results if result.skipped):
            log.warning(skipped_warning(skipped, "any_language=True"))
        return results
