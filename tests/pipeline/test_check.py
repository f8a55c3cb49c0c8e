"""Faults in any step are found before the first one runs."""

import json
from pathlib import Path
from typing import get_args

import pytest

from tests.pipeline.inputs import make_inputs, required_values
from tests.tiny import ROOT
from zhupi.pipeline.load import step_kinds
from zhupi.settings import Settings

PAIRS = {"path": "pairs.tsv", "format": "pairs"}
CORRECT = {"kind": "gec.correct", "inputs": ["a.txt"], "output": "third.txt"}
TRAIN = {
    "kind": "gec.train",
    "output": "run",
    "data": [{"path": "data"}],
    "model": {"encoder": "starter"},
    "dev": PAIRS,
    "batch_size": 2,
    "learning_rate": 0.1,
}
TUNE = {"kind": "gec.tune", "model": "run/best", "dev": PAIRS, "output": "tuned"}
SCORE = {"kind": "gec.score", "ref": "pairs.tsv", "hyp": "a.txt", "output": "score.json"}
PREPARE = {"kind": "gec.prepare", "corpora": [PAIRS], "output": "data"}
SAMPLE = {"kind": "complexity.sample", "corpora": ["texts"], "output": "sample.csv"}


@pytest.fixture
def pipeline(zhupi):
    """Writes a pipeline that prepares and trains, and then has the given steps."""
    Path("pairs.tsv").write_text("他跑的快。\t他跑得快。\n", encoding="utf-8")
    for folder in ("texts", "empty"):
        Path(folder).mkdir()
    for name in ("a.txt", "texts/b.txt", "texts/c.csv"):
        Path(name).write_text("春天来了。\n", encoding="utf-8")

    def write(third, fourth=None):
        steps = {"first": PREPARE, "second": TRAIN, "third": third} | ({"fourth": fourth} if fourth else {})
        Path("p.yaml").write_text(json.dumps({"version": 1, "steps": steps}).replace('"YES"', "yes"))
        return "run", "p.yaml"

    return write


