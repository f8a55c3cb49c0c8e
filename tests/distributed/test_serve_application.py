"""Both ways of serving: behind Serve's proxy, as with a Serve config, and as `zhupi serve` does."""

import json
import time
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

import pytest
import requests

from tests.distributed.test_toy_task import Echo, EchoOptions, EchoSettings, EchoSpec, EchoStage
from tests.ports import free_port
from tests.serve.conftest import until
from tests.serve.test_clients import begin_request
from zhupi.distributed.ray_internals import PROXY_ON_H11
from zhupi.errors import ModelError
from zhupi.inference.stage import ModelStage
from zhupi.models.batching import TokenBatches
from zhupi.serve.server import serving
from zhupi.serve.settings import ServerSettings


@dataclass(frozen=True)
class SuffixStage(ModelStage):
    """A spare stage, whose model is a file."""

    name, input_type, output_type, batch_size, cost, device = "suffix", Echo, Echo, 8, 1, "cpu"
    file: str

    def load_model(self):
        if not Path(self.file).exists():
            raise ModelError("the suffix is missing")
        return Path(self.file).read_text()

    def over(self, suffix):
        return lambda rows: [Echo(row.echo + suffix) for row in rows]


@dataclass(frozen=True)
class Long:
    text: str


@dataclass(frozen=True)
class EndlessStage(EchoStage):
    """It works on a long text for ever, and shows that by a file, which it removes if it is stopped."""

    sign: str = ""

    def over(self, model):
        def work(rows):
            Path(self.sign).touch()
            try:
                return list(TokenBatches(1).map(lambda batch: [time.sleep(0.05)], [rows[0].text] * 10**6))
            finally:
                Path(self.sign).unlink()

        return work


@dataclass(frozen=True)
class OtherModelStage(EchoStage):
    """The served stage with a model that it was started without, as a request can ask of the filter."""

    model: str = ""

    def load_model(self):
        return Path(self.model).read_text()

    def over(self, model):
        return lambda rows: [Echo(model) for _ in rows]


class SuffixSettings(EchoSettings):
    file: str = ""
    suffix: bool = False
    endless: str = ""
    other: str = ""

    def chain(self):
        chain = super().chain()
        if self.other:
            return replace(chain, stages=(OtherModelStage(1, self.other),))
        if self.endless:
            return replace(chain, stages=(EndlessStage(1, self.endless),), accept=Long)
        return replace(chain, stages=(*chain.stages, SuffixStage(self.file))) if self.suffix else chain


class SuffixOptions(EchoOptions):
    suffix: bool | None = None
    endless: str | None = None
    other: str | None = None


class SuffixSpec(EchoSpec):
    server_settings, request_options = SuffixSettings, SuffixOptions

    def spare_stages(self, served):
        return [SuffixStage(served.file)]


@contextmanager
def as_a_config_does(settings, port):
    from ray import serve

    from zhupi.serve.graph import application

    # By default Serve kills a proxy that is not up after three waits of 5 seconds, too soon on a busy node.
    variables = PROXY_ON_H11 | {"RAY_SERVE_PROXY_READY_CHECK_TIMEOUT_S": "30"}
    http = {"host": "127.0.0.1", "port": port}
    serve.start("HeadOnly", http, controller_options={"runtime_env": {"env_vars": variables}})
    serve.run(application(settings))
    yield


@contextmanager
def as_the_command_does(settings, port):
    from ray import serve

    with serving(settings, "127.0.0.1", port, address="auto"):
        yield
    assert not serve.status().applications


@pytest.fixture(scope="module", params=[as_a_config_does, as_the_command_does])
def deployed(shared_ray, tmp_path_factory, request):
    from ray import serve

    file, port = tmp_path_factory.mktemp("spare") / "suffix.txt", free_port()
    settings = ServerSettings.for_tasks((SuffixSpec(),))(echo={"file": str(file)}, max_pending_requests=4)
    try:
        with request.param(settings, port):
            until(lambda: requests.get(f"http://127.0.0.1:{port}/readyz", timeout=60).ok)
            yield port, file
    finally:
        serve.shutdown()


def echo(port, headers=None, **options):
    body = {"inputs": [{"word": "好"}], "options": options}
    return requests.post(f"http://127.0.0.1:{port}/v1/echo", json=body, headers=headers, timeout=200).json()


def test_a_request_for_an_upgrade_keeps_its_body(deployed):
    upgrade = {"Connection": "Upgrade, HTTP2-Settings", "Upgrade": "h2c", "HTTP2-Settings": "AAMAAABk"}
    assert echo(deployed[0], upgrade)["results"][0]["echo"] == "好好"


def test_a_foreign_host_or_origin_is_refused(deployed):
    assert echo(deployed[0], {"Host": "other.example"})["code"] == "foreign_host"
    assert echo(deployed[0], {"Origin": "https://other.example"})["code"] == "foreign_origin"


def test_stalled_requests_hold_no_place(deployed):
    with ExitStack() as stack:
        for _ in range(128):
            stack.enter_context(begin_request(deployed[0], "/v1/echo", 100, b"{"))
        assert "results" in echo(deployed[0])


def test_the_model_stops_on_a_long_text_when_its_client_leaves(deployed, tmp_path):
    sign = tmp_path / "working"
    body = json.dumps({"inputs": [{"word": "好" * 3000}], "options": {"endless": str(sign)}}).encode()
    with begin_request(deployed[0], "/v1/echo", len(body), body):
        until(sign.exists)
    until(lambda: not sign.exists())


def test_a_model_that_a_request_switches_on_is_loaded_once(deployed, tmp_path):
    model = tmp_path / "model.txt"
    for content in ("first", "second"):
        model.write_text(content)
        assert echo(deployed[0], other=str(model))["results"][0]["echo"] == "first"
    assert echo(deployed[0])["results"][0]["echo"] == "好好"


def test_a_spare_stage_is_loaded_on_first_use_and_again_after_a_failure(deployed):
    port, file = deployed
    refused = echo(port, suffix=True)
    assert refused == {
        "code": "task_failed",
        "detail": "the step `suffix` could not be loaded: the suffix is missing",
    }
    file.write_text("!")
    assert echo(port, suffix=True)["results"][0]["echo"] == "好好!"
