"""What a tagger says about a sentence, in full. Position 0 is the start token, and 1 the first token."""

from typing import NamedTuple

from numpy.typing import NDArray

FAINTEST = 0.02
"""The least probability of an option."""


class Option(NamedTuple):
    """A tag that the tagger considers."""

    probability: float
    position: int
    appends: bool
    written: str
    """What takes the token's place or follows it. It is empty for a deletion."""


class Evidence(NamedTuple):
    """One reading of a sentence."""

    keep: NDArray
    """The probability of KEEP at each position."""
    errors: NDArray
    """The detection head's probability of an error at each position."""
    gist: NDArray
    """The mean hidden state."""
    options: list[Option]
