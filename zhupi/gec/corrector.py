"""Applying a model: the stage that every engine runs, and the class that Python programs use."""

import logging
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, ClassVar, Self

from pydantic import Field, model_validator

from zhupi.errors import RowError
from zhupi.formats.rows import MAX_CHARACTERS, text_fault
from zhupi.gec.correct.decode import Scope, correct_texts
from zhupi.gec.correct.protect import Pairs, ProtectedTerms, Replacements, as_pairs, as_terms
from zhupi.gec.correct.refine import Predict
from zhupi.gec.feedback.categories import categorized
from zhupi.gec.model.description import locate, read_description
from zhupi.gec.records import Correction, Text, skipped_warning
from zhupi.gec.settings import Decoding, Precision, Switches
from zhupi.inference.loaded import PicklesBySettings, as_names, check_batch
from zhupi.inference.stage import Chain, ModelStage
from zhupi.models.hub import STARTER, portable_name
from zhupi.settings import DeviceName, ModelName, Settings

log = logging.getLogger(__name__)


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


class CorrectorSettings(Switches, _ModelSettings):
    """The options that `Corrector.load` describes."""

    def applied_to(self, decoding: Decoding) -> Decoding:
        """Returns a model's decoding settings, with those that are given here in their place."""
        return decoding.updated("", **self.model_dump(include=set(Decoding.model_fields)))

    @model_validator(mode="after")
    def _is_coherent(self) -> Self:
        self.applied_to(Decoding())
        if self.precision == "int8" and self.device not in ("auto", "cpu"):
            raise ValueError(f"int8 is for CPUs; use bf16 on {self.device}")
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

    @classmethod
    def describe(
        cls,
        settings: CorrectorSettings,
        protected: Iterable[str] = (),
        replace: Mapping[str, str] | None = None,
    ) -> Self:
        """Checks the settings and finds the model, without loading it.

        Args:
            settings: The model and its options.
            protected: Terms that no edit may touch.
            replace: Wrong wordings with the right ones.

        Raises:
            ZhupiError: If a setting is wrong, or the model cannot be found.
        """
        description = read_description(locate(settings.model))
        return cls(
            model=portable_name(settings.model),
            device="cpu" if settings.precision == "int8" else settings.device,
            decoding=settings.applied_to(description.decoding_for(settings.spelling_only)),
            protected=as_terms(protected),
            max_characters=settings.max_characters,
            precision=settings.precision,
            replacements=() if replace is None else as_pairs(replace),
            switches=Switches.among(settings),
        )

    def load_model(self) -> Predict:
        """Loads the tagger, which stages that differ only in their options can share."""
        return load_predictor(self.model, self.device, self.precision)

    def over(self, predict: Predict) -> Callable[[Sequence[Text]], list[Correction]]:
        """Returns the function that corrects a batch with a loaded tagger."""
        protected = ProtectedTerms(self.protected)
        scope = Scope(**dict(self.switches), replacements=Replacements(self.replacements))

        def correct(rows: Sequence[Text]) -> list[Correction]:
            results = correct_texts([row.text for row in rows], predict, self.decoding, protected, scope)
            return [categorized(result) for result in results]

        return correct

    @property
    def chain(self) -> Chain:
        """This stage alone, with the check of a row's text."""
        return Chain((self,), ("text",), self._accept, _rejected)

    def _accept(self, text: Any) -> Text:
        if fault := text_fault(text, "the text", self.max_characters, "one row; split it"):
            raise fault
        return Text(text)


def _rejected(values: Sequence[Any], reason: str) -> Correction:
    return Correction(values[0] if isinstance(values[0], str) else "", [], reason)


def load_predictor(model: str, device: str, precision: Precision = "auto") -> Predict:
    """Loads a model by folder or hub name, on ONNX Runtime for a CPU and on PyTorch otherwise."""
    from zhupi.gec.model.predictor import Predictor
    from zhupi.gec.model.runtime import load_network

    return Predictor(load_network(model, device, precision))


class Corrector(PicklesBySettings):
    """Corrects Chinese grammar and spelling. Make one with `Corrector.load()`."""

    def __init__(self, stage: CorrectStage, predict: Predict) -> None:
        self._stage = stage
        self._chain = stage.chain
        self._predict = predict
        self._correct = stage.over(predict)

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
    ) -> Self:
        """Loads a model. The four decoding settings are the model's own unless given.

        Args:
            model: A model's folder or hub name. Without one, the starter model.
            device: `auto`, `cpu`, `cuda` or `cuda:N`.
            precision: `auto`, `fp32`, `bf16` or `int8`.
            protect: Terms that no edit may touch, matched in either script.
            rounds: The most rounds of refinement, from 1 to 5.
            keep_bias: The paper's β, added to the probability of KEEP. Negative values make more edits.
            min_error_probability: The paper's δ. A round skips a sentence in which no token reaches it.
            min_confidence: The model's edits under this value are withdrawn.
            max_characters: Longer texts are rejected.
            spelling_only: Only replace characters by ones that sound or look alike.
            replace: Wrong wordings with the right ones. These edits apply whatever the model says.
            keep_half_width: Leave half-width marks as they are.
            any_language: Correct Cantonese and Japanese too, as though they were Mandarin.
            textbook_rules: Also mend the learners' errors that textbooks list, by rule. It has no effect
                with `spelling_only`.

        Returns:
            A corrector, which threads may share. It pickles as its settings, without the weights.

        Raises:
            ZhupiError: If an option is wrong, or the model cannot be found or opened.
        """
        options = {key: value for key, value in locals().items() if key in CorrectorSettings.model_fields}
        settings = CorrectorSettings.parse(as_names(options), "Corrector.load")
        stage = CorrectStage.describe(settings, protect, replace)
        corrector = cls(stage, stage.load_model())
        return corrector._loaded_from(
            settings, [stage], protect=stage.protected, replace=dict(stage.replacements)
        )

    def correct(self, text: str, *, protect: Iterable[str] = ()) -> Correction:
        """Corrects one text.

        Args:
            text: A sentence, a paragraph or a whole essay.
            protect: More terms that no edit may touch, for this call alone.

        Returns:
            The corrected text and its edits.

        Raises:
            ZhupiError: If the text is too long, or is no valid string.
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
            ZhupiError: If `texts` is one string or a table.
        """
        check_batch(texts, "correct_batch")
        correct = self._correct
        if terms := as_terms(protect):
            correct = replace(self._stage, protected=self._stage.protected + terms).over(self._predict)
        results = self._chain.results(([text] for text in texts), correct)
        if skipped := Counter(result.skipped for result in results if result.skipped):
            log.warning(skipped_warning(skipped, "any_language=True"))
        return results
