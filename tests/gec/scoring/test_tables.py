import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from zhupi.gec.scoring.tables import SHA256, find_tables


@pytest.fixture
def server(monkeypatch, tmp_path):
    """Serves `files` on loopback, and records what is asked for."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            self.send_response(200 if self.path[1:] in files else 404)
            self.end_headers()
            self.wfile.write(files.get(self.path[1:], b""))

    files, asked = {}, []
    with HTTPServer(("127.0.0.1", 0), Handler) as http:
        monkeypatch.setenv("ZHUPI_TABLES_URL", f"http://127.0.0.1:{http.server_port}")
        monkeypatch.setenv("ZHUPI_CACHE", str(tmp_path))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        threading.Thread(target=http.serve_forever, daemon=True).start()
        yield files, asked
        http.shutdown()


def test_the_tables_are_downloaded_once_and_again_if_damaged(server, data):
    files, asked = server
    files.update({name: (data / "gec/cherrant" / name).read_bytes() for name in SHA256})
    tables = find_tables()
    assert tables == find_tables() and (tables.name, len(asked)) == ("official", 2)
    (tables.folder / "cilin.txt").write_bytes(b"cut")
    assert find_tables() == tables and asked[2:] == ["/cilin.txt"]


@pytest.mark.parametrize(("served", "reason"), [({"cilin.txt": b"other"}, "wrong SHA-256"), ({}, "404")])
def test_a_bad_download_is_not_kept(server, tmp_path, caplog, served, reason):
    server[0].update(served)
    assert find_tables().name == "none"
    assert reason in caplog.text and not list(tmp_path.rglob("*.txt"))


def test_other_tables_show_in_the_signature(tmp_path):
    for name in SHA256:
        (tmp_path / name).write_text("a b")
    assert find_tables(tmp_path).name.startswith("custom-")
