"""Times `zhupi explain` on one story and on fifty, and its generator beside a server with the same model.

python benchmarks/generating.py
python benchmarks/generating.py --endpoint http://127.0.0.1:8080/v1   # such as llama.cpp's llama-server
"""

import json
import sys
import time
from pathlib import Path
from typing import Any

from timing import in_turns, parser_for, timed

from zhupi import Explainer

STORIES = Path(__file__).with_name("stories") / "tune.jsonl"
_ALONE = 5


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("--endpoint")
    parser.add_argument("--stories", type=int, default=50)
    options = parser.parse_args()
    stories = [json.loads(line) for line in STORIES.read_bytes().splitlines()]
    for count in (1, options.stories):
        seconds, _ = timed(sys.executable, "-m", "zhupi", "explain", STORIES, "--first", count)
        print(f"The command, on {count}: {seconds:.1f} s", flush=True)

    started = time.perf_counter()
    only_generating: dict[str, Any] = {"rank": False, "filter": False}
    sides = {"zhupi": Explainer.load(**only_generating).explain_batch}
    print(f"Loading the generator: {time.perf_counter() - started:.1f} s")
    if options.endpoint:
        served = Explainer.load("served", endpoint=options.endpoint, **only_generating)
        sides["The server"] = served.explain_batch
    singly = [[story] for story in stories[-_ALONE - 1 :]]
    together = [singly[0], stories[: options.stories]]
    for name, portions in (("One at a time", singly), (f"{options.stories} together", together)):
        for side, timing in in_turns(sides, portions).items():
            print(f"{name}, {side}: {timing.seconds / len(timing.results):.2f} s a story", flush=True)


if __name__ == "__main__":
    main()
