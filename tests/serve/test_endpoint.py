"""The server, with its corrector behind another server."""

import pytest

from tests.endpoint import endpoint, failure
from tests.serve.conftest import Server


@pytest.mark.slow
def test_an_endpoints_answers_refusals_and_failures_reach_the_client(tmp_path):
    with endpoint(lambda text: "抱歉。" if "秘密" in text else text.replace("的", "得")) as remote:
        settings = f"--set=correct.endpoint={remote.url}", "--set=correct.model=org/large:q4"
        server = Server(tmp_path, "--tasks", "correct", *settings, ZHUPI_ENDPOINT_KEY="sk-secret")
        try:
            server.wait_until_ready()
            mended, refused = server.results("correct", {"text": "他跑的很快。"}, {"text": "这是秘密。"})
            remote.reply = lambda text: failure(503)
            down = server.post("/v1/correct", json={"inputs": [{"text": "春天来了。"}]})
        finally:
            server.stop()
    assert (mended["corrected"], refused["corrected"]) == ("他跑得很快。", "这是秘密。")
    assert "refusal" in refused["error"]
    assert down.status_code == 503 and "the server failed" in down.text
    assert remote.requests[0]["headers"]["authorization"] == "Bearer sk-secret"
    assert "sk-secret" not in server.log
