import ipaddress
import json
import os
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil
import pytest


def is_loopback(address):
    parsed = ipaddress.ip_address(address.ip)
    return (getattr(parsed, "ipv4_mapped", None) or parsed).is_loopback


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


@pytest.mark.parametrize(
    ("interrupt_at", "stop"),
    [
        (None, None),
        ("gcs_server", signal.SIGINT),
        ("ShardActor", signal.SIGTERM),
        ("RayTrainWorker", signal.SIGINT),
    ],
)
def test_the_embedded_ray_stays_private_and_leaves_nothing(
    workshop, tiny_model, tmp_path, interrupt_at, stop
):
    (home := tmp_path / "home").mkdir()
    environment = {
        name: value for name, value in os.environ.items() if not name.startswith(("RAY_", "GLOO_"))
    }
    command = ["correct", "--model", tiny_model, "--text", "他跑的很快。"]
    if interrupt_at == "RayTrainWorker":
        step = {"kind": "gec.train", **workshop.step("interrupted").model_dump(mode="json")}
        (tmp_path / "p.yaml").write_text(json.dumps({"version": 1, "steps": {"train": step}}))
        command = ["run", tmp_path / "p.yaml"]
    process = psutil.Popen(
        [sys.executable, "-m", "zhupi", *command, "--engine", "ray", "--quiet"],
        env=environment | {"HOME": str(home), "USERPROFILE": str(home)},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        encoding="utf-8",
        start_new_session=True,
        # A background job inherits an ignored SIGINT.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    started, addresses, folders, waiting_for = set(), set(), set(), interrupt_at
    try:
        while process.poll() is None:
            with suppress(psutil.NoSuchProcess):
                started.update(process.children(recursive=True))
            for child in [process, *started]:
                with suppress(psutil.Error):
                    addresses.update(a for c in child.net_connections() for a in (c.laddr, c.raddr) if a)
                    if child.name() == "gcs_server":
                        folders.update(child.environ().get(name, "") for name in ("HOME", "USERPROFILE"))
                    if waiting_for and waiting_for in " ".join(child.cmdline()[:1]):
                        # A terminal signals the whole group, a supervisor the one process.
                        (os.killpg if stop == signal.SIGINT else os.kill)(process.pid, stop)
                        waiting_for = None
            time.sleep(0.3)
    finally:
        with suppress(psutil.NoSuchProcess):
            process.terminate()
    out, err = process.communicate()

    assert (process.returncode, out) == ((130, "") if interrupt_at else (0, "他跑得很快。\n")), err
    assert all(line.startswith("zhupi: ") for line in err.splitlines()), err
    assert started and not list(filter(is_alive, started))
    assert (addresses or interrupt_at) and all(map(is_loopback, addresses)), addresses
    assert not any(Path(folder).exists() for folder in folders if folder)
    assert not [path for path in home.iterdir() if "ray" in path.name]


def test_the_working_folder_is_not_uploaded_under_uv_run(monkeypatch):
    from ray._private import worker
    from ray._private.runtime_env import uv_runtime_env_hook

    from zhupi.distributed.ray_internals import working_folder_kept_here

    monkeypatch.setattr(uv_runtime_env_hook, "_get_uv_run_cmdline", lambda: ["uv", "run", "zhupi"])
    assert "working_dir" in worker._maybe_modify_runtime_env({}, False)
    with working_folder_kept_here():
        assert worker._maybe_modify_runtime_env({}, False) == {}
