"""zhupi complexity and zhupi score complexity"""

import json
from typing import Annotated

from typer import Option

from zhupi.cli import applying, options
from zhupi.errors import InputError

_TITLES = {"mae": "MAE", "r2": "R²", "spearman": "Spearman"}


def complexity(
    inputs: options.Inputs = None,
    output: options.Output = None,
    text: Annotated[str | None, Option(help="Rate this text instead of files.")] = None,
    word: Annotated[str | None, Option(help="Rate only this word of --text.")] = None,
    start: Annotated[int | None, Option(help="Where --word begins, from 0, if it occurs twice.")] = None,
    variety: options.Variety = options.VarietyName.auto,
    model: options.Model = None,
    engine: options.Engine = options.EngineName.auto,
    address: options.Address = None,
    device: options.Device = "auto",
    input_format: Annotated[str | None, Option(help="txt, tsv, csv, jsonl, json, parquet or xlsx.")] = None,
    output_format: Annotated[str | None, Option(help="jsonl, csv, tsv or parquet.")] = None,
    column: Annotated[
        str | None, Option(help="The column that holds the text. Default: text or sentence.")
    ] = None,
    encoding: options.Encoding = None,
    max_characters: options.MaxCharacters = None,
    max_json_depth: options.MaxJsonDepth = None,
    sample: options.Sample = None,
    seed: options.Seed = None,
    overwrite: options.Overwrite = False,
    quiet: options.Quiet = False,
) -> int:
    """Rate how hard each word is in its context, in Mandarin or Cantonese.

    If a row has a `word`, only that word is rated. The starter model's Cantonese scores are unvalidated.
    """
    arguments = dict(locals())
    if word is not None and text is None:
        raise InputError("--word goes with --text; in a file, add a column `word`")
    if start is not None and word is None:
        raise InputError("--start says where --word begins; give both")
    applying.check_source(inputs, text, "rate")
    from zhupi.cli.views import show_rating
    from zhupi.complexity.spec import COMPLEXITY

    return applying.run(COMPLEXITY, arguments | {"variety": variety.value}, show_rating)


def score(
    ref: Annotated[str, Option(metavar="FILE", help="Ratings: sentence, word, index and complexity.")],
    hyp: Annotated[
        str,
        Option(
            metavar="FILE", help="zhupi's results, a table with `prediction`, or one number on each line."
        ),
    ],
    split: Annotated[
        str | None, Option(help="Score only the rows whose `set` is this: train, dev or test.")
    ] = None,
    ref_scale: Annotated[
        str | None, Option(help="The scale of --ref, if it has no column `scale`: zero-to-one or fifths.")
    ] = None,
    as_json: options.AsJson = False,
    encoding: options.Encoding = None,
) -> None:
    """Score predicted complexity: MAE, R² and Spearman's ρ, with 95% intervals."""
    from zhupi.complexity.scoring import RatingScoring, score_ratings

    split = "dev" if split == "val" else split
    report = score_ratings(
        RatingScoring(ref=ref, hyp=hyp).updated("", split=split, ref_scale=ref_scale, encoding=encoding)
    )
    if as_json:
        print(json.dumps(report, indent=2))
        return
    for name, title in _TITLES.items():
        value = report[name]
        interval = report["intervals"][name]
        ends = "  ({low:.4f} to {high:.4f})".format(**interval) if interval else ""
        print(f"{title:<9}" + ("undefined" if value is None else f"{value:7.4f}{ends}"))
    print(report["signature"])
