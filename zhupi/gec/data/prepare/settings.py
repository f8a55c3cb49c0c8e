"""Settings of data preparation."""

from typing import Literal, Self

from pydantic import Field, model_validator

from zhupi.gec.settings import Corpus
from zhupi.settings import Settings
from zhupi.training.prepared import Preparation


class Synthetic(Settings):
    """How many corrupted copies `gec.prepare` makes of each sentence, and with which errors."""

    copies: float = Field(default=0, ge=0)
    """Corrupted copies of each clean sentence, the corrected sides of the pairs included."""
    min_rows: int = Field(default=0, ge=0)
    """Raises `copies`, to at most 10, so that a small corpus gives about this many synthetic rows."""
    like_pairs: bool = False
    """Measures `errors_per_hundred` and the five weights on the real pairs.
    The settings below then have no effect."""
    errors_per_hundred: float = Field(default=6, gt=0, le=50)
    # The relative weights of the kinds of error.
    learned: float = Field(default=6, ge=0)
    sound: float = Field(default=1.5, ge=0)
    drop: float = Field(default=1, ge=0)
    double: float = Field(default=0.7, ge=0)
    swap: float = Field(default=0.8, ge=0)

    @model_validator(mode="after")
    def _some_kind(self) -> Self:
        if not self.learned + self.sound + self.drop + self.double + self.swap:
            raise ValueError("give at least one kind of error a weight above 0")
        return self


class PrepareSettings(Preparation):
    """The settings of `gec.prepare`."""

    corpora: tuple[Corpus, ...] = Field(min_length=1)
    """Of rows with the same source, the first is kept, so list the best corpus first."""
    exclude: tuple[Corpus, ...] = ()
    """Evaluation sets. A row is dropped if either side is, or nearly is, either side of one of theirs."""
    similarity: float = Field(default=0.8, gt=0, le=1)
    simplify: bool = True
    max_tokens: int = Field(default=128, ge=8, le=160)
    max_change: float = Field(default=0.5, gt=0, le=1)
    """A pair that differs by more is a rewrite or a misalignment."""
    correct_share: float = Field(default=0.15, ge=0, lt=1)
    follow_up_share: float = Field(default=0.5, ge=0, le=1)
    """How often a half-corrected sentence is added as a further training row."""
    synthetic: Synthetic = Synthetic()
    rows: Literal["tags", "text"] = "tags"
    """`tags` are for a tagger, and `text` is for `gec.train_rewriter`."""
    seed: int = 0

    def inputs(self) -> list[str]:
        """Return the files of the corpora and of the excluded sets."""
        return [
            path for corpus in self.corpora + self.exclude for path in (corpus.path, corpus.targets) if path
        ]
