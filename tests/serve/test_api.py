import json
import socket
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import language_tool_python
import pytest
import schemathesis
from hypothesis import HealthCheck, given, settings
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import response_schema_conformance, status_code_conformance

from tests.serve.conftest import KEY
from tests.tiny import CASES, PAIRS
from tests.tiny_cogen import STORIES

FIELDS = ("obs1", "obs2", "hyp1", "hyp2")


def approximately(value):
    if isinstance(value, dict):
        return {name: approximately(inner) for name, inner in value.items()}
    if isinstance(value, list):
        return list(map(approximately, value))
    return pytest.approx(value, abs=1e-3) if isinstance(value, float) else value


@pytest.mark.parametrize(
    ("task", "options", "flags"),
    [
        ("correct", {}, []),
        ("correct", {"rounds": 1, "min_confidence": 0.5}, ["--rounds", 1, "--min-confidence", 0.5]),
        (
            "correct",
            {"spelling_only": True, "any_language": True, "replace": {"很快": "飞快"}},
            ["--spelling-only", "--any-language", "--replace", "replace.tsv"],
        ),
        (
            "correct",
            {"textbook_rules": True, "keep_half_width": True},
            ["--textbook-rules", "--keep-half-width"],
        ),
        ("complexity", {"variety": "cantonese"}, ["--variety", "cantonese"]),
        ("explain", {}, []),
        (
            "explain",
            {"facts": False, "filter": False, "beams": 3},
            ["--no-facts", "--no-filter", "--beams", 3],
        ),
        ("explain", {"selection": False}, ["--no-selection"]),
        ("choose", {}, []),
    ],
)
def test_results_equal_the_commands(server, zhupi, tiny_model, rated, cogen, task, options, flags):
    texts = [*(case["text"] for case in CASES), "", "他跑的很快。" * 400, "好" * 200_001]
    stories = [dict(zip(FIELDS, story, strict=True)) for story in [*STORIES, ("", "你好", "a", "b")]]
    records, model = {
        "correct": ([{"text": text, "id": "007", "error": None} for text in texts], ["--model", tiny_model]),
        "complexity": (
            [{"text": text} for text in texts] + [{"sentence": "朋友好", "word": w} for w in "好坏"],
            ["--model", rated / "model"],
        ),
        "explain": (stories, cogen.flags),
        "choose": (stories, ["--model", cogen.chooser]),
    }[task]
    Path("in.jsonl").write_text("\n".join(map(json.dumps, records)))
    Path("replace.tsv").write_text("很快\t飞快\n", encoding="utf-8")
    outcome = zhupi(task, "in.jsonl", *model, *flags, "--output-format", "jsonl", "--engine", "local")
    expected = [json.loads(line) for line in outcome.out.splitlines()]
    assert outcome.code == 3 and server.results(task, *records, **options) == approximately(expected)


def test_requests_with_different_options_share_a_batch_and_keep_apart(server):
    def ask(number):
        options = [{}, {"protect": ["跑的"]}, {"keep_bias": 1}][number % 3]
        return server.results("correct", {"text": "他跑的很快。"}, **options)[0]["corrected"]

    def in_company():
        name = 'zhupi_batch_rows_bucket{deployment="correct",le="%s"}'
        return server.metric(name % "+Inf") - server.metric(name % "1.0")

    before = in_company()
    with ThreadPoolExecutor(15) as clients:
        assert list(clients.map(ask, range(90))) == ["他跑得很快。", "他跑的很快。", "他跑的很快。"] * 30
    assert in_company() > before


def test_half_an_emoji_fails_its_own_row_alone(server):
    broken, sound = server.results("correct", {"text": "好\ud83d"}, {"text": PAIRS[0][0]})
    assert "invalid bytes" in broken["error"] and sound["corrected"] == PAIRS[0][1]


@pytest.mark.parametrize(
    ("task", "field"), [("correct", "text"), ("complexity", "text"), ("explain", "obs2"), ("choose", "hyp2")]
)
def test_a_value_of_the_wrong_type_fails_its_own_row_alone(server, task, field):
    good = {"text": PAIRS[0][0]} if field == "text" else dict(zip(FIELDS, STORIES[0], strict=True))
    wrong = [good | {field: value} for value in (None, 7, 1.5, True, ["好"], {"a": 1})]
    lacking = {name: value for name, value in good.items() if name != field}
    inputs = [good, *wrong, lacking, None, "好", [good], good]
    notes = {"notes": ["en"]} if task == "correct" else {}
    reply = server.post(f"/v1/{task}", json={"inputs": inputs, **notes}).json()
    first, *rejected, last = reply["results"]
    assert first["error"] is None and last == approximately(first | {"row": 11})
    assert all(row["error"] for row in rejected)
    assert reply["rejections"][:7] == [
        {"row": row, "code": "invalid_field", "field": field} for row in range(1, 8)
    ]
    assert server.results(task, wrong[0])[0]["error"].endswith(f"{field} is missing")


