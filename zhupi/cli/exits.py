"""How a command or a job ends: one line and an exit code, for whatever a user can cause."""

import os
import signal
import sys
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from zhupi.cli import display
from zhupi.errors import DISK_FULL, ZhupiError, first_line
from zhupi.storage.temporary import disk_of, lacks_temporary_folder, no_temporary_space

if TYPE_CHECKING:
    from zhupi.pipeline.engines import Engine
    from zhupi.pipeline.run import Run


@contextmanager
def sigterm_as_ctrl_c() -> Iterator[None]:
    """Treat SIGTERM as Ctrl-C in the block, so that Ray is stopped and partial files are removed.

    Closing the terminal counts too, unless `nohup` has told the process to ignore it.
    """
    numbers = [signal.SIGTERM]
    if hasattr(signal, "SIGHUP") and signal.getsignal(signal.SIGHUP) == signal.SIG_DFL:
        numbers.append(signal.SIGHUP)
    earlier = {number: signal.signal(number, signal.default_int_handler) for number in numbers}
    try:
        yield
    finally:
        for number, handler in earlier.items():
            signal.signal(number, handler)


def exit_code_of(program: str, work: Callable[[], int | None]) -> int:
    """Run `work`, and return its exit code.

    A `ZhupiError`, an `OSError` or Ctrl-C is printed as one line that begins with the name `program`.
    """
    try:
        with display.messages():
            return work() or 0
    except ZhupiError as error:
        return _fail(program, str(error), error.exit_code)
    except KeyboardInterrupt:
        return _fail(program, "interrupted", 130)
    except OSError as error:
        # A library may ask for a temporary folder too.
        if lacks_temporary_folder(error):
            return _fail(program, str(no_temporary_space(error)), 1)
        if isinstance(error, FileNotFoundError) and _lacks_working_folder():
            return _fail(program, "the working folder has been deleted; change to another, and try again", 1)
        place = f"{error.filename}: " if error.filename else ""
        return _fail(program, place + first_line(error) + _remedy_for(error), 1)


def _lacks_working_folder() -> bool:
    try:
        Path.cwd()
    except FileNotFoundError:
        return True
    return False


def _remedy_for(error: OSError) -> str:
    if error.errno not in DISK_FULL:
        return ""
    disk = f" on the disk mounted at {disk_of(str(error.filename))}" if error.filename else ""
    return f"; make room{disk}, and run the same command again"


def _fail(program: str, message: str, code: int) -> int:
    if os.environ.get("ZHUPI_DEBUG"):
        traceback.print_exc()
    print(f"{program}: " + " ".join(message.splitlines()), file=sys.stderr)
    return code


def print_report(name: str, engine: "Engine", make: Callable[["Run"], str]) -> int:
    """Print the report that `make` returns after running its pipelines on `engine`, for the job `name`.

    Returns the exit code, as `exit_code_of` does.
    """
    from zhupi.pipeline.run import Run

    def work() -> None:
        with display.progress() as progress:
            report = make(Run(engine, progress=progress))
        print(report)

    with sigterm_as_ctrl_c():
        return exit_code_of(name, work)
