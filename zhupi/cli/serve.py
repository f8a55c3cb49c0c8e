"""zhupi serve"""

import logging
import subprocess
import sys
import time
from contextlib import suppress
from typing import Annotated

from typer import Option

from zhupi.cli import display, options

log = logging.getLogger(__name__)


def serve(
    tasks: Annotated[
        str | None,
        Option(
            help="The tasks to serve, out of correct,complexity,explain,choose,facts. Default: all but facts."
        ),
    ] = None,
    host: Annotated[
        str,
        Option(
            help="The address to listen on. One that lets other machines in, such as 0.0.0.0, needs "
            "ZHUPI_API_KEY or --set open_to_all=true."
        ),
    ] = "127.0.0.1",
    port: Annotated[int, Option(min=1, max=65535, help="The port to listen on.")] = 8000,
    open_page: Annotated[bool, Option("--open", help="Open the page in the default browser.")] = False,
    overrides: Annotated[
        list[str] | None,
        Option("--set", metavar="KEY=VALUE", help="A setting: correct.model=runs/mine, max_inputs=1000."),
    ] = None,
    address: options.Address = None,
    device: options.Device = "auto",
    quiet: Annotated[bool, Option("--quiet", "-q", help="Show only warnings.")] = False,
) -> None:
    """Serve the API, LanguageTool's protocol and a web page, on Ray Serve.

    The page is there at once, and correcting is loaded before the other tasks.
    Ctrl-C or SIGTERM finishes the pending requests, and stops it.
    """
    from zhupi.serve.server import serving
    from zhupi.serve.settings import ServerSettings

    chosen = None if tasks is None else [name.strip() for name in tasks.split(",")]
    settings = ServerSettings.for_tasks().from_overrides(overrides or (), chosen, device)
    on_page = _open_in_browser if open_page else None
    with display.messages(quiet), serving(settings, host, port, address, on_page) as url:
        with suppress(KeyboardInterrupt):
            log.info("Ready at %s", url)
            while True:
                time.sleep(3600)
        log.info("Finishing the pending requests")


def _open_in_browser(url: str) -> None:
    """It runs in a session of its own, as some browsers block until closed, and Ctrl-C must spare them."""
    subprocess.Popen(
        [sys.executable, "-P", "-m", "webbrowser", "-t", url],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )
