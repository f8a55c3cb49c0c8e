"""Applying a model: the stage that every engine runs, and the class that Python programs use."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, ClassVar, Self

from pydantic import Field, model_validator

from zhupi.errors import InputError, RowError
from zhupi.formats.rows import MAX_CHARACTERS, text_fault
from zhupi.gec.decode import correct_texts
from zhupi.gec.model.description import locate, read_description
from zhupi.gec.protect import ProtectedTerms, as_terms
from zhupi.gec.records import Correction, Text
from zhupi.gec.refine import Predict
from zhupi.gec.settings import Decoding, Precision
from zhupi.inference.stage import Chain, ModelStage
from zhupi.models.hub import STARTER, portable_name
from zhupi.settings import Settings


class CorrectorSettings(Settings):
    """The four decoding settings are the model's own unless given."""

    model: str = STARTER
    device: str = "auto"
    precision: Precision = "auto"
    rounds: int | None = None
    keep_bias: float | None = None
    min_error_probability: float | None = None
    min_confidence: float | None = None
    max_characters: int = Field(default=MAX_CHARACTERS, ge=1)

    def applied_to(self, decoding: Decoding) -> Decoding:
        return decoding.updated("", **self.model_dump(include=set(Decoding.model_fields)))

    @model_validator(mode="after")
    def _is_coherent(self) -> Self:
        self.applied_to(Decoding())
        if self.precision == "int8" and self.device not in ("auto", "cpu"):
            raise ValueError(f"int8 is for CPUs; use bf16 on {self.device}")
        return self


@dataclass(frozen=True)
class CorrectStage(ModelStage):
    name: ClassVar[str] = "correct"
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

    @classmethod
    def describe(cls, settings: CorrectorSettings, protected: Iterable[str] = ()) -> Self:
        """Checks the settings and finds the model, without loading it."""
        decoding = settings.applied_to(read_description(locate(settings.model)).decoding)
        model = portable_name(settings.model)
        device = "cpu" if settings.precision == "int8" else settings.device
        return cls(model, device, decoding, as_terms(protected), settings.max_characters, settings.precision)

    def load_model(self) -> Predict:
        return load_predictor(self.model, self.device, self.precision)

    def over(self, predict: Predict) -> Callable[[Sequence[Text]], list[Correction]]:
        protected = ProtectedTerms(self.protected)

        def correct(rows: Sequence[Text]) -> list[Correction]:
            return correct_texts([row.text for row in rows], predict, self.decoding, protected)

        return correct

    @property
    def chain(self) -> Chain:
        return Chain((self,), ("text",), self._accept, _rejected)

    def _accept(self, text: Any) -> Text:
        if fault := text_fault(text, "the text", self.max_characters, "one row; split it"):
            raise RowError(fault)
        return Text(text)


def _rejected(values: Sequence[Any], reason: str) -> Correction:
    return Correction(values[0] if isinstance(values[0], str) else "", [], reason)


def load_predictor(model: str, device: str, precision: Precision = "auto") -> Predict:
    from zhupi.gec.model.predictor import Predictor
    from zhupi.gec.model.runtime import load_network

    return Predictor(load_network(model, device, precision))


class Corrector:
    """Corrects Chinese grammar and spelling. Make one with `Corrector.load()`."""

    def __init__(self, stage: CorrectStage, predict: Predict) -> None:
        self._stage, self._chain, self._predict = stage, stage.chain, predict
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
    ) -> Self:
        """`model` is a folder or a hub name; without one, the starter model. Options are as in the CLI."""
        settings = CorrectorSettings().updated(
            "Corrector.load",
            model=None if model is None else str(model),
            device=str(device),
            precision=precision,
            rounds=rounds,
            keep_bias=keep_bias,
            min_error_probability=min_error_probability,
            min_confidence=min_confidence,
            max_characters=max_characters,
        )
        stage = CorrectStage.describe(settings, protect)
        return cls(stage, stage.load_model())

    def correct(self, text: str, *, protect: Iterable[str] = ()) -> Correction:
        """Raises `ZhupiError` for a text that is rejected."""
        (result,) = self.correct_batch([text], protect=protect)
        if result.error:
            raise RowError(result.error)
        return result

    def correct_batch(self, texts: Iterable[str], *, protect: Iterable[str] = ()) -> list[Correction]:
        """One result for each text, in order. A rejected text comes back unchanged, with `error` set."""
        if isinstance(texts, str):
            raise InputError("correct_batch takes a list of texts; use correct for one")
        correct = self._correct
        if terms := as_terms(protect):
            correct = replace(self._stage, protected=self._stage.protected + terms).over(self._predict)
        return self._chain.results(([text] for text in texts), correct)
