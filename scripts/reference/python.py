"""The public Python interface, from its signatures and its Google-style docstrings."""

import ast
import dataclasses
import inspect
import re
from collections.abc import Iterator
from textwrap import dedent
from typing import Any, get_args, get_type_hints

import zhupi
from reference.markdown import prose, table
from zhupi import distributed

_WIDTH = 100


def blocks() -> Iterator[str]:
    """Yield each model class with the records that it returns, then the error and the functions."""
    public = [getattr(zhupi, name) for name in zhupi.__all__]
    models = sorted((each for each in public if hasattr(each, "load")), key=_in_order_of_tasks)
    done: set[type] = set()
    for each in [*models, *filter(inspect.isclass, public)]:
        yield from _class(each, done, "##")
    for function in filter(inspect.isfunction, public):
        yield f"## {function.__name__}"
        yield from _function(f"zhupi.{function.__name__}", function)
    for name in distributed.__all__:
        yield f"## distributed.{name}"
        yield from _function(f"zhupi.distributed.{name}", getattr(distributed, name))


def _in_order_of_tasks(model: type) -> tuple[int, bool, bool]:
    paper = ["gec", "complexity", "abduction"].index(model.__module__.split(".")[1])
    return paper, model is zhupi.FactFinder, model is zhupi.Chooser


def _class(kind: type, done: set[type], level: str) -> Iterator[str]:
    if kind in done:
        return
    done.add(kind)
    text, sections = _docstring(kind)
    yield f"{level} {kind.__name__}"
    yield text
    if dataclasses.is_dataclass(kind):
        yield table(["Field", "Type", "Meaning"], _fields(kind, _entries(sections.get("Attributes", ""))))
        mentioned = list(get_type_hints(kind).values())
    else:
        mentioned = []
        for name in vars(kind):
            if not name.startswith("_") and inspect.isroutine(method := getattr(kind, name)):
                yield f"### {kind.__name__}.{name}"
                yield from _function(f"{kind.__name__}.{name}", method)
                mentioned.append(inspect.signature(method).return_annotation)
    for hint in mentioned:
        for record in filter(dataclasses.is_dataclass, [hint, *get_args(hint)]):
            yield from _class(record, done, "###")  # type: ignore[arg-type]


def _fields(record: type, meanings: dict[str, str]) -> Iterator[tuple[str, str, str]]:
    for node in _definition(record).body:
        if isinstance(node, ast.AnnAssign):
            name = ast.unparse(node.target)
            yield f"`{name}`", f"`{ast.unparse(node.annotation)}`", meanings.get(name, "")


def _function(name: str, function: Any) -> Iterator[str]:
    text, sections = _docstring(function)
    yield f"```python\n{_signature(name, function)}\n```"
    yield text
    arguments = _entries(sections.get("Args", "")).items()
    yield table(["Argument", "Meaning"], ((f"`{key}`", meaning) for key, meaning in arguments))
    if returned := sections.get("Returns"):
        yield f"**Returns:** {prose(returned)}"
    for error, cause in _entries(sections.get("Raises", "")).items():
        yield f"**Raises `{error}`:** {cause}"


def _signature(name: str, function: Any) -> str:
    """The annotations are as the source writes them, and the defaults are their values."""
    node, parts = _definition(function), []
    written = {each.arg: each.annotation for each in ast.walk(node.args) if isinstance(each, ast.arg)}
    for each in inspect.signature(function).parameters.values():
        if each.kind is each.KEYWORD_ONLY and "*" not in parts:
            parts.append("*")
        if annotation := written[each.name]:
            default = "" if each.default is each.empty else f" = {each.default!r}"
            stars = "**" if each.kind is each.VAR_KEYWORD else ""
            parts.append(f"{stars}{each.name}: {_annotation(annotation)}{default}")
    result = _annotation(node.returns).replace("Self", name.partition(".")[0])
    # The decorator turns the generator of the source into a context manager.
    result = result.replace("Iterator", "ContextManager") if hasattr(function, "__wrapped__") else result
    line = f"{name}({', '.join(parts)}) -> {result}"
    listed = "".join(f"    {part},\n" for part in parts)
    return line if len(line) <= _WIDTH else f"{name}(\n{listed}) -> {result}"


def _annotation(node: Any) -> str:
    return str(node.value) if isinstance(node, ast.Constant) else ast.unparse(node)


def _definition(thing: Any) -> Any:
    return ast.parse(dedent(inspect.getsource(thing))).body[0]


def _docstring(thing: Any) -> tuple[str, dict[str, str]]:
    """The text before the first section, and the sections by their titles."""
    text, *rest = re.split(r"^(\w+):\n", inspect.getdoc(thing) or "", flags=re.MULTILINE)
    return prose(text), dict(zip(rest[::2], map(dedent, rest[1::2]), strict=True))


def _entries(section: str) -> dict[str, str]:
    parts = re.split(r"^\**(\w[\w, ]*): ", section, flags=re.MULTILINE)[1:]
    return dict(zip(parts[::2], map(prose, parts[1::2]), strict=True))
