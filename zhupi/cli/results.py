"""zhupi report, zhupi apply and zhupi ensemble"""

import json
import logging
import shlex
from typing import Annotated

from typer import Argument, Option

from zhupi.cli import display, options
from zhupi.errors import InputError

log = logging.getLogger(__name__)

Results = Annotated[
    str,
    Argument(
        metavar="RESULTS", help="What `zhupi correct` wrote: JSON Lines, a table or a folder of shards."
    ),
]


def report(
    results: Results,
    output: Annotated[str | None, Option("--output", "-o", metavar="FILE.html", help="The page.")] = None,
    as_json: Annotated[bool, Option("--json", help="Print the figures and examples as JSON.")] = False,
    seed: Annotated[int, Option(min=0, help="The seed that draws the examples.")] = 0,
    encoding: options.Encoding = None,
    overwrite: options.Overwrite = False,
    quiet: options.Quiet = False,
) -> None:
    """Write a page that shows what a run of `correct` changed.

    On the page you can tick edits to reject, and save the list for `zhupi apply --reject`.
    """
    from zhupi.formats.destination import open_destination
    from zhupi.formats.listing import list_files
    from zhupi.gec.results.audit import Example, audit
    from zhupi.gec.results.page import render_page
    from zhupi.gec.results.read import read_tables
    from zhupi.progress import counted
    from zhupi.storage.location import Location
    from zhupi.storage.outputs import Output, refuse_replacing

    if not (output or as_json):
        raise InputError("name the page with -o report.html, or pass --json")
    if output and not Location(output).without_query.lower().endswith((".html", ".htm")):
        raise InputError(f"{output}: a report's name ends in .html")
    files = list_files([results])
    refuse_replacing(output, files)
    Output(output or "-").check(overwrite)
    with display.messages(quiet):
        with display.progress(quiet) as progress:
            figures = audit(
                (table for file in files for table in read_tables(file, encoding)), seed, progress
            )
        if output:
            # A URI's options may hold a key, and the page is made to be passed on.
            name = Location(results).without_query
            command = f"zhupi apply {shlex.quote(name)} --reject rejected.tsv -o checked.jsonl"
            with open_destination(output) as stream:
                stream.write(render_page(figures, name, command).encode())
            log.info(
                "%s: %s in %s", output, counted(figures["edits"], "edit"), counted(figures["rows"], "row")
            )
    if as_json:
        print(json.dumps(figures, ensure_ascii=False, indent=2, default=Example.figures))


def apply(
    results: Results,
    output: options.Output = None,
    min_confidence: Annotated[
        float, Option(min=0, max=1, help="Take back any edit whose confidence is below this.")
    ] = 0,
    category: Annotated[
        list[str] | None, Option(help="Keep only edits of this category, such as de. Give it again for more.")
    ] = None,
    reject: Annotated[
        list[str] | None,
        Option(metavar="FILE", help="The edits to take back, one on each line: original<TAB>replacement."),
    ] = None,
    output_format: Annotated[
        str | None, Option(help="txt, jsonl, csv, tsv, parquet, para, or same for the source files' tree.")
    ] = None,
    source: Annotated[
        list[str] | None,
        Option(
            metavar="INPUT", help="For the format same: what was corrected. Default: as the manifest says."
        ),
    ] = None,
    column: Annotated[
        str | None, Option(help="For the format same: the text's column. Default: as the manifest says.")
    ] = None,
    encoding: options.Encoding = None,
    overwrite: options.Overwrite = False,
    quiet: options.Quiet = False,
) -> None:
    """Write the results of `correct` again with fewer edits. No model is run.

    The halves of a move are kept together, or taken back together.
    """
    from zhupi.formats.listing import list_files
    from zhupi.gec.results.read import Result, read_rows
    from zhupi.gec.results.selection import Selection, read_rejected
    from zhupi.gec.results.write import reading_of, write_results, write_sources
    from zhupi.gec.spec import CorrectFiles
    from zhupi.storage.outputs import SAME

    if (source or column) and output_format != SAME:
        raise InputError("--source and --column are for --output-format same")
    selection = Selection(min_confidence, category or (), read_rejected(reject or (), encoding))
    files = list_files([results])
    inputs = [*files, *(reject or ())]
    with display.messages(quiet):
        with display.progress(quiet) as progress:
            read = (Result.of(row) for file in files for row in read_rows(file, encoding))
            kept = selection.applied_to(read, progress)
            if output_format == SAME:
                settings = CorrectFiles.parse(reading_of(results), results).updated(
                    "",
                    inputs=source or None,
                    column=column,
                    encoding=encoding,
                    output=output,
                    output_format=SAME,
                )
                if not settings.inputs:
                    raise InputError(f"{results}: has no manifest; name what was corrected with --source")
                write_sources(kept, settings, overwrite, inputs)
            else:
                write_results(kept, output, output_format, overwrite, inputs)
        selection.warn_of_unmatched()
        log.info("%s", selection)


def ensemble(
    files: Annotated[
        list[str],
        Argument(
            metavar="FILE", help="Predictions: zhupi's results, parallel text, M2, or one on each line."
        ),
    ],
    output: options.Output = None,
    min_votes: Annotated[
        int | None,
        Option(min=1, help="How many files must make an edit. Default: over half, or 1 with --min-score."),
    ] = None,
    min_score: Annotated[
        float,
        Option(min=0, help="The least sum of weight × confidence, over the files that make an edit."),
    ] = 0,
    weight: Annotated[
        list[float] | None, Option(help="Give it once for each file, in their order. Default: 1.")
    ] = None,
    output_format: Annotated[str | None, Option(help="txt, jsonl, csv, tsv, parquet or para.")] = None,
    encoding: options.Encoding = None,
    overwrite: options.Overwrite = False,
    quiet: options.Quiet = False,
) -> None:
    """Combine several systems' predictions for the same sources, by a vote on each edit.

    In a file without confidences, every edit has a confidence of 1.
    """
    from zhupi.formats.listing import list_files
    from zhupi.gec.results.predictions import combine
    from zhupi.gec.results.voting import Vote
    from zhupi.gec.results.write import write_results

    vote = Vote(len(files), weight or (), min_votes, min_score)
    with display.messages(quiet):
        with display.progress(quiet) as progress:
            results = combine(files, vote, encoding, progress)
            write_results(results, output, output_format, overwrite, list_files(files))
        log.info("%s", vote)
