"""NLI models order their labels differently, so a label is found by its name."""

from typing import Any


def find_label(config: Any, beginning: str) -> int | None:
    names = config.id2label.items()
    return next((int(index) for index, name in names if name.lower().startswith(beginning)), None)
