"""The records that explaining and choosing take and return."""

from dataclasses import dataclass, field
from typing import Literal

Observation = Literal["obs1", "obs2"]


@dataclass(frozen=True)
class Fact:
    """A piece of common sense that COMET inferred from one observation.

    Attributes:
        observation: The observation that it is about, `obs1` or `obs2`.
        relation: Its ATOMIC relation, such as `xWant`.
        text: The inference, with the story's names put back.
    """

    observation: Observation
    relation: str
    text: str


@dataclass(frozen=True)
class Candidate:
    """One hypothesis that the generator wrote, with the entailment filter's verdict on it.

    Attributes:
        text: The hypothesis, one sentence long.
        score: The generator's mean log probability for a token.
        contradicts_obs1: Whether it contradicts the first observation; None without the filter.
        contradicts_obs2: Whether the second observation contradicts it; None without the filter.
        kept: Whether it passed the filter.
        contradiction: The higher of the two probabilities of a contradiction; None without the filter.
    """

    text: str
    score: float
    contradicts_obs1: bool | None = None
    contradicts_obs2: bool | None = None
    kept: bool = True
    contradiction: float | None = None


@dataclass(frozen=True)
class Story:
    """One input row, with the facts, the candidates or the error that the stages have added so far."""

    obs1: str
    obs2: str
    hyp1: str = ""
    hyp2: str = ""
    facts: list[Fact] = field(default_factory=list)
    candidates: list[Candidate] = field(default_factory=list)
    error: str | None = None


@dataclass(frozen=True)
class Explanation:
    """The result of explaining two observations.

    Attributes:
        hypothesis: The likeliest candidate that passed the filter; empty for a rejected row.
        all_rejected: Whether no candidate passed. `hypothesis` is then the least contradictory one.
        facts: The facts that the generator was given.
        candidates: All the candidates, the likeliest first.
        error: Why the row was rejected, or None.
    """

    hypothesis: str
    all_rejected: bool
    facts: list[Fact]
    candidates: list[Candidate]
    error: str | None = None


@dataclass(frozen=True)
class Choice:
    """The result of choosing between two hypotheses.

    Attributes:
        choice: The likelier hypothesis, 1 or 2; None for a rejected row.
        probability: The model's probability for that choice, from 0.5 to 1; None for a rejected row.
        error: Why the row was rejected, or None.
    """

    choice: int | None
    probability: float | None
    error: str | None = None
