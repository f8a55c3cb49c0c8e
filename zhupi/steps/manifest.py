"""What made an output: the models, the settings and the versions."""

import json
import platform
from collections.abc import Mapping
from dataclasses import fields
from importlib.metadata import distributions
from typing import Any

from zhupi import __version__
from zhupi.inference.stage import Stages, model_folders
from zhupi.models.hub import NUMBERED_CORRECTORS, STARTER
from zhupi.settings import Settings
from zhupi.storage.fingerprints import fingerprint
from zhupi.storage.location import Location
from zhupi.storage.outputs import RUN_SUMMARY

FORMAT_VERSION = 1
_LIBRARIES = ("torch", "transformers", "onnxruntime", "ray")


def describe(stages: Stages) -> list[dict[str, Any]]:
    """All that decides the stages' results. A model folder counts by its content, wherever it lies.

    Options at their defaults are left out, so that a later release with more of them resumes this one's runs.
    """
    described = []
    for stage in stages:
        record: Any = stage
        options = {f.name: value for f in fields(record) if (value := getattr(stage, f.name)) != f.default}
        options.pop("device", None)
        if (model := options.get("model")) and (
            model in (STARTER, *NUMBERED_CORRECTORS) or Location(model).kind()
        ):
            options["model"] = f"sha256:{fingerprint('', model_folders([stage]))}"
        plain = {
            name: value.model_dump(mode="json", exclude_defaults=True)
            if isinstance(value, Settings)
            else value
            for name, value in options.items()
        }
        described.append({"stage": stage.name, **plain})
    return described


def manifest_place(output: str) -> str:
    """Where an output's manifest lies. The underscore keeps it from being read as data."""
    if Location(output).is_named_as_folder:
        return str(Location(output) / RUN_SUMMARY)
    return str(Location(output).sibling("_{}.manifest.json"))


def write_manifest(output: str, content: Mapping[str, Any]) -> str:
    """Write `content` and the libraries' versions as the output's manifest, and return where it lies."""
    versions = {name: found.version for name in _LIBRARIES for found in distributions(name=name)}
    versions = {"zhupi": __version__, "python": platform.python_version(), **versions}
    text = json.dumps(
        {"format_version": FORMAT_VERSION, **content, "versions": versions}, ensure_ascii=False, indent=2
    )
    Location(place := manifest_place(output)).write_bytes(f"{text}\n".encode(errors="replace"))
    return place
