"""Joining a Ray cluster, or starting a private one that contacts nothing and leaves nothing behind."""

import logging
import os
import secrets
import shutil
import signal
import site
import sys
import tempfile
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, nullcontext, suppress
from pathlib import Path
from typing import Any

import psutil

from zhupi.distributed.gpus import usable_gpus
from zhupi.distributed.process import environment, muted, uninterrupted
from zhupi.distributed.ray_internals import (
    network_settings_read_again,
    notices_on_stderr,
    working_folder_kept_here,
)
from zhupi.errors import ZhupiError, first_line

log = logging.getLogger(__name__)

NO_REPORTS = {
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_USAGE_STATS_REPORT_URL": "disabled:",
    "RAY_DATA_USAGE_DISABLED": "1",
}
LOOPBACK_ONLY = {
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
    "RAY_PROMETHEUS_HOST": "disabled:",
    "GLOO_SOCKET_IFNAME": "lo0" if sys.platform == "darwin" else "lo",
    "NCCL_SOCKET_IFNAME": "lo",
}
_MAX_TEMP_PATH = 24
"""Ray puts its sockets deep in the folder, and a socket's path may have about 100 bytes."""


def given_address(address: str | None) -> str | None:
    """Return `address`, or else the one in RAY_ADDRESS, or None if there is neither."""
    return address or os.environ.get("RAY_ADDRESS") or None


@contextmanager
def connect(address: str | None = None) -> Iterator[None]:
    """Connect to Ray for the length of a `with` block.

    If the program has already started Ray, that is used. Otherwise zhupi joins the cluster at the address.
    Without an address, it starts a private Ray on this machine, and stops it when the block ends.

    Args:
        address: A cluster's address. The default is the variable `RAY_ADDRESS`.
    """
    address = given_address(address)
    if "ray" in sys.modules and sys.modules["ray"].is_initialized():
        yield
        return
    quiet = {} if os.environ.get("ZHUPI_DEBUG") else {"RAY_BACKEND_LOG_LEVEL": "fatal"}
    with (
        environment(NO_REPORTS | quiet),
        _embedded() if address in (None, "local") else _joined(str(address)),
    ):
        yield


def _init(address: str, **options: Any) -> None:
    import ray

    quiet = {} if os.environ.get("ZHUPI_DEBUG") else {"log_to_driver": False, "logging_level": logging.ERROR}
    handler = signal.getsignal(signal.SIGTERM)
    with working_folder_kept_here(), muted() if quiet else nullcontext():
        ray.init(address, **quiet, **options)
    # Ray puts a stack dump in place of the program's own handler.
    if callable(handler) and threading.current_thread() is threading.main_thread():
        signal.signal(signal.SIGTERM, handler)


@contextmanager
def _joined(address: str) -> Iterator[None]:
    # Ray's own default keeps trying a dead address for about ten minutes.
    patience = {"RAY_py_gcs_connect_timeout_s": "5", "RAY_NUM_REDIS_GET_RETRIES": "2"}
    with environment({name: os.environ.get(name, value) for name, value in patience.items()}):
        import ray

    with notices_on_stderr():
        try:
            _init(address)
        except (OSError, ValueError, RuntimeError, ray.exceptions.RayError) as error:
            raise ZhupiError(f"{address}: cannot join this Ray cluster ({first_line(error)[:500]})") from None
        try:
            yield
        finally:
            ray.shutdown()


@contextmanager
def _embedded() -> Iterator[None]:
    log.info("Starting Ray on this machine")
    token = {"RAY_AUTH_MODE": "token", "RAY_AUTH_TOKEN": secrets.token_hex(32)}
    with ExitStack() as stack:
        stack.enter_context(environment(LOOPBACK_ONLY | token))

        stack.enter_context(network_settings_read_again())
        stack.enter_context(notices_on_stderr())
        short = len(tempfile.gettempdir()) <= _MAX_TEMP_PATH or not os.access("/tmp", os.W_OK)
        folder = Path(tempfile.mkdtemp(prefix="zp", dir=None if short else "/tmp"))
        stack.callback(shutil.rmtree, folder, ignore_errors=True)
        # Without this file in its home, Ray asks three clouds' metadata services where it runs.
        (folder / "ray_bootstrap_config.yaml").write_text("{}\n")
        workers = {"env_vars": _home_at(Path.home())}
        options = {"include_dashboard": False, "runtime_env": workers, **usable_gpus()}
        started: set[psutil.Process] = set()
        stack.callback(_stop, started)
        earlier = set(psutil.Process().children())
        try:
            with environment(_home_at(folder) | {"PYTHONUSERBASE": site.getuserbase()}):
                _init("local", _temp_dir=str(folder), **options)
        except Exception as error:
            # Ray waits 30 seconds for its own processes, and then raises a bare Exception.
            if "timed out during startup" not in str(error):
                raise
            raise ZhupiError("Ray did not start in time; close other busy programs, and try again") from error
        finally:
            started.update(set(psutil.Process().children()) - earlier)
        yield


def _home_at(folder: Path) -> dict[str, str]:
    """Windows ignores HOME."""
    return {"HOME": str(folder), "USERPROFILE": str(folder)}


def _stop(started: set[psutil.Process]) -> None:
    """`ray.shutdown` misses a start that was interrupted, and does not wait for workers and agents."""
    import ray

    with uninterrupted():
        processes = set(started)
        for process in started:
            with suppress(psutil.Error):
                processes.update(process.children(recursive=True))
        try:
            ray.shutdown()
        finally:
            for process in processes:
                with suppress(psutil.Error):
                    process.kill()
            psutil.wait_procs(list(processes), timeout=3)


def on_this_node() -> dict[str, Any]:
    """The options of a helper that must outlive any worker."""
    import ray
    from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

    node = ray.get_runtime_context().get_node_id()
    return {"num_cpus": 0, "scheduling_strategy": NodeAffinitySchedulingStrategy(node, soft=False)}
