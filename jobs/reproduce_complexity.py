"""Table 2 of CompLex-ZH, from features that are extracted once on Ray Data.

python jobs/reproduce_complexity.py --preset small [--cantonese RATINGS.tsv]
"""

import argparse
import sys
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from zhupi.cli.exits import print_report
from zhupi.complexity.baselines import baselines
from zhupi.complexity.extraction import Extracted
from zhupi.complexity.metrics import as_cells
from zhupi.complexity.records import Variety
from zhupi.errors import InputError
from zhupi.pipeline.engines import Engine
from zhupi.pipeline.load import load_pipeline
from zhupi.pipeline.reproducing import SMOKE_NOTE, Lines, Row, tiny_encoder, write_tables
from zhupi.pipeline.run import Run

PIPELINE = Path(__file__).resolve().parent.parent / "pipelines" / "complexity_starter.yaml"
ENCODERS = {"small": "google-bert/bert-base-chinese", "paper": "hfl/cino-large"}
SETTINGS: dict[str, tuple[Variety, ...]] = {
    "Mandarin": ("mandarin",),
    "Cantonese": ("cantonese",),
    "Joint": ("mandarin", "cantonese"),
}


def table_2(data: Extracted) -> Lines:
    yield "| | Features | Test MAE | R² | ρ | Word-disjoint folds MAE | R² | ρ |"
    yield "|---" * 8 + "|"
    for name, varieties in SETTINGS.items():
        if set(varieties) <= set(data.varieties):
            for row in baselines(data, varieties):
                text = f"| {' | '.join([name, row.features, *as_cells(row.test), *as_cells(row.folds)])} |"
                figures = {"Test MAE": row.test["mae"], "R²": row.test["r2"], "ρ": row.test["spearman"]}
                yield Row(text, f"{name}, {row.features}", figures)


def report(options: argparse.Namespace, run: Run) -> str:
    is_smoke, is_repeated = options.preset == "smoke", len(options.seeds or ()) > 1
    if is_repeated and options.split == "official":
        raise InputError("--seeds: only a random split varies with the seed; leave out --split official")
    overrides = [f"vars.run=runs/complexity-{'smoke' if is_smoke else 'table'}", *options.set]
    step = load_pipeline(PIPELINE, overrides)["features"]
    root, _, name = step.output.rpartition("/")
    encoder = options.encoder or ENCODERS.get(options.preset) or step.settings.encoder
    mandarin = step.settings.datasets[0].model_dump() | (
        {"path": options.mandarin} if options.mandarin else {}
    )
    cantonese = [mandarin | {"path": options.cantonese, "variety": "cantonese"}] if options.cantonese else []
    settings = step.settings.updated(
        "",
        datasets=[mandarin, *cantonese],
        encoder=tiny_encoder(encoder, root) if is_smoke else encoder,
        layers=[-1],
        split="random" if is_repeated else options.split,
    )

    def lines_of(folder: str, seed: int) -> Lines:
        own = type(step)(settings.updated("", output=f"{folder}/{name}", seed=seed))
        run.steps({"features": own})
        yield from [SMOKE_NOTE, ""] if is_smoke else []
        yield from table_2(Extracted(own.output))

    return write_tables(root, options.seeds or [settings.seed], lines_of)


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--preset", choices=["smoke", *ENCODERS], help="Picks the encoder. Default: small.")
    parser.add_argument("--encoder", help="Any other encoder, by hub name or folder.")
    parser.add_argument("--mandarin", help="Ratings. Default: complexity/mandarin.tsv under ZHUPI_DATA.")
    parser.add_argument("--cantonese", help="Ratings, which add the Cantonese and the joint rows.")
    parser.add_argument("--split", choices=["official", "random"], help="random is 8:1:1.")
    parser.add_argument(
        "--seeds", "--seed", nargs="+", type=int, help="Split at random by each, and average."
    )
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE", help="As for `zhupi run`.")
    where = parser.add_mutually_exclusive_group()
    where.add_argument("--address", help="A Ray cluster to join.")
    where.add_argument("--local", action="store_true", help="Extract in this process, without Ray.")
    options = parser.parse_args(arguments)
    engine = Engine("local" if options.local else "ray", options.address)
    return print_report("reproduce_complexity", engine, partial(report, options))


if __name__ == "__main__":
    sys.exit(main())
