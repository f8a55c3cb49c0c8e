"""Settings of the recipe: the collection of sentences, the phases that draw on it, and the student."""

from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from zhupi.gec.data.prepare.settings import PrepareSettings
from zhupi.gec.data.synthetic.settings import ErrorWeights, Weight
from zhupi.gec.settings import Corpus, Share
from zhupi.models.hub import fetch
from zhupi.settings import (
    DeviceName,
    FileName,
    FolderName,
    ModelName,
    PreparedName,
    PretrainedName,
    Settings,
    suggest,
)
from zhupi.storage.location import Location
from zhupi.training.prepared import REPORT, Preparation
from zhupi.training.settings import Phase

_MAX_TOKENS = 112
"""With its errors and its Latin words' pieces, such a sentence still fits a packed row, as a rule."""

Kind = Literal["real", "correct", "rule", "picked", "typo", "fragment"]


def _weighted(sets: Any) -> Any:
    return dict.fromkeys(map(str, sets), 1.0) if isinstance(sets, list | tuple) else sets


Sets = Annotated[dict[str, Annotated[float, Field(gt=0, le=100)]], BeforeValidator(_weighted)]
"""A list of names, or a mapping from each name to how often its sentences count."""


class CollectSettings(Preparation):
    """The settings of `gec.collect`."""

    sets: dict[str, tuple[Corpus, ...]] = Field(min_length=1)
    """Corpora under the names that a mix calls them by. Of rows with the same source, the first is kept."""
    exclude: tuple[Corpus, ...] = ()
    similarity: float = Field(default=0.8, gt=0, le=1)
    simplify: bool = True
    limit: int | None = Field(default=None, ge=1)
    """Read only this many rows of each corpus."""
    mistakes_from: tuple[str, ...] | None = None
    """The sets whose mistakes are imitated. Unless given, all that are not in `typos_from`."""
    typos_from: tuple[str, ...] = ()
    """Sets that only add wrong spellings, at a lower weight."""
    tables: FolderName | None = None
    """The folder of ChERRANT's tables, whose thesaurus gives the synonyms."""
    shapes: FileName | None = None
    """A file in which each line is a character followed by its look-alikes."""

    @model_validator(mode="after")
    def _known_sets(self) -> Self:
        for name in (*(self.mistakes_from or ()), *self.typos_from):
            if name not in self.sets:
                raise ValueError(f"no set is named {name!r}; {suggest(name, self.sets)}")
        if not any(self.sets.values()):
            raise ValueError("`sets` holds no corpus")
        return self

    def cleaning(self) -> PrepareSettings:
        """Return the settings with which `gec.prepare` would clean the same corpora."""
        corpora = tuple(corpus for members in self.sets.values() for corpus in members)
        shared = self.model_dump(include={"output", "exclude", "similarity", "simplify"})
        return PrepareSettings(corpora=corpora, max_tokens=_MAX_TOKENS, **shared)

    def inputs(self) -> list[str]:
        """Return the files of the corpora, of the excluded sets and of the look-alike characters."""
        return [*self.cleaning().inputs(), *filter(None, [self.shapes])]


class Ingredient(Settings):
    """One part of a mix: the `sets` that its sentences come from, and the `kind` of errors that they get."""

    kind: Kind
    sets: Sets = Field(min_length=1)
    weight: Weight = 1
    """Its part of the phase's sentences, relative to the other ingredients."""


class TaggerPhase(Phase):
    """A phase of `gec.train`. With a `mix`, its path is a collection, and errors are made while training."""

    gamma: float | None = Field(default=None, ge=0)
    """Unless given, the model's."""
    mix: tuple[Ingredient, ...] = ()
    tokens: int | None = Field(default=None, ge=1)
    """How long a phase with a mix lasts."""
    errors: ErrorWeights = ErrorWeights()
    errors_per_hundred: float = Field(default=5.5, gt=0, le=50)
    half_corrected: Share = 0.2
    """How often most of a sentence's errors are mended beforehand, as they are in a later round."""

    @model_validator(mode="after")
    def _one_kind_of_data(self) -> Self:
        if self.mix and (self.tokens is None or self.epochs != 1):
            raise ValueError("give the length of a phase with a `mix` in `tokens`, and no `epochs`")
        for key in ("tokens", "errors", "errors_per_hundred", "half_corrected"):
            if not self.mix and getattr(self, key) != TaggerPhase.model_fields[key].default:
                raise ValueError(f"`{key}` needs a `mix`")
        return self

    def amount(self) -> str:
        """Return how long the phase lasts, in words for a model's card."""
        return f"{self.tokens:,} tokens, with errors made afresh" if self.mix else super().amount()


class PickerSettings(Settings):
    """The `model` settings of `gec.picker`."""

    encoder: PretrainedName
    """A BERT-style encoder, by hub name or folder."""
    encoder_dropout: float = Field(default=0.05, ge=0, lt=1)


class PickerPhase(Phase):
    """A phase of `gec.picker`, whose path is a collection."""

    sets: tuple[str, ...] = Field(min_length=1)
    """The sets of real pairs to learn from."""


class MarkSettings(Preparation):
    """The settings of `gec.mark`."""

    collection: PreparedName
    picker: ModelName
    device: DeviceName = "auto"

    def inputs(self) -> list[str]:
        """Return the collection's report and the picker's folder. Raises `ZhupiError` without a picker."""
        return [str(Location(self.collection) / REPORT), str(fetch(self.picker))]

    def fingerprint(self) -> str:
        """Return a digest of the settings and the inputs, without the device, which may change."""
        return Preparation.fingerprint(self.model_copy(update={"device": "auto"}))


class StudentSettings(Settings):
    """The `model` settings of `gec.distil`: the teacher, and the size of the student."""

    teacher: ModelName
    """A zhupi correction model, or `starter`."""
    width: int = Field(default=384, ge=16)
    layers: int = Field(default=6, ge=1)
    heads: int = Field(default=6, ge=2)
    pack: bool | None = None
    """As for a tagger."""

    @model_validator(mode="after")
    def _even_heads(self) -> Self:
        if self.width % (2 * self.heads):
            raise ValueError("`width` must be a multiple of twice `heads`")
        return self


class StudentPhase(TaggerPhase):
    """A phase of `gec.distil`."""

    imitation: Weight = 0.15
    """The weight of the distance between the student's hidden states and the teacher's."""

    @model_validator(mode="after")
    def _no_gamma(self) -> Self:
        if self.gamma is not None:
            raise ValueError("a student learns the teacher's probabilities, so `gamma` has no effect")
        return self
