"""Starting the server, and stopping it gracefully."""

import asyncio
import logging
import os
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, nullcontext

from zhupi.distributed.cluster import connect, given_address
from zhupi.distributed.process import muted
from zhupi.distributed.ray_internals import PROXY_ON_H11
from zhupi.progress import counted
from zhupi.serve.listener import listening, open_port
from zhupi.serve.loading import check_models, deployment_failure, load_tasks
from zhupi.serve.metrics import Metrics
from zhupi.serve.middleware import Admission, configured_key, refuse_if_unguarded
from zhupi.serve.routes import make_app
from zhupi.serve.service import Service
from zhupi.serve.settings import ServerSettings

log = logging.getLogger(__name__)

_NAME = "zhupi"
_FLUSH_SECONDS = 1
"""The time that Ray's proxy is given to pass on the last answers."""
_PATIENCE = {"RAY_SERVE_PROXY_READY_CHECK_TIMEOUT_S": "30"}
"""By default Serve kills a proxy that is not up after three waits of 5 seconds, too soon on a busy node."""


@contextmanager
def serving(
    settings: ServerSettings,
    host: str,
    port: int,
    address: str | None = None,
    on_page: Callable[[str], object] | None = None,
) -> Iterator[str]:
    """Serve on `host` and `port` for the block, and yield the URL once loading is over.

    `address` is a Ray cluster to join. `on_page` is called with the URL as soon as the page can be opened.
    When the block ends, pending requests are finished. Raises `ZhupiError` if the port is taken, if the
    `host` needs a key, or if the first model cannot be loaded, and on a cluster if any cannot.
    """
    start = _on_this_machine if given_address(address) in (None, "local") else _on_cluster
    with start(settings, host, port, address, on_page or (lambda url: None)) as url:
        yield url


@contextmanager
def _on_this_machine(
    settings: ServerSettings, host: str, port: int, address: str | None, on_page: Callable[[str], object]
) -> Iterator[str]:
    """This process answers HTTP, and the models run in Serve deployments."""
    with ExitStack() as stack:
        opened = stack.enter_context(open_port(host, port))
        host = opened.getsockname()[0]
        url, metrics = _url(host, port), Metrics()
        service, admission = Service(settings, metrics), Admission(settings, configured_key(), metrics, host)
        check_models(settings)
        stop = stack.enter_context(listening(make_app(settings, service, admission, metrics), opened))
        log.info("The page is at %s. Each task works as soon as its models are loaded", url)
        on_page(url)
        stack.enter_context(connect(address))
        # A request that called Serve after Ray's end would start another Ray, with Ray's defaults.
        stack.callback(stop)
        stack.callback(lambda: _warn_of_unfinished(asyncio.run(admission.drain())))
        _start_serve_without_proxy()
        load_tasks(settings, service)
        yield url


@contextmanager
def _on_cluster(
    settings: ServerSettings, host: str, port: int, address: str | None, on_page: Callable[[str], object]
) -> Iterator[str]:
    """The cluster's head answers HTTP, with the application that a Serve config would deploy."""
    refuse_if_unguarded(settings, configured_key(), host)
    check_models(settings)
    with connect(address):
        import ray
        from ray import serve

        from zhupi.serve.graph import LOGGING, application

        log.info("Loading %s", ", ".join(spec.name for spec in settings.served()))
        graph = application(settings, ray.cluster_resources().get("GPU", 0))
        try:
            with nullcontext() if os.environ.get("ZHUPI_DEBUG") else muted():
                serve.start(
                    "HeadOnly",
                    {"host": host, "port": port},
                    logging_config=LOGGING,
                    controller_options={"runtime_env": {"env_vars": PROXY_ON_H11 | _PATIENCE}},
                )
                ingress = serve.run(graph, name=_NAME)
        except (RuntimeError, ray.exceptions.RayError) as error:
            failure = deployment_failure(error, [_NAME])
            serve.delete(_NAME)
            raise failure from error
        try:
            on_page(url := _url(host, port))
            yield url
        finally:
            logging.getLogger("ray.serve").setLevel(logging.WARNING)
            _warn_of_unfinished(ingress.drain.remote().result())
            time.sleep(_FLUSH_SECONDS)
            serve.delete(_NAME)


def _start_serve_without_proxy() -> None:
    from ray import serve

    from zhupi.serve.graph import LOGGING

    if not os.environ.get("ZHUPI_DEBUG"):
        logging.getLogger("ray.serve").setLevel(logging.ERROR)
    serve.start("Disabled", logging_config=LOGGING)


def _warn_of_unfinished(requests: int) -> None:
    if requests:
        log.warning("stopping cut off %s; raise drain_seconds", counted(requests, "request"))


def _url(host: str, port: int) -> str:
    """A browser cannot open the address that stands for every interface."""
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
