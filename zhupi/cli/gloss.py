"""zhupi gloss"""

import logging
from dataclasses import replace
from typing import Annotated

from typer import Argument, Option

from zhupi.cli import display, options
from zhupi.progress import counted

log = logging.getLogger(__name__)


def gloss(
    paths: Annotated[
        list[str], Argument(metavar="PATH", help=".txt, .md and .docx files, or folders of them.")
    ],
    level: Annotated[int, Option(min=1, max=9, help="The HSK level whose words the class knows.")],
    output: Annotated[
        str, Option("--output", "-o", metavar="OUT", help=".html or .docx to print, or .csv for flash cards.")
    ],
    standard: Annotated[
        str, Option(help="The HSK list: 2025 (the exam syllabus), 2021 (the grading standard) or 2.0.")
    ] = "2025",
    known: Annotated[
        str | None, Option(metavar="FILE", help="More words that the class knows, one on each line.")
    ] = None,
    variety: options.Variety = options.VarietyName.auto,
    language: Annotated[
        str, Option(help="The language of the headings and notes: en or zh. The meanings are in English.")
    ] = "en",
    sense_model: Annotated[
        str | None,
        Option(
            metavar="NAME",
            help="The multilingual encoder that chooses the meanings, or `none` for the commonest ones. "
            "Default: paraphrase-multilingual-MiniLM-L12-v2.",
        ),
    ] = None,
    rater: Annotated[
        str | None, Option("--rater", "--model", help="The model that rates Cantonese. Default: the starter.")
    ] = None,
    device: options.Device = "auto",
    encoding: options.Encoding = None,
    max_characters: Annotated[
        int | None, Option(min=1, help="Reject a passage that is longer. Default: 200,000.")
    ] = None,
    overwrite: options.Overwrite = False,
    quiet: options.Quiet = False,
) -> int:
    """Prepare a reading passage for a class: readings over the words above its level, and a glossary.

    Cantonese gets Jyutping. It has no HSK levels, so a model decides which of its words are hard.
    """
    from zhupi.teaching.gloss import wording
    from zhupi.teaching.gloss.handouts import write_handout
    from zhupi.teaching.gloss.make import GlossSettings

    settings = GlossSettings(level=1).updated(
        "",
        level=level,
        standard=standard,
        variety=variety.value,
        language=language,
        sense_model=sense_model,
        rater=rater,
        device=device,
        max_characters=max_characters,
    )
    with display.messages(quiet):
        handouts, failures = write_handout(paths, output, settings, known, encoding, overwrite)
        for handout in handouts:
            new = counted(len(handout.glossary), "new word")
            log.info("%s: %s. %s", handout.name, new, wording.coverage(replace(handout, language="en")))
    return options.SOME_ROWS_REJECTED if failures else 0
