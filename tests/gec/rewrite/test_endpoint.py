"""`--endpoint`, against a server that throttles and fails."""

import json
import math
import threading
import time
from collections import Counter
from pathlib import Path

import pytest

from tests.endpoint import completion, endpoint, failure
from zhupi import Corrector
from zhupi.gec.corrector import EndpointStage

KEY = "sk-secret-0123456789"


def mend(text):
    return text.replace("的", "得")


def write_rows(count):
    rows = [f"第{number}个人跑的很快。" for number in range(count)]
    Path("in.txt").write_text("\n".join(rows), encoding="utf-8")
    return rows


def records(path="out.jsonl"):
    return [json.loads(line) for line in Path(path).read_bytes().splitlines()]


def test_throttling_is_waited_out_within_the_concurrency_and_tokens_are_counted(zhupi):
    attempts = Counter()
    waiting = []
    most = []
    lock = threading.Lock()

    def reply(text):
        with lock:
            attempts[text] += 1
            waiting.append(text)
            most.append(len(waiting))
        time.sleep(0.03)
        waiting.remove(text)
        return {1: failure(429), 2: failure(503)}.get(attempts[text], mend(text))

    rows = write_rows(12)
    with endpoint(reply) as server:
        outcome = zhupi("correct", "in.txt", *server.flags, "--concurrency", 3)
    assert (outcome.code, outcome.out.splitlines()) == (0, list(map(mend, rows)))
    assert max(most) == 3
    assert "120 tokens in, 36 tokens out" in outcome.err


def test_a_server_that_stays_down_stops_the_run_which_then_goes_on(zhupi, refused, monkeypatch):
    monkeypatch.setenv("ZHUPI_ENDPOINT_KEY", KEY)
    monkeypatch.setattr(EndpointStage, "shard_characters", 50)
    rows = write_rows(20)
    with endpoint(lambda text: failure(503, f"bad {KEY}") if "15" in text else mend(text)) as server:
        command = "correct", "in.txt", "-o", "out.jsonl", *server.flags
        message = refused(*command, code=1)
        assert "run the same command again" in message and KEY not in message
        assert server.requests[0]["headers"]["authorization"] == f"Bearer {KEY}"
        assert not Path("out.jsonl").exists()
        stored = [file.read_bytes() for file in Path().rglob("*") if file.is_file()]
        server.requests.clear()
        server.reply = mend
        assert zhupi(*command, "--concurrency", 1).code == 0
    assert 5 <= len(server.requests) <= 10
    assert [record["corrected"] for record in records()] == list(map(mend, rows))
    assert Path("_out.jsonl.manifest.json").exists()
    stored += [file.read_bytes() for file in Path().rglob("*") if file.is_file()]
    assert not any(KEY.encode() in content for content in stored)


def test_a_row_without_a_correction_keeps_its_text_and_the_others_are_done(zhupi):
    rows = write_rows(6)
    replies = [
        completion("第0个人跑得", "length"),
        completion(None, refusal="No."),
        completion(None, "content_filter"),
        completion(None),
        failure(400, "sensitive content"),
    ]
    with endpoint(lambda text: dict(zip(rows, replies, strict=False)).get(text, mend(text))) as server:
        assert zhupi("correct", "in.txt", "-o", "out.jsonl", *server.flags).code == 3
    assert [record["corrected"] for record in records()] == [*rows[:5], mend(rows[5])]
    for record, reason in zip(
        records(), ["cut off", "refused", "refused", "empty", "sensitive"], strict=False
    ):
        assert reason in record["error"]


@pytest.mark.parametrize(
    ("reply", "remedy"),
    [
        (failure(401), "ZHUPI_ENDPOINT_KEY"),
        (failure(404), "--model"),
        (failure(400, "logprobs is not supported"), "--endpoint-options"),
        (failure(429), "--concurrency"),
        (failure(307), "the address"),
        ((200, "<html>"), "chat completion"),
        ((200, {"choices": []}), "chat completion"),
    ],
)
def test_a_server_that_takes_no_request_is_one_line(refused, reply, remedy):
    with endpoint(lambda text: reply) as server:
        assert remedy in refused("correct", "--text", "他跑的很快。", *server.flags, code=1)
    assert {request["path"] for request in server.requests} == {"/v1/chat/completions"}


