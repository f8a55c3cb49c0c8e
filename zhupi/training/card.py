"""The card that training writes beside a model. It goes wherever the model goes, so it names no folders."""

from collections.abc import Callable, Iterable, Mapping, Sized
from pathlib import Path
from typing import Any, ClassVar, NamedTuple, Protocol

from zhupi import __version__
from zhupi.models.hub import is_on_hub
from zhupi.progress import counted
from zhupi.storage.location import Location
from zhupi.training.prepared import read_report
from zhupi.training.settings import TrainingSettings


class _Planned(Protocol):
    training: TrainingSettings
    base: str
    language: ClassVar[str]

    def plan(self, number: int) -> Sized: ...


class Data(NamedTuple):
    """What a phase trains on: the files that it was made from, and how many rows of which kinds it has."""

    corpora: Iterable[str]
    rows: str


def prepared_data(phase: Any) -> Data:
    """Returns the data of a phase that passes over a whole folder of prepared data."""
    report = read_report(phase.path)
    rows = f"{report['rows']:,}"
    if kinds := report.get("written"):
        rows += ": " + ", ".join(f"{count:,} {kind}" for kind, count in kinds.items())
    return Data(report["read"], rows)


def model_name(model: str) -> str:
    """Returns what a card calls a model: without the folders above it, unless its name is a relative one."""
    location = Location(model)
    return location.name if location.is_uri or Path(model).is_absolute() else model


def file_names(files: Iterable[str]) -> str:
    """Returns the names of files without their folders, and without the options of a URI."""
    return ", ".join(Location(file).name for file in files)


def metadata(language: str, base: str) -> str:
    """Returns the front matter by which a model hub lists a model. Its licence is its owner's to state."""
    from huggingface_hub import ModelCardData

    base_model = base if is_on_hub(base) else None
    return f"---\n{ModelCardData(language=language, library_name='zhupi', base_model=base_model)}\n---\n"


def training_card(
    kind: str,
    model: str,
    use: str,
    task: _Planned,
    step: int,
    scores: Mapping[str, float],
    method: str = "",
    data_of: Callable[[Any], Data] = prepared_data,
) -> str:
    """Returns the card of the model as it was after `step`, which may come before the end of the run.

    Args:
        kind: What the model is called in the heading.
        model: What was trained.
        use: The command and the flag that take the folder.
        task: The training.
        step: The number of steps that the model has been trained for.
        scores: Its figures on the dev set.
        method: How it was trained, unless by LoRA or by full fine-tuning.
        data_of: Says what a phase trains on.
    """
    training = task.training
    method = method or (f"LoRA of rank {training.lora.rank}" if training.lora else "full fine-tuning")
    lines = [
        metadata(task.language, task.base),
        f"# A zhupi {kind}",
        "",
        f"{model}, trained by {method} with zhupi {__version__}.",
        f"Use it with `zhupi {use} FOLDER`. The terms of its training data apply to it.",
        "",
        "| Corpora | Rows | Trained for |",
        "|---|---|---|",
    ]
    left = step
    for number, phase in enumerate(training.data):
        if left <= 0:
            break
        planned = len(task.plan(number))
        amount = phase.amount()
        if left < planned:
            amount = f"{counted(left, 'step')} of the {planned:,} planned"
        data = data_of(phase)
        lines.append(f"| {file_names(data.corpora)} | {data.rows} | {amount} |")
        left -= planned
    figures = ", ".join(f"{name} {value:.4f}" for name, value in scores.items())
    return "\n".join([*lines, "", f"Step {step:,} was chosen on the dev set, where it scored {figures}.", ""])
