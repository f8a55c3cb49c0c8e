"""The `zhupi` command. Each command imports its work when it runs, so that the others start fast."""

import io
import os
import signal
import sys
from typing import Annotated, NoReturn

import typer

from zhupi import __version__
from zhupi.cli import (
    compare,
    complexity,
    convert,
    correct,
    display,
    review,
    run,
    score,
    score_stories,
    serve,
    stories,
)
from zhupi.errors import ZhupiError, first_line

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
app.command()(correct.correct)
app.command()(complexity.complexity)
app.command()(stories.explain)
app.command()(stories.choose)
app.command()(review.review)
score.app.command()(score_stories.explain)
score.app.command()(score_stories.choose)
score.app.command("complexity")(complexity.score)
app.add_typer(score.app, name="score")
app.add_typer(compare.app, name="compare")
app.command()(score.m2)
app.command()(run.run)
app.command()(serve.serve)
app.command()(convert.convert)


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
    # Taken like Ctrl-C, the signal lets Ray stop and partial files go.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    sys.exit(invoke(sys.argv[1:]))


def invoke(arguments: list[str]) -> int:
    try:
        with display.messages():
            return app(arguments, prog_name="zhupi", standalone_mode=False) or 0
    except ZhupiError as error:
        return _fail(str(error), error.exit_code)
    except typer.TyperException as error:
        return _fail(f"{error.format_message().rstrip('.')}; see --help", 2)
    except (KeyboardInterrupt, typer.Abort):
        return _fail("interrupted", 130)
    except OSError as error:
        return _fail(": ".join(filter(None, [str(error.filename or ""), first_line(error)])), 1)


def _fail(message: str, code: int) -> int:
    if os.environ.get("ZHUPI_DEBUG"):
        import traceback

        traceback.print_exc()
    print("zhupi: " + " ".join(message.splitlines()), file=sys.stderr)
    return code
