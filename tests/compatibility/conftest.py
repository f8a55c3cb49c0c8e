import pytest
from huggingface_hub import constants as hub_constants

from tests.compatibility.surroundings import STORED, publish
from zhupi.gec.model import runtime


@pytest.fixture(scope="session")
def tiny_hub(tmp_path_factory):
    cache = tmp_path_factory.mktemp("hub")
    for model in (STORED / "models").iterdir():
        publish(model, cache)
    return str(cache)


@pytest.fixture
def offline(tiny_hub, monkeypatch):
    """The tiny models are all that the hub has."""
    # Not through the environment, which the hub's client reads only when it is imported.
    monkeypatch.setattr(hub_constants, "HF_HUB_CACHE", tiny_hub)
    monkeypatch.setattr(hub_constants, "HF_HUB_OFFLINE", True)


@pytest.fixture(autouse=True)
def _in_fp32(monkeypatch):
    """Earlier releases did not round to int8 by default, which changes a confidence's last digits."""
    monkeypatch.setitem(runtime._EXPORTS, "auto", (False,))


@pytest.fixture
def run(zhupi):
    def in_process(*arguments, code=0):
        outcome = zhupi(*arguments, "--engine", "local")
        assert outcome.code == code, outcome.err
        return outcome.err

    return in_process
