"""zhupi compare"""

import json
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from zhupi.cli import options
from zhupi.cli.score_stories import Hypotheses, Stories

app = Typer(help="Compare two systems' explanations with blind raters.", rich_markup_mode=None)


@app.command()
def export(
    ref: Stories,
    hyp: Hypotheses,
    output: Annotated[Path, Option("--output", "-o", help="The sheet, as CSV.")],
    against: Annotated[
        str | None, Option(metavar="FILE", help="Another system. Default: the first references.")
    ] = None,
    items: Annotated[int, Option(min=1, help="Stories to draw.")] = 100,
    seed: Annotated[int, Option(min=0)] = 0,
    overwrite: options.Overwrite = False,
) -> None:
    """Write a shuffled sheet for raters, and its key."""
    from zhupi.abduction.scoring.blind import export_sheet

    count, key = export_sheet(ref, hyp, against, output, items, seed, overwrite)
    print(f"{output}: {count} items. Raters write A, B or same under `better`. Keep {key} from them.")


@app.command()
def tally(
    sheets: Annotated[list[str], Argument(metavar="SHEET...", help="One filled sheet for each rater.")],
    key: Annotated[Path, Option(metavar="FILE", help="The key that `export` wrote.")],
    as_json: options.AsJson = False,
    encoding: options.Encoding = None,
) -> None:
    """Count the filled sheets."""
    from zhupi.abduction.scoring import blind

    report = blind.tally(sheets, key, encoding)
    summary = (
        "{system} against {against}: worse {worse:.1%}, neutral {neutral:.1%}, better {better:.1%}\n"
        "{judgements} judgements, {blank} left blank. "
        "Items won {items_won}, lost {items_lost}; sign test p = {p_value:.3f}"
    )
    print(json.dumps(report, indent=2) if as_json else summary.format(**report))
