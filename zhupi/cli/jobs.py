"""What the drivers in jobs/ do alike."""

import signal
import sys
from collections.abc import Callable

from zhupi.api.engines import Placement
from zhupi.api.pipeline import Run
from zhupi.cli import display
from zhupi.errors import ZhupiError


def print_report(name: str, placement: Placement, make: Callable[[Run], str]) -> int:
    """`make` runs pipelines, and gives the report. Returns the exit code."""
    # Taken like Ctrl-C, the signal lets Ray stop and partial files go.
    earlier = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        with display.messages(), display.progress() as progress:
            report = make(Run(placement, progress=progress))
    except (ZhupiError, OSError) as error:
        print(f"{name}: {error}", file=sys.stderr)
        return getattr(error, "exit_code", 1)
    except KeyboardInterrupt:
        return 130
    finally:
        signal.signal(signal.SIGTERM, earlier)
    print(report)
    return 0
