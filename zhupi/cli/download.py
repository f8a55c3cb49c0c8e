"""zhupi download"""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from zhupi.cli import display, options
from zhupi.errors import InputError

_TASKS_OF_COMMAND = {"review": ("correct", "complexity"), "gloss": ("complexity",)}


def download(
    tasks: Annotated[
        list[str] | None,
        Argument(
            metavar="TASK",
            help="correct, complexity, explain, choose, facts, review or gloss, or an OWNER/NAME on the hub. "
            "The default is all but facts.",
        ),
    ] = None,
    model: Annotated[
        str | None, Option(help="Fetch what this folder or hub name needs, for the one task that is given.")
    ] = None,
    quiet: options.Quiet = False,
) -> None:
    """Fetch the models that tasks need, so that they then work offline.

    It prints each model's name, size and folder. Set HF_ENDPOINT to download from a mirror of the hub.
    """
    printed = set()
    with display.messages(quiet):
        for name, folder in _fetched(tasks or (), model):
            if name not in printed:
                printed.add(name)
                size = sum(file.stat().st_size for file in folder.iterdir())
                print(f"{name}  {size / 1e6:,.0f} MB  {folder}", flush=True)


def _fetched(given: Sequence[str], model: str | None) -> Iterator[tuple[str, Path]]:
    from zhupi.models.hub import fetch_pinned, is_on_hub
    from zhupi.pipeline.tasks import TASKS
    from zhupi.settings import suggest
    from zhupi.steps.download import download_models
    from zhupi.teaching.gloss.meanings import DEFAULT_MODEL as SENSE_MODEL

    specs = {spec.name: spec for spec in TASKS}
    usual = [spec.name for spec in TASKS if spec.is_default]
    names = [task for name in given or usual for task in _TASKS_OF_COMMAND.get(name, [name])]
    for name in names:
        if name not in specs and not ("/" in name and is_on_hub(name)):
            raise InputError(f"{name!r} is not a task; {suggest(name, [*specs, *_TASKS_OF_COMMAND])}")
    if model and (len(names) > 1 or names[0] not in specs):
        raise InputError(
            "--model needs the one task that it is for, as in `zhupi download correct --model M`"
        )
    for name in names:
        yield from download_models(specs[name], model) if name in specs else [(name, fetch_pinned(name))]
    if not given or "gloss" in given:
        yield SENSE_MODEL, fetch_pinned(SENSE_MODEL)
