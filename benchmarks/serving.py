"""Times /v1/correct on loopback, a sentence a request, against the same model in process.

python benchmarks/serving.py MuCGEC_dev.txt
"""

import http.client
import json
import os
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
from timing import parser_for, sources_of

from zhupi import Corrector

_WARM_UP = [f"这是第{number}句热身的话，不算时间。" for number in "一二三四五六七八"]


class Timing(NamedTuple):
    corrected: list[str]
    seconds: np.ndarray
    rate: float

    def row(self, name: str) -> str:
        p50, p99 = 1000 * np.percentile(self.seconds, [50, 99])
        return f"| {name} | {self.rate:.1f} | {p50:,.0f} | {p99:,.0f} |"


def under_load(correct: Callable[[str], str], sentences: Sequence[str], clients: int) -> Timing:
    """Each client sends its next sentence when its last is answered."""

    def timed(sentence: str) -> tuple[str, float]:
        sent = time.perf_counter()
        return correct(sentence), time.perf_counter() - sent

    with ThreadPoolExecutor(clients) as pool:
        list(pool.map(correct, _WARM_UP))
        started = time.perf_counter()
        corrected, seconds = zip(*pool.map(timed, sentences), strict=True)
    return Timing(list(corrected), np.array(seconds), len(sentences) / (time.perf_counter() - started))


def ask(port: int, sentence: str) -> str:
    with closing(http.client.HTTPConnection("127.0.0.1", port, timeout=300)) as connection:
        connection.request("POST", "/v1/correct", json.dumps({"inputs": [{"text": sentence}]}))
        return json.load(connection.getresponse())["results"][0]["corrected"]


@contextmanager
def server(*settings: str) -> Iterator[Callable[[str], str]]:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = [sys.executable, "-m", "zhupi", "serve", "--tasks", "correct", "--port", str(port), *settings]
    private = os.environ | {"ZHUPI_API_KEY": "", "RAY_ADDRESS": ""}
    with subprocess.Popen(command, env=private, stderr=subprocess.PIPE, text=True) as process:
        try:
            if not any(line.startswith("Ready") for line in process.stderr or ()):
                sys.exit(f"The server did not start: run {' '.join(command)}")
            yield partial(ask, port)
        finally:
            process.terminate()
            process.communicate()


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("corpus", type=Path, help="Lines of id, TAB, sentence.")
    parser.add_argument("--sentences", type=int, default=256)
    options = parser.parse_args()
    sentences = sources_of(options.corpus)[: options.sentences]
    # A model remembers its sentences, so every measurement has its own corrector or server.
    single, corrector = Corrector.load(), Corrector.load()
    alone = under_load(lambda sentence: single.correct(sentence).corrected, sentences, 1)
    corrector.correct_batch(_WARM_UP)
    started = time.perf_counter()
    corrector.correct_batch(sentences)
    batch_rate = len(sentences) / (time.perf_counter() - started)
    print("| | Sentences a second | p50, ms | p99, ms |\n|---|---|---|---|")
    print(f"| In process, one batch | {batch_rate:.1f} | | |\n{alone.row('In process, one at a time')}")
    served = {}
    for clients in (1, 8, 32):
        with server() as correct:
            served[clients] = under_load(correct, sentences, clients)
            print(served[clients].row(f"{clients} client(s)"), flush=True)
    with server("--set", "max_batch=1") as correct:
        unbatched = under_load(correct, sentences, 32)
    print(unbatched.row("32 clients, batching off"))
    print(f"\n32 clients against one batch in process: {served[32].rate / batch_rate:.0%}")
    print(f"32 clients against batching off: {served[32].rate / unbatched.rate:.2f} times")
    print(f"Median added to a single request: {1000 * np.median(served[1].seconds - alone.seconds):.0f} ms")
    if any(timing.corrected != alone.corrected for timing in (*served.values(), unbatched)):
        sys.exit("The server's corrections differ from those in process.")


if __name__ == "__main__":
    main()
