"""zhupi handback"""

import logging
from typing import Annotated

from typer import Argument, Option

from zhupi.cli import display, options
from zhupi.cli.review import LanguageName
from zhupi.progress import counted

log = logging.getLogger(__name__)


def handback(
    paths: Annotated[
        list[str], Argument(metavar="PATH", help="DOCX files from `zhupi review`, or folders of them.")
    ],
    output: Annotated[
        str, Option("--output", "-o", metavar="OUT", help="A folder, or an .html file for one essay.")
    ],
    accept_pending: Annotated[
        bool,
        Option("--accept-pending", help="Count undecided suggestions as accepted. Default: leave them out."),
    ] = False,
    original: Annotated[
        str | None, Option(metavar="FILE", help="The student's own file, for a DOCX that holds no review.")
    ] = None,
    language: Annotated[
        LanguageName | None, Option(help="The language of the notes. Default: the review's.")
    ] = None,
    encoding: options.Encoding = None,
    max_characters: Annotated[
        int | None, Option(min=1, help="Reject an essay that is longer. Default: 200,000.")
    ] = None,
    overwrite: options.Overwrite = False,
    quiet: options.Quiet = False,
) -> int:
    """Make the students' pages from the changes that you accepted, rejected or made in a review's DOCX files.

    Your own comments go on the pages too.
    """
    from zhupi.teaching.review.handback import handback as write_pages
    from zhupi.teaching.review.settings import HandbackSettings

    settings = HandbackSettings.parse({"inputs": paths, "output": output}, "").updated(
        "",
        accept_pending=accept_pending,
        original=original,
        language=language and language.value,
        encoding=encoding,
        max_characters=max_characters,
        overwrite=overwrite,
    )
    with display.messages(quiet):
        pages, edits, failures = write_pages(settings)
        failed = f", {counted(len(failures), 'file')} not done" if failures else ""
        log.info("%s, %s%s. Open %s", counted(pages, "page"), counted(edits, "correction"), failed, output)
    return options.SOME_ROWS_REJECTED if failures else 0
