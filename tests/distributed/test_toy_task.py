"""A whole task in one file. It runs in process, on Ray Data and through Serve, with no change to zhupi."""

import json
from dataclasses import dataclass
from pathlib import Path

import pytest
import requests

from tests.ports import free_port
from zhupi.errors import RowError
from zhupi.inference.stage import Chain, ModelStage
from zhupi.pipeline.engines import Engine
from zhupi.pipeline.load import load_pipeline
from zhupi.pipeline.run import Run
from zhupi.serve.server import serving
from zhupi.serve.settings import ServerSettings
from zhupi.settings import Settings
from zhupi.steps.spec import FileSettings, InputRecord, RequestOptions, TaskSpec


@dataclass(frozen=True)
class Word:
    word: str


@dataclass(frozen=True)
class Echo:
    echo: str
    error: str | None = None


@dataclass(frozen=True)
class EchoStage(ModelStage):
    name, input_type, output_type, batch_size, cost, device = "echo", Word, Echo, 8, 1, "cpu"
    times: int

    def load_model(self):
        return None

    def over(self, model):
        return lambda rows: [Echo(row.word * self.times) for row in rows]


def accept(word):
    if not word:
        raise RowError("the word is empty")
    return Word(word)


class EchoSettings(Settings):
    model: str = "none"
    device: str = "cpu"
    times: int = 2

    def chain(self):
        return Chain((EchoStage(self.times),), ("word",), accept, lambda values, reason: Echo("", reason))


class EchoFiles(EchoSettings, FileSettings):
    pass


class EchoInput(InputRecord):
    word: str


class EchoOptions(RequestOptions):
    times: int | None = None


class EchoSpec(TaskSpec):
    name, label, description, ray_from_characters = "echo", "Echoing", "Say a word again", 1000
    file_settings, server_settings = EchoFiles, EchoSettings
    input_record, request_options = EchoInput, EchoOptions
    result_type, result_field, example = Echo, "echo", ["好"]


TASKS = (EchoSpec(),)
EXPECTED = [
    {"row": 0, "word": "好", "echo": "好好好", "error": None},
    {"row": 1, "word": "", "echo": "", "error": "the word is empty"},
]


@pytest.mark.parametrize("engine", ["local", "ray"])
def test_it_runs_over_files(shared_ray, zhupi, engine):
    Path("in.txt").write_text("好\n\n", encoding="utf-8")
    step = {"kind": "echo.predict", "inputs": ["in.txt"], "output": "out.jsonl", "times": 3}
    Path("p.yaml").write_text(json.dumps({"version": 1, "steps": {"echo": step}}))
    (run := Run(Engine(engine))).steps(load_pipeline("p.yaml", tasks=TASKS))
    assert list(map(json.loads, Path("out.jsonl").read_bytes().splitlines())) == EXPECTED
    assert run.rejected_rows == 1


def test_it_is_served(shared_ray):
    from ray import serve

    try:
        with serving(ServerSettings.for_tasks(TASKS)(), "127.0.0.1", free_port()) as url:
            body = {"inputs": [{"word": "好"}, {"word": ""}], "options": {"times": 3}}
            assert requests.post(f"{url}/v1/echo", json=body, timeout=60).json()["results"] == EXPECTED
            assert "/v1/echo" in requests.get(f"{url}/openapi.json", timeout=60).json()["paths"]
    finally:
        serve.shutdown()
