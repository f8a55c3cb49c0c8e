"""Fetching a task's models ahead of time, so that it then runs without a network."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from zhupi.inference.stage import model_folders
from zhupi.models.hub import fetch, fetch_pinned, is_on_hub
from zhupi.steps.spec import TaskSpec


def download_models(spec: TaskSpec[Any], model: str | None = None) -> Iterator[tuple[str, Path]]:
    """Fetch the models of a task's chain, with their bases, and load none of them.

    Args:
        spec: The task, whose default settings decide the chain.
        model: A folder or hub name that takes the place of the task's default model.

    Yields:
        The name and the folder of each model that comes from the hub.

    Raises:
        ZhupiError: A model cannot be fetched, or is for another task.
    """
    for stage in spec.file_settings().updated("", model=model).chain().stages:
        for folder in model_folders([stage]):
            yield from _with_bases(spec, vars(stage)["model"], folder)


def _with_bases(spec: TaskSpec[Any], model: str, folder: Path) -> Iterator[tuple[str, Path]]:
    if is_on_hub(model):
        yield model, (folder := fetch_pinned(model))
    for base in spec.bases(folder):
        yield from _with_bases(spec, base, fetch_pinned(base) if is_on_hub(base) else fetch(base))
