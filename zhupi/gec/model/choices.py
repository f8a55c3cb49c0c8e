"""The output of a tagger when it decodes."""

from typing import Generic, NamedTuple, TypeVar

Array = TypeVar("Array")

CHANGES = 32
"""The changes that are ranked for a token. Any whose probability is over one in 32 is among them."""
APPENDS = 2


class Choices(NamedTuple, Generic[Array]):
    """The best tags of a batch, whose sentences lie end to end, each after its start token."""

    keep: Array
    """Its probability, for every token."""
    contested: Array
    """The tokens at which an edit may beat KEEP. The fields below have a row for each, the best first."""
    change: Array
    """Like `append`, indices into the head's `written`, whose empty string is a deletion."""
    change_probability: Array
    append: Array
    append_probability: Array


class Tags(NamedTuple, Generic[Array]):
    """All that a tagger says about a batch."""

    choices: Choices[Array]
    errors: Array
    """Each token's probability of being in error."""
    gists: Array
    """Each sentence's mean hidden state, which tells what kind of text it is."""
