"""The card that training writes beside a model."""

from collections.abc import Mapping
from pathlib import Path

from zhupi import __version__
from zhupi.training.prepared import read_report
from zhupi.training.settings import TrainingSettings


def training_card(
    kind: str,
    model: str,
    use: str,
    training: TrainingSettings,
    step: int,
    scores: Mapping[str, float],
    method: str = "",
) -> str:
    """`model` says what was trained, and `use` is the command and the flag that take the folder."""
    method = method or (f"LoRA of rank {training.lora.rank}" if training.lora else "full fine-tuning")
    lines = [
        f"# A zhupi {kind}",
        "",
        f"{model}, trained by {method} with zhupi {__version__}.",
        f"Use it with `zhupi {use} FOLDER`. The terms of its training data apply to it.",
        "",
        "| Corpora | Rows | Trained for |",
        "|---|---|---|",
    ]
    for phase in training.data:
        report = read_report(phase.path)
        corpora = ", ".join(Path(name).name for name in report["read"])
        lines.append(f"| {corpora} | {report['rows']:,} | {phase.amount()} |")
    figures = ", ".join(f"{name} {value:.4f}" for name, value in scores.items())
    return "\n".join([*lines, "", f"Step {step:,} was chosen on the dev set, where it scored {figures}.", ""])
