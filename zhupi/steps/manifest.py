"""What made an output: the models, the settings and the versions."""

import json
import platform
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from importlib.metadata import distributions
from pathlib import Path
from typing import Any

from zhupi import __version__
from zhupi.formats.write import Layout
from zhupi.inference.effort import Effort
from zhupi.inference.shards import Part
from zhupi.inference.stage import Stages, model_folders
from zhupi.models.hub import is_on_hub
from zhupi.steps.spec import FileSettings, TaskSpec
from zhupi.storage.fingerprints import MANIFEST, fingerprint
from zhupi.storage.location import Location
from zhupi.storage.outputs import RUN_SUMMARY, SAME

FORMAT_VERSION = 1
_LIBRARIES = ("torch", "transformers", "onnxruntime", "ray")
_NOT_DECIDING = {*FileSettings.model_fields, "device", "concurrency"}
"""Keys that say where the work runs, or how the rows are read. A shard's own digest covers the rows."""
_ABOUT_A_MODEL = ("*.md", "tuning*.json", "scores.json", "finetune.json", MANIFEST)
"""The files of a model's folder that no result depends on."""


def identities_of(
    spec: TaskSpec[Any], settings: FileSettings, models: list[dict[str, str]], layout: Layout
) -> tuple[str, str]:
    """Digests of all that decides a part, and of all that decides a result, apart from the rows.

    `models` is what `describe_models` gave. A stopped run outlives an upgrade, and kept results do not.

    Settings count by the keys that the manual shows, and files by their content. Those at their defaults are
    left out, so that a later release with more of them resumes this one's runs.
    """
    files = spec.other_inputs(settings)
    options = settings.model_dump(
        mode="json", exclude_defaults=True, exclude={*_NOT_DECIDING, *settings.models()}
    )
    for key, value in options.items():
        if value in files:
            options[key] = fingerprint(settings.encoding or "", [value])
    deciding = {
        "options": options,
        "models": models,
        "format": settings.output_format if "." in (settings.output_format or "") else settings.format,
        "worked_on": list(layout.columns),
        "columns": [[column.name, str(column.type)] for column in layout.schema],
    }
    of_results = [__version__, spec.name, options, models]
    return fingerprint(json.dumps(deciding, sort_keys=True)), fingerprint(
        json.dumps(of_results, sort_keys=True)
    )


def describe_models(stages: Stages) -> list[dict[str, str]]:
    """Each stage with its model: its name on the hub, or else a digest of its files, wherever they lie."""
    described = []
    for stage in stages:
        entry = {"stage": stage.name}
        model = getattr(stage, "model", None)
        if model and is_on_hub(model):
            entry["model"] = model
        elif model:
            (folder,) = model_folders([stage])
            entry["model"] = f"sha256:{fingerprint('', _deciding_files(folder))}"
        described.append(entry)
    return described


def _deciding_files(folder: Path) -> list[Path]:
    files = [path for path in sorted(folder.rglob("*")) if path.is_file()]
    return [file for file in files if not any(map(file.match, _ABOUT_A_MODEL))]


def rows_by_version(finished: Iterable[Part], rows: int) -> dict[str, list[list[int]]]:
    """Which release made which of so many rows, as ranges of the first and the last number.

    The rows that are in none of the `finished` parts are this release's.
    """
    ranges: dict[str, list[list[int]]] = {}

    def add(version: str, start: int, end: int) -> None:
        if start == end:
            return
        own = ranges.setdefault(version, [])
        if own and own[-1][1] == start - 1:
            own[-1][1] = end - 1
        else:
            own.append([start, end - 1])

    position = 0
    for part in finished:
        add(__version__, position, part.start)
        position = part.start + part.rows
        add(part.version, part.start, position)
    add(__version__, position, rows)
    return ranges


def describe_workers(efforts: Sequence[Effort]) -> dict[str, Any]:
    """The kinds of device that computed, and for each pool, how many actors took part."""
    workers = {(effort.stages, effort.worker): None for effort in efforts}
    devices = sorted({effort.device for effort in efforts})
    return {"devices": devices, "actors": Counter(stages for stages, _ in workers)}


def manifest_place(output: str, format: str | None = None) -> str:
    """Where an output's manifest lies. The underscore keeps it from being read as data."""
    if Location(output).is_named_as_folder and format != SAME:
        return str(Location(output) / RUN_SUMMARY)
    return str(Location(output).sibling("_{}.manifest.json"))


def write_manifest(place: str, content: Mapping[str, Any]) -> None:
    """Write `content` and the libraries' versions as a manifest."""
    libraries = {name: found.version for name in _LIBRARIES for found in distributions(name=name)}
    versions = {"zhupi": __version__, "python": platform.python_version(), **libraries}
    manifest = {"format_version": FORMAT_VERSION, **content, "versions": versions}
    text = json.dumps(manifest, ensure_ascii=False, indent=2)
    Location(place).write_bytes(f"{text}\n".encode(errors="replace"))
