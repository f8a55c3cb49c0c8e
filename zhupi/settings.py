"""The base class of all settings."""

from collections.abc import Callable, Iterable, Mapping
from difflib import get_close_matches
from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, ValidationError, field_validator, model_validator

from zhupi.errors import InputError

FloatPrecision = Literal["auto", "fp32", "bf16"]


class Settings(BaseModel):
    """Settings that cannot be changed once made, and that refuse unknown keys, NaN and infinity."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, values: Any) -> Any:
        for key in values if isinstance(values, Mapping) else ():
            if key not in cls.model_fields:
                raise ValueError(f"unknown key {key!r}; {suggest(str(key), cls.model_fields)}")
        return values

    @field_validator("*", mode="wrap")
    @classmethod
    def _refuse_yes_as_a_number(cls, given: Any, validate: Callable[[Any], Any]) -> Any:
        """YAML reads `yes` and `on` as true, which would pass for 1."""
        value = validate(given)
        if _has_lost_a_bool(given, value):
            raise ValueError("give a number, not yes, no, true or false")
        return value

    @classmethod
    def parse(cls, values: Any, origin: str) -> Self:
        """Return validated settings, or raise a one-line `InputError` that names `origin` and the bad key."""
        try:
            return cls.model_validate(values)
        except ValidationError as error:
            problem = error.errors()[0]
            key = ".".join(map(str, problem["loc"]))
            message = problem["msg"].removeprefix("Value error, ")
            raise InputError(": ".join(filter(None, [origin, key, message]))) from None

    def updated(self, origin: str, **changes: Any) -> Self:
        """Return a copy with those `changes` that are not None. Raises `InputError` as `parse` does."""
        given = {key: value for key, value in changes.items() if value is not None}
        return self.parse(self.model_dump() | given, origin)


def _has_lost_a_bool(given: Any, value: Any) -> bool:
    if isinstance(given, list | tuple) and isinstance(value, list | tuple):
        return any(map(_has_lost_a_bool, given, value))
    if isinstance(given, dict) and isinstance(value, dict):
        return any(map(_has_lost_a_bool, given.values(), value.values()))
    return isinstance(given, bool) and type(value) in (int, float)


def suggest(name: str, known: Iterable[str]) -> str:
    """Return a hint for a misspelt `name`: the closest of the `known` names, or else all of them."""
    known = list(known)
    close = get_close_matches(name, known, n=1)
    return f"did you mean {close[0]!r}?" if close else f"use one of {', '.join(known)}"
