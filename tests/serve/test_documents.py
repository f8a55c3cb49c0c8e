"""/v1/review and /v1/gloss, on the shared server."""

import asyncio
import base64
import glob
import gzip
import io
import json
import re
import tempfile
import zipfile
from pathlib import Path

import pytest
from docx import Document

from tests.serve.conftest import frozen, until
from tests.tiny import ROOT

ESSAY = "他跑的很快。请你把门关。我不知到他的名字。"
EVENTS = {"Accept": "application/x-ndjson"}


def post(server, route, files, headers=None, stream=False, lists=(), **fields):
    parts = [
        ("files", (name, content)) for name, content in (files.items() if isinstance(files, dict) else files)
    ]
    headers = server.headers | (headers or {})
    return server.post(f"/v1/{route}", files=[*parts, *lists], data=fields, headers=headers, stream=stream)


def events(server, route, files, **fields):
    return [json.loads(line) for line in post(server, route, files, EVENTS, **fields).iter_lines()]


def word_file(text, header=None):
    document, stream = Document(), io.BytesIO()
    document.add_paragraph(text)
    if header:
        document.sections[0].header.paragraphs[0].text = header
    document.save(stream)
    return stream.getvalue()


def timeless(content):
    """A file's content, or a DOCX's parts without its times and its random id."""
    if not content.startswith(b"PK"):
        return content
    archive = zipfile.ZipFile(io.BytesIO(content))
    return {
        name: re.sub(rb"\d{4}-\d\d-\d\dT[\d:]+Z|itemID=[^>]+", b"", archive.read(name))
        for name in archive.namelist()
    }


def kept(name):
    """Unlike pathlib's, this glob passes over a folder that is deleted meanwhile."""
    return glob.glob(f"{tempfile.gettempdir()}/zhupi-upload-*/in/*/*/{name}")  # noqa: PTH207


def test_a_review_has_the_files_of_the_command(server, zhupi, tiny_model, rated, tmp_path, monkeypatch):
    files = {
        "一班/王明.docx": word_file(ESSAY, header="二班"),
        "二班/王明.txt": f"<script>alert(1)</script>\r\n{ESSAY}".encode("utf-16"),
        "=1+1.md": f"# 春天\n\n{ESSAY}".encode(),
        "旧.doc": b"",
    }
    monkeypatch.chdir(tmp_path)
    for name, content in (files | {"names.txt": "知到".encode()}).items():
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_bytes(content)
    models = ("--model", tiny_model, "--rater", rated / "model", "--engine", "local")
    assert (
        zhupi("review", *files, "-o", "out", "--language", "en", "--protect", "names.txt", *models).code == 3
    )
    reply = post(server, "review", files, language="en", protect="知到")
    assert (reply.headers["Content-Type"], reply.headers["Zhupi-Failures"]) == ("application/zip", "1")
    archive = zipfile.ZipFile(io.BytesIO(reply.content))
    written = {file.relative_to("out").as_posix(): file for file in Path("out").rglob("*") if file.is_file()}
    assert set(archive.namelist()) == set(written) and len(written) == 12
    for name in set(written) - {".zhupi-review.json"}:
        assert timeless(archive.read(name)) == timeless(written[name].read_bytes()), name
    assert json.loads(archive.read(".zhupi-review.json"))["settings"]["model"] == tiny_model.name
    assert "Only the body was read" in archive.read("summary.html").decode()
    assert not kept("王明.txt") and not re.search("王明|旧", server.log)


@pytest.mark.parametrize("format", ["html", "docx", "csv"])
def test_a_handout_is_that_of_the_command(server, zhupi, tmp_path, format):
    passage, known, output = ROOT / "examples/tea.md", tmp_path / "known.txt", tmp_path / f"out.{format}"
    known.write_text("蜿蜒, wānyán, to wind\n起源\n", encoding="utf-8-sig")
    assert (
        zhupi("gloss", passage, "--level", 4, "--standard", "2021", "--known", known, "-o", output).code == 0
    )
    lists = [("known", (known.name, known.read_bytes()))]
    reply = post(
        server,
        "gloss",
        {"tea.md": passage.read_bytes()},
        lists=lists,
        level=4,
        standard="2021",
        format=format,
    )
    assert timeless(reply.content) == timeless(output.read_bytes())


def test_cantonese_is_glossed_by_the_served_model_and_named_in_a_review(server):
    files, rows = {"a.txt": "佢哋喺度食緊飯。"}, 'zhupi_rows_total{outcome="done",task="complexity"}'
    before = server.metric(rows)
    assert "Cantonese: the class knows" in post(server, "gloss", files, level=3).text
    assert server.metric(rows) == before + 1
    (essay,) = events(server, "review", files)[-1]["result"]["essays"]
    assert [caveat["code"] for caveat in essay["caveats"]] == ["language"]


def test_progress_comes_in_order_and_each_bad_file_has_its_reason(server):
    bad = {
        "kind": ("p.pdf", b"%PDF"),
        "unreadable": ("h.docx", b"PK\x03\x04"),
        "encrypted": ("c.docx", b"\xd0\xcf\x11\xe0"),
        "no_chinese": ("d.txt", b""),
        "too_long": ("e.txt", gzip.compress("好".encode() * 200_001)),
        "encoding": ("f.txt", b"\x89PNG\0\0\0\1"),
        "imported": ("g.docx", (ROOT / "tests/cases/files/altchunk.docx").read_bytes()),
    }
    odd = ["a.txt", "a.txt", "../../up.txt", "C:\\class\\b.txt", "长" * 300 + ".txt"]
    *steps, last = events(server, "review", [*bad.values(), *((name, ESSAY) for name in odd)])
    shares = [step["progress"]["share"] for step in steps]
    assert shares == sorted(shares) and {"step": "correcting", "done": 5, "total": 5, "share": 0.5} in [
        step["progress"] for step in steps
    ]
    result = last["result"]
    assert {one["code"]: one["file"] for one in result["failures"]} == {code: bad[code][0] for code in bad}
    assert [essay["name"] for essay in result["essays"]] == ["a (1)", "a (2)", "up", "b", "长" * 66]
    summary = zipfile.ZipFile(io.BytesIO(base64.b64decode(result["content"]))).read("summary.csv")
    assert "zhupi-upload" not in json.dumps(result) + summary.decode()


