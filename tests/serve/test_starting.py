"""A second server, without a key, whose second task waits for a download that then fails."""

import shlex
import socket
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
import requests

from tests.serve.conftest import ORIGIN, Server, short, until

BROWSER = "import sys, urllib.request as r; open(sys.argv[1], 'wb').write(r.urlopen(sys.argv[2]).read())"


class SlowHub(BaseHTTPRequestHandler):
    """A model hub that answers nothing until it is released, and then has no model."""

    asked, released = threading.Event(), threading.Event()

    def do_GET(self):
        self.asked.set()
        self.released.wait()
        self.send_error(404)

    do_HEAD = do_GET

    def log_message(self, *arguments):
        pass


@pytest.fixture(scope="module")
def starting(tmp_path_factory, tiny_model):
    folder = tmp_path_factory.mktemp("starting")
    with ThreadingHTTPServer(("127.0.0.1", 0), SlowHub) as hub:
        threading.Thread(target=hub.serve_forever, daemon=True).start()
        settings = {
            "correct.model": tiny_model,
            "complexity.model": "nobody/rater",
            "cors_origins": f"['{ORIGIN}']",
            "allowed_hosts": "['class.example']",
        }
        server = Server(
            folder,
            *("--tasks", "complexity,correct", "--open", *(f"--set={k}={v}" for k, v in settings.items())),
            HF_ENDPOINT=f"http://127.0.0.1:{hub.server_port}",
            HF_HUB_OFFLINE="0",
            BROWSER=shlex.join([sys.executable, "-c", BROWSER, str(folder / "opened"), "%s"]),
        )
        server.opened = folder / "opened"
        try:
            server.wait_for("The page is at")
            yield server
        finally:
            SlowHub.released.set()
            server.stop()
            hub.shutdown()


def test_the_page_is_opened_before_any_model_is_loaded(starting):
    readiness, refused = starting.get("/readyz"), short(starting)
    assert readiness.status_code == 503
    assert readiness.json() == {
        "ready": False,
        "tasks": {"complexity": False, "correct": False},
        "failed": [],
    }
    assert (refused.status_code, refused.headers["Retry-After"]) == (503, "2")
    assert (refused.json()["code"], refused.json()["task"]) == ("task_loading", "correct")
    assert starting.post("/v1/explain").json()["code"] == "task_absent"
    until(lambda: starting.opened.exists() and starting.opened.read_bytes() == starting.get("/").content)


PROXY = {"X-Forwarded-For": "192.0.2.7"}


@pytest.mark.parametrize(
    ("headers", "code"),
    [
        ({}, None),
        ({"Origin": "http://127.0.0.1:PORT"}, None),
        ({"Origin": "https://other.example"}, "foreign_origin"),
        ({"Origin": "http://127.0.0.1:1"}, "foreign_origin"),
        ({"Origin": "null"}, "foreign_origin"),
        ({"Origin": "http://["}, "foreign_origin"),
        ({"Origin": "https://127.0.0.1:PORT", "Sec-Fetch-Site": "cross-site"}, "foreign_origin"),
        ({"Origin": ORIGIN, "Sec-Fetch-Site": "cross-site"}, None),
        # Add-ons and desktop apps.
        ({"Origin": "chrome-extension://abc", "Sec-Fetch-Site": "cross-site"}, None),
        ({"Origin": "moz-extension://1b-2c"}, None),
        ({"Origin": "app://obsidian.md", "Sec-Fetch-Site": "cross-site"}, None),
        # DNS rebinding. The page is then same-origin, and can add headers.
        ({"Host": "other.example"}, "foreign_host"),
        ({"Host": "other.example:PORT", "Origin": "http://other.example:PORT"}, "foreign_host"),
        ({"Host": "other.example:PORT", "X-Requested-With": "zhupi"} | PROXY, "foreign_host"),
        ({"Host": "localhost.other.example:PORT"}, "foreign_host"),
        ({"Host": "localhost:9000", "Origin": "http://localhost:9000"}, None),
        ({"Host": "[::1]:PORT"}, None),
        ({"Host": "host.docker.internal:PORT"}, None),
        ({"Host": socket.gethostname().upper()}, None),
        ({"Host": "class.example"}, None),
        # Reverse proxies that keep the Host, and ones that replace it.
        ({"Host": "zhupi.example", "Origin": "https://zhupi.example"} | PROXY, None),
        ({"Host": "zhupi.example", "Origin": "http://zhupi.example:81"} | PROXY, None),
        ({"Host": "zhupi.example", "Origin": "https://other.example"} | PROXY, "foreign_origin"),
        ({"Host": "upstream", "Origin": "https://zhupi.example", "Sec-Fetch-Site": "same-origin"}, None),
        ({"Origin": "http://zhupi.example", "X-Forwarded-Host": "zhupi.example"}, None),
        ({"Origin": "http://zhupi.example", "X-Requested-With": "zhupi"}, None),
    ],
    ids=str,
)
def test_a_foreign_host_or_origin_is_refused(starting, headers, code):
    sent = {name: value.replace("PORT", str(starting.port)) for name, value in headers.items()}
    reply = starting.post("/v2/words/add", headers=sent)
    assert (reply.status_code, reply.json().get("code")) == (403 if code else 200, code)


def test_correcting_works_while_another_task_downloads_and_after_it_fails(starting):
    starting.wait_for("Loading complexity")
    assert SlowHub.asked.wait(100)
    assert "他跑得很快" in short(starting).text
    assert starting.get("/readyz").json()["tasks"] == {"complexity": False, "correct": True}
    assert starting.post("/v1/complexity", json={"inputs": []}).json()["code"] == "task_loading"

    SlowHub.released.set()
    starting.wait_until_ready()
    assert "warning: serving goes on without complexity: nobody/rater" in starting.log
    refused, readiness = starting.post("/v1/complexity", json={"inputs": []}), starting.get("/readyz")
    assert refused.json()["code"] == "task_failed" and "nobody/rater" in refused.json()["detail"]
    assert (readiness.status_code, readiness.json()["failed"]) == (503, ["complexity"])
    assert "他跑得很快" in short(starting).text
    assert starting.stop() == 0
    with pytest.raises(requests.ConnectionError):
        starting.get("/")
