"""The card that training writes beside a model."""

from collections.abc import Mapping
from pathlib import Path

from zhupi import __version__
from zhupi.gec.settings import TaggerSettings
from zhupi.training.data import read_report
from zhupi.training.settings import TrainingSettings


def training_card(
    model: TaggerSettings, training: TrainingSettings, step: int, scores: Mapping[str, float]
) -> str:
    method = f"LoRA of rank {training.lora.rank}" if training.lora else "full fine-tuning"
    lines = [
        "# A zhupi correction model",
        "",
        f"The system `{model.system}` over `{model.encoder}`, trained by {method} with zhupi {__version__}.",
        "Use it with `zhupi correct --model FOLDER`. The terms of its training data apply to it.",
        "",
        "| Corpora | Rows | Epochs |",
        "|---|---|---|",
    ]
    for phase in training.data:
        report = read_report(phase.path)
        corpora = ", ".join(Path(name).name for name in report["read"])
        lines.append(f"| {corpora} | {report['rows']:,} | {phase.epochs:g} |")
    figures = ", ".join(f"{name} {value:.4f}" for name, value in scores.items())
    return "\n".join([*lines, "", f"Step {step:,} was chosen on the dev set, where it scored {figures}.", ""])
