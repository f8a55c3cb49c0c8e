"""Starting the service, and the Serve configs. tests/serve has a running server's tests."""

import shutil
import socket
from pathlib import Path

import pytest
import yaml

from tests.ports import free_port
from tests.tiny import ROOT
from zhupi.distributed.ray_internals import PROXY_ON_H11
from zhupi.errors import InputError
from zhupi.serve.settings import ServerSettings

SECRET = "private"


@pytest.mark.parametrize("path", sorted((ROOT / "serve").iterdir()), ids=lambda path: path.name)
def test_every_config_is_valid(shared_ray, path, cogen, monkeypatch):
    from ray.serve.schema import DeploymentSchema, ServeApplicationSchema, ServeDeploySchema

    from zhupi.serve.service import deployment_name

    config = yaml.safe_load(path.read_bytes())
    (application,) = config["applications"]
    listed = application.get("deployments", [])
    ServeDeploySchema.model_validate(config)
    # Ray's schema lets a misspelt key through.
    for part, schema in [
        (config, ServeDeploySchema),
        (application, ServeApplicationSchema),
        *((d, DeploymentSchema) for d in listed),
    ]:
        assert part.keys() <= schema.model_fields.keys()
    assert config["controller_options"]["runtime_env"]["env_vars"] == PROXY_ON_H11
    # The default filter has a large model, and only its labels are read here.
    monkeypatch.setattr("zhupi.abduction.explainer.fetch", lambda name: Path(cogen.nli))
    models = {"explain": {"model": cogen.prompted}, "choose": {"model": cogen.chooser}}
    settings = ServerSettings.for_tasks().parse(application["args"] | models, path.name)
    names = {
        deployment_name(spec.name, stage)
        for spec in settings.served()
        for stage in settings.chain(spec).stages
    }
    assert len(names) == 6 and {d["name"] for d in listed} in (set(), names | {"ingress"})


def test_broken_weights_stop_the_start_with_one_line(shared_ray, refused, rated):
    from ray import serve

    (shutil.copytree(rated / "model", Path("model")) / "regressor.safetensors").write_text("broken")
    try:
        arguments = ["--tasks", "complexity", "--set", "complexity.model=model", "--port", free_port()]
        assert "regressor.safetensors: cannot be read" in refused("serve", *arguments, code=1)
    finally:
        serve.shutdown()


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        (["--tasks", "correct,translate"], "tasks.1"),
        (["--set", "max_input=3"], "did you mean 'max_inputs'"),
        (["--set", "correct.rounds=9"], "rounds"),
        (["--set", "tasks"], "key=value"),
        (["--set", "correct.model=./nowhere"], "no such model folder"),
    ],
)
def test_a_mistake_is_named_before_ray_starts(refused, arguments, named):
    assert named in refused("serve", "--port", free_port(), *arguments)


def test_a_taken_port_is_refused(refused):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "choose another" in refused("serve", "--port", taken.getsockname()[1])


@pytest.mark.parametrize(
    ("host", "key", "more", "said"),
    [
        ("0.0.0.0", "", [], "ZHUPI_API_KEY"),
        ("0.0.0.0", " ", [], "ZHUPI_API_KEY"),
        ("", "", [], "ZHUPI_API_KEY"),
        ("0.0.0.0", "", ["--address", "auto"], "ZHUPI_API_KEY"),
        ("0.0.0.0", "", ["--set", "open_to_all=true"], "no such model folder"),
        ("0.0.0.0", "k", [], "no such model folder"),
        ("localhost", "", [], "no such model folder"),
    ],
)
def test_a_server_beyond_loopback_needs_a_key_or_consent(refused, monkeypatch, host, key, more, said):
    """The missing model stops those that pass the check."""
    monkeypatch.setenv("ZHUPI_API_KEY", key)
    arguments = ["--host", host, "--port", free_port(), "--set", "correct.model=./nowhere", *more]
    assert said in refused("serve", *arguments)


@pytest.mark.parametrize("path", ["serve/cluster.yaml", "cluster/kuberay/rayservice.yaml"])
def test_the_ingress_of_an_open_config_does_not_start_without_a_key(monkeypatch, path):
    from zhupi.serve import graph

    config = yaml.safe_load((ROOT / path).read_bytes())
    if "spec" in config:
        config = yaml.safe_load(config["spec"]["serveConfigV2"])
    # A real proxy on this address would listen beyond loopback.
    monkeypatch.setattr(graph, "proxy_host", lambda: config["http_options"]["host"])
    monkeypatch.setattr(graph, "keep_replica_on_loopback", lambda: None)
    settings = ServerSettings.for_tasks().parse(config["applications"][0]["args"], path)
    with pytest.raises(InputError, match="ZHUPI_API_KEY"):
        graph.Ingress(settings, None, {}, {})
    graph.Ingress(settings, b"a key's digest", {}, {})
    graph.Ingress(settings.updated("", open_to_all=True), None, {}, {})


@pytest.mark.parametrize(("sent", "status"), [("芝麻开门", 200), ("芝麻关门", 401)])
def test_a_key_may_be_chinese(monkeypatch, sent, status):
    import asyncio

    from zhupi.serve.metrics import Metrics
    from zhupi.serve.middleware import Admission, configured_key

    async def app(scope, receive, send):
        await send({"type": "http.response.start", "status": 200, "headers": []})

    async def record(message):
        statuses.append(message.get("status"))

    monkeypatch.setenv("ZHUPI_API_KEY", "芝麻开门")
    admission, statuses = (
        Admission(ServerSettings.for_tasks()(), configured_key(), Metrics(), "127.0.0.1"),
        [],
    )
    headers = [(b"authorization", f"Bearer {sent}".encode())]
    scope = {"type": "http", "method": "GET", "path": "/metrics", "headers": headers}
    asyncio.run(admission.around(app)(scope, None, record))
    assert statuses[0] == status
