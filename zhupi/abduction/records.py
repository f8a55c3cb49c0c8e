"""The records that explaining, choosing and finding facts take and return."""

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
    """One hypothesis that the generator wrote, with its score and the entailment filter's verdict.

    Attributes:
        text: The hypothesis, one sentence long.
        score: What the candidates are ordered by, highest first. It is the generator's mean log probability
            for a token. With ranking, a tenth of `plausibility` is added.
        contradicts_obs1: Whether it contradicts the first observation, which the default filter reads
            together with the second; None without the filter.
        contradicts_obs2: Whether the second observation contradicts it; None without the filter.
        kept: Whether it passed the filter.
        contradiction: The higher of the two probabilities of a contradiction; None without the filter.
        plausibility: The chooser's score for how well it leads to obs2; None without ranking.
    """

    text: str
    score: float
    contradicts_obs1: bool | None = None
    contradicts_obs2: bool | None = None
    kept: bool = True
    contradiction: float | None = None
    plausibility: float | None = None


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
    more: list[str] = field(default_factory=list)
    """The hypotheses to choose from after `hyp1` and `hyp2`."""


@dataclass(frozen=True)
class Explanation:
    """The result of explaining two observations.

    Attributes:
        hypothesis: The best candidate that passed the filter; empty for a rejected row.
        all_rejected: Whether no candidate passed. `hypothesis` is then the least contradictory one.
        facts: The facts that the generator was given.
        candidates: All the candidates, the best first.
        error: Why the row was rejected, or None.
    """

    hypothesis: str
    all_rejected: bool
    facts: list[Fact]
    candidates: list[Candidate]
    error: str | None = None


@dataclass(frozen=True)
class Choice:
    """The result of choosing among two or more hypotheses.

    Attributes:
        choice: The number of the likeliest hypothesis, from 1; None for a rejected row.
        probability: The model's probability for that choice; None for a rejected row.
        ranking: The numbers of all the hypotheses, the likeliest first.
        probabilities: Each hypothesis's probability, in the order in which they were given.
        error: Why the row was rejected, or None.
    """

    choice: int | None
    probability: float | None
    ranking: list[int] = field(default_factory=list, kw_only=True)
    probabilities: list[float] = field(default_factory=list, kw_only=True)
    error: str | None = None


@dataclass(frozen=True)
class Sentence:
    """One input row whose facts are wanted."""

    text: str


@dataclass(frozen=True)
class Inference:
    """A piece of common sense that COMET inferred from a sentence.

    Attributes:
        relation: Its ATOMIC relation, such as `xWant`.
        text: The inference, with the sentence's names put back.
    """

    relation: str
    text: str


@dataclass(frozen=True)
class Inferences:
    """The result of asking COMET about a sentence.

    Attributes:
        facts: Relation by relation, and for each the likeliest first. Empty for a blank or a rejected row.
        error: Why the row was rejected, or None.
    """

    facts: list[Inference]
    error: str | None = None
