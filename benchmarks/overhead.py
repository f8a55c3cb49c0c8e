"""How many characters one core corrects in a CPU second when the network costs next to nothing.

That is the most that the Python around the network can feed to a GPU.

python benchmarks/overhead.py                              # made-up sentences, of which half have errors
python benchmarks/overhead.py --sentences MuCGEC_dev.txt   # also real ones
python benchmarks/overhead.py --model FOLDER               # with another model, such as the starter
"""

import os
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from statistics import median
from typing import Any

from scale import pairs, tiny_model
from timing import parser_for, sources_of

from zhupi import Corrector
from zhupi.models.export.session import import_runtime

_RUNS = 3


class _Stopwatch:
    """Adds up the CPU time that ONNX Runtime spends in the network itself."""

    def __init__(self) -> None:
        self.seconds, session = 0.0, import_runtime().InferenceSession
        run = session.run

        def timed(*arguments: Any) -> Any:
            started = time.process_time()
            outputs = run(*arguments)
            self.seconds += time.process_time() - started
            return outputs

        session.run = timed


def measure(model: str, texts: Sequence[str], warm_up: Sequence[str], network: _Stopwatch) -> str:
    """Each run has a new corrector, which remembers no sentence."""
    whole, around = [], []
    for _ in range(_RUNS):
        corrector = Corrector.load(model, device="cpu")
        corrector.correct_batch(warm_up)
        network.seconds, started = 0.0, time.process_time()
        results = corrector.correct_batch(texts)
        whole.append(time.process_time() - started)
        around.append(whole[-1] - network.seconds)
    characters, edited = sum(map(len, texts)), sum(bool(result.edits) for result in results) / len(texts)
    return (
        f"{characters / median(around):,.0f} characters a CPU second without the network's own time, "
        f"{characters / median(whole):,.0f} with it; {edited:.0%} of {len(texts):,} rows edited"
    )


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("--sentences", type=Path, help="Lines of id, TAB, sentence.")
    parser.add_argument("--model", help="Default: a model of one layer, trained now for a few seconds.")
    parser.add_argument("--rows", type=int, default=10_000, help="The most of each kind.")
    options = parser.parse_args()
    os.environ["OMP_NUM_THREADS"] = "1"
    warm_up = [source for source, _ in pairs(options.rows // 10, 2)]
    made_up = [source for source, _ in pairs(options.rows, 0)]
    network = _Stopwatch()
    with tempfile.TemporaryDirectory() as folder:
        model = options.model or tiny_model(Path(folder))
        print("Made-up sentences:", measure(model, made_up, warm_up, network))
        if options.sentences:
            real = sources_of(options.sentences)[: options.rows]
            print(f"{options.sentences.name}:", measure(model, real, warm_up, network))


if __name__ == "__main__":
    main()
