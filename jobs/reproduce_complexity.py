"""Table 2 of CompLex-ZH, from features that are extracted once on Ray Data.

python jobs/reproduce_complexity.py --preset small [--cantonese RATINGS.tsv]
"""

import argparse
import sys
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

from zhupi.cli.exits import print_report
from zhupi.complexity.baselines import baselines
from zhupi.complexity.extraction import Extracted
from zhupi.complexity.metrics import as_cells
from zhupi.complexity.records import Variety
from zhupi.pipeline.engines import Engine
from zhupi.pipeline.load import load_pipeline
from zhupi.pipeline.run import Run
from zhupi.storage.location import Location

PIPELINE = Path(__file__).resolve().parent.parent / "pipelines" / "complexity_starter.yaml"
ENCODERS = {"small": "google-bert/bert-base-chinese", "paper": "hfl/cino-large"}
SETTINGS: dict[str, tuple[Variety, ...]] = {
    "Mandarin": ("mandarin",),
    "Cantonese": ("cantonese",),
    "Joint": ("mandarin", "cantonese"),
}


def table_2(data: Extracted) -> Iterator[str]:
    yield "| | Features | Test MAE | R² | ρ | Word-disjoint folds MAE | R² | ρ |"
    yield "|---" * 8 + "|"
    for name, varieties in SETTINGS.items():
        if set(varieties) <= set(data.varieties):
            for row in baselines(data, varieties):
                yield f"| {' | '.join([name, row.features, *as_cells(row.test), *as_cells(row.folds)])} |"


def report(options: argparse.Namespace, run: Run) -> str:
    step = load_pipeline(PIPELINE, ["vars.run=runs/complexity-table", *options.set])["features"]
    mandarin = step.settings.datasets[0].model_dump() | (
        {"path": options.mandarin} if options.mandarin else {}
    )
    cantonese = [mandarin | {"path": options.cantonese, "variety": "cantonese"}] if options.cantonese else []
    step.settings = step.settings.updated(
        "",
        datasets=[mandarin, *cantonese],
        encoder=options.encoder or ENCODERS.get(options.preset),
        layers=[-1],
        split=options.split,
        seed=options.seed,
    )
    run.steps({"features": step})
    table = "\n".join(table_2(Extracted(step.output)))
    Location(step.output).sibling("tables.md").write_bytes(f"{table}\n".encode())
    return table


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--preset", choices=list(ENCODERS), help="Picks the encoder. Default: small.")
    parser.add_argument("--encoder", help="Any other encoder, by hub name or folder.")
    parser.add_argument("--mandarin", help="Ratings. Default: complexity/mandarin.tsv under ZHUPI_DATA.")
    parser.add_argument("--cantonese", help="Ratings, which add the Cantonese and the joint rows.")
    parser.add_argument("--split", choices=["official", "random"], help="random is 8:1:1.")
    parser.add_argument("--seed", type=int)
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE", help="As for `zhupi run`.")
    where = parser.add_mutually_exclusive_group()
    where.add_argument("--address", help="A Ray cluster to join.")
    where.add_argument("--local", action="store_true", help="Extract in this process, without Ray.")
    options = parser.parse_args(arguments)
    engine = Engine("local" if options.local else "ray", options.address)
    return print_report("reproduce_complexity", engine, partial(report, options))


if __name__ == "__main__":
    sys.exit(main())
