"""Starting the server, and stopping it gracefully."""

import asyncio
import logging
import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

from zhupi.distributed.cluster import connect, given_address
from zhupi.progress import counted
from zhupi.serve.listener import listening, open_port
from zhupi.serve.loading import check_models, load_tasks
from zhupi.serve.metrics import Metrics
from zhupi.serve.middleware import Admission, configured_key
from zhupi.serve.routes import make_app
from zhupi.serve.service import Service
from zhupi.serve.settings import ServerSettings
from zhupi.serve.stand_in import stand_ins

log = logging.getLogger(__name__)


@contextmanager
def serving(
    settings: ServerSettings,
    host: str,
    port: int,
    address: str | None = None,
    on_page: Callable[[str], object] | None = None,
) -> Iterator[str]:
    """Serve on `host` and `port` for the block, and yield the URL once loading is over.

    This process answers HTTP, and the models run in Serve deployments, on the cluster at `address` if one is
    given. `on_page` is called with the URL as soon as the page can be opened. When the block ends, pending
    requests are finished. Raises `ZhupiError` if the port is taken, if the `host` needs a key, or if the
    first model cannot be loaded.
    """
    with ExitStack() as stack:
        opened = stack.enter_context(open_port(host, port))
        host = opened.getsockname()[0]
        url = _url(host, port)
        metrics = Metrics()
        service = Service(settings, metrics)
        admission = Admission(settings, configured_key(), metrics, host)
        check_models(settings)
        stop = stack.enter_context(listening(make_app(settings, service, admission, metrics), opened))
        log.info("The page is at %s. Each task works as soon as its models are loaded", url)
        if on_page:
            on_page(url)
        # Ray ends last. A request that called Serve after that would start another Ray, with Ray's defaults.
        ray_life = stack.enter_context(ExitStack())
        stack.callback(stop)
        stack.callback(lambda: _warn_of_unfinished(asyncio.run(admission.drain())))
        joins_cluster = given_address(address) not in (None, "local")
        if not joins_cluster:
            service.deployed.update(stand_ins(settings))
        ray_life.enter_context(connect(address))
        applications: list[str] = []
        if joins_cluster:
            ray_life.callback(_leave_cluster, applications)
        _start_serve_without_proxy()
        load_tasks(settings, service, applications)
        yield url


def _start_serve_without_proxy() -> None:
    from ray import serve

    from zhupi.serve.graph import LOGGING

    if not os.environ.get("ZHUPI_DEBUG"):
        logging.getLogger("ray.serve").setLevel(logging.ERROR)
    serve.start("Disabled", logging_config=LOGGING)


def _leave_cluster(applications: list[str]) -> None:
    """The cluster outlives this server. A Serve without a proxy would be of no use to its next user."""
    from ray import serve

    status = serve.status()
    if status.applications.keys() <= set(applications) and not status.proxies:
        serve.shutdown()
        return
    for name in applications:
        serve.delete(name)


def _warn_of_unfinished(requests: int) -> None:
    if requests:
        log.warning("stopping cut off %s; raise drain_seconds", counted(requests, "request"))


def _url(host: str, port: int) -> str:
    """A browser cannot open the address that stands for every interface."""
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