def test_wrong_settings_are_refused_without_quoting_a_secret(refused, monkeypatch):
    with endpoint(mend) as server:
        command = "correct", "--text", "你好"
        assert "needs --model" in refused(*command, "--endpoint", server.url)
        assert "JSON object" in refused(*command, *server.flags, "--endpoint-options", "{a}")
        for url in (f"{server.url}?key={KEY}", server.url.replace("//", f"//me:{KEY}@"), server.url[7:]):
            message = refused(*command, "--endpoint", url, "--model", "m")
            assert "give an address" in message and KEY not in message
        monkeypatch.setenv("ZHUPI_ENDPOINT_KEY", f"{KEY}\n密")
        assert KEY not in refused(*command, *server.flags)
    assert not server.requests


def test_the_request_has_the_users_prompt_and_options_and_no_other_key(zhupi, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    monkeypatch.setenv("OPENAI_ORG_ID", KEY)
    Path("prompt.txt").write_bytes('请改正 {"a": 1}\r\n{text}\r\n'.encode("utf-8-sig"))
    options = "--prompt", "prompt.txt", "--endpoint-options", '{"logprobs": null, "top_k": 1}'
    with endpoint(lambda text: mend(text.splitlines()[1])) as server:
        assert zhupi("correct", "--text", "他跑的很快。", *server.flags, *options).out == "他跑得很快。\n"
    (request,) = server.requests
    assert request["messages"] == [{"role": "user", "content": '请改正 {"a": 1}\n他跑的很快。'}]
    assert (request["model"], request["top_k"], request["temperature"]) == ("org/large:q4", 1, 0)
    assert "logprobs" not in request and KEY not in str(request)


def test_confidence_comes_from_the_servers_tokens_even_within_a_character():
    first, second = "得".encode()[:2], "得".encode()[2:]
    pieces = [
        ("想".encode(), 0.1),
        ("他跑".encode(), 0.2),
        (first, 0.9),
        (second, 0.8),
        ("很快。".encode(), 0.3),
    ]
    tokens = [{"token": "", "bytes": list(piece), "logprob": math.log(chance)} for piece, chance in pieces]
    with endpoint(lambda text: completion("他跑得很快。", logprobs={"content": tokens})) as server:
        corrector = Corrector.load("large", endpoint=server.url)
        assert [edit.confidence for edit in corrector.correct("他跑的很快。").edits] == [0.8]


def test_a_pipeline_takes_the_models_name_for_one_on_the_server(zhupi):
    rows = write_rows(2)
    with endpoint(mend) as server:
        step = {"kind": "gec.correct", "inputs": ["in.txt"], "output": "out.txt"}
        steps = {"fix": step | {"endpoint": server.url, "model": "large:q4"}}
        Path("pipeline.yaml").write_text(json.dumps({"version": 1, "steps": steps}))
        assert zhupi("run", "pipeline.yaml").code == 0
    assert Path("out.txt").read_text(encoding="utf-8").splitlines() == list(map(mend, rows))


def test_explain_takes_an_endpoint(zhupi):
    answers = iter(["<think>Hm.</think>In between: It began to snow. Then more.", "I cannot help with that."])

    def reply(question):
        if "Tom" in question:
            return next(answers)
        return completion("Mary forgot the", "length")

    Path("in.tsv").write_text("obs1\tobs2\nTom went out.\tTom was cold.\nMary baked.\tIt was smoky.\n")
    with endpoint(reply) as server:
        only_generating = "--no-rank", "--no-filter", "--beams", 2
        outcome = zhupi("explain", "in.tsv", "-o", "out.jsonl", *only_generating, *server.flags)
    explained, cut = records()
    assert [candidate["text"] for candidate in explained["candidates"]] == ["It began to snow."]
    assert (outcome.code, cut["hypothesis"], cut["error"]) == (3, "", "the model's answer was cut off")
    assert "40 tokens in" in outcome.err