def test_a_wrong_target_or_further_hypothesis_fails_its_own_row_alone(server):
    targets = [{"word": 7}, {"word": "好", "start": [1]}, {"word": "好", "index": {}}, {"word": "好"}]
    rated = server.results("complexity", *({"text": "你好"} | target for target in targets))
    story = dict(zip(FIELDS, STORIES[0], strict=True))
    chosen = server.results("choose", story | {"hyp3": 7}, story)
    assert [bool(row["error"]) for row in [*rated, *chosen]] == [True, True, True, False, True, False]


def test_a_record_says_that_it_was_skipped(server):
    texts = ["佢哋喺度食緊飯。", "これは日本語の文です。", PAIRS[0][0], f"{PAIRS[0][0]}佢哋喺度食緊飯。"]
    results = server.results("correct", *({"text": text} for text in texts))
    assert [row["skipped"] for row in results] == ["Cantonese", "Japanese", None, "Cantonese"]
    assert (
        "skipped" in server.get("/openapi.json").json()["components"]["schemas"]["CorrectResult"]["required"]
    )


@pytest.mark.parametrize(
    ("task", "body", "field"),
    [
        ("correct", "{", "body"),
        ("correct", "[]", "body"),
        ("correct", '{"inputs": [{"text": "好", "a": ' + "[" * 64 + "]" * 64 + "}]}", "body"),
        ("correct", "[" * 100_000, "body"),
        ("correct", "{}", "inputs"),
        ("correct", '{"inputs": [{"txet": "好"}, {"txet": "好"}]}', "inputs.0.text"),
        ("correct", '{"inputs": ["好"]}', "inputs.0"),
        ("correct", '{"inputs": [{"text": null}], "options": {"rounds": 9}}', "options.rounds"),
        ("correct", '{"inputs": [], "options": {"rounds": 9}}', "options.rounds"),
        ("correct", '{"inputs": [], "options": {"keep_bias": NaN}}', "options.keep_bias"),
        ("correct", '{"inputs": [], "options": {"model": "/etc"}}', "options.model"),
        ("complexity", '{"inputs": [{"word": "好"}]}', "inputs.0"),
        ("explain", '{"inputs": [{"obs1": "Hi."}]}', "inputs.0.obs2"),
        ("choose", '{"inputs": [], "options": {"facts": true}}', "options.facts"),
    ],
    ids=lambda value: value[:30],
)
def test_invalid_input_names_its_field(server, task, body, field):
    reply = server.post(f"/v1/{task}", data=body.encode())
    assert (reply.status_code, reply.json()["field"]) == (422, field)


def test_limits(server):
    too_many = server.post("/v1/correct", json={"inputs": [{"text": ""}] * 257})
    assert too_many.status_code == 413 and "256" in too_many.text
    assert len(server.results("correct", *[{"text": ""}] * 256)) == 256
    chunk = b"10000\r\n" + b" " * 0x10000 + b"\r\n"
    # Neither body ever ends, so only a refusal while reading can answer.
    for framing, sent in ((b"Transfer-Encoding: chunked", chunk * 33), (b"Content-Length: 2097153", b"")):
        with socket.create_connection(("127.0.0.1", server.port), timeout=30) as connection:
            head = b"POST /v1/correct HTTP/1.1\r\nHost: x\r\nX-API-Key: %s\r\n%s\r\n\r\n" % (
                KEY.encode(),
                framing,
            )
            connection.sendall(head + sent)
            assert connection.recv(100).startswith(b"HTTP/1.1 413")


def test_the_key_guards_the_work_and_not_the_page(server):
    form = {"language": "zh", "text": "好"}
    for headers in ({}, {"Authorization": "Bearer open"}, {"X-API-Key": "é"}):
        assert server.post("/v1/correct", json={"inputs": []}, headers=headers).status_code == 401
        assert server.post("/v2/check", data=form | {"apiKey": "x"}, headers=headers).status_code == 401
        assert server.get("/metrics", headers=headers).status_code == 401
    assert server.post("/v2/check", data=form | {"apiKey": KEY}, headers={}).status_code == 200
    for route in ("/", "/healthz", "/-/healthz", "/readyz", "/openapi.json", "/v2/languages"):
        assert server.get(route, headers={}).status_code == 200


