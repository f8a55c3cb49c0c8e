"""Describes the public interface, and finds what would break a program written for an earlier one.

To add a release's snapshot, run `python interface.py > interface_X_Y_Z.json` in this folder.
"""

import dataclasses
import inspect
import json
from importlib import import_module
from unittest.mock import Mock

import typer
from pydantic import TypeAdapter

# All of the package's internals that this folder's tests import. Repoint them when they move.
from zhupi.cli.app import app
from zhupi.pipeline.load import step_kinds
from zhupi.serve.routes import make_app
from zhupi.serve.settings import ServerSettings

KINDS = {kind: step.settings_type for kind, step in step_kinds().items()}
SERVER = ServerSettings.for_tasks()
PUBLIC_MODULES = ["zhupi", "zhupi.distributed", "zhupi.distributed.serving"]


def describe():
    """Maps a path of words, such as `command zhupi correct --rounds`, to what holds for it.

    `takes` lists the types and the `=choices` of an input, and `gives` the types in a reply.
    """
    entries = [*_command(typer.main.get_command(app), "command zhupi"), *_http(), *_python()]
    for path, settings in [("server", SERVER), *((f"step {k}", v) for k, v in KINDS.items())]:
        schema = settings.model_json_schema()
        entries += _fields(schema, schema.get("$defs", {}), path, "takes")
    return dict(sorted(entries))


def breaks(old, new):
    """One line for each way in which a program written for `old` could fail under `new`."""
    found = [f"{path}: is gone" for path in old if path not in new]
    for path, now in new.items():
        if path in old:
            found += (f"{path}: {change}" for change in _changes(old[path], now))
        elif now.get("required") and path.rpartition(" ")[0] in old:
            found.append(f"{path}: is new and required")
    return found


def _changes(then, now):
    if now.get("required") and not then.get("required"):
        yield "is now required"
    for key in ("position", "is", "always", "repeats", "switch"):
        if key in then and now.get(key) != then[key]:
            yield f"`{key}` was {then[key]} and is {now.get(key)}"
    takes = set(now.get("takes", ()))
    for value in then.get("takes", ()):
        wider = "string" if value.startswith("=") else {"integer": "number"}.get(value)
        if takes.isdisjoint([value, wider, "any"]):
            yield f"no longer takes {value}"
    if "gives" in then and "any" not in then["gives"]:
        yield from (f"may now be {kind}" for kind in now["gives"] if kind not in then["gives"])
    yield from (f"no longer answers to {name}" for name in then.get("names", ()) if name not in now["names"])


def _facts(**facts):
    return {key: value for key, value in facts.items() if value is not False and value is not None}


def _command(command, path):
    yield path, {}
    arguments = [parameter for parameter in command.params if parameter.param_type_name == "argument"]
    for parameter in command.params:
        schema = TypeAdapter(parameter.type_descriptor.annotation).json_schema()
        # A flag that repeats is a list, and its last entry describes one item.
        *_, (_, value) = _fields(schema, schema.get("$defs", {}), path, "takes")
        repeats = parameter.multiple or parameter.nargs == -1
        facts = value | _facts(required=parameter.required, repeats=repeats)
        if parameter in arguments:
            yield f"{path} argument{arguments.index(parameter) + 1}", facts
        else:
            names = [*parameter.opts, *parameter.secondary_opts]
            for name in names:
                yield f"{path} {name}", facts | _facts(names=names, switch=parameter.is_flag)
    for name, child in getattr(command, "commands", {}).items():
        yield from _command(child, f"{path} {name}")


def _http():
    # The routes only hold on to the running parts of the server, so none is needed to list them.
    parts = dict.fromkeys(list(inspect.signature(make_app).parameters)[1:], Mock())
    server = make_app(SERVER(), **parts)
    schema = server.openapi()
    for route in server.routes:
        if not route.path.startswith("/page/"):
            yield from ((f"http {method} {route.path}", {}) for method in route.methods)
    for route, operations in schema["paths"].items():
        for method, operation in operations.items():
            replies = ((status, reply, "gives") for status, reply in operation["responses"].items())
            for name, body, side in [("request", operation.get("requestBody", {}), "takes"), *replies]:
                for media_type, content in body.get("content", {}).items():
                    path = f"http {method.upper()} {route} {name}:{media_type}"
                    yield from _fields(content["schema"], schema["components"]["schemas"], path, side)


def _fields(schema, definitions, path, side, required=False):
    """The entries of a JSON schema. `*` stands for any item of a list, or any value of a mapping."""
    forms, kinds = list(_alternatives(schema, definitions)), set()
    for form in forms:
        choices = form.get("enum", [form["const"]] if "const" in form else [])
        kinds |= {f"={c}" for c in choices} if choices and side == "takes" else {form.get("type", "any")}
    yield path, _facts(**{side: sorted(kinds), "required" if side == "takes" else "always": required})
    for form in forms:
        for name, field in form.get("properties", {}).items():
            yield from _fields(field, definitions, f"{path} {name}", side, name in form.get("required", ()))
        if isinstance(items := form.get("items", form.get("additionalProperties")), dict):
            yield from _fields(items, definitions, f"{path} *", side)


def _alternatives(schema, definitions):
    if "$ref" in schema:
        yield from _alternatives(definitions[schema["$ref"].rpartition("/")[2]], definitions)
    elif options := schema.get("anyOf", schema.get("oneOf")):
        for option in options:
            yield from _alternatives(option, definitions)
    else:
        yield schema


def _python():
    for module in map(import_module, PUBLIC_MODULES):
        for name in module.__all__:
            yield from _python_entries(getattr(module, name), f"python {module.__name__}.{name}")


def _python_entries(thing, path):
    """A record's constructor is public. That of a model is not, as `load` makes one."""
    is_class = inspect.isclass(thing)
    yield path, {"is": "class" if is_class else "function" if callable(thing) else "attribute"}
    if dataclasses.is_dataclass(thing) or (callable(thing) and not is_class):
        for position, parameter in enumerate(inspect.signature(thing).parameters.values()):
            if stars := {parameter.VAR_POSITIONAL: "*", parameter.VAR_KEYWORD: "**"}.get(parameter.kind):
                yield f"{path} {stars}", {}
            else:
                place = None if parameter.kind is parameter.KEYWORD_ONLY else position
                yield (
                    f"{path} {parameter.name}",
                    _facts(position=place, required=parameter.default is parameter.empty),
                )
    if is_class:
        fields = (
            [field.name for field in dataclasses.fields(thing)] if dataclasses.is_dataclass(thing) else []
        )
        for name in {*dir(thing), *fields} - set(dir(Exception)):
            if not name.startswith("_"):
                yield from _python_entries(getattr(thing, name, None), f"{path}.{name}")


if __name__ == "__main__":
    lines = (f"{json.dumps(path)}: {json.dumps(facts)}" for path, facts in describe().items())
    print("{", ",\n".join(lines), "}", sep="\n")  # noqa: T201
