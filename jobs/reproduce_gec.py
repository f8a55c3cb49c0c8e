"""Tables 2, 3 and 4 of the focal tagger paper, with intervals. Run it again to resume.

python jobs/reproduce_gec.py --preset small --tables 2 4 --corpora mucgec
"""

import argparse
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from zhupi.cli.exits import print_report
from zhupi.errors import InputError
from zhupi.gec.model.description import read_description
from zhupi.gec.scoring.annotate import Annotator
from zhupi.gec.scoring.report import score_files
from zhupi.gec.scoring.resample import interval, paired_test
from zhupi.gec.scoring.score import Score
from zhupi.gec.scoring.tables import find_tables
from zhupi.gec.steps import SplitPairs
from zhupi.models.hub import is_on_hub
from zhupi.pipeline.engines import Engine
from zhupi.pipeline.load import load_pipeline
from zhupi.pipeline.reproducing import SMOKE_NOTE, Lines, Row, tiny_encoder, write_tables
from zhupi.pipeline.run import Run
from zhupi.storage.cache import local_copy
from zhupi.storage.location import Location

PIPELINE = Path(__file__).resolve().parent.parent / "pipelines" / "gec_experiment.yaml"
SYSTEMS = {"gector": "GECToR", "focal": "+ FL", "focal-decoupled": "+ FL + TD"}
CORPORA = {
    "mucgec": "MuCGEC",
    "fcgec": "FCGEC",
    "mcscset": "MCSCSet",
    "nacgec": "NaCGEC",
    "mcscset-dev": "MCSCSet (split of its dev set)",
}
"""The last two stand in for FCGEC as the zero-shot set, and for MCSCSet's own three files."""
DEFAULT_CORPORA = {
    "smoke": ["mucgec", "nacgec", "mcscset-dev"],
    "small": ["mucgec"],
    "paper": ["mucgec", "fcgec", "mcscset"],
}
SMOKE = [
    "vars.run=runs/smoke",
    "steps.train.max_steps=10",
    "steps.train.lora=null",
    "steps.train.decoding.rounds=1",
    "steps.tune.keep_bias=[0]",
    "steps.tune.min_error_probability=[0,0.5]",
]


@dataclass(frozen=True)
class Experiments:
    overrides: Sequence[str]
    run: Run
    with_tests: bool

    def steps(self, **chosen: Any) -> dict[str, Any]:
        return load_pipeline(
            PIPELINE, [*self.overrides, *(f"vars.{key}={value}" for key, value in chosen.items())]
        )

    def scores(self, tuned: bool = False, **chosen: Any) -> dict[str, Score]:
        """Train if need be, and score on dev, and on test where its references are public."""
        steps, prefix = self.steps(**chosen), "tuned_" if tuned else ""
        is_public = chosen.get("evaluate_on", chosen["corpus"]) not in ("mucgec", "fcgec")
        if chosen["corpus"] == "mcscset-dev":
            self._split_mcscset(steps)
        splits = ["dev", "test"] if self.with_tests and is_public else ["dev"]
        wanted = [*splits, "test", "submit"] if self.with_tests and not is_public else splits
        self.run.steps(
            steps, ["prepare", "train", *(["tune"] if tuned else []), *(prefix + s for s in wanted)]
        )
        annotator = Annotator(
            find_tables(steps["score"].settings.tables), steps["score"].settings.punctuation
        )
        return {
            s: score_files(steps[s].settings.inputs[0], steps[prefix + s].output, annotator).score
            for s in splits
        }

    def _split_mcscset(self, steps: dict[str, Any]) -> None:
        pairs = self.steps(corpus="mcscset")["train"].settings.dev.model_dump(include={"path", "format"})
        output = steps["train"].settings.dev.path.rpartition("/")[0]
        self.run.steps({"split": SplitPairs.parse({"pairs": pairs, "output": output}, "split")})
        for name in ("dev", "test"):
            steps[name].settings = steps[name].settings.updated("", column="source")


def table_2(experiments: Experiments, corpora: Sequence[str]) -> Lines:
    yield from _head(
        "Table 2: focal loss and the decoupled tagger", "Corpus", "System", versus="the row above"
    )
    for corpus in (corpus for corpus in corpora if corpus != "nacgec"):
        results = {system: experiments.scores(corpus=corpus, system=system) for system in SYSTEMS}
        for split in results["gector"]:
            above = None
            for system, scores in results.items():
                yield _row(
                    2, f"{CORPORA[corpus]} {split}", SYSTEMS[system], score=scores[split], baseline=above
                )
                above = scores[split]


