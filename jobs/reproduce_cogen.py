"""COGEN's Tables 1 and 3, and an ablation of the chain. Run it again to resume.

python jobs/reproduce_cogen.py --preset small
"""

import argparse
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from zhupi.cli.exits import print_report
from zhupi.errors import InputError
from zhupi.pipeline.engines import Engine
from zhupi.pipeline.load import load_pipeline
from zhupi.pipeline.reproducing import SMOKE_NOTE, Lines, Row, write_tables
from zhupi.pipeline.run import Run
from zhupi.storage.cache import local_copy
from zhupi.storage.location import Location
from zhupi.storage.versioned import read_json

PIPELINES = Path(__file__).resolve().parent.parent / "pipelines"
PARTS = ("comet", "facts", "generator", "chooser")
GENERATORS = {"smoke": ["gpt2"], "small": ["gpt2"], "paper": ["gpt2", "gpt2-medium", "gpt2-large"]}
ABLATION = {"full": None, "no-facts": "facts", "no-selection": "selection", "no-filter": "filter"}
METRICS = {
    "bleu": "BLEU",
    "ter": "TER",
    "meteor": "METEOR",
    "rouge_l": "ROUGE-L",
    "bertscore": "BERTScore",
    "bleurt": "BLEURT",
}
SMOKE = [
    *(f"{part}:steps.train.max_steps=2" for part in ("comet", "generator", "chooser")),
    *(f"{part}:steps.prepare.dev_rows=8" for part in ("comet", "generator", "chooser")),
    *(f"{part}:steps.score.first=4" for part in ("comet", "generator", "chooser")),
    *(f"{part}:steps.predict.first=4" for part in ("generator", "chooser")),
    "comet:steps.prepare.max_per_relation=20",
    "facts:steps.facts.max_stories=4",
]


@dataclass(frozen=True)
class Experiments:
    preset: str
    folder: str
    overrides: Sequence[str]
    run: Run
    seed: int

    def result(self, part: str, *settings: str) -> dict[str, Any]:
        """Run a pipeline, and return its score if it has one."""
        preset = [] if part == "comet" else [f"vars.preset={'paper' if self.preset == 'paper' else 'small'}"]
        seed = [] if part == "facts" else [f"steps.train.seed={self.seed}"]
        own = [text.removeprefix(f"{part}:") for text in self.overrides if text.startswith(f"{part}:")]
        steps = load_pipeline(
            PIPELINES / f"cogen_{part}.yaml", [f"vars.run={self.folder}", *preset, *seed, *settings, *own]
        )
        self._check_earlier_parts(part, steps)
        self.run.steps(steps)
        return read_json(local_copy(steps["score"].output)) if "score" in steps else {}

    def _check_earlier_parts(self, part: str, steps: Mapping[str, Any]) -> None:
        made_by = {"comet": f"{self.folder}/comet/train/best", "facts": f"{self.folder}/facts"}
        for earlier, output in made_by.items():
            is_read = any(getattr(step.settings, earlier, None) == output for step in steps.values())
            if is_read and earlier != part and not Location(output).exists():
                raise InputError(
                    f"{output}: the part {part} needs it; add {earlier} to --parts, "
                    f"or give another with --set {part}:steps.STEP.{earlier}=NAME"
                )


def comet(experiments: Experiments) -> Lines:
    score = experiments.result("comet")
    text = f"COMET's ROUGE-L is {score['rouge_l']:.1f}, and COMET-BART's {score['published_rouge_l']:.1f}.\n"
    yield Row(text, "COMET", {"ROUGE-L": score["rouge_l"]})


def generators(experiments: Experiments) -> Lines:
    yield f"| αNLG test | {' | '.join(METRICS.values())} | Equal to a reference |"
    yield "|---" * (len(METRICS) + 2) + "|"
    for name in GENERATORS[experiments.preset]:
        for variant, step in ABLATION.items():
            chosen = [f"vars.base=openai-community/{name}", f"vars.name={name}", f"vars.variant={variant}"]
            score = experiments.result(
                "generator", *chosen, *([f"steps.predict.{step}=false"] if step else [])
            )
            yield _row(f"{name}, {variant.replace('-', ' ')}", score)
    yield _row("Copy obs1", score["copy_obs1"]).text + "\n"


def chooser(experiments: Experiments) -> Lines:
    score = experiments.result("chooser")
    low, high = (100 * score["interval"][end] for end in ("low", "high"))
    text = f"αNLI dev accuracy is {score['accuracy']:.1%} ({low:.1f} to {high:.1f})."
    yield Row(text, "αNLI dev", {"Accuracy": 100 * score["accuracy"]})


def _row(name: str, score: Mapping[str, Any]) -> Row:
    figures = (f"{score[key]:.2f}" if key in score else "not computed" for key in METRICS)
    text = f"| {name} | {' | '.join(figures)} | {score['verbatim']:.1%} |"
    return Row(text, name, {title: score.get(key) for key, title in METRICS.items()})


def _lines(experiments: Experiments, parts: Sequence[str]) -> Lines:
    yield from [SMOKE_NOTE, ""] if experiments.preset == "smoke" else []
    # The paper's COMET is the published one.
    if "comet" in parts and experiments.preset != "paper":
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
    is_smoke = options.preset == "smoke"
    overrides = [*(SMOKE if is_smoke else ()), *options.set]

    def lines_of(folder: str, seed: int) -> Lines:
        return _lines(Experiments(options.preset, folder, overrides, run, seed), options.parts)

    return write_tables(options.run or f"runs/cogen{'-smoke' if is_smoke else ''}", options.seeds, lines_of)


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--preset", choices=list(GENERATORS), default="small")
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument(
        "--seeds", nargs="+", type=int, default=[0], help="Train once with each, and average."
    )
    parser.add_argument("--run", help="The folder for everything. Default: runs/cogen, or runs/cogen-smoke.")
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
