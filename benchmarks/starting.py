"""Times the start of `zhupi serve`, and measures its memory once every task is loaded.

python benchmarks/starting.py [TASKS...]

Each TASKS is a value for --tasks. Models that are not yet downloaded or exported count in the time, so run it
twice and report the second run.
"""

import json
import os
import socket
import subprocess
import sys
import time
from contextlib import suppress
from urllib.error import HTTPError
from urllib.request import ProxyHandler, build_opener

import psutil
from timing import parser_for

_CORRECTION = json.dumps({"inputs": [{"text": "他跑的很快。"}], "notes": ["zh", "en"]}).encode()


def wait_for(server: psutil.Popen, url: str, body: bytes | None = None) -> None:
    """Ask until the answer is 200."""
    while server.poll() is None:
        try:
            with build_opener(ProxyHandler({})).open(url, body, timeout=600):
                return
        except HTTPError as error:
            if error.code != 503 or json.load(error).get("failed"):
                break
        except OSError:
            pass
        time.sleep(0.2)
    sys.exit(f"The server did not start: run {' '.join(server.args)}")


def memory_in_gib(server: psutil.Process) -> float:
    """The memory of the server and of Ray's processes. On Linux, a page that they share counts once."""
    total = 0
    for process in (server, *server.children(recursive=True)):
        with suppress(psutil.NoSuchProcess):
            memory = process.memory_full_info()
            total += getattr(memory, "pss", memory.rss)
    return total / 2**30


def measured_row(tasks: str) -> str:
    """Start a server with these `tasks`, and return its row of the table."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = [sys.executable, "-m", "zhupi", "serve", "--tasks", tasks, "--port", str(port), "--quiet"]
    private = os.environ | {"ZHUPI_API_KEY": "", "RAY_ADDRESS": ""}
    started, seconds = time.perf_counter(), []
    with psutil.Popen(command, env=private, stdout=subprocess.DEVNULL) as server:
        try:
            for route, body in (("/", None), ("/v1/correct", _CORRECTION), ("/readyz", None)):
                wait_for(server, f"http://127.0.0.1:{port}{route}", body)
                seconds.append(f"{time.perf_counter() - started:.1f}")
            return f"| `{tasks}` | {' | '.join(seconds)} | {memory_in_gib(server):.1f} |"
        finally:
            with suppress(psutil.NoSuchProcess):
                server.terminate()


def main() -> None:
    """Print a table with a row for each set of tasks."""
    parser = parser_for(__doc__)
    usual = ["correct", "correct,complexity", "correct,complexity,explain,choose"]
    parser.add_argument("tasks", nargs="*", default=usual, help="Each must include correct.")
    options = parser.parse_args()
    print(
        "| Tasks | The page, s | First correction, s | Every task, s | Memory, GiB |\n|---|---|---|---|---|"
    )
    for tasks in options.tasks:
        print(measured_row(tasks), flush=True)


if __name__ == "__main__":
    main()