@pytest.mark.parametrize(
    ("route", "body", "status", "expected"),
    [
        ("/v1/correct", "{", 422, {"code": "invalid_json", "field": "body"}),
        ("/v1/correct", "[" * 100_000, 422, {"code": "too_deep", "field": "body", "limit": 64}),
        ("/v1/correct", '{"inputs": [{}]}', 422, {"code": "invalid_field", "field": "inputs.0.text"}),
        ("/v1/correct", json.dumps({"inputs": [0] * 257}), 413, {"code": "too_many_inputs", "limit": 256}),
        ("/v1/correct", " " * (2**21 + 1), 413, {"code": "body_too_large", "limit": 2**21}),
        ("/v2/check", "language=de&text=a", 400, {"code": "invalid_form"}),
        (
            "/v2/check",
            "language=zh&text=" + "a" * 200_001,
            413,
            {"code": "text_too_long", "field": "text", "limit": 200_000},
        ),
        ("/v1/translate", "", 404, {"code": "not_found"}),
        ("/healthz", "", 405, {"code": "wrong_method"}),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_refusal_has_a_code_and_its_limit(server, route, body, status, expected):
    reply = server.post(route, data=body)
    fields = reply.json()
    assert fields.pop("detail") and (reply.status_code, fields) == (status, expected)


def test_a_rejected_row_has_a_code(server):
    def rejections(task, inputs):
        return server.post(f"/v1/{task}", json={"inputs": inputs}).json().get("rejections")

    stories = [{"obs1": "Tom slipped.", "obs2": obs2} for obs2 in ("a" * 1001, " ", "他笑了。", "Hi \ud83d")]
    assert rejections("explain", stories) == [
        {"row": 0, "code": "text_too_long", "field": "obs2", "limit": 1000},
        {"row": 1, "code": "empty", "field": "obs2"},
        {"row": 2, "code": "not_english", "field": "obs2"},
        {"row": 3, "code": "invalid_unicode"},
    ]
    assert rejections("complexity", [{"text": "好"}, {"text": "好", "word": "坏"}]) == [
        {"row": 1, "code": "rejected"}
    ]
    assert rejections("correct", [{"text": "好"}]) is None


def test_languagetools_own_client(server):
    class WithKey(language_tool_python.LanguageTool):
        def _create_params(self, text):
            return super()._create_params(text) | {"apiKey": KEY}

    text = "😀👨‍👩‍👧 𠮷\n他跑的很快。请你把门关。"
    with WithKey("zh-CN", remote_server=server.url) as tool:
        matches = tool.check(text)
        assert [text[match.offset : match.offset + match.error_length] for match in matches][-2:] == [
            "的",
            "关",
        ]
        assert tool.correct(text) == server.results("correct", {"text": text})[0]["corrected"]
    assert server.post("/v2/check", data={"language": "de", "text": "a"}).status_code == 400


def test_edits_are_explained_on_request_and_editors_get_the_textbook_rules(server):
    reply = server.post("/v1/correct", json={"inputs": [{"text": "他跑的很快。"}], "notes": ["en"]})
    (result,) = reply.json()["results"]
    assert [edit["category"] for edit in result["edits"]] == ["de"]
    assert result["notes"]["en"][0]["explanation"].startswith("得 follows a verb")
    form = {"language": "zh", "text": "虽然很累，所以我去了。"}
    for disabled in ("", "ZHUPI_TEXTBOOK"):
        matches = server.post("/v2/check", data=form | {"disabledRules": disabled}).json()["matches"]
        assert any(match["rule"]["id"] == "ZHUPI_TEXTBOOK_ALTHOUGH" for match in matches) == (not disabled)


def test_schemathesis_finds_no_server_error(server):
    modes = list(schemathesis.GenerationMode)
    operations = [
        found.ok()
        for found in schemathesis.openapi.from_url(server.url + "/openapi.json").get_all_operations()
    ]
    assert len(operations) == 10
    checks = [not_a_server_error, status_code_conformance, response_schema_conformance]
    for operation in operations:
        for mode in modes if operation.method == "post" else modes[:1]:

            @settings(max_examples=25, suppress_health_check=list(HealthCheck))
            @given(operation.as_strategy(generation_mode=mode))
            def call(case):
                case.call_and_validate(headers={"X-API-Key": KEY}, checks=checks)

            call()
