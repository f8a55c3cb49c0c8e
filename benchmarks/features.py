"""Times each feature by each way of calling it, on a small and a large input, beside a floor.

python benchmarks/features.py [FEATURE...] [--ways python command ray http] [--sizes small large]
python benchmarks/features.py correct --ways http --clients 32   # a row in each request, with latencies

It reads the corpora under ZHUPI_DATA.
"""

import argparse
import os
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import psutil
import requests
from timing import parser_for, timed
from workloads import FEATURES, records_in

from zhupi.formats.rows import batched

WAYS, SIZES = ("python", "command", "ray", "http"), ("small", "large")
_OVER_ROWS = ("correct", "complexity", "explain", "choose", "facts")
_ON_RAY = (*_OVER_ROWS, "review")
_UPLOADS = {"review": {}, "gloss": {"level": 4}}
_BATCH = 100


def memory_in_gib() -> float:
    """That of the processes which this one started. A page that they share counts once."""
    total = 0
    for process in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            total += process.memory_full_info().pss
    return total / 2**30


def measured(work: Callable[[], Any]) -> tuple[str, Any]:
    """Return the seconds and the peak memory of `work` as a cell, and its result."""

    def with_seconds() -> tuple[Any, float]:
        started = time.perf_counter()
        return work(), time.perf_counter() - started

    with ThreadPoolExecutor(1) as pool:
        running, peak, pause = pool.submit(with_seconds), memory_in_gib(), 0.1
        while wait([running], pause).not_done:
            # Reading a large process's memory takes time from it.
            peak, pause = max(peak, memory_in_gib()), min(1.3 * pause, 3)
        result, seconds = running.result()
    return f"{seconds:.1f} s, {peak:.1f} GiB", result


@contextmanager
def server(feature: str, settings: Sequence[str], log: Path) -> Iterator[Callable[..., requests.Response]]:
    """Serve what `feature` needs, and yield a function that posts to its route."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    tasks = feature if feature in _OVER_ROWS else "correct,complexity"
    command = [sys.executable, "-m", "zhupi", "serve", "--tasks", tasks, "--port", str(port)]
    command += [f"--set={setting}" for setting in settings]
    client, url = requests.Session(), f"http://127.0.0.1:{port}"
    client.trust_env = False
    started, first = time.perf_counter(), dict[str, float]()
    variables = os.environ | {"ZHUPI_API_KEY": "", "RAY_ADDRESS": ""}
    with log.open("wb") as file, subprocess.Popen(command, env=variables, stderr=file) as process:
        try:
            while "all on Ray" not in first:
                is_up = b"Ready at" in log.read_bytes()
                with suppress(requests.ConnectionError):
                    state = client.get(f"{url}/readyz").json()
                    reached = {"the page": True, **state["tasks"], "all on Ray": is_up}
                    for name in (name for name, is_reached in reached.items() if is_reached):
                        first.setdefault(name, time.perf_counter() - started)
                    if state["failed"]:
                        process.terminate()
                if process.poll() is not None:
                    sys.exit(f"The server did not start:\n{log.read_text('utf-8')}")
                time.sleep(0.1)
            print(f"Serving {tasks}:", *(f"{k} {v:.1f} s;" for k, v in first.items()), file=sys.stderr)
            yield partial(client.post, f"{url}/v1/{feature}")
        finally:
            process.terminate()


def by_http(post: Callable[..., requests.Response], feature: str, path: Path, clients: int | None) -> str:
    def seconds_for(request: dict[str, Any]) -> float:
        started = time.perf_counter()
        post(**request).raise_for_status()
        return time.perf_counter() - started

    sent: list[dict[str, Any]]
    if feature in _UPLOADS:
        files = [("files", (file.name, file.read_bytes())) for file in path.iterdir()]
        sent = [{"files": files, "data": _UPLOADS[feature]}]
    else:
        sent = [{"json": {"inputs": rows}} for rows in batched(records_in(path), 1 if clients else _BATCH)]
    with ThreadPoolExecutor(clients or 1) as pool:
        cell, latencies = measured(lambda: list(pool.map(seconds_for, sent)))
    p50, p99 = 1000 * np.percentile(latencies, [50, 99])
    return f"{cell}, p50 {p50:,.0f} ms, p99 {p99:,.0f} ms" if clients else cell


def by_command(feature: str, path: Path, *flags: str) -> str:
    words = [word.format(path) for word in FEATURES[feature].command.split()]
    with tempfile.TemporaryDirectory() as folder:
        return measured(partial(timed, sys.executable, "-m", "zhupi", *words, *flags, folder=Path(folder)))[0]


def rows_of(feature: str, options: argparse.Namespace, folder: Path) -> Iterator[str]:
    ways, sizes = options.ways, options.sizes
    small, large = FEATURES[feature].sizes
    # The two share no row, as a server remembers sentences.
    spans = {"small": slice(small), "large": slice(small, small + large)}
    paths = {size: FEATURES[feature].make(Path(tempfile.mkdtemp(dir=folder)), spans[size]) for size in sizes}
    cells: dict[str, dict[str, str]] = {size: {} for size in sizes}
    # This downloads, exports and caches the models.
    by_command(feature, FEATURES[feature].make(Path(tempfile.mkdtemp(dir=folder)), spans["small"]))
    for size, path in paths.items():
        script = Path(__file__).with_name("workloads.py")
        whole, (_, printed) = measured(partial(timed, sys.executable, script, feature, path))
        cells[size]["floor"] = f"{float(printed.split()[-1]):.2f} s"
        if "python" in ways and (feature in _OVER_ROWS or feature == "score"):
            cells[size]["python"] = whole
        if "command" in ways:
            cells[size]["command"] = by_command(feature, path, *["--engine=local"] * (feature in _ON_RAY))
        if "ray" in ways and feature in _ON_RAY:
            cells[size]["ray"] = by_command(feature, path, "--engine=ray")
    if "http" in ways and (feature in _OVER_ROWS or feature in _UPLOADS):
        with server(feature, options.set, folder / "server.log") as post:
            for size, path in paths.items():
                cells[size]["http"] = by_http(post, feature, path, options.clients)
    for size, own in cells.items():
        count = small if size == "small" else large
        yield f"| `{feature}` | {count:,} | {' | '.join(own.get(way, '') for way in ('floor', *ways))} |"


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("features", nargs="*", metavar="FEATURE", help=", ".join(FEATURES))
    parser.add_argument("--ways", nargs="+", choices=WAYS, default=WAYS)
    parser.add_argument("--sizes", nargs="+", choices=SIZES, default=SIZES)
    parser.add_argument("--clients", type=int, help=f"Default: one, which sends {_BATCH} rows at a time.")
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE", help="For the server.")
    options = parser.parse_args()
    if unknown := set(options.features) - FEATURES.keys():
        parser.error(f"no such feature: {', '.join(unknown)}")
    print(f"| Feature | Rows | Floor | {' | '.join(options.ways)} |\n{'|---' * (3 + len(options.ways))}|")
    features = options.features or list(FEATURES)
    with tempfile.TemporaryDirectory() as folder:
        for feature in features:
            print(*rows_of(feature, options, Path(folder)), sep="\n", flush=True)
    print("", *(f"The floor of {name} is {FEATURES[name].floor}." for name in features), sep="\n")


if __name__ == "__main__":
    main()