@pytest.mark.parametrize("flags", [["--check"], ["--overwrite"]])
@pytest.mark.parametrize(
    ("third", "named"),
    [
        (CORRECT | {"inputs": ["a.txt", "gone.txt"]}, "inputs.1: gone.txt: no such file"),
        (CORRECT | {"inputs": ["texts/*.jsonl"]}, "no file matches"),
        (CORRECT | {"inputs": ["empty"]}, "holds no file"),
        (CORRECT | {"protect": "gone.txt"}, "protect: gone.txt"),
        (CORRECT | {"protect": "texts"}, "protect: texts: cannot be read"),
        (CORRECT | {"replace": "a.txt"}, "a.txt"),
        (CORRECT | {"model": "texts/gone"}, "no such model folder"),
        (CORRECT | {"model": "gone"}, "no such model folder"),
        (CORRECT | {"model": "texts"}, "not a zhupi model"),
        (CORRECT | {"model": "run"}, "its model is"),
        (CORRECT | {"model": "run/bset/"}, "no such model folder"),
        (CORRECT | {"device": "gpu"}, "device 'gpu'"),
        (CORRECT | {"encoding": "utf9"}, "'utf9' is not an encoding"),
        (CORRECT | {"rounds": "YES"}, "rounds: give a number"),
        (CORRECT | {"pools": {"corect": {"workers": 1}}}, "did you mean 'correct'"),
        (CORRECT | {"output": "a.txt/out.txt"}, "cannot write in"),
        (CORRECT | {"output": "pairs.tsv"}, "an input of step first"),
        (CORRECT | {"inputs": ["texts"], "output": "texts/b.txt"}, "among the inputs"),
        (CORRECT | {"protect": "texts/b.txt", "output": "texts/b.txt"}, "is also the input"),
        (CORRECT | {"inputs": ["texts/c.csv"], "column": "essay"}, "essay"),
        (TUNE | {"model": "texts"}, "not a zhupi model"),
        (TRAIN | {"output": "a.txt"}, "is a file"),
        (PREPARE | {"output": "texts"}, "not prepared data"),
        (SAMPLE | {"output": "texts/c.csv"}, "among the inputs"),
        (SAMPLE | {"corpora": ["texts/c.csv"], "output": "texts/c.csv"}, "is also the input"),
        (SCORE | {"output": "a.txt"}, "is also the input"),
        (SCORE | {"tables": "gone"}, "no such folder"),
        (SCORE | {"beta": "YES"}, "beta: give a number"),
        (TUNE | {"keep_bias": [0.1, "YES"]}, "keep_bias: give a number"),
        (TUNE | {"dev": PAIRS | {"encoding": "utf9"}}, "dev.encoding"),
        (TUNE | {"output": "run"}, "the output of step second"),
        (PREPARE | {"output": "./empty/../data/"}, "the output of step first"),
        (PREPARE | {"output": "more", "exclude": [PAIRS | {"path": "gone.tsv"}]}, "exclude.0.path"),
        (TRAIN | {"output": "more", "data": [{"path": "texts"}]}, "holds no prepared data"),
        (TRAIN | {"output": "more", "resources": {"workers": "YES"}}, "workers: give a number"),
        ({"kind": "choose.score", "ref": "gone.lst", "hyp": "a.txt", "output": "s.json"}, "ref: gone.lst"),
    ],
)
def test_a_fault_in_the_third_step_stops_the_first(refused, pipeline, third, named, flags):
    command = pipeline(third)
    before = {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")}
    line = refused(*command, *flags)
    assert "step third" in line and named in line
    assert {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")} == before


@pytest.mark.parametrize(
    ("third", "fourth"),
    [
        (TUNE, CORRECT | {"model": "tuned", "device": "cuda:1"}),
        (CORRECT, SCORE | {"hyp": "./third.txt"}),
        (CORRECT | {"output": "new/a.jsonl"}, CORRECT | {"inputs": ["new", "new/*.jsonl", "**/a.jsonl"]}),
        (CORRECT | {"output": "new/"}, CORRECT | {"inputs": ["new/*.parquet"], "protect": "a.txt"}),
        (CORRECT | {"output": "a.txt", "overwrite": True}, None),
        (CORRECT | {"inputs": ["texts"], "output": "texts/new.txt"}, None),
        (CORRECT | {"model": "someone/corrector", "output": "run/corrected.txt"}, None),
        (PREPARE | {"output": "more/data"}, TRAIN | {"output": "more", "data": [{"path": "more/data"}]}),
    ],
)
def test_what_an_earlier_step_writes_counts_as_there(zhupi, pipeline, third, fourth):
    outcome = zhupi(*pipeline(third, fourth), "--check")
    assert outcome.code == 0, outcome.err


def test_steps_that_do_not_run_write_nothing_and_need_nothing(zhupi, refused, pipeline):
    command = pipeline(SCORE | {"hyp": "third.txt"}, CORRECT)
    assert "run the step fourth" in refused(*command, "--check")
    assert zhupi(*command, "--check", "--only", "fourth").code == 0
    assert "run the step first" in refused(*command, "--only", "second")


def test_an_output_that_no_step_wrote_needs_overwrite(zhupi, refused, pipeline):
    command = pipeline(CORRECT | {"output": "texts/b.txt"})
    assert "step third: output: texts/b.txt: exists; pass --overwrite" in refused(*command)
    assert not Path("data").exists() and zhupi(*command, "--check", "--overwrite").code == 0


def test_workers_that_the_engine_cannot_give_are_refused(refused, pipeline):
    command = pipeline(TRAIN | {"output": "more", "resources": {"workers": 2}})
    assert "step third: resources.workers" in refused(*command, "--engine", "local")


def test_the_pipeline_file_is_never_an_output(refused, pipeline):
    assert "is also the input" in refused(*pipeline(SCORE | {"output": "p.yaml"}), "--overwrite")


@pytest.mark.parametrize("path", sorted((ROOT / "pipelines").iterdir()), ids=lambda path: path.name)
def test_a_shipped_pipeline_passes_with_its_inputs(zhupi, path, monkeypatch):
    make_inputs(path, monkeypatch)
    outcome = zhupi("run", path, "--check", *(f"--set={value}" for value in required_values(path)))
    assert outcome.code == 0, outcome.err


def unmarked_keys(hint, key=None):
    if isinstance(hint, type) and issubclass(hint, Settings):
        fields = [(name, field) for name, field in hint.model_fields.items() if not hint.named_by(name)]
        return {found for name, field in fields for found in unmarked_keys(field.annotation, name)}
    return {key} if hint is str else {found for part in get_args(hint) for found in unmarked_keys(part, key)}


def test_every_key_that_could_name_a_file_has_a_type_that_says_so():
    names = {"sets", "mistakes_from", "typos_from", "pools", "column", "relations", "prompt", "comet_prompt"}
    others = {"output", "input_format", "output_format", *names}
    others |= {"sources", "instructions", "endpoint", "endpoint_options"}
    keys = set().union(*(unmarked_keys(step.settings_type) for step in step_kinds().values()))
    assert not keys - others
