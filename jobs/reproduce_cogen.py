"""COGEN's Tables 1 and 3, and an ablation of the chain. Run it again to resume.

python jobs/reproduce_cogen.py --preset small
"""

import argparse
import sys
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from zhupi.cli.exits import print_report
from zhupi.errors import InputError
from zhupi.pipeline.engines import Engine
from zhupi.pipeline.load import load_pipeline
from zhupi.pipeline.run import Run
from zhupi.storage.cache import local_copy
from zhupi.storage.location import Location
from zhupi.storage.versioned import read_json

PIPELINES = Path(__file__).resolve().parent.parent / "pipelines"
PARTS = ("comet", "facts", "generator", "chooser")
GENERATORS = {"small": ["gpt2"], "paper": ["gpt2", "gpt2-medium", "gpt2-large"]}
ABLATION = {"full": None, "no-facts": "facts", "no-selection": "selection", "no-filter": "filter"}
METRICS = {
    "bleu": "BLEU",
    "ter": "TER",
    "meteor": "METEOR",
    "rouge_l": "ROUGE-L",
    "bertscore": "BERTScore",
    "bleurt": "BLEURT",
}


@dataclass(frozen=True)
class Experiments:
    preset: str
    folder: str
    overrides: Sequence[str]
    run: Run

    def result(self, part: str, *settings: str) -> dict[str, Any]:
        """Run a pipeline, and return its score if it has one."""
        preset = [] if part == "comet" else [f"vars.preset={self.preset}"]
        own = [text.removeprefix(f"{part}:") for text in self.overrides if text.startswith(f"{part}:")]
        steps = load_pipeline(
            PIPELINES / f"cogen_{part}.yaml", [f"vars.run={self.folder}", *preset, *settings, *own]
        )
        self.run.steps(steps)
        return read_json(local_copy(steps["score"].output)) if "score" in steps else {}


def comet(experiments: Experiments) -> Iterator[str]:
    score = experiments.result("comet")
    yield f"COMET's ROUGE-L is {score['rouge_l']:.1f}, and COMET-BART's {score['published_rouge_l']:.1f}.\n"


def generators(experiments: Experiments) -> Iterator[str]:
    yield f"| αNLG test | {' | '.join(METRICS.values())} | Equal to a reference |"
    yield "|---" * (len(METRICS) + 2) + "|"
    for name in GENERATORS[experiments.preset]:
        for variant, step in ABLATION.items():
            chosen = [f"vars.base=openai-community/{name}", f"vars.name={name}", f"vars.variant={variant}"]
            score = experiments.result(
                "generator", *chosen, *([f"steps.predict.{step}=false"] if step else [])
            )
            yield _row(f"{name}, {variant.replace('-', ' ')}", score)
    yield _row("Copy obs1", score["copy_obs1"]) + "\n"


def chooser(experiments: Experiments) -> Iterator[str]:
    score = experiments.result("chooser")
    low, high = (100 * score["interval"][end] for end in ("low", "high"))
    yield f"αNLI dev accuracy is {score['accuracy']:.1%} ({low:.1f} to {high:.1f}).\n"


def _row(name: str, score: Mapping[str, Any]) -> str:
    figures = (f"{score[key]:.2f}" if key in score else "not computed" for key in METRICS)
    return f"| {name} | {' | '.join(figures)} | {score['verbatim']:.1%} |"


def _lines(experiments: Experiments, parts: Sequence[str]) -> Iterator[str]:
    # The paper's COMET is the published one.
    if "comet" in parts and experiments.preset == "small":
        yield from comet(experiments)
    if "facts" in parts:
        experiments.result("facts")
    if "generator" in parts:
        yield from generators(experiments)
    if "chooser" in parts:
        yield from chooser(experiments)


def report(options: argparse.Namespace, run: Run) -> str:
    if stray := [text for text in options.set if text.partition(":")[0] not in PARTS]:
        raise InputError(f"--set {stray[0]}: begin it with one of {', '.join(PARTS)} and a colon")
    text = "\n".join(_lines(Experiments(options.preset, options.run, options.set, run), options.parts))
    (Location(options.run) / "tables.md").write_bytes(text.encode())
    return text


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--preset", choices=list(GENERATORS), default="small")
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--run", default="runs/cogen", help="The folder for everything.")
    parser.add_argument(
        "--set",
        action="append",
        default=[],
        metavar="PART:KEY=VALUE",
        help="As for `zhupi run`, in one part.",
    )
    parser.add_argument("--address", help="A Ray cluster to join.")
    options = parser.parse_args(arguments)
    return print_report("reproduce_cogen", Engine(address=options.address), partial(report, options))


if __name__ == "__main__":
    sys.exit(main())
