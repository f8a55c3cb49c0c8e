import ipaddress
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


@pytest.mark.parametrize("interrupt_at", [None, "gcs_server", "StageActor"])
def test_the_embedded_ray_stays_private_and_leaves_nothing(tiny_model, tmp_path, interrupt_at):
    (home := tmp_path / "home").mkdir()
    environment = {
        name: value for name, value in os.environ.items() if not name.startswith(("RAY_", "GLOO_"))
    }
    command = [sys.executable, "-m", "zhupi", "correct", "--engine", "ray", "--model", tiny_model]
    process = psutil.Popen(
        [*command, "--text", "他跑的很快。"],
        env=environment | {"HOME": str(home)},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        encoding="utf-8",
        start_new_session=True,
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
                        folders.add(child.environ().get("HOME", ""))
                    if waiting_for and waiting_for in " ".join(child.cmdline()[:1]):
                        os.killpg(process.pid, signal.SIGINT)
                        waiting_for = None
            time.sleep(0.3)
    finally:
        with suppress(psutil.NoSuchProcess):
            process.terminate()
    out, err = process.communicate()

    assert (process.returncode, out) == ((130, "") if interrupt_at else (0, "他跑得很快。\n")), err
    assert "Traceback" not in err
    assert started and not list(filter(is_alive, started))
    assert (addresses or interrupt_at) and all(map(is_loopback, addresses)), addresses
    assert not any(Path(folder).exists() for folder in folders if folder)
    assert not [path for path in home.iterdir() if "ray" in path.name]
