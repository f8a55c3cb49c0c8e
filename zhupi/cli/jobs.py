"""What the drivers in jobs/ do alike."""

import sys
from collections.abc import Callable

from zhupi.api.engines import Placement
from zhupi.api.pipeline import Run
from zhupi.cli import display
from zhupi.errors import ZhupiError


def print_report(name: str, placement: Placement, make: Callable[[Run], str]) -> int:
    """`make` runs pipelines, and gives the report. Returns the exit code."""
    try:
        with display.messages(), display.progress() as progress:
            report = make(Run(placement, progress=progress))
    except (ZhupiError, OSError) as error:
        print(f"{name}: {error}", file=sys.stderr)
        return getattr(error, "exit_code", 1)
    except KeyboardInterrupt:
        return 130
    print(report)
    return 0
