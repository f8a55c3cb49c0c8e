"""Settings of the tagger: its heads, its loss and its decoding."""

from collections.abc import Iterator
from typing import Annotated, Literal

from pydantic import Field

from zhupi.gec.data.corpora import CorpusFormat, read_corpus
from zhupi.gec.records import Example
from zhupi.settings import EncodingName, FileName, FloatPrecision, PathName, PretrainedName, Settings

System = Literal["gector", "focal", "focal-decoupled", "tied"]
Precision = Literal[FloatPrecision, "int8"]
"""`auto` is int8 on a CPU, and bf16 on a GPU that has it."""
Rounds = Annotated[int, Field(ge=1, le=5)]
KeepBias = Annotated[float, Field(ge=-1, le=1)]
Share = Annotated[float, Field(ge=0, le=1)]


class Decoding(Settings):
    """How readily a tagger's predictions become edits. A model stores its own."""

    rounds: Rounds = 5
    keep_bias: KeepBias = 0.0
    """β: added to the probability of KEEP."""
    min_error_probability: Share = 0.0
    """δ: a round leaves a sentence alone if no token's error probability reaches it."""
    min_confidence: Share = 0.0
    """Finished edits under it are withdrawn."""
    defer_neighbours: bool = True
    """Of two neighbouring tags, which are often rival fixes of one error, apply the surer and look again."""
    alike_only: bool = Field(default=False, exclude_if=lambda value: not value)
    """The model only replaces characters by ones that sound or look alike, as it does for `spelling_only`."""
    is_scored: bool = Field(default=False, exclude_if=lambda value: not value)
    """The model's scorer decides. Only `rounds` and `min_confidence` then count."""


class Switches(Settings):
    """What is corrected, apart from the thresholds. Each is a flag, a step's key and a request's option."""

    spelling_only: bool = Field(default=False, description="Only mend characters that sound or look alike.")
    keep_half_width: bool = Field(default=False, description="Leave half-width marks as they are.")
    any_language: bool = Field(default=False, description="Correct Cantonese and Japanese too.")
    textbook_rules: bool = Field(
        default=False, description="Also mend the learners' errors that textbooks list, by rule."
    )

    @staticmethod
    def among(settings: Settings) -> "Switches":
        """Returns the switches that some wider settings hold."""
        return Switches(**settings.model_dump(include=set(Switches.model_fields)))


class TaggerSettings(Settings):
    """The network to train, and its losses."""

    encoder: PretrainedName
    """A BERT-style encoder by hub name or folder, or a zhupi model to go on from."""
    system: System = "tied"
    label_head: Literal["linear", "tied"] | None = None
    """Unless given: tied for the system `tied`, else linear."""
    gamma: float = Field(default=2.0, ge=0)
    detection_weight: float = Field(default=1.0, ge=0)
    """λ."""
    label_smoothing: float = Field(default=0.1, ge=0, lt=1)
    """For the system `gector`, which has no focal loss."""
    scale_attention: bool = True
    max_labels: int = Field(default=7375, ge=3)
    max_characters: int = Field(default=3500, ge=2)
    head_dropout: float = Field(default=0.0, ge=0, lt=1)
    encoder_dropout: float | None = Field(default=None, ge=0, lt=1)
    """Unless given, the encoder's own."""
    pack: bool | None = None
    """Put several sentences in a row. Unless given: in phases with a mix, if the encoder allows it."""

    @property
    def is_tied(self) -> bool:
        """Whether the label head shares its weights with the encoder's embeddings."""
        return (self.label_head or self.system) == "tied"


class Corpus(Settings):
    """A file of sentences with their corrections."""

    path: PathName
    format: CorpusFormat
    targets: FileName | None = None
    """The corrected file, for the format `sighan`."""
    encoding: EncodingName | None = None
    column: tuple[str, str] | None = Field(default=None, exclude_if=lambda value: not value)
    """The columns of the sentence and of its correction, for a table that leaves a doubt."""

    def read(self) -> Iterator[Example]:
        """Yields its examples. Raises `InputError` if the file cannot be read in this format."""
        return read_corpus(self.path, self.format, self.targets, self.encoding, self.column)
