"""Every use of Ray's private interfaces, each with its reason. Check these first when Ray is upgraded."""

import ipaddress
import uuid
from collections.abc import Generator, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import psutil
import yaml

HEAD_RESOURCE = "node:__internal_head__"
"""Ray has no public way to tell the head from other nodes, or to run a task on it."""
PROXY_ON_H11 = {"RAY_SERVE_HTTP_PROXY_CALLBACK_IMPORT_PATH": f"{__name__}.parse_http_with_h11"}
"""The variable that makes Serve's proxies call that function as they start."""


@contextmanager
def network_settings_read_again() -> Iterator[None]:
    """Make Ray obey the variables for loopback and for its token within the block.

    Ray reads each of them once, and a program may have imported it before zhupi set them.
    """
    from ray._private import ray_constants
    from ray._raylet import AuthenticationTokenLoader  # type: ignore[attr-defined]

    was_open = ray_constants.ENABLE_RAY_CLUSTER
    ray_constants.ENABLE_RAY_CLUSTER = False
    AuthenticationTokenLoader.instance().reset_cache()
    try:
        yield
    finally:
        ray_constants.ENABLE_RAY_CLUSTER = was_open
        AuthenticationTokenLoader.instance().reset_cache()


@contextmanager
def working_folder_kept_here() -> Iterator[None]:
    """Keep `ray.init` from uploading the working folder, essays and all, as it does under `uv run`.

    Ray reads the variable for this once, and a program may have imported it before zhupi could set it.
    """
    from ray._private import ray_constants

    was_on = ray_constants.RAY_ENABLE_UV_RUN_RUNTIME_ENV
    ray_constants.RAY_ENABLE_UV_RUN_RUNTIME_ENV = False
    try:
        yield
    finally:
        ray_constants.RAY_ENABLE_UV_RUN_RUNTIME_ENV = was_on


@contextmanager
def notices_on_stderr() -> Iterator[None]:
    """Send Ray's notices, such as that a worker died, to standard error within the block.

    Ray prints them to standard output, among the results, and no setting changes that.
    """
    from ray._private import worker

    original = worker.print_to_stdstream
    worker.print_to_stdstream = lambda data, ignore_prefix: original(data | {"is_err": True}, ignore_prefix)
    try:
        yield
    finally:
        worker.print_to_stdstream = original


def autoscaler_config(port: str) -> dict[str, Any] | None:
    """The config of the autoscaler whose cluster listens on `port`. Call it on the head.

    Ray publishes no limits on a cluster's size, but its monitor's command line names the file that has them.

    Returns:
        An empty config for a cluster that does not scale, and None if the autoscaler runs elsewhere, as
        KubeRay's does.
    """
    for process in psutil.process_iter():
        with suppress(psutil.Error, OSError, yaml.YAMLError):
            words = process.cmdline()
            options = dict(word.split("=", 1) for word in words if word.startswith("--") and "=" in word)
            is_monitor = any(Path(word).name == "monitor.py" for word in words[:3])
            if is_monitor and options.get("--gcs-address", "").endswith(f":{port}"):
                if path := options.get("--autoscaling-config"):
                    return yaml.safe_load((process.cwd() / Path(path).expanduser()).read_bytes())
                return {}
    return None


def blocks_of(dataset: Any) -> Generator[Any, None, None]:
    """Run a Dataset, and give its Arrow blocks. Closing the generator stops the run.

    The public `iter_batches` leaves threads behind when it is interrupted, and one that outlives Ray ends the
    process.
    """
    import ray

    try:
        for bundle in dataset.iter_internal_ref_bundles():
            yield from ray.get(list(bundle.block_refs))
    finally:
        if executor := dataset._current_executor:
            executor.shutdown(force=False)


def end_actor(actor: Any) -> None:
    """End an actor after its pending calls. After `ray.kill`, Ray may tell the user that a worker crashed."""
    import ray

    # Without Ray, a call would start one with its defaults.
    if ray.is_initialized():
        actor.__ray_terminate__.remote()


def leave_ctrl_c_alone(trainer: Any) -> None:
    """Keep Ray Train from installing its own handler, which ends the process with no clean-up."""
    trainer._register_sigint_handler = lambda controller: None


def torch_config() -> Any:
    """Ray Train's `TorchConfig`, except that on a Ray that listens on loopback, the workers meet in a file.

    PyTorch's usual store listens on every interface, and Ray Train has no setting for another one.
    """
    import ray
    from ray.train.torch import config as torch_backend

    class Backend(torch_backend._TorchBackend):
        def on_start(self, worker_group: Any, backend_config: Any) -> None:
            if not ipaddress.ip_address(ray.util.get_node_ip_address()).is_loopback:
                super().on_start(worker_group, backend_config)
                return
            store = Path(ray.get_runtime_context().get_temp_dir()) / f"torch-store-{uuid.uuid4().hex}"
            worker_group.execute(torch_backend._set_torch_distributed_env_vars)
            joining = [
                worker_group.execute_single_async(
                    rank,
                    torch_backend._setup_torch_process_group,
                    backend=backend_config.backend,
                    world_rank=rank,
                    world_size=len(worker_group),
                    init_method=f"file://{store}",
                    timeout_s=backend_config.timeout_s,
                )
                for rank in range(len(worker_group))
            ]
            ray.get(joining)

    class Config(torch_backend.TorchConfig):
        @property
        def backend_cls(self) -> type[Backend]:
            return Backend

    return Config()


def keep_replica_on_loopback() -> None:
    """On a Ray that listens on loopback, make this Serve replica do so too.

    Each replica opens a gRPC port on every interface once it is built, and no setting narrows that.
    """
    import ray
    from ray.serve._private import replica

    address = ray.util.get_node_ip_address()
    if ipaddress.ip_address(address).is_loopback and (
        add := getattr(replica, "add_port_to_grpc_server", None)
    ):
        host = f"[{address}]" if ":" in address else address
        replica.add_port_to_grpc_server = lambda server, wanted: add(server, wanted.replace("[::]", host))


def parse_http_with_h11() -> None:
    """Make the Serve proxy in this process parse HTTP with h11. Serve configs name this function.

    Serve leaves the choice to uvicorn, which takes httptools. That drops the body of a request with
    `Upgrade: h2c`, which Java's client sends.
    """
    from uvicorn.config import HTTP_PROTOCOLS

    HTTP_PROTOCOLS["auto"] = HTTP_PROTOCOLS["h11"]


def proxy_host() -> str:
    """Return the address on which Serve's proxies listen. No public call gives it to a replica."""
    from ray.serve.context import _get_global_client

    return _get_global_client().http_config.host or ""
