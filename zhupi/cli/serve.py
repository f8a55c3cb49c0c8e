"""zhupi serve"""

import logging
import time
from contextlib import suppress
from typing import Annotated

from typer import Option

from zhupi.cli import display, options

log = logging.getLogger(__name__)


def serve(
    tasks: Annotated[
        str | None, Option(help="Some of correct,complexity,explain,choose. Default: all that have a model.")
    ] = None,
    host: Annotated[str, Option(help="0.0.0.0 lets other machines in: set ZHUPI_API_KEY.")] = "127.0.0.1",
    port: Annotated[int, Option(min=1, max=65535)] = 8000,
    overrides: Annotated[
        list[str] | None,
        Option("--set", metavar="KEY=VALUE", help="A setting: correct.model=runs/mine, max_inputs=1000."),
    ] = None,
    address: options.Address = None,
    device: options.Device = "auto",
    quiet: Annotated[bool, Option("--quiet", "-q", help="Show only warnings.")] = False,
) -> None:
    """Serve the API, LanguageTool's protocol and a web page, on Ray Serve.

    Ctrl-C or SIGTERM finishes the pending requests, and stops it.
    """
    from zhupi.distributed.serving.server import serving
    from zhupi.distributed.serving.settings import ServerSettings

    chosen = None if tasks is None else [name.strip() for name in tasks.split(",")]
    settings = ServerSettings.for_tasks().from_overrides(overrides or (), chosen, device)
    with display.messages(quiet), serving(settings, host, port, address) as url:
        with suppress(KeyboardInterrupt):
            log.info("Ready at %s", url)
            while True:
                time.sleep(3600)
        log.info("Finishing the pending requests")
