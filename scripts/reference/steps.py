"""Every kind of pipeline step with its keys, from the settings that validate a pipeline file."""

import json
from collections.abc import Iterator
from typing import Any, NamedTuple, get_args

from pydantic import BaseModel
from pydantic_core import to_jsonable_python

from reference.markdown import link, listed, prose, table
from zhupi.gec.settings import Corpus, Decoding
from zhupi.gec.train.evaluation import DevSettings
from zhupi.gec.train.recipe.settings import TaggerPhase
from zhupi.inference.stage import PoolSettings
from zhupi.pipeline.load import step_kinds
from zhupi.steps.spec import FileSettings
from zhupi.training.settings import Phase, TrainingSettings


class _Group(NamedTuple):
    """Keys that several steps share, with their name and the page that explains them."""

    singular: str
    plural: str
    page: str


_GROUPS: dict[type[BaseModel], _Group] = {
    TrainingSettings: _Group("a training step", "training steps", "training.md#the-training-step"),
    FileSettings: _Group("a step over files", "steps over files", "files.md"),
    Phase: _Group("a phase", "phases", "training.md#phases"),
    TaggerPhase: _Group("a corrector's phase", "a corrector's phases", "training.md#phases-with-a-mix"),
    Corpus: _Group("a corpus", "corpora", "files.md#corpus-formats"),
    DevSettings: _Group("a dev set", "dev sets", "training.md#the-training-step"),
    Decoding: _Group("decoding settings", "decoding settings", "correcting.md#more-edits-or-fewer"),
    PoolSettings: _Group("a pool", "pools", "ray.md#gpus-and-pools"),
}
_PAGES = {
    "gec.split": "finetuning.md#the-keys-of-its-steps",
    "gec.compare": "finetuning.md#the-keys-of-its-steps",
    "gec.train_rewriter": "finetuning.md#a-language-model-as-the-base",
    "gec.prepare": "training.md#preparing-data",
    "gec.collect": "training.md#collecting-sentences",
    "gec.picker": "training.md#the-picker",
    "gec.mark": "training.md#the-picker",
    "gec.train": "training.md#the-model",
    "gec.distil": "training.md#distilling",
    "gec.tune": "training.md#tuning",
    "gec.score": "guide-researchers.md",
    "gec.submit": "guide-researchers.md#leaderboards",
    "gec": "training.md",
    "complexity.score": "complexity.md#scoring",
    "complexity": "complexity.md#collecting-ratings",
}
"""The page that explains a kind of step, or all the kinds with a prefix. The rest are COGEN's."""
_BOUNDS = {"minimum": "≥", "exclusiveMinimum": ">", "maximum": "≤", "exclusiveMaximum": "<"}


def blocks() -> Iterator[str]:
    """Yield a section for each kind of step, and then one for each group of shared keys."""
    kinds = step_kinds()
    yield "## Steps"
    yield ", ".join(link(f"`{kind}`", kind) for kind in kinds)
    for kind, step in kinds.items():
        yield f"### {kind}"
        if spec := getattr(step, "spec", None):
            command = f"[`zhupi {spec.name}`](commands.md#zhupi-{spec.name})"
            yield f"Runs {command} over files. The keys mean the same as the command's options."
        else:
            purpose = prose(step.__doc__ or "").removeprefix(f"`{kind}`: ")
            page = _PAGES.get(kind) or _PAGES.get(kind.partition(".")[0], "cogen-training.md")
            yield f"{purpose[:1].upper()}{purpose[1:]} The keys are [explained here]({page})."
        yield from _keys(step.settings_type)
    yield "## Shared keys"
    for group, (name, _, page) in _GROUPS.items():
        yield f"### {name.capitalize()}"
        yield f"These keys are [explained here]({page})."
        yield from _keys(group)


def _keys(settings: type[BaseModel]) -> Iterator[str]:
    if base := _base(settings):
        yield f"It has the keys of {_link(base)}, and also these:"
    yield table(["Key", "Value", "Default"], _rows(settings, ""))


def _base(settings: type[BaseModel]) -> type[BaseModel] | None:
    return next((base for base in settings.__mro__[1:] if base in _GROUPS), None)


def _link(group: type[BaseModel], is_plural: bool = False) -> str:
    singular, plural, _ = _GROUPS[group]
    return link(plural if is_plural else singular, singular)


def _rows(settings: type[BaseModel], prefix: str) -> Iterator[tuple[str, str, str]]:
    """A row for each key that is not inherited from a group. Nested keys follow under dotted names."""
    schema, base = settings.model_json_schema(), _base(settings)
    for name, field in settings.model_fields.items():
        inherited = base.model_fields.get(name) if base else None
        if inherited and (inherited.annotation, inherited.default) == (field.annotation, field.default):
            continue
        nested = _nested(field.annotation)
        value = _value(schema["properties"][name], schema.get("$defs", {}), nested)
        default = field.get_default(call_default_factory=True)
        yield f"`{prefix}{name}`", value, "required" if field.is_required() else _default(default)
        if nested and nested not in _GROUPS:
            yield from _rows(nested, f"{prefix}{name}{'[]' if value.startswith('list') else ''}.")


def _nested(annotation: Any) -> type[BaseModel] | None:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        return annotation
    return next(filter(None, map(_nested, get_args(annotation))), None)


def _value(schema: Any, definitions: Any, nested: Any, is_plural: bool = False) -> str:
    """What a JSON schema allows, in words. `nested` is the class of any settings within it."""
    ending = "s" if is_plural else ""
    if reference := schema.get("$ref"):
        schema = definitions[reference.rpartition("/")[2]]
    if options := [each for each in schema.get("anyOf", ()) if each.get("type") != "null"]:
        return listed([_value(each, definitions, nested, is_plural) for each in options])
    if "enum" in schema or "const" in schema:
        return listed([f"`{choice}`" for choice in schema.get("enum") or [schema["const"]]])
    if "properties" in schema:
        if nested in _GROUPS:
            return _link(nested, is_plural)
        base = _base(nested)
        return f"{_link(base, is_plural)}, with the further keys below" if base else f"mapping{ending}"
    if schema.get("type") == "array":
        return f"list{ending} of {_value(schema.get('items', {}), definitions, nested, True)}"
    if isinstance(values := schema.get("additionalProperties"), dict):
        return f"mapping{ending} from names to {_value(values, definitions, nested, True)}"
    if schema.get("type") == "boolean":
        return "`true` or `false`"
    bounds = " and ".join(f"{sign} {schema[key]:,}" for key, sign in _BOUNDS.items() if key in schema)
    return f"{schema.get('type', 'value')}{ending} {bounds}".rstrip()


def _default(value: Any) -> str:
    if isinstance(value, BaseModel) or value is None or value in ((), {}):
        return ""
    return "`" + json.dumps(to_jsonable_python(value), ensure_ascii=False).replace('"', "") + "`"
