"""What batch runs export through Ray's metrics."""

from collections.abc import Mapping
from typing import Any

_COUNTERS = {
    "rows": ("zhupi_batch_done_rows", "Rows that have a result, rejected ones included."),
    "edits": ("zhupi_batch_edits", "Edits that were made."),
    "rejected": ("zhupi_batch_rejected_rows", "Rows that were rejected."),
}


class BatchMetrics:
    """The counters of a chain, which carry the name of its last `stage`. Ray must be connected."""

    def __init__(self, stage: str) -> None:
        from ray.util.metrics import Counter

        self._counters = {
            figure: Counter(name, description, ("stage",)).set_default_tags({"stage": stage})
            for figure, (name, description) in _COUNTERS.items()
        }

    def add(self, figures: Mapping[str, Any]) -> None:
        """Count `rows`, `edits` and `rejected`. Each is a number, or has one for each kind."""
        for figure, counter in self._counters.items():
            value = figures.get(figure, 0)
            if count := sum(value.values()) if isinstance(value, Mapping) else value:
                counter.inc(count)
