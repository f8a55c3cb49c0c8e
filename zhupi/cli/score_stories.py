"""zhupi score explain, zhupi score choose and zhupi compare"""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option, Typer

from zhupi.cli import options
from zhupi.cli.parsing import Commands

Stories = Annotated[str, Option(metavar="FILE", help="Stories with references: αNLG, ART or a table.")]
Hypotheses = Annotated[str, Option(metavar="FILE", help="Rows with a `hypothesis`, or one a line.")]
_SHARES = {"restating": "Restate an observation", "verbatim": "Equal to a reference"}
_TITLES = {
    "plausibility": "Plausibility",
    "rouge_1": "ROUGE-1",
    "rouge_2": "ROUGE-2",
    "rouge_l": "ROUGE-L",
    "bertscore": "BERTScore",
}
compare_app = Typer(
    cls=Commands, help="Compare two systems' explanations with blind raters.", rich_markup_mode=None
)


def explain(
    ref: Stories,
    hyp: Hypotheses,
    as_json: options.AsJson = False,
    metrics: Annotated[
        str | None, Option(help="Some of bleu,ter,meteor,rouge,bertscore,bleurt,plausibility. Default: all.")
    ] = None,
    first: Annotated[int | None, Option(help="Score only this many stories of --ref.")] = None,
    first_sentence: Annotated[
        bool, Option("--first-sentence", help="Score only each prediction's first sentence.")
    ] = False,
    lines_of: Annotated[
        str | None, Option(metavar="FILE", help="The stories that a plain --hyp follows. Default: --ref.")
    ] = None,
    bertscore_model: Annotated[str | None, Option(help="BERTScore's model. Default: roberta-large.")] = None,
    bertscore_layer: Annotated[
        int | None, Option(help="BERTScore's layer. Default: the one tuned for the model.")
    ] = None,
    bleurt: Annotated[str | None, Option(metavar="DIR", help="A BLEURT checkpoint.")] = None,
    judge: Annotated[
        str | None, Option(help="The model that judges plausibility. Default: google/flan-t5-large.")
    ] = None,
    encoding: options.Encoding = None,
) -> None:
    """Score explanations (αNLG), beside the baseline that copies obs1."""
    from zhupi.abduction.scoring.explanations import ExplanationScoring, score_explanations

    settings = ExplanationScoring(ref=ref, hyp=hyp).updated(
        "",
        metrics=metrics and [name.strip().lower() for name in metrics.split(",")],
        first=first,
        first_sentence=first_sentence,
        lines_of=lines_of,
        bertscore_model=bertscore_model,
        bertscore_layer=bertscore_layer,
        bleurt=bleurt,
        judge=judge,
        encoding=encoding,
    )
    report = score_explanations(settings)
    print(json.dumps(report, indent=2) if as_json else _table(report))


def choose(
    ref: Annotated[str, Option(metavar="FILE", help="Labels, one a line, or ART's rows with their labels.")],
    hyp: Annotated[str, Option(metavar="FILE", help="Rows with a `choice`, or one a line.")],
    as_json: options.AsJson = False,
    first: Annotated[int | None, Option(min=1, help="Score only this many rows.")] = None,
    encoding: options.Encoding = None,
) -> None:
    """Score choices (αNLI): accuracy, with a 95% interval."""
    from zhupi.abduction.scoring.choices import ChoiceScoring, score_choices

    report = score_choices(ChoiceScoring(ref=ref, hyp=hyp, first=first, encoding=encoding))
    rejected = f", {report['rejected']:,} rejected and counted as wrong" if report["rejected"] else ""
    summary = (
        f"Accuracy {report['accuracy']:.4f} ({report['correct']:,} of {report['rows']:,}{rejected})\n"
        f"95% interval: {report['interval']['low']:.4f} to {report['interval']['high']:.4f}\n"
    )
    print(json.dumps(report, indent=2) if as_json else summary + report["signature"])


def _table(report: Mapping[str, Any]) -> str:
    baseline = report["copy_obs1"]
    lines = [f"{'':<22}{'System':>9}{'Copy obs1':>11}"]
    for name in (name for name in baseline if name not in _SHARES):
        lines.append(f"{_TITLES.get(name, name.upper()):<22}{report[name]:>9.2f}{baseline[name]:>11.2f}")
    lines += [f"{title:<22}{report[name]:>9.1%}{baseline[name]:>11.1%}" for name, title in _SHARES.items()]
    absent = [f"{_TITLES.get(n, n.upper())} not computed: {why}" for n, why in report["not_computed"].items()]
    return "\n".join([*lines, "", *absent, report["signature"]])


@compare_app.command()
def export(
    ref: Stories,
    hyp: Hypotheses,
    output: Annotated[Path, Option("--output", "-o", help="The sheet, as CSV.")],
    against: Annotated[
        str | None, Option(metavar="FILE", help="Another system. Default: the first references.")
    ] = None,
    items: Annotated[int, Option(min=1, help="How many stories to draw.")] = 100,
    seed: Annotated[int, Option(min=0, help="The seed of the draw and of the order.")] = 0,
    encoding: options.Encoding = None,
    overwrite: options.Overwrite = False,
) -> None:
    """Write a shuffled sheet for raters, and its key."""
    from zhupi.abduction.scoring.blind import export_sheet
    from zhupi.storage.outputs import refuse_replacing

    for written in (output, output.parent / f"{output.stem}.key.json"):
        refuse_replacing(written, [ref, hyp, against])
    count, key = export_sheet(ref, hyp, against, output, items, seed, overwrite, encoding)
    print(f"{output}: {count} items. Raters write A, B or same under `better`. Keep {key} from them.")


@compare_app.command()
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
