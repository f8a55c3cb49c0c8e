"""Every command with its arguments and options, from the definitions that `--help` prints."""

from collections import Counter
from collections.abc import Iterator
from enum import Enum
from inspect import cleandoc
from typing import Any

import typer.main

from reference.markdown import link, listed, prose, table
from zhupi.cli.app import app

_SHARED = "Shared options"
_SHARED_FROM = 4
"""An option that is the same in this many commands is described once."""


def blocks() -> Iterator[str]:
    """Yield an index, a section for each command, and the options that many commands share."""
    commands = dict(_leaves("zhupi", typer.main.get_command(app)))
    rows = {name: [_row(each) for each in _shown(command)] for name, command in commands.items()}
    uses = Counter(row for own in rows.values() for row in own if row[0].startswith("`-"))
    shared = [row for row, count in uses.items() if count >= _SHARED_FROM]
    helps = {name: prose(cleandoc(command.help or "")) for name, command in commands.items()}
    summaries = ((link(f"`{name}`", name), text.partition("\n")[0]) for name, text in helps.items())
    yield table(["Command", "What it does"], summaries)
    for name, command in commands.items():
        yield f"## {name}"
        yield f"```\n{' '.join([name, *_usage(command), '[OPTIONS]'])}\n```"
        yield helps[name]
        yield table(["Argument or option", "Meaning"], (row for row in rows[name] if row not in shared))
        if flags := [f"`{row[0].strip('`').split()[0].rstrip(',')}`" for row in rows[name] if row in shared]:
            yield f"From the {link('shared options', _SHARED)}, it also takes {listed(flags, 'and')}."
    yield f"## {_SHARED}"
    yield table(["Option", "Meaning"], sorted(shared))


def _leaves(name: str, command: Any) -> Iterator[tuple[str, Any]]:
    if not hasattr(command, "commands"):
        yield name, command
    for word, child in getattr(command, "commands", {}).items():
        if not child.hidden:
            yield from _leaves(f"{name} {word}", child)


def _shown(command: Any) -> list[Any]:
    return [parameter for parameter in command.params if not parameter.hidden]


def _is_argument(parameter: Any) -> bool:
    return parameter.param_type_name == "argument"


def _usage(command: Any) -> Iterator[str]:
    for parameter in _shown(command):
        if _is_argument(parameter):
            word = _value(parameter).rstrip(".") + ("..." if parameter.nargs < 0 else "")
            yield word if parameter.required else f"[{word}]"
        elif parameter.required:
            yield f"{parameter.opts[-1]} {_value(parameter)}"


def _value(parameter: Any) -> str:
    """The placeholder that stands for the parameter's value."""
    kind = parameter.type_descriptor.annotation
    if parameter.metavar or _is_argument(parameter):
        return parameter.metavar or parameter.name.upper()
    if isinstance(kind, type) and issubclass(kind, Enum):
        return "|".join(member.value for member in kind)
    return {int: "N", float: "X"}.get(kind) or parameter.opts[0].rpartition("-")[2].upper()


def _row(parameter: Any) -> tuple[str, str]:
    sentences, default = [prose(parameter.help or "")], parameter.default
    if _is_argument(parameter):
        name = _value(parameter)
    elif parameter.is_flag:
        name = ", ".join(parameter.opts + parameter.secondary_opts)
        is_pair = parameter.secondary_opts and default is not None
        default = (parameter.opts if default else parameter.secondary_opts)[0] if is_pair else None
    else:
        name = f"{', '.join(parameter.opts)} {_value(parameter)}"
    if parameter.min is not None and parameter.max is not None:
        sentences.append(f"From {parameter.min} to {parameter.max}.")
    if default is not None:
        sentences.append(f"Default: `{getattr(default, 'value', default)}`.")
    return f"`{name}`", " ".join(filter(None, sentences))