def table_3(experiments: Experiments, corpora: Sequence[str]) -> Lines:
    yield from _head("Table 3: γ, trained for MuCGEC", "Corpus", "System", versus="GECToR")
    for corpus in (corpus for corpus in corpora if not corpus.startswith("mcscset")):
        name = "MuCGEC dev" if corpus == "mucgec" else f"{CORPORA[corpus]} dev, zero-shot"
        baseline = experiments.scores(corpus="mucgec", evaluate_on=corpus, system="gector")["dev"]
        yield _row(3, name, "GECToR", score=baseline, baseline=None)
        for gamma in (1, 2, 5):
            score = experiments.scores(corpus="mucgec", evaluate_on=corpus, system="focal", gamma=gamma)[
                "dev"
            ]
            yield _row(3, name, f"+ FL (γ = {gamma})", score=score, baseline=baseline)


def table_4(experiments: Experiments, corpora: Sequence[str]) -> Lines:
    yield from _head("Table 4: δ and β, chosen and scored on MuCGEC dev", "System", "δ, β", versus="untuned")
    results = {}
    for system, name in SYSTEMS.items():
        plain = experiments.scores(corpus="mucgec", system=system)["dev"]
        results[name] = experiments.scores(tuned=True, corpus="mucgec", system=system)["dev"]
        chosen = read_description(local_copy(experiments.steps(system=system)["tune"].output)).decoding
        thresholds = f"{chosen.min_error_probability:g}, {chosen.keep_bias:g}"
        row = _row(4, name, thresholds, score=results[name], baseline=plain)
        yield row._replace(name=f"Table 4, {name}")
    yield ""
    for name in list(results)[1:]:
        yield f"- Tuned, {name} against GECToR: {_difference(results[name], results['GECToR'])}"


def _head(title: str, *columns: str, versus: str) -> Iterator[str]:
    names = [*columns, "P", "R", "F0.5 (95% interval)", f"Against {versus}"]
    yield from ("", f"### {title}", "", f"| {' | '.join(names)} |", "|---" * len(names) + "|")


def _row(table: int, *labels: str, score: Score, baseline: Score | None) -> Row:
    counts, (low, high) = score.counts, interval(score)
    rates = f"{100 * counts.precision:.1f}", f"{100 * counts.recall:.1f}"
    f05 = f"{100 * counts.f(0.5):.1f} ({100 * low:.1f} to {100 * high:.1f})"
    text = f"| {' | '.join([*labels, *rates, f05, _difference(score, baseline) if baseline else ''])} |"
    figures = {"P": 100 * counts.precision, "R": 100 * counts.recall, "F0.5": 100 * counts.f(0.5)}
    return Row(text, ", ".join([f"Table {table}", *labels]), figures)


def _difference(score: Score, baseline: Score) -> str:
    difference, (low, high), _ = paired_test(score, baseline)
    verdict = ", no clear difference" if low <= 0 <= high else ""
    return f"{100 * difference:+.1f} ({100 * low:+.1f} to {100 * high:+.1f}){verdict}"


def report(options: argparse.Namespace, run: Run) -> str:
    is_paper, is_smoke = options.preset == "paper", options.preset == "smoke"
    corpora = options.corpora or DEFAULT_CORPORA[options.preset]
    overrides = [*(SMOKE if is_smoke else [f"vars.preset={options.preset}"]), *options.set]
    steps = load_pipeline(PIPELINE, overrides)
    root, encoder = steps["prepare"].output.rsplit("/", 2)[0], steps["train"].settings.model.encoder
    if is_smoke:
        overrides.append(f"steps.train.model.encoder={tiny_encoder(encoder, root)}")
    elif is_paper and not is_on_hub(encoder) and not Location(encoder).exists():
        raise InputError(
            f"{encoder}: the paper starts from MuCGEC's seq2edit checkpoint; write it here with "
            "`zhupi convert`, or give another with --set vars.presets.paper.encoder=MODEL"
        )

    def lines_of(folder: str, seed: int) -> Lines:
        own = [*overrides, f"vars.run={folder}", f"steps.train.seed={seed}"]
        experiments = Experiments(own, run, options.test or is_paper)
        yield from [SMOKE_NOTE] if is_smoke else []
        for number in options.tables:
            yield from {2: table_2, 3: table_3, 4: table_4}[number](experiments, corpora)

    return write_tables(root, options.seeds, lines_of)


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--preset", choices=list(DEFAULT_CORPORA), default="small")
    parser.add_argument(
        "--seeds", nargs="+", type=int, default=[0], help="Train once with each, and average."
    )
    parser.add_argument("--tables", nargs="+", type=int, choices=[2, 3, 4], default=[2, 3, 4])
    parser.add_argument(
        "--corpora",
        nargs="+",
        choices=list(CORPORA),
        help="Default: mucgec for small, and the paper's for paper.",
    )
    parser.add_argument(
        "--test", action="store_true", help="Also predict test sets and write leaderboard files."
    )
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE", help="As for `zhupi run`.")
    parser.add_argument("--address", help="A Ray cluster to join.")
    options = parser.parse_args(arguments)
    return print_report("reproduce_gec", Engine(address=options.address), partial(report, options))


if __name__ == "__main__":
    sys.exit(main())
