"""What /metrics reports. No label holds anything that a client sent."""

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, generate_latest

_SECONDS = (0.01, 0.03, 0.1, 0.3, 1, 3, 10, 30, 100, 300)
_ROWS = (1, 2, 4, 8, 16, 32, 64, 128, 256)


class Metrics:
    """The server's Prometheus metrics, in a registry of their own."""

    def __init__(self) -> None:
        self._registry = registry = CollectorRegistry()
        self.pending = Gauge("zhupi_pending_requests", "Requests being answered.", registry=registry)
        self._requests = Counter("zhupi_requests", "Answers.", ["route", "status"], registry=registry)
        self._seconds = Histogram(
            "zhupi_request_seconds", "Time to answer.", ["route"], registry=registry, buckets=_SECONDS
        )
        self._rows = Counter("zhupi_rows", "Input records.", ["task", "outcome"], registry=registry)
        self._batch_rows = Histogram(
            "zhupi_batch_rows",
            "For each portion of a request, the rows of the batch that it was in.",
            ["deployment"],
            registry=registry,
            buckets=_ROWS,
        )

    def count_request(self, route: str, status: int, seconds: float) -> None:
        """Record one answer on `route`, with its HTTP `status` and the `seconds` that it took."""
        self._requests.labels(route, str(status)).inc()
        self._seconds.labels(route).observe(seconds)

    def count_rows(self, task: str, rows: int, rejected: int) -> None:
        """Record a request's `rows` for `task`, of which `rejected` got an error."""
        self._rows.labels(task, "done").inc(rows - rejected)
        self._rows.labels(task, "rejected").inc(rejected)

    def count_batch(self, deployment: str, rows: int) -> None:
        """Record that `deployment` ran a portion of a request in a batch of this many `rows`."""
        self._batch_rows.labels(deployment).observe(rows)

    def render(self) -> bytes:
        """Return all the metrics in Prometheus's text format."""
        return generate_latest(self._registry)
