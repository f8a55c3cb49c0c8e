"""One client never harms another."""

import asyncio
import json
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest
import requests
from fastapi import FastAPI, Request

from tests.serve.conftest import KEY, ORIGIN, frozen, short, until
from zhupi.cli import display
from zhupi.serve.listener import listening, open_port
from zhupi.serve.metrics import Metrics
from zhupi.serve.middleware import Admission
from zhupi.serve.settings import ServerSettings

SECRET = "CONFIDENTIAL"


def begin_request(port, route, length, sent=b"", key=""):
    connection = socket.create_connection(("127.0.0.1", port), timeout=100)
    head = f"POST {route} HTTP/1.1\r\nHost: localhost\r\nX-API-Key: {key}\r\nContent-Length: {length}\r\n\r\n"
    connection.sendall(head.encode() + sent)
    return connection


@pytest.mark.parametrize(
    ("options", "field"),
    [
        ({"protect": ["\ud800"]}, "options.protect"),
        ({"replace": {"的": "\ud800"}}, "options.replace"),
        ({"replace": {" ": "好"}}, "options.replace"),
        ({"replace": {"的": "好" * 101}}, "options.replace"),
    ],
)
def test_an_option_that_cannot_be_used_fails_its_own_request_alone(server, options, field):
    def ask(number):
        body = {"inputs": [{"text": "他跑的很快。"}], "options": {} if number % 3 else options}
        return server.post("/v1/correct", json=body)

    with ThreadPoolExecutor(15) as clients:
        replies = list(clients.map(ask, range(30)))
    assert [reply.status_code for reply in replies] == [422, 200, 200] * 10
    assert replies[0].json()["code"] == "invalid_option"
    assert replies[0].json()["field"].startswith(field)
    assert all("他跑得很快" in reply.text for reply in replies if reply.ok)


@pytest.mark.parametrize(("route", "key"), [("/v2/check", ""), ("/v1/correct", ""), ("/v1/correct", KEY)])
def test_stalled_requests_hold_no_place(server, route, key):
    with ExitStack() as stack:
        for _ in range(128):
            stack.enter_context(begin_request(server.port, route, 100, b"language=zh", key))
        assert short(server).status_code == 200
        form = {"language": "zh", "text": "好", "apiKey": KEY}
        assert server.post("/v2/check", data=form, headers={}).status_code == 200
        assert server.metric("zhupi_pending_requests") == 0


def test_a_client_that_leaves_gives_its_place_back(server):
    body = json.dumps({"inputs": [{"text": "好"}]}).encode()
    with frozen(server.replica("correct")):
        with begin_request(server.port, "/v1/correct", len(body), body, KEY):
            until(lambda: server.metric("zhupi_pending_requests") == 1)
        until(lambda: server.metric("zhupi_pending_requests") == 0)
    assert short(server).status_code == 200


@pytest.mark.parametrize(
    ("headers", "status", "has_cors"),
    [
        ({"Origin": "https://other.example"}, 403, False),
        ({"Origin": "null"}, 403, False),
        ({"Origin": ORIGIN}, 200, True),
        ({"Origin": "app://obsidian.md"}, 200, True),
        # The key protects this server, so a proxy may pass on any name.
        ({"Host": "zhupi.example", "Origin": "https://zhupi.example"}, 200, False),
    ],
    ids=str,
)
def test_another_sites_page_is_refused_even_with_the_key(server, headers, status, has_cors):
    reply = server.post("/v1/correct", json={"inputs": []}, headers=server.headers | headers)
    assert reply.status_code == status
    assert reply.headers.get("access-control-allow-origin") == (headers["Origin"] if has_cors else None)


def test_only_an_allowed_origin_passes_the_preflight(server):
    asking = {"Access-Control-Request-Method": "POST", "Access-Control-Request-Headers": "x-requested-with"}
    replies = [
        requests.options(server.url + "/v1/correct", headers=asking | {"Origin": origin}, timeout=60)
        for origin in (ORIGIN, "https://other.example")
    ]
    assert [reply.status_code for reply in replies] == [200, 403]


@pytest.fixture
def small_port():
    """The real middleware and HTTP server, around routes of the test's own, with 4,000 bytes for bodies."""
    settings = ServerSettings.for_tasks()(max_body_bytes=100, max_pending_requests=2)
    app, admission = FastAPI(), Admission(settings, None, Metrics(), "127.0.0.1")
    app.add_middleware(admission.around)
    admission.guard("/upload", 1000, "max_upload_bytes")

    @app.post("/upload")
    async def upload(request: Request):
        return len(await request.body())

    @app.post("/v1/correct")
    async def fail(request: Request):
        await asyncio.to_thread(float, await request.body())

    with open_port("127.0.0.1", 0) as opened, listening(app, opened):
        yield opened.getsockname()[1]


def post(port, route, body):
    return requests.post(f"http://127.0.0.1:{port}{route}", body, timeout=60)


def test_a_route_has_its_own_body_limit(small_port):
    assert post(small_port, "/upload", "a" * 1000).json() == 1000
    refused = post(small_port, "/upload", "a" * 1001).json()
    assert refused["limit"] == 1000 and "max_upload_bytes" in refused["detail"]
    assert post(small_port, "/v1/correct", "a" * 101).json()["limit"] == 100


@pytest.mark.parametrize(("stalled", "size"), [(5, 999), (9, 0)])
def test_when_room_runs_out_the_longest_silent_body_is_given_up(small_port, monkeypatch, stalled, size):
    monkeypatch.setattr("zhupi.serve.bodies.MAX_ARRIVING", 8)
    with ExitStack() as stack:
        first, *_, last = [
            stack.enter_context(begin_request(small_port, "/upload", 1000, b"a" * size))
            for _ in range(stalled)
        ]
        first.settimeout(30)
        assert first.recv(100).startswith(b"HTTP/1.1 408")
        assert post(small_port, "/upload", "a" * 1000).json() == 1000
        last.sendall(b"a" * (1000 - size))
        assert last.recv(100).startswith(b"HTTP/1.1 200")


def test_the_cause_of_a_500_is_on_standard_error_without_the_text(small_port, capsys):
    with display.messages():
        reply = post(small_port, "/v1/correct", SECRET)
    logged = capsys.readouterr().err
    assert (reply.status_code, reply.json()["code"]) == (500, "internal_error")
    assert "ValueError" in logged and "in fail" in logged and SECRET not in logged + reply.text
