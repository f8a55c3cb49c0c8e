"""The base class of all settings, and the types of the fields that name files, models and the like."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from difflib import get_close_matches
from enum import Enum, auto
from typing import Annotated, Any, Literal, NamedTuple, Self, get_args

from pydantic import BaseModel, ConfigDict, ValidationError, field_validator, model_validator

from zhupi.errors import InputError

FloatPrecision = Literal["auto", "fp32", "bf16"]


class Names(Enum):
    """What a setting's text names. Pipelines check it before they run, and servers find their models so."""

    FILE = auto()
    FILE_OR_FOLDER = auto()
    FILES = auto()
    """A file, a folder of files or a glob."""
    FOLDER = auto()
    PREPARED = auto()
    """A folder of prepared data."""
    MODEL = auto()
    """A model that is usually zhupi's own, so that a name without an owner is taken for a folder."""
    PRETRAINED = auto()
    """A model that usually comes from the hub."""
    ENCODING = auto()
    DEVICE = auto()

    @property
    def is_model(self) -> bool:
        """Whether this names a model of either kind."""
        return self in (Names.MODEL, Names.PRETRAINED)

    @property
    def is_input(self) -> bool:
        """Whether this names something that is read."""
        return self not in (Names.ENCODING, Names.DEVICE)


FileName = Annotated[str, Names.FILE]
PathName = Annotated[str, Names.FILE_OR_FOLDER]
FilePattern = Annotated[str, Names.FILES]
FolderName = Annotated[str, Names.FOLDER]
PreparedName = Annotated[str, Names.PREPARED]
ModelName = Annotated[str, Names.MODEL]
PretrainedName = Annotated[str, Names.PRETRAINED]
EncodingName = Annotated[str, Names.ENCODING]
DeviceName = Annotated[str, Names.DEVICE]


class Named(NamedTuple):
    """A setting's text, and what it names."""

    place: str
    """Such as `data.0.path`."""
    names: Names
    text: str
    is_optional: bool = False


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

    @classmethod
    def named_by(cls, key: str) -> Names | None:
        """Return what the type of the field `key` says that it names, if anything."""
        field = cls.model_fields[key]
        return _mark_among([*field.metadata, field.annotation])

    def models(self) -> dict[str, str]:
        """Return the models that these settings name, by key. Those of nested settings are left out."""
        found = {}
        for key, value in self:
            names = self.named_by(key)
            if value and names and names.is_model:
                found[key] = value
        return found

    def named(self, prefix: str = "") -> Iterator[Named]:
        """Yield each text that names something, here and in nested settings. Defaults are left out."""
        for key, field in type(self).model_fields.items():
            if getattr(self, key) == field.default:
                continue
            names = self.named_by(key)
            for place, value in _leaves(getattr(self, key), prefix + key):
                if isinstance(value, Settings):
                    yield from value.named(f"{place}.")
                elif names and isinstance(value, str):
                    yield Named(place, names, value, is_optional=field.default is None)


def _mark_among(hints: Iterable[Any]) -> Names | None:
    for hint in hints:
        mark = hint if isinstance(hint, Names) else _mark_among(get_args(hint))
        if mark:
            return mark
    return None


def _leaves(value: Any, place: str) -> Iterator[tuple[str, Any]]:
    """The value itself, or else all that its lists and mappings hold, each with its place."""
    if isinstance(value, tuple | list):
        value = dict(enumerate(value))
    if isinstance(value, dict):
        for index, item in value.items():
            yield from _leaves(item, f"{place}.{index}")
    else:
        yield place, value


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
