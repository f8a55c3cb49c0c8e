"""The manual's recipe for one's own machines, run as it is printed but for its ports and its model."""

import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from tests.cluster.conftest import wait_for
from tests.distributed.test_cluster import is_alive, is_loopback
from tests.manual import blocks
from tests.ports import free_port
from tests.tiny import ROOT


@pytest.fixture
def home():
    """Its path is short enough for Ray's sockets."""
    folder = Path(tempfile.mkdtemp(prefix="zp", dir="/tmp"))
    yield folder
    shutil.rmtree(folder, ignore_errors=True)


def test_the_recipe_leads_from_ray_start_to_a_corrected_corpus(home, tiny_model):
    (_, start), (_, submit), *_ = blocks(ROOT / "docs/ray.md", "sh")
    dashboard = str(free_port())
    # Another Ray may hold the usual ports.
    others = f" --dashboard-agent-listen-port {free_port()} --ray-client-server-port {free_port()}"
    start = start.replace("8265", dashboard).replace("port 6379", f"port {free_port()}").rstrip() + others
    submit = submit.replace("8265", dashboard).replace("--set", f"--set vars.model={tiny_model} --set", 1)
    (home / "corpus").mkdir()
    (home / "corpus/a.txt").write_text("他跑的很快。\n", encoding="utf-8")
    environment = {
        name: value for name, value in os.environ.items() if not name.startswith(("RAY_", "GLOO_"))
    }
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    terminal = {"cwd": ROOT, "env": environment | {"HOME": str(home), "RAY_TMPDIR": str(home), "PATH": path}}

    with (log := home / "head.log").open("wb") as file:
        head = psutil.Popen(
            ["sh", "-ec", start],
            stdout=file,
            stderr=file,
            start_new_session=True,
            # A background job inherits an ignored SIGINT.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
            **terminal,
        )
    started = []
    try:
        wait_for(lambda: "Ray runtime started" in log.read_text() or head.poll() is not None)
        assert head.poll() is None, log.read_text()
        job = subprocess.run(["sh", "-ec", submit], capture_output=True, text=True, timeout=600, **terminal)
        started = head.children(recursive=True)
        addresses = set()
        for process in started:
            with suppress(psutil.Error):
                addresses.update(a for c in process.net_connections() for a in (c.laddr, c.raddr) if a)
        os.killpg(head.pid, signal.SIGINT)
        wait_for(lambda: not any(map(is_alive, started)), seconds=120)
    finally:
        with suppress(psutil.Error):
            started += [*head.children(recursive=True), head]
        for process in started:
            with suppress(psutil.Error):
                process.kill()

    assert job.returncode == 0 and "1 row, 1 edit" in job.stdout, job
    assert "Job 'first' succeeded" in job.stdout.splitlines()[-2], job.stdout
    assert json.loads((home / "corrected.jsonl").read_bytes())["corrected"] == "他跑得很快。"
    assert (home / "_corrected.jsonl.manifest.json").exists() and (home / ".ray/auth_token").exists()
    assert addresses and all(map(is_loopback, addresses)), addresses
