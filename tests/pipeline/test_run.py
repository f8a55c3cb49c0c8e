import json
import zipfile
from pathlib import Path

import pytest

from tests.pipeline.inputs import required_values
from tests.tiny import PAIRS, ROOT
from zhupi.pipeline.load import load_pipeline

PIPELINES = ROOT / "pipelines"


@pytest.mark.parametrize("path", sorted(PIPELINES.iterdir()), ids=lambda path: path.name)
def test_every_shipped_pipeline_is_valid(path):
    assert all(step.output for step in load_pipeline(path, required_values(path)).values())


@pytest.mark.parametrize("corpus", ["mucgec", "fcgec", "mcscset"])
def test_the_papers_preset_has_the_papers_settings(corpus):
    train = load_pipeline(PIPELINES / "gec_experiment.yaml", ["vars.preset=paper", f"vars.corpus={corpus}"])[
        "train"
    ].settings
    assert (train.learning_rate, train.batch_size, train.data[0].epochs, train.lora) == (1e-5, 128, 3, None)
    assert (train.model.gamma, train.model.detection_weight, train.decoding.rounds) == (2, 1, 5)
    assert "structbert-large" in train.model.encoder and train.dev.punctuation == (corpus != "fcgec")


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        (["--set", "steps.train.learning_rat=1"], "unknown key 'learning_rat'; did you mean 'learning_rate'"),
        (["--set", "steps.train.lora.rnk=1"], "step train: lora: unknown key 'rnk'"),
        (["--set", "steps.train.data.0.epochs=-1"], "data.0.epochs"),
        (["--set", "steps.train.data.7.epochs=1"], "data"),
        (["--set", "steps.train.kind=gec.trian"], "did you mean 'gec.train'"),
        (["--set", "vars.encodr=x"], "did you mean 'encoder'"),
        (["--set", "vars.run=${nowhere}"], "nowhere"),
        (["--set", "epochs"], "key=value"),
        (["--only", "trian"], "no such step"),
        (["--set", f"vars.dev={ROOT}/examples/pairs_dev.tsv"], "holds no prepared data"),
    ],
)
def test_a_mistake_is_named(refused, arguments, named):
    assert named in refused("run", PIPELINES / "gec_train.yaml", *arguments)


@pytest.mark.parametrize(
    ("content", "named"),
    [
        ("", "mapping"),
        ("a: [", "line 1"),
        ("version: 1\nstep: {}", "did you mean 'steps'"),
        ("a: 1\na: 2", "duplicate"),
    ],
)
def test_a_broken_file_is_named(refused, content, named):
    Path("p.yaml").write_text(content)
    assert named in refused("run", "p.yaml")


def test_the_three_example_pipelines_run_one_after_the_other(zhupi, refused, workshop):
    Path("examples").symlink_to(ROOT / "examples")
    assert zhupi("run", PIPELINES / "gec_prepare.yaml").code == 0
    training = "run", PIPELINES / "gec_train.yaml", "--set", f"vars.encoder={workshop.encoder}"
    assert "trained" in zhupi(*training).err
    assert "up to date" in zhupi(*training).err
    correcting = "run", PIPELINES / "gec_correct.yaml", "--set", "vars.model=runs/mine/train/best"
    assert zhupi(*correcting).code == 0
    assert json.loads(Path("runs/essays.jsonl").read_text("utf-8").splitlines()[0])["text"] == "我的周末"
    assert "up to date" in zhupi(*correcting).err
    assert "rows" in zhupi(*correcting, "--set", "steps.correct.rounds=1").err
    Path("runs/essays.jsonl").write_text("my notes")
    assert "--overwrite" in refused(*correcting)


def test_tuning_scoring_and_leaderboard_files(zhupi, tiny_model, workshop):
    steps = {
        "tune": {
            "model": str(tiny_model),
            "dev": {"path": workshop.pairs, "format": "pairs"},
            "keep_bias": [1, 0.1],
        },
        "correct": {
            "model": "tune",
            "inputs": [workshop.pairs],
            "input_format": "pairs",
            "output_format": "para",
        },
        "score": {"ref": workshop.pairs, "hyp": "correct"},
    }
    steps = {name: {"kind": f"gec.{name}", "output": name, **step} for name, step in steps.items()}
    for name in ("mucgec", "fcgec"):
        steps[name] = {
            "kind": "gec.submit",
            "leaderboard": name,
            "predictions": "correct",
            "output": f"{name}.zip",
        }
    Path("p.yaml").write_text(json.dumps({"version": 1, "steps": steps}))
    assert zhupi("run", "p.yaml").code == 0
    assert json.loads(Path("tune/zhupi.json").read_text())["decoding"]["keep_bias"] == 0.1
    assert json.loads(Path("score").read_text())["f05"] == 1
    assert (
        zipfile.Path("mucgec.zip", "MuCGEC_test.txt")
        .read_text("utf-8")
        .startswith("\t".join(["1", *PAIRS[0]]))
    )
    entries = json.loads(zipfile.Path("fcgec.zip", "predict.json").read_bytes())
    assert entries["1"]["correction"] == PAIRS[0][1]
    assert entries["7"] == {"error_flag": 0, "error_type": "*", "correction": "春天来了。"}


@pytest.mark.parametrize(
    "override",
    [
        "vars.presets.small.max_step=10",
        "steps.dev.rounds=9",
        "steps.dev.input_format=cvs",
        "steps.dev.output=o.xlsx",
    ],
)
def test_a_late_step_and_a_deep_variable_are_checked_before_any_work(refused, override):
    line = refused("run", PIPELINES / "gec_experiment.yaml", "--check", "--set", override)
    assert "max_steps" in line or "step dev" in line
