"""What editors send. LibreOffice and Java's client run for real; the other requests follow their sources."""

import json
import shutil
import subprocess
from pathlib import Path
from urllib.parse import urlencode

import pytest

from tests.serve.conftest import KEY

TEXT = "😀他跑的很快。"
MARKED_UP = {"annotation": [{"markup": "\\item ", "interpretAs": "\n"}, {"text": TEXT}]}
ACCOUNT = {"username": "me", "apiKey": KEY}
SYSTEM_PYTHON = "/usr/bin/python3"
"""Distributions install LibreOffice's `uno` module for this one."""


def marks(reply):
    return [[m["offset"], m["length"], m["replacements"][0]["value"]] for m in reply["matches"]]


def output_of(*command, sent=None):
    done = subprocess.run(command, input=sent, capture_output=True, encoding="utf-8", timeout=300)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.mark.skipif(not shutil.which("javac"), reason="needs a JDK on PATH")
def test_javas_client_which_asks_for_an_upgrade_as_in_ltex(server):
    form = urlencode({"language": "zh-CN", "data": json.dumps(MARKED_UP), **ACCOUNT})
    replies = output_of(
        "java", Path(__file__).with_name("CheckWithJava.java"), f"{server.url}/v2/check", sent=form
    )
    assert [marks(json.loads(reply)) for reply in replies.splitlines()] == [[[10, 1, "得"]]] * 2


@pytest.mark.skipif(not (shutil.which("soffice") and Path(SYSTEM_PYTHON).exists()), reason="needs soffice")
def test_libreoffice_writer(server, tmp_path):
    if subprocess.run([SYSTEM_PYTHON, "-c", "import uno"], capture_output=True).returncode:
        pytest.skip("needs python3-uno")
    script = Path(__file__).with_name("check_with_libreoffice.py")
    found = output_of(SYSTEM_PYTHON, script, tmp_path, f"{server.url}/v2", KEY, "看 a%20b&c。" + TEXT)
    assert json.loads(found)[-1] == [14, 1, "得"]


def test_the_browser_add_on_gets_each_match_once(server):
    origin = "moz-extension://0b7e"
    form = {"data": json.dumps({"text": TEXT}), "language": "auto", "username": "me", "password": KEY}
    form |= {"disabledRules": "WHITESPACE_RULE", "noopLanguages": "en", "enableHiddenRules": "true"}
    whole, part, wrong = (
        server.post("/v2/check?c=1&v=8", data=form | {"mode": mode}, headers={"Origin": origin})
        for mode in ("textLevelOnly", "allButTextLevelOnly", "some")
    )
    assert (marks(whole.json()), marks(part.json()), wrong.status_code) == ([], [[4, 1, "得"]], 400)
    assert whole.json()["language"]["detectedLanguage"]["code"] == "zh-CN"
    assert part.headers["Access-Control-Allow-Origin"] == origin


def test_obsidian_may_read_the_languages_and_the_matches(server):
    headers = {"Origin": "app://obsidian.md", "Sec-Fetch-Site": "cross-site"}
    form = {"data": json.dumps(MARKED_UP), "language": "auto", "enabledOnly": "false", "level": "default"}
    replies = (
        server.get("/v2/languages", headers=headers),
        server.post("/v2/check", data=form | ACCOUNT, headers=headers),
    )
    assert [reply.headers["Access-Control-Allow-Origin"] for reply in replies] == [headers["Origin"]] * 2
    assert marks(replies[1].json()) == [[10, 1, "得"]]


def test_an_editor_without_the_key_is_told_about_the_user_name(server):
    reply = server.post("/v2/check", data={"language": "zh", "text": f"&apiKey={KEY}"}, headers={})
    assert reply.status_code == 401 and "user name" in reply.json()["detail"]


def test_the_personal_dictionary_is_empty_and_stays_so(server):
    word = ACCOUNT | {"word": "朱批"}
    assert server.post("/v2/words/add", params=word, headers={}).json() == {"added": False}
    assert server.post("/v2/words/delete", params=word, headers={}).json() == {"deleted": False}
    assert server.get("/v2/words", params=ACCOUNT, headers={}).json() == {"words": []}
    assert server.get("/v2/maxtextlength").text == "200000"
