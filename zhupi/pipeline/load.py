"""Reading a pipeline file: overrides, interpolation, and validation of every step before any runs."""

import os
import re
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, Literal

import yaml
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import OmegaConfBaseException
from pydantic import Field

from zhupi.errors import InputError, first_line
from zhupi.formats.text import read_clean_lines
from zhupi.pipeline.tasks import TASKS
from zhupi.settings import Settings, suggest
from zhupi.steps.base import Step
from zhupi.steps.predict import PredictStep
from zhupi.steps.spec import TaskSpec

_HERE = "here"
"""The key under which a pipeline finds its own folder."""


class _File(Settings):
    version: Literal[1]
    vars: dict[str, Any] = Field(default_factory=dict)
    steps: dict[str, dict[str, Any]] = Field(min_length=1)


def step_kinds(tasks: Sequence[TaskSpec[Any]] = TASKS) -> dict[str, type[Step[Any]]]:
    """The class of each `kind` of step that the tasks offer."""
    kinds: dict[str, type[Step[Any]]] = {}
    for spec in tasks:
        kinds |= {**spec.steps(), spec.predict_kind: PredictStep.of(spec)}
    return kinds


def load_pipeline(
    path: str | Path, overrides: Sequence[str] = (), tasks: Sequence[TaskSpec[Any]] = TASKS
) -> dict[str, Step[Any]]:
    """Read a pipeline file, and check all its steps.

    Args:
        path: The YAML file.
        overrides: Changes to it, each written as `key=value`.
        tasks: The tasks whose steps it may use.

    Returns:
        The steps by name, in order.

    Raises:
        InputError: The file cannot be read, or a key or a value is wrong.
    """
    return parse_pipeline("\n".join(read_clean_lines(path)), str(path), overrides, tasks)


def parse_pipeline(
    text: str, path: str, overrides: Sequence[str] = (), tasks: Sequence[TaskSpec[Any]] = TASKS
) -> dict[str, Step[Any]]:
    """Return the steps in the `text` of a pipeline file, as `load_pipeline` would for one at `path`."""
    here = Path(path).resolve().parent
    try:
        if not isinstance(yaml.safe_load(text), dict):
            raise InputError(f"{path}: a pipeline file is a mapping with `version` and `steps`")
        config = OmegaConf.create(text)
        assert isinstance(config, DictConfig)
        for override in overrides:
            _override(config, override)
        config[_HERE] = _escaped(str(here))
        content: Any = OmegaConf.to_container(config, resolve=True, throw_on_missing=True)
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise InputError(f"{path}{line}: not valid YAML ({error.problem})") from None
    except yaml.YAMLError as error:
        raise InputError(f"{path}: not valid YAML ({first_line(error)})") from None
    except OmegaConfBaseException as error:
        raise InputError(f"{path}: {error.full_key}: {first_line(error)}; mend it or pass --set") from None
    del content[_HERE]
    # A step's output counts as made from other input if that is spelt differently.
    content = _map_strings(
        lambda text: os.path.normpath(text) if text.startswith(f"{here}/..") else text, content
    )
    steps = _File.parse(content, path).steps
    kinds = step_kinds(tasks)
    return {name: _parse_step(values, f"{path}: step {name}", kinds) for name, values in steps.items()}


def with_values(text: str, variables: Mapping[str, Any], overrides: Sequence[str] = ()) -> str:
    """Return the `text` of a valid pipeline file with other `variables`, and then with the `overrides`.

    The variables are taken literally, so a file's name may hold `${`. Raises `InputError` for a bad override.
    """
    content = yaml.safe_load(text)
    content["vars"] |= _map_strings(_escaped, variables)
    config = DictConfig(content)
    for override in overrides:
        _override(config, override)
    return OmegaConf.to_yaml(config)


def relative_to(folder: Path, text: str) -> str:
    """Return a pipeline's `text` for saving in `folder`, a real path, with no full path in its variables."""

    def relative(value: str) -> str:
        # As in the file, both are escaped. On Windows, no relative path leads to another drive.
        if Path(value).anchor != folder.anchor:
            return value
        return f"${{{_HERE}}}/" + Path(os.path.relpath(value, _escaped(str(folder)))).as_posix()

    content = yaml.safe_load(text)
    content["vars"] = _map_strings(relative, content["vars"])
    return OmegaConf.to_yaml(DictConfig(content))


def _map_strings(function: Callable[[str], str], value: Any) -> Any:
    if isinstance(value, Mapping):
        return {key: _map_strings(function, item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_map_strings(function, item) for item in value]
    return function(value) if isinstance(value, str) else value


def _escaped(text: str) -> str:
    return re.sub(r"(\\*)\$\{", r"\1\1\\${", text)


def _override(config: DictConfig, override: str) -> None:
    key, equals, _ = override.partition("=")
    if not equals or not key:
        raise InputError(f"--set {override}: write key=value, such as vars.run=runs/second")
    section, *names = key.split(".")
    if section not in ("vars", "steps") or not names:
        raise InputError(f"--set {key}: a key begins with `vars.` or `steps.`")
    # A step's own keys are validated later. A new variable would be read by nothing, and pass unnoticed.
    node: Any = OmegaConf.to_container(config)
    for name in [section, *names] if section == "vars" else [section, names[0]]:
        if not isinstance(node, dict):
            break
        if name not in node:
            raise InputError(f"--set {key}: no such key as {name!r}; {suggest(name, map(str, node))}")
        node = node[name]
    try:
        config.merge_with_dotlist([override])
    except (yaml.YAMLError, OmegaConfBaseException, ValueError, TypeError, IndexError) as error:
        raise InputError(f"--set {override}: {first_line(error)}") from None


def _parse_step(values: dict[str, Any], origin: str, kinds: dict[str, type[Step[Any]]]) -> Step[Any]:
    kind = str(values.get("kind"))
    if kind not in kinds:
        raise InputError(f"{origin}: unknown kind {kind!r}; {suggest(kind, kinds)}")
    return kinds[kind].parse({key: value for key, value in values.items() if key != "kind"}, origin)
