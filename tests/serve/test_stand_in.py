"""The starter corrector answers before Ray has started, and a replica then takes over."""

from itertools import count

import pytest
import requests

from tests.serve.conftest import Server, frozen
from zhupi.serve.settings import ServerSettings
from zhupi.serve.stand_in import stand_ins

ROW = {"text": "他跑的很快。"}


def test_no_request_fails_or_differs_while_ray_starts(tmp_path):
    server = Server(tmp_path, "--tasks=correct", "--device=cpu")
    try:
        server.wait_for("Starting Ray")
        first = server.results("correct", ROW)
        assert first[0]["corrected"] == "他跑得很快。"
        for number in count():
            is_deployed = "Ready at" in server.log
            assert server.results("correct", ROW, protect=[str(number)]) == first
            if is_deployed:
                break
        with frozen(server.replica("correct")), pytest.raises(requests.Timeout):
            server.post("/v1/correct", json={"inputs": [ROW]}, timeout=1)
    finally:
        assert server.stop() == 0


@pytest.mark.parametrize(
    "given", [{"correct": {"model": "runs/mine"}}, {"correct": {"device": "cuda"}}, {"tasks": ["choose"]}]
)
def test_other_models_are_loaded_only_by_their_replicas(given):
    assert stand_ins(ServerSettings.for_tasks()(**given)) == {}
