"""Servers for S3 and GCS, and a head with Ray's second autoscaler, all on loopback."""

import json
import logging
import os
import secrets
import shutil
import subprocess
import sys
import tempfile
import threading
import time
import uuid
from contextlib import suppress
from pathlib import Path
from urllib.parse import unquote

import psutil
import pytest
import requests

from tests.ports import free_port
from tests.tiny import ROOT
from zhupi.storage.location import Location

RAY = str(Path(sys.executable).with_name("ray"))


def wait_for(condition, seconds=240):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.3)
    return found


class S3Server:
    """moto, with a list of the requests' methods, and S3's limit on one copy lowered from 5 GiB."""

    COPY_LIMIT = 1 << 20

    def __init__(self):
        from moto.server import DomainDispatcherApplication, create_backend_app

        self.requests, self._moto = [], DomainDispatcherApplication(create_backend_app)

    def __call__(self, environ, start_response):
        from moto.core.models import DEFAULT_ACCOUNT_ID
        from moto.s3.models import s3_backends

        self.requests.append(environ["REQUEST_METHOD"])
        if source := environ.get("HTTP_X_AMZ_COPY_SOURCE"):
            stored = s3_backends[DEFAULT_ACCOUNT_ID]["aws"].get_object(
                *unquote(source).strip("/").split("/", 1)
            )
            if stored.size > self.COPY_LIMIT:
                start_response("400 Bad Request", [])
                return [b"<Error><Code>InvalidRequest</Code><Message>too large to copy</Message></Error>"]
        return self._moto(environ, start_response)


@pytest.fixture(scope="package")
def s3_server():
    return S3Server()


@pytest.fixture(scope="package")
def s3(s3_server):
    """The variables that point a process at the server."""
    from moto.moto_server.threaded_moto_server import MotoRequestHandler
    from werkzeug.serving import make_server

    logging.getLogger("werkzeug").setLevel(logging.ERROR)
    server = make_server(
        "127.0.0.1", port := free_port(), s3_server, True, request_handler=MotoRequestHandler
    )
    variables = {
        "AWS_ENDPOINT_URL": f"http://127.0.0.1:{port}",
        "AWS_ACCESS_KEY_ID": "test",
        "AWS_SECRET_ACCESS_KEY": "test",
        "AWS_DEFAULT_REGION": "us-east-1",
        "AWS_EC2_METADATA_DISABLED": "true",
    }
    with pytest.MonkeyPatch.context() as patch:
        for name, value in variables.items():
            patch.setenv(name, value)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield variables
        server.shutdown()


@pytest.fixture
def bucket(s3):
    name = f"test-{uuid.uuid4().hex}"
    requests.put(f"{s3['AWS_ENDPOINT_URL']}/{name}", timeout=30).raise_for_status()
    return f"s3://{name}"


@pytest.fixture(scope="package")
def gcs():
    """Its address. It has a process of its own, as PyArrow's client keeps the GIL during some requests."""
    address = f"127.0.0.1:{(port := free_port())}"
    command = [sys.executable, Path(__file__).with_name("gcs_server.py"), str(port)]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as server:
        assert server.stdout.readline()
        yield address
        server.kill()


@pytest.fixture(params=["s3", "gs"])
def any_bucket(request):
    """A new bucket in each store. On GCS it is anonymous, so that no client looks for credentials."""
    if request.param == "s3":
        return Location(request.getfixturevalue("bucket"))
    address, name = request.getfixturevalue("gcs"), f"test-{uuid.uuid4().hex}"
    requests.post(f"http://{address}/storage/v1/b", json={"name": name}, timeout=30).raise_for_status()
    return Location(f"gs://anonymous@{name}?endpoint_override={address}&scheme=http&retry_limit_seconds=5")