@pytest.mark.parametrize(
    ("route", "files", "fields", "status", "code", "field"),
    [
        ("review", [], {"language": "en"}, 422, "invalid_field", "files"),
        ("review", [("a.txt", ESSAY)], {"language": "fr"}, 422, "invalid_field", "language"),
        ("review", [("a.txt", ESSAY)], {"languages": "en"}, 422, "invalid_field", "body"),
        ("review", [("a.txt", ESSAY)], {"encoding": "utf9"}, 422, "invalid_field", "encoding"),
        ("review", [("a.txt", "")] * 201, {}, 413, "too_many_files", None),
        ("review", [("a.txt", "")] * 300, {}, 413, "too_many_files", None),
        ("review", [("a.txt", "好。" * 100_000)] * 6, {}, 413, "too_many_characters", None),
        ("gloss", [("a.txt", ESSAY)], {}, 422, "invalid_field", "level"),
        ("gloss", [("a.txt", ESSAY)], {"level": 7, "standard": "2.0"}, 422, "invalid_field", "level"),
        ("gloss", [("a.txt", "Hello.")], {"level": 1}, 422, "invalid_field", "files"),
    ],
)
def test_a_refusal_names_its_field_or_limit(server, route, files, fields, status, code, field):
    reply = post(server, route, files, **fields)
    assert (reply.status_code, reply.json()["code"], reply.json().get("field")) == (status, code, field)
    assert field or re.search(r"limit of [\d,]+ .*\(max_upload_", reply.json()["detail"])


def test_uploads_need_the_key_and_have_their_own_size_limit(server):
    assert server.post("/v1/gloss", files={"files": ("a.txt", ESSAY)}, headers={}).status_code == 401
    assert post(server, "review", {"a.pdf": bytes(3 << 20)}).headers["Zhupi-Failures"] == "1"
    claimed = server.headers | {"Content-Length": str(51 << 20)}
    assert server.post("/v1/review", headers=claimed).json()["limit"] == 50 << 20
    assert events(server, "gloss", {"a.txt": ESSAY}, level=7, standard="2.0")[-1]["error"]["field"] == "level"
    paths = server.get("/openapi.json").json()["paths"]
    assert all(
        "At most 200 files" in paths[f"/v1/{name}"]["post"]["description"] for name in ("review", "gloss")
    )


def test_others_are_served_during_slow_reviews_and_leaving_ends_them(server):
    with frozen(server.replica("complexity")):
        replies = [post(server, "review", {"abandoned.txt": ESSAY}, EVENTS, stream=True) for _ in range(4)]
        streams = [reply.iter_lines() for reply in replies]
        assert all(any(b'"rating"' in line for line in lines) for lines in streams)
        assert server.results("correct", {"text": "他跑的很快。"})[0]["corrected"] == "他跑得很快。"
        assert post(server, "gloss", {"a.txt": ESSAY}, level=1).status_code == 200
        fifth = post(server, "review", {"a.txt": ESSAY})
        assert (fifth.status_code, fifth.json()["code"], len(kept("abandoned.txt"))) == (503, "overloaded", 4)
        for reply in replies:
            reply.close()
        until(lambda: not kept("abandoned.txt"))
    until(lambda: post(server, "review", {"a.txt": ESSAY}).status_code == 200)


@pytest.mark.parametrize("format", ["html", "docx"])
def test_a_handout_is_not_finished_for_a_client_that_has_left(format):
    from zhupi.progress import Abandoned
    from zhupi.serve.uploads_job import Job
    from zhupi.teaching.finding import named
    from zhupi.teaching.gloss.handouts import prepared, read_passages
    from zhupi.teaching.gloss.make import Glosser, GlossSettings, render

    (passage,) = read_passages(named([ROOT / "examples/tea.md"]), None, 200_000)
    handout = prepared(passage, Glosser(GlossSettings(level=1)))

    async def leave_and_wait():
        job = Job(None)
        job.cancel()
        job.start(lambda job, folder: render([handout], format), lambda: None)
        return [event async for event in job.events()]

    with pytest.raises(Abandoned):
        asyncio.run(leave_and_wait())


@pytest.mark.parametrize("listed", [b"[", b"[]", b'[{"name": "a", "path": "a", "text": "a", "prose": ""}]'])
def test_a_class_that_the_page_did_not_write_is_refused(server, listed):
    reply = post(server, "marking/files", {"class.json": listed}, format="zip")
    assert (reply.status_code, reply.json()["field"]) == (422, "files")


def test_the_names_in_a_class_become_file_names_of_their_own(server):
    essay = {"path": "a.txt", "text": ESSAY, "prose": ESSAY}
    listed = json.dumps([essay | {"name": name} for name in ("../up", "a", "A", "")])
    reply = post(server, "marking/files", {"class.json": listed}, format="zip")
    names = zipfile.ZipFile(io.BytesIO(reply.content)).namelist()
    documents = [name for name in names if name.endswith(".docx")]
    assert len({name.lower() for name in documents}) == 4
    assert all(Path(name).parent == Path("essays") for name in documents)
