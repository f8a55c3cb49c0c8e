"""One real `zhupi serve`, with all four tasks on tiny models and an API key."""

import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import suppress

import psutil
import pytest
import requests

KEY = "open sesame"
ORIGIN = "https://school.example"


class Server:
    def __init__(self, folder, *arguments, key=None):
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        self.url, self._log = f"http://127.0.0.1:{self.port}", folder / "server.log"
        self.headers = {"Authorization": f"Bearer {key}"} if key else {}
        environment = {name: v for name, v in os.environ.items() if not name.startswith(("RAY_", "GLOO_"))}
        with self._log.open("wb") as log:
            self.process = psutil.Popen(
                [sys.executable, "-m", "zhupi", "serve", "--port", str(self.port), *map(str, arguments)],
                env=environment | {"ZHUPI_API_KEY": key or ""},
                stdout=log,
                stderr=subprocess.STDOUT,
                start_new_session=True,
            )

    @property
    def log(self):
        return self._log.read_text(encoding="utf-8")

    def wait_until_ready(self):
        while "Ready at" not in self.log:
            assert self.process.poll() is None, self.log
            time.sleep(0.2)

    def get(self, route, **options):
        return requests.get(self.url + route, **{"headers": self.headers, "timeout": 200} | options)

    def post(self, route, **options):
        return requests.post(self.url + route, **{"headers": self.headers, "timeout": 200} | options)

    def results(self, task, *inputs, **options):
        reply = self.post(f"/v1/{task}", json={"inputs": inputs, "options": options})
        assert reply.status_code == 200, reply.text
        return reply.json()["results"]

    def metric(self, name):
        lines = self.get("/metrics").text.splitlines()
        return next((float(line.rpartition(" ")[2]) for line in lines if line.startswith(name + " ")), 0.0)

    def replica(self, deployment):
        def is_it(child):
            with suppress(psutil.Error):
                return f"ServeReplica:zhupi:{deployment}" in " ".join(child.cmdline())

        return next(filter(is_it, self.process.children(recursive=True)))

    def stop(self):
        if self.process.poll() is None:
            self.process.send_signal(signal.SIGTERM)
        return self.process.wait(200)


@pytest.fixture(scope="package")
def server(tmp_path_factory, tiny_model, rated, cogen):
    settings = {
        "correct.model": tiny_model,
        "complexity.model": rated / "model",
        "explain.model": cogen.generator,
        **{f"explain.{name}": model for name, model in cogen.options.items()},
        "choose.model": cogen.chooser,
        "cors_origins": f"['{ORIGIN}']",
        "max_pending_requests": 20,
    }
    started = Server(
        tmp_path_factory.mktemp("server"), *(f"--set={k}={v}" for k, v in settings.items()), key=KEY
    )
    try:
        started.wait_until_ready()
        yield started
    finally:
        started.stop()
