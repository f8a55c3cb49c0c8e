"""The weights of the kinds of error."""

from typing import Annotated, Self

from pydantic import Field, model_validator

from zhupi.settings import Settings

Weight = Annotated[float, Field(ge=0)]


class ErrorWeights(Settings):
    """How often each kind of error is tried. A kind that does not fit the chosen word is drawn again."""

    seen: Weight = 22
    similar_word: Weight = 8
    synonym: Weight = 2
    homophone: Weight = 10
    sound: Weight = 9
    shape: Weight = 3
    dropped: Weight = 22
    inserted: Weight = 19
    doubled: Weight = 3
    moved: Weight = 11

    @model_validator(mode="after")
    def _some_kind(self) -> Self:
        if not any(self.model_dump().values()):
            raise ValueError("give at least one kind of error a weight above 0")
        return self
