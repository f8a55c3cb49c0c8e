"""A model behind a server, on Ray Data."""

import threading
from pathlib import Path

import pytest

from tests.endpoint import endpoint


@pytest.mark.slow
def test_ray_keeps_to_the_concurrency_and_counts_the_tokens(shared_ray, zhupi):
    busy = threading.Lock()

    def reply(text):
        if not busy.acquire(blocking=False):
            return "Two requests came at once."
        threading.Event().wait(0.02)
        busy.release()
        return text.replace("的", "得")

    text = "".join(f"第{number}个人跑的很快。\n" for number in range(20))
    Path("in.txt").write_text(text, encoding="utf-8")
    with endpoint(reply) as server:
        outcome = zhupi("correct", "in.txt", "--engine", "ray", "--concurrency", 1, *server.flags)
    assert (outcome.code, outcome.out) == (0, text.replace("的", "得"))
    assert "200 tokens in" in outcome.err
