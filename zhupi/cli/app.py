"""The `zhupi` command. Each command imports its work when it runs, so that the others start fast."""

import gc
import io
import sys
from typing import Annotated, NoReturn

import typer

from zhupi import __version__
from zhupi.cli import (
    complexity,
    convert,
    correct,
    download,
    facts,
    finetune,
    gloss,
    handback,
    results,
    review,
    run,
    score,
    score_stories,
    serve,
    stories,
)
from zhupi.cli.exits import exit_code_of, sigterm_as_ctrl_c
from zhupi.cli.parsing import Commands
from zhupi.errors import InputError

app = typer.Typer(cls=Commands, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
app.command()(correct.correct)
app.command()(results.report)
app.command()(results.apply)
app.command()(results.ensemble)
app.command()(complexity.complexity)
app.command()(stories.explain)
app.command()(stories.choose)
app.command()(facts.facts)
app.command()(review.review)
app.command()(gloss.gloss)
app.command()(handback.handback)
app.command()(finetune.finetune)
score.app.command()(score_stories.explain)
score.app.command()(score_stories.choose)
score.app.command("complexity")(complexity.score)
app.add_typer(score.app, name="score")
app.add_typer(score_stories.compare_app, name="compare")
app.command()(score.m2)
app.command()(run.run)
app.command()(serve.serve)
app.command()(convert.convert)
app.command()(download.download)


@app.callback(invoke_without_command=True)
def _zhupi(
    context: typer.Context,
    version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
) -> None:
    """Correct Chinese, rate how hard its words are, and explain what happened between two observations."""
    if version or context.invoked_subcommand is None:
        print(f"zhupi {__version__}" if version else context.get_help())
        raise typer.Exit(0 if version else 2)


def main() -> NoReturn:
    """Run the command in `sys.argv`, and exit with its code."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    # At Python's default of 700, collecting takes a tenth of the time of importing and loading.
    gc.set_threshold(20_000)
    with sigterm_as_ctrl_c():
        sys.exit(invoke(sys.argv[1:]))


def invoke(arguments: list[str]) -> int:
    """Run the command with these `arguments` in this process, and return its exit code."""

    def work() -> int | None:
        try:
            return app(arguments, prog_name="zhupi", standalone_mode=False)
        except typer.TyperException as error:
            raise InputError(f"{error.format_message().rstrip('.')}; see --help") from None
        except typer.Abort:
            raise KeyboardInterrupt from None

    return exit_code_of("zhupi", work)
