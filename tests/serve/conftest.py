"""One real `zhupi serve`, with all four tasks on tiny models and an API key."""

import os
import re
import signal
import subprocess
import sys
import time
from contextlib import contextmanager, suppress

import psutil
import pytest
import requests

from tests.ports import free_port

KEY = "open sesame"
ORIGIN = "https://school.example"


def until(condition):
    deadline = time.monotonic() + 200
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


@contextmanager
def frozen(process):
    process.suspend()
    try:
        yield
    finally:
        process.resume()


def short(server):
    return server.post("/v1/correct", json={"inputs": [{"text": "他跑的很快。"}]})


class Server:
    def __init__(self, folder, *arguments, key=None, **variables):
        self.port = free_port()
        self.url, self._log = f"http://127.0.0.1:{self.port}", folder / "server.log"
        self.headers = {"Authorization": f"Bearer {key}"} if key else {}
        # Another test's Ray leaves its variables here. The workers' priority is the developer's own choice.
        environment = {n: v for n, v in os.environ.items() if not re.match("RAY_(?!worker_nice)|GLOO_", n)}
        with self._log.open("wb") as log:
            self.process = psutil.Popen(
                [sys.executable, "-m", "zhupi", "serve", "--port", str(self.port), *map(str, arguments)],
                env=environment | {"ZHUPI_API_KEY": key or ""} | variables,
                stdout=log,
                stderr=subprocess.STDOUT,
                start_new_session=True,
            )

    @property
    def log(self):
        return self._log.read_text(encoding="utf-8")

    def wait_for(self, line):
        while line not in self.log:
            assert self.process.poll() is None, self.log
            time.sleep(0.2)

    def wait_until_ready(self):
        self.wait_for("Ready at")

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
                return re.search(rf"ServeReplica:[\w-]+:{deployment}\b", " ".join(child.cmdline()))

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
