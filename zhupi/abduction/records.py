"""What goes into the chain, through it, and out of it."""

from dataclasses import dataclass, field
from typing import Literal

Observation = Literal["obs1", "obs2"]


@dataclass(frozen=True)
class Fact:
    observation: Observation
    relation: str
    text: str


@dataclass(frozen=True)
class Candidate:
    text: str
    score: float
    """The generator's mean log probability for a token."""
    contradicts_obs1: bool | None = None
    contradicts_obs2: bool | None = None
    kept: bool = True
    contradiction: float | None = None
    """The higher of the two probabilities of a contradiction. Without the filter, all three are None."""


@dataclass(frozen=True)
class Story:
    """A row on its way through the stages."""

    obs1: str
    obs2: str
    hyp1: str = ""
    hyp2: str = ""
    facts: list[Fact] = field(default_factory=list)
    candidates: list[Candidate] = field(default_factory=list)
    error: str | None = None


@dataclass(frozen=True)
class Explanation:
    hypothesis: str
    all_rejected: bool
    facts: list[Fact]
    candidates: list[Candidate]
    error: str | None = None


@dataclass(frozen=True)
class Choice:
    choice: int | None
    """1 or 2; None for a rejected row."""
    probability: float | None
    error: str | None = None