class Head:
    """No CPU of its own, and up to two workers that each claim a CPU and a GPU."""

    def __init__(self):
        self.folder = Path(tempfile.mkdtemp(prefix="zp", dir="/tmp"))
        port, dashboard, self.token = free_port(), free_port(), secrets.token_hex(16)
        self.address, self.url = f"127.0.0.1:{port}", f"http://127.0.0.1:{dashboard}"
        # In Ray's home, this file also keeps it from asking the clouds' metadata services.
        config = self.folder / "ray_bootstrap_config.yaml"
        config.write_text(json.dumps(_config(port)))
        self.environment = {n: v for n, v in os.environ.items() if not n.startswith(("RAY_", "GLOO_"))} | {
            "HOME": str(self.folder),
            "ZHUPI_CACHE": str(self.folder / "workers-cache"),
            "RAY_AUTH_MODE": "token",
            "RAY_AUTH_TOKEN": self.token,
            "RAY_FAKE_CLUSTER": "1",
            "RAY_enable_autoscaler_v2": "1",
            # The fake provider's name for the head. The autoscaler adds no node before it has found that.
            "RAY_CLOUD_INSTANCE_ID": "f" * 51 + "0" * 5,
            "AUTOSCALER_UPDATE_INTERVAL_S": "2",
            "RAY_USAGE_STATS_ENABLED": "0",
            "RAY_USAGE_STATS_REPORT_URL": "disabled:",
            "RAY_DATA_USAGE_DISABLED": "1",
            "RAY_PROMETHEUS_HOST": "disabled:",
            "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
            "GLOO_SOCKET_IFNAME": "lo",
            "PYTHONPATH": str(Path(__file__).parent),
            "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        }
        options = {
            "port": port,
            "dashboard-port": dashboard,
            "dashboard-agent-listen-port": free_port(),
            "ray-client-server-port": free_port(),
            "num-cpus": 0,
            "object-store-memory": 100 << 20,
            "autoscaling-config": config,
            "temp-dir": self.folder,
        }
        with (self.folder / "head.log").open("wb") as log:
            self.process = psutil.Popen(
                [
                    RAY,
                    "start",
                    "--head",
                    "--block",
                    *(f"--{name}={value}" for name, value in options.items()),
                ],
                env=self.environment,
                stdout=log,
                stderr=log,
            )

    def is_up(self):
        assert self.process.poll() is None, (self.folder / "head.log").read_text()
        return "Ray runtime started" in (self.folder / "head.log").read_text()

    def get(self, route):
        headers = {"Authorization": f"Bearer {self.token}"}
        return requests.get(self.url + route, headers=headers, timeout=60).json()

    def submit(self, steps, *variables):
        """As the manual does it. The driver has a cache of its own, as if on another machine."""
        pipeline = self.folder / f"{uuid.uuid4().hex}.yaml"
        pipeline.write_text(json.dumps({"version": 1, "steps": steps}))
        submit = [RAY, "job", "submit", "--address", self.url, "--working-dir", "."]
        cache = f"ZHUPI_CACHE={self.folder}/drivers-cache"
        job = ["env", cache, *variables, "python", "jobs/run_pipeline.py", str(pipeline)]
        return subprocess.Popen(
            [*submit, "--runtime-env", "jobs/runtime_env.yaml", "--", *job],
            cwd=ROOT,
            env=self.environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
        )

    def processes(self, word):
        found = []
        for child in self.process.children(recursive=True):
            with suppress(psutil.Error):
                found += [child] if word in " ".join(child.cmdline()) else []
        return found

    def workers(self):
        return [p for p in self.processes("--raylet_socket_name") if "CPU,1" in " ".join(p.cmdline())]

    def stop(self):
        ours = [self.process, *self.process.children(recursive=True)]
        for process in ours:
            with suppress(psutil.Error):
                process.kill()
        psutil.wait_procs(ours, timeout=5)
        shutil.rmtree(self.folder, ignore_errors=True)


def _config(port):
    commands = ["initialization", "setup", "head_setup", "worker_setup", "head_start_ray", "worker_start_ray"]
    worker = {"CPU": 1, "GPU": 1, "object_store_memory": 100 << 20}
    return {
        "cluster_name": "test",
        "max_workers": 2,
        "idle_timeout_minutes": 0.2,
        "upscaling_speed": 2.0,
        "provider": {
            "type": "external",
            "module": "fake_nodes.Provider",
            "gcs_address": f"127.0.0.1:{port}",
            "use_node_id_as_ip": True,
            "disable_node_updaters": True,
            "disable_launch_config_check": True,
            "launch_multiple": True,
        },
        "head_node_type": "ray.head.default",
        "available_node_types": {
            "ray.head.default": {"resources": {"CPU": 0}, "node_config": {}, "max_workers": 0},
            "worker": {"resources": worker, "node_config": {}, "min_workers": 0, "max_workers": 2},
        },
        "auth": {},
        "file_mounts": {},
        "cluster_synced_files": [],
        **{f"{name}_commands": [] for name in commands},
    }


@pytest.fixture(scope="package")
def head(s3, tiny_model):
    yield from _running_head()


@pytest.fixture
def own_head():
    """For a test that adds a node by hand, after which Ray's autoscaler adds no other."""
    yield from _running_head()


def _running_head():
    started = Head()
    try:
        wait_for(started.is_up)
        yield started
    finally:
        started.stop()
