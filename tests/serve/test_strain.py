"""The server under load and at its end. The last test stops it, so this file must sort last."""

import ipaddress
import signal
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from tests.distributed.test_cluster import is_alive, is_loopback
from tests.serve.conftest import frozen, short, until

SECRET = "绝密的日记 CONFIDENTIAL"


@pytest.mark.parametrize("rows", [1, 250])
def test_short_requests_overtake_a_long_one(server, rows):
    sentences = [f"{number}号他跑的很快，妈妈打了电活。" for number in range(10_000)]
    texts = [{"text": "".join(sentences[start::rows])} for start in range(rows)]
    with ThreadPoolExecutor(1) as client:
        long = client.submit(server.results, "correct", *texts)
        until(lambda: server.metric("zhupi_pending_requests"))
        assert [short(server).status_code for _ in range(3)] == [200] * 3
        assert not long.done()
        assert not any(result["error"] for result in long.result())


def test_overload_is_refused_and_passes(server):
    with ThreadPoolExecutor(20) as clients:
        with frozen(server.replica("correct")):
            waiting = [clients.submit(short, server) for _ in range(20)]
            until(lambda: server.metric("zhupi_pending_requests") == 20)
            refused = short(server)
            assert (refused.status_code, refused.headers["Retry-After"]) == (503, "2")
            assert (refused.json()["code"], refused.json()["limit"]) == ("overloaded", 20)
            assert server.get("/healthz").status_code == 200
        assert [future.result().status_code for future in waiting] == [200] * 20


def test_a_replica_killed_under_load_loses_no_request(server):
    replica = server.replica("correct")
    with ThreadPoolExecutor(8) as clients:
        replies = [clients.submit(short, server) for _ in range(200)]
        until(replies[20].done)
        replica.kill()
        assert not replies[-1].done()
        readiness = server.get("/readyz")
        assert readiness.status_code == 503 and readiness.json()["tasks"]["correct"] is False
        lost = [reply.result().text for reply in replies if "他跑得很快" not in reply.result().text]
    assert lost == []
    until(lambda: server.get("/readyz").status_code == 200)


def test_it_listens_on_loopback_and_logs_no_text(server):
    server.results("correct", {"text": SECRET}, protect=[SECRET])
    server.results("explain", {"obs1": SECRET, "obs2": "Keep it CONFIDENTIAL."})
    server.post("/v1/correct", json={"inputs": [{"text": [SECRET]}]})
    server.post("/v2/check", params={"text": SECRET}, data={"language": "zh"})
    addresses, folder = set(), None
    for process in server.process.children(recursive=True):
        with suppress(psutil.Error):
            addresses.update(a for c in process.net_connections() for a in (c.laddr, c.raddr) if a)
            folder = Path(process.environ()["HOME"]) if process.name() == "gcs_server" else folder
    assert all(map(is_loopback, addresses)), [
        a for a in addresses if not ipaddress.ip_address(a.ip).is_loopback
    ]
    logs = [
        file.read_text(errors="replace") for file in folder.glob("session_latest/logs/**/*") if file.is_file()
    ]
    assert len(logs) > 20
    assert not any(part in log for log in [*logs, server.log] for part in [*SECRET.split(), "open sesame"])


def test_sigterm_finishes_the_requests_in_flight_and_leaves_no_process(server):
    started = server.process.children(recursive=True)
    with ThreadPoolExecutor(5) as clients:
        with frozen(server.replica("correct")):
            waiting = [clients.submit(short, server) for _ in range(5)]
            until(lambda: server.metric("zhupi_pending_requests") == 5)
            server.process.send_signal(signal.SIGTERM)
            until(
                lambda: server.post("/v1/choose", json={"inputs": []}).json().get("code") == "shutting_down"
            )
        assert [future.result().status_code for future in waiting] == [200] * 5
    assert server.process.wait(100) == 0
    assert not list(filter(is_alive, started))
    lines = [line.split()[0] for line in server.log.splitlines() if "A worker died" not in line]
    assert lines == ["The", "Starting", *["Loading"] * 4, "Ready", "Finishing"], server.log
