"""zhupi score explain and zhupi score choose"""

import json
from collections.abc import Mapping
from typing import Annotated, Any

from typer import Option

from zhupi.cli import options

Stories = Annotated[str, Option(metavar="FILE", help="Stories with references: αNLG, ART or a table.")]
Hypotheses = Annotated[str, Option(metavar="FILE", help="Rows with a `hypothesis`, or one a line.")]
_TITLES = {"rouge_1": "ROUGE-1", "rouge_2": "ROUGE-2", "rouge_l": "ROUGE-L", "bertscore": "BERTScore"}


def explain(
    ref: Stories,
    hyp: Hypotheses,
    as_json: options.AsJson = False,
    metrics: Annotated[
        str | None, Option(help="Some of bleu,ter,meteor,rouge,bertscore,bleurt. Default: all.")
    ] = None,
    first: Annotated[int | None, Option(help="Only the first so many stories of --ref.")] = None,
    first_sentence: Annotated[bool, Option("--first-sentence", help="Cut each prediction to one.")] = False,
    lines_of: Annotated[
        str | None, Option(metavar="FILE", help="The stories that a plain --hyp follows. Default: --ref.")
    ] = None,
    bertscore_model: Annotated[str | None, Option(help="Default: roberta-large, 1.4 GB.")] = None,
    bertscore_layer: Annotated[int | None, Option(help="Default: the one tuned for the model.")] = None,
    bleurt: Annotated[str | None, Option(metavar="DIR", help="A BLEURT checkpoint.")] = None,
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
        encoding=encoding,
    )
    report = score_explanations(settings)
    print(json.dumps(report, indent=2) if as_json else _table(report))


def choose(
    ref: Annotated[str, Option(metavar="FILE", help="Labels, one a line, or ART's rows with their labels.")],
    hyp: Annotated[str, Option(metavar="FILE", help="Rows with a `choice`, or one a line.")],
    as_json: options.AsJson = False,
    first: Annotated[int | None, Option(min=1, help="Only the first so many rows.")] = None,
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
    baseline, lines = report["copy_obs1"], [f"{'':<22}{'System':>9}{'Copy obs1':>11}"]
    for name in (name for name in baseline if name != "verbatim"):
        lines.append(f"{_TITLES.get(name, name.upper()):<22}{report[name]:>9.2f}{baseline[name]:>11.2f}")
    lines.append(f"{'Equal to a reference':<22}{report['verbatim']:>9.1%}{baseline['verbatim']:>11.1%}")
    absent = [f"{_TITLES.get(n, n.upper())} not computed: {why}" for n, why in report["not_computed"].items()]
    return "\n".join([*lines, "", *absent, report["signature"]])
