"""The input and the output of a label head when it decodes."""

from typing import Generic, NamedTuple, TypeVar

Array = TypeVar("Array")


class Allowed(NamedTuple, Generic[Array]):
    """The changes that each token may undergo."""

    table: Array
    """Booleans, with a column for each entry of the head's `written`."""
    rows: Array
    """Each token's row of the table."""


class Choices(NamedTuple, Generic[Array]):
    """The best tags of a batch, whose sentences lie end to end, each after its start token."""

    keep: Array
    """Its probability, for every token."""
    contested: Array
    """The tokens at which an edit may beat KEEP. The fields below cover these alone."""
    change: Array
    """Like `append`, an index into the head's `written`, whose empty string is a deletion."""
    change_probability: Array
    append: Array
    append_probability: Array
