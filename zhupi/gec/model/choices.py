"""What a label head tells the decoder."""

from typing import Generic, NamedTuple, TypeVar

Array = TypeVar("Array")


class Choices(NamedTuple, Generic[Array]):
    keep: Array
    """Its probability, for every token."""
    contested: Array
    """The tokens at which an edit may beat KEEP. The fields below cover these alone."""
    change: Array
    """Like `append`, an index into the head's `written`, whose empty string is a deletion."""
    change_probability: Array
    append: Array
    append_probability: Array
