"""How many tokens a second reach the network, for each phase of a pipeline's training step.

    python benchmarks/batches.py pipelines/gec_train.yaml --set vars.dev=dev.tsv
    python benchmarks/batches.py pipelines/gec_starter.yaml --loaders 4

The steps before it must have run. Nothing is trained. Without loaders, the rate is for a second of CPU time.
"""

import time
from contextlib import closing
from itertools import islice
from typing import Any

from timing import parser_for

from zhupi.pipeline.load import load_pipeline
from zhupi.training.data import Batches
from zhupi.training.feed import Feed


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("pipeline")
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE")
    parser.add_argument("--step", default="train")
    parser.add_argument("--steps", type=int, default=200, help="the most to time of each phase")
    parser.add_argument("--loaders", type=int, default=0)
    arguments = parser.parse_args()

    step: Any = load_pipeline(arguments.pipeline, arguments.set)[arguments.step]
    step.task.build()
    batches = Batches(step.task.training, step.task.plan)
    clock, unit = (time.perf_counter, "second") if arguments.loaders else (time.process_time, "CPU second")
    for number, (start, end) in enumerate(
        zip(batches.starts, [*batches.starts[1:], len(batches)], strict=True)
    ):
        tokens = positions = 0
        with closing(Feed(step.task, batches).steps(start, arguments.loaders)) as inputs:
            # The first step loads the tables and starts the loaders.
            next(inputs)
            started = clock()
            for made in islice(inputs, min(arguments.steps, end - start - 1)):
                tokens += sum(int((batch["attention_mask"] > 0).sum()) for batch, _ in made.passes)
                positions += sum(batch["attention_mask"].size for batch, _ in made.passes)
            seconds = clock() - started
        if tokens:
            rate, padding = tokens / seconds, 1 - tokens / positions
            print(f"Phase {number + 1}: {rate:,.0f} tokens a {unit}, {padding:.1%} padding")


if __name__ == "__main__":
    main()
