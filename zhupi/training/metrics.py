"""A run's log: metrics.jsonl and TensorBoard's events."""

import json
import logging
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from zhupi.progress import Progress
from zhupi.storage.atomic import write_text
from zhupi.training.run_folder import RunFolder

log = logging.getLogger(__name__)

Entry = Mapping[str, Any]
Listener = Callable[[Entry], None]


class MetricsLog:
    """The log of the run in `folder`. It drops the entries after `resumed_step`, which are redone."""

    def __init__(self, folder: RunFolder, settings: Entry, resumed_step: int, listener: Listener) -> None:
        from tensorboard.plugins.hparams.summary_v2 import hparams_pb
        from torch.utils.tensorboard import SummaryWriter

        self._path, self._listener = folder.metrics, listener
        # Steps after the checkpoint are about to run again.
        write_text(self._path, "".join(_line(e) for e in folder.read_metrics() if e["step"] <= resumed_step))
        self._board = SummaryWriter(str(folder.tensorboard), purge_step=resumed_step + 1)
        assert self._board.file_writer
        self._board.file_writer.add_summary(hparams_pb(dict(_columns(settings))))

    def add(self, entry: Entry) -> None:
        """Write an entry to both logs, and pass it to the listener."""
        with self._path.open("a", encoding="utf-8") as file:
            file.write(_line(entry))
        # The table of runs shows a score's last value, which under `best` is that of the model that is kept.
        best = entry["dev"] if entry.get("best") else {}
        for group, figures in {
            "train": entry.get("train", {}),
            "dev": entry.get("dev", {}),
            "best": best,
        }.items():
            for name, value in figures.items():
                self._board.add_scalar(f"{group}/{name}", value, entry["step"])
        self._board.flush()
        self._listener(entry)

    def close(self) -> None:
        """Finish TensorBoard's file."""
        self._board.close()


def announce(entry: Entry, progress: Progress) -> None:
    """Show an entry to the user: the loss as progress, and dev scores and warnings as messages."""
    if train := entry.get("train"):
        note = f"loss {train['loss']:.4f}, {train['tokens_per_second']:,.0f} tokens/s"
        progress("Training", entry["step"], entry["steps"], note)
    if dev := entry.get("dev"):
        figures = ", ".join(f"{name} {value:.4f}" for name, value in dev.items())
        log.info("Step %d, dev: %s%s", entry["step"], figures, " (best so far)" if entry["best"] else "")
    for warning in entry.get("warnings", ()):
        log.warning("Step %d: %s", entry["step"], warning)


def _columns(settings: Entry, prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Nested settings as the columns of TensorBoard's table of runs."""
    for name, value in settings.items():
        if isinstance(value, Mapping):
            yield from _columns(value, f"{prefix}{name}.")
        elif value is not None:
            yield prefix + name, value if isinstance(value, str | int | float) else json.dumps(value)


def _line(entry: Entry) -> str:
    return json.dumps(entry, ensure_ascii=False) + "\n"
