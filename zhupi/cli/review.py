"""zhupi review"""

import logging
from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from zhupi.cli import display, endpoints, options
from zhupi.progress import counted

log = logging.getLogger(__name__)


class LanguageName(StrEnum):
    """The values of `--language`."""

    zh = "zh"
    en = "en"


def review(
    paths: Annotated[
        list[str], Argument(metavar="PATH", help=".txt, .md and .docx files, or folders of them.")
    ],
    output: Annotated[str, Option("--output", "-o", metavar="FOLDER", help="A new folder for the results.")],
    language: Annotated[
        LanguageName, Option(help="The language of the notes and the summary.")
    ] = LanguageName.zh,
    protect: Annotated[
        str | None, Option(metavar="FILE", help="Names and terms never to edit, one on each line.")
    ] = None,
    min_confidence: Annotated[
        float | None,
        Option(
            min=0,
            max=1,
            help="Mark only edits this certain. Lower gives more marks, and more wrong ones. "
            "Default: the model's own.",
        ),
    ] = None,
    any_language: Annotated[bool, Option("--any-language", help="Mark Cantonese and Japanese too.")] = False,
    textbook_rules: Annotated[
        bool, Option(help="Also use rules to mark the errors that textbooks list.")
    ] = True,
    variety: options.Variety = options.VarietyName.auto,
    model: options.Model = None,
    endpoint: endpoints.Endpoint = None,
    concurrency: endpoints.Concurrency = None,
    endpoint_options: endpoints.EndpointOptions = None,
    prompt: endpoints.Prompt = None,
    screen: endpoints.Screen = False,
    rater: Annotated[str | None, Option(help="The model that rates words. Default: the starter.")] = None,
    engine: options.Engine = options.EngineName.auto,
    address: options.Address = None,
    device: options.Device = "auto",
    precision: options.Precision = None,
    encoding: options.Encoding = None,
    max_characters: Annotated[
        int | None, Option(min=1, help="Reject an essay that is longer. Default: 200,000.")
    ] = None,
    overwrite: options.Overwrite = False,
    quiet: options.Quiet = False,
) -> int:
    """Mark up essays: a DOCX with tracked changes and comments, a page to print, and a class summary.

    The marks are suggestions. Many errors are missed, and some marks are wrong. Accept or reject them in the
    DOCX, then use `zhupi handback` to make the student's page.
    """
    flags = dict(locals())
    from zhupi.pipeline.engines import Engine
    from zhupi.teaching.review import run
    from zhupi.teaching.review.results import SUMMARY_PAGE
    from zhupi.teaching.review.settings import ReviewSettings

    given = {key: value for key, value in flags.items() if key in ReviewSettings.model_fields}
    given |= {"language": language.value, "variety": variety.value}
    settings = ReviewSettings.parse({"inputs": paths, "output": output}, "").updated("", **given)
    with display.messages(quiet):
        with display.progress(hidden=quiet) as progress:
            feedbacks, failures = run.review(settings, Engine(engine.value, address), progress)
        edits = sum(len(done.notes) for done in feedbacks)
        counts = f"{counted(len(feedbacks), 'essay')}, {counted(edits, 'suggestion')}"
        failed = f", {counted(len(failures), 'file')} not reviewed" if failures else ""
        log.info("%s%s. Open %s", counts, failed, Path(output, SUMMARY_PAGE))
    return options.SOME_ROWS_REJECTED if failures else 0
