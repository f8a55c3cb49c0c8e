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
from zhupi.gec.model.description import read_description
from zhupi.gec.scoring.annotate import Annotator
from zhupi.gec.scoring.report import score_files
from zhupi.gec.scoring.resample import interval, paired_test
from zhupi.gec.scoring.score import Score
from zhupi.gec.scoring.tables import find_tables
from zhupi.pipeline.engines import Engine
from zhupi.pipeline.load import load_pipeline
from zhupi.pipeline.run import Run
from zhupi.storage.cache import local_copy
from zhupi.storage.location import Location

PIPELINE = Path(__file__).resolve().parent.parent / "pipelines" / "gec_experiment.yaml"
SYSTEMS = {"gector": "GECToR", "focal": "+ FL", "focal-decoupled": "+ FL + TD"}
CORPORA = {"mucgec": "MuCGEC", "fcgec": "FCGEC", "mcscset": "MCSCSet"}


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
        is_public = chosen.get("evaluate_on", chosen["corpus"]) == "mcscset"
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


def table_2(experiments: Experiments, corpora: Sequence[str]) -> Iterator[str]:
    yield from _head(
        "Table 2: focal loss and the decoupled tagger", "Corpus", "System", versus="the row above"
    )
    for corpus in corpora:
        results = {system: experiments.scores(corpus=corpus, system=system) for system in SYSTEMS}
        for split in results["gector"]:
            above = None
            for system, scores in results.items():
                yield _row(f"{CORPORA[corpus]} {split}", SYSTEMS[system], score=scores[split], baseline=above)
                above = scores[split]


def table_3(experiments: Experiments, corpora: Sequence[str]) -> Iterator[str]:
    yield from _head("Table 3: γ, trained for MuCGEC", "Corpus", "System", versus="GECToR")
    for corpus in (corpus for corpus in corpora if corpus != "mcscset"):
        name = "MuCGEC dev" if corpus == "mucgec" else "FCGEC dev, zero-shot"
        baseline = experiments.scores(corpus="mucgec", evaluate_on=corpus, system="gector")["dev"]
        yield _row(name, "GECToR", score=baseline, baseline=None)
        for gamma in (1, 2, 5):
            score = experiments.scores(corpus="mucgec", evaluate_on=corpus, system="focal", gamma=gamma)[
                "dev"
            ]
            yield _row(name, f"+ FL (γ = {gamma})", score=score, baseline=baseline)


def table_4(experiments: Experiments, corpora: Sequence[str]) -> Iterator[str]:
    yield from _head("Table 4: δ and β, chosen and scored on MuCGEC dev", "System", "δ, β", versus="untuned")
    results = {}
    for system, name in SYSTEMS.items():
        plain = experiments.scores(corpus="mucgec", system=system)["dev"]
        results[name] = experiments.scores(tuned=True, corpus="mucgec", system=system)["dev"]
        chosen = read_description(local_copy(experiments.steps(system=system)["tune"].output)).decoding
        yield _row(
            name,
            f"{chosen.min_error_probability:g}, {chosen.keep_bias:g}",
            score=results[name],
            baseline=plain,
        )
    yield ""
    for name in list(results)[1:]:
        yield f"- Tuned, {name} against GECToR: {_difference(results[name], results['GECToR'])}"


def _head(title: str, *columns: str, versus: str) -> Iterator[str]:
    names = [*columns, "P", "R", "F0.5 (95% interval)", f"Against {versus}"]
    yield from ("", f"### {title}", "", f"| {' | '.join(names)} |", "|---" * len(names) + "|")


def _row(*labels: str, score: Score, baseline: Score | None) -> str:
    counts, (low, high) = score.counts, interval(score)
    rates = f"{100 * counts.precision:.1f}", f"{100 * counts.recall:.1f}"
    f05 = f"{100 * counts.f(0.5):.1f} ({100 * low:.1f} to {100 * high:.1f})"
    return f"| {' | '.join([*labels, *rates, f05, _difference(score, baseline) if baseline else ''])} |"


def _difference(score: Score, baseline: Score) -> str:
    difference, (low, high), _ = paired_test(score, baseline)
    verdict = ", no clear difference" if low <= 0 <= high else ""
    return f"{100 * difference:+.1f} ({100 * low:+.1f} to {100 * high:+.1f}){verdict}"


def report(options: argparse.Namespace, run: Run) -> str:
    is_paper = options.preset == "paper"
    corpora = options.corpora or (list(CORPORA) if is_paper else ["mucgec"])
    experiments = Experiments([f"vars.preset={options.preset}", *options.set], run, options.test or is_paper)
    tables = {2: table_2, 3: table_3, 4: table_4}
    text = "\n".join(line for number in options.tables for line in tables[number](experiments, corpora))
    corpus_folder = experiments.steps()["prepare"].output.rpartition("/")[0]
    Location(corpus_folder).sibling("tables.md").write_bytes(f"{text}\n".encode())
    return text


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--preset", choices=["small", "paper"], default="small")
    parser.add_argument("--tables", nargs="+", type=int, choices=[2, 3, 4], default=[2, 3, 4])
    parser.add_argument(
        "--corpora", nargs="+", choices=list(CORPORA), help="Default: all for paper, else mucgec."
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
