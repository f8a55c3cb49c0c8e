"""A model hub on this machine."""

import hashlib
import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from huggingface_hub import constants

from tests.compatibility.surroundings import STORED

MAIN = "f" * 40
STAND_IN = {"config.json": b"{}", "tokenizer.json": b"{ }", "model.safetensors": b"weights"}


class Mirror(BaseHTTPRequestHandler):
    """A model hub. `tiny/NAME` is a real tiny model, and any other name has three files of a few bytes."""

    def do_GET(self):
        path = self.path.partition("?")[0]
        name, route, revision, file = re.fullmatch(
            r"(?:/api/models)?/([^/]+/[^/]+)(?:/(\w+)/(\w+))?/?(.*)", path
        ).groups()
        files = self.server.files.get(name, STAND_IN)
        if name.startswith("tiny/"):
            files = {f.name: f.read_bytes() for f in (STORED / "models" / name[5:]).iterdir()}
        status, revision = 200, MAIN if revision in (None, "main") else revision
        if revision in self.server.refused or route == "xet":
            status, body = 404, b""
        elif route == "resolve":
            self.server.asked.add((name, revision))
            status, body = (403, b"") if file in self.server.refused else (200, files[file])
        elif route == "tree":
            listed = [{"type": "file", "path": k, "size": len(v), "oid": digest(v)} for k, v in files.items()]
            body = json.dumps(listed).encode()
        else:
            body = json.dumps({"id": name, "sha": revision}).encode()
        self.send_response(status)
        for header in {"ETag": digest(body), "X-Repo-Commit": revision, "Content-Length": len(body)}.items():
            self.send_header(*header)
        if file.endswith(".safetensors") and self.server.has_xet:
            self.send_header("X-Xet-Hash", "a" * 64)
            self.send_header("X-Xet-Refresh-Route", f"{constants.ENDPOINT}/{name}/xet/main/token")
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body)

    do_HEAD = do_GET

    def log_message(self, *arguments):
        pass


def digest(content):
    return hashlib.sha1(content).hexdigest()


@pytest.fixture
def mirror(monkeypatch, tmp_path):
    with ThreadingHTTPServer(("127.0.0.1", 0), Mirror) as server:
        server.files, server.asked, server.refused = {}, set(), set()
        server.has_xet = False
        endpoint = f"http://127.0.0.1:{server.server_port}"
        template = constants.HUGGINGFACE_CO_URL_TEMPLATE.replace(constants.ENDPOINT, endpoint)
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setattr(constants, "ENDPOINT", endpoint)
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()
