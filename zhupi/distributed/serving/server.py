"""Starting the server, and stopping it gracefully."""

import ipaddress
import logging
import os
import socket
import time
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext

from zhupi.distributed.cluster import connect, given_address
from zhupi.distributed.failures import worker_failure
from zhupi.distributed.process import muted
from zhupi.distributed.serving.settings import ServerSettings
from zhupi.errors import InputError, first_line
from zhupi.progress import counted

log = logging.getLogger(__name__)

_NAME = "zhupi"
_FLUSH_SECONDS = 1
"""The time that Ray's proxy is given to pass on the last answers."""


@contextmanager
def serving(settings: ServerSettings, host: str, port: int, address: str | None = None) -> Iterator[str]:
    """Serve on `host` and `port` for the block, and yield the URL once every model is loaded.

    `address` is a Ray cluster to join. When the block ends, pending requests are finished. Raises
    `ZhupiError` if the port is taken or a model cannot be loaded.
    """
    is_private = given_address(address) in (None, "local")
    host = _usable_address(host, port) if is_private else host
    if not _is_loopback(host) and not os.environ.get("ZHUPI_API_KEY", "").strip():
        log.warning("%s is open to other machines, with no key; set ZHUPI_API_KEY", host)
    for spec in settings.served():
        settings.chain(spec)
    with connect(address):
        import ray
        from ray import serve

        from zhupi.distributed.serving.graph import LOGGING, application

        log.info("Loading the models for %s", ", ".join(spec.name for spec in settings.served()))
        graph = application(settings, ray.cluster_resources().get("GPU", 0))
        try:
            with nullcontext() if os.environ.get("ZHUPI_DEBUG") else muted():
                serve.start("HeadOnly", {"host": host, "port": port}, logging_config=LOGGING)
                ingress = serve.run(graph, name=_NAME)
        except (RuntimeError, ray.exceptions.RayError) as error:
            # The error only names the deployments that failed. Their status says why.
            status = serve.status().applications.get(_NAME)
            states = status.deployments.values() if status else ()
            reason = next((state.message for state in states if state.status == "DEPLOY_FAILED"), None)
            if not is_private:
                serve.delete(_NAME)
            raise worker_failure(RuntimeError(reason) if reason else error) from error
        try:
            yield f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
        finally:
            logging.getLogger("ray.serve").setLevel(logging.WARNING)
            if unfinished := ingress.drain.remote().result():
                log.warning("stopping cut off %s; raise drain_seconds", counted(unfinished, "request"))
            time.sleep(_FLUSH_SECONDS)
            if not is_private:
                serve.delete(_NAME)


def _usable_address(host: str, port: int) -> str:
    """Return the IP address of `host`, or raise `InputError` if `port` cannot be opened on it.

    Serve would find a taken port only after all its start-up, and might then share it.
    """
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        with socket.create_server((host, port), family=family) as probe:
            return probe.getsockname()[0]
    except (OSError, UnicodeError, TypeError) as error:
        reason = first_line(error).partition(" (while")[0]
        raise InputError(
            f"cannot listen on {host}:{port} ({reason}); choose another --host or --port"
        ) from None


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
