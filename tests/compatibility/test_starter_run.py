"""Half-done runs of earlier releases' default models. make_starter_0_1_0.py wrote the first."""

import json
import shutil
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq
import pytest
from safetensors.numpy import save_file

from zhupi import Choice, Rating, __version__
from zhupi.abduction import explainer
from zhupi.abduction.chooser import ChooseStage
from zhupi.abduction.explainer import PAPERS_NLI
from zhupi.abduction.spec import ExplainFiles
from zhupi.complexity.rater import RateStage
from zhupi.gec.corrector import CorrectStage
from zhupi.gec.records import Correction
from zhupi.migrations.outputs import starter_of_run
from zhupi.migrations.runs import describe, first_stages, second_story_stages
from zhupi.models.hub import locate
from zhupi.storage.fingerprints import weights_fingerprint
from zhupi.storage.outputs import Output, Recipe
from zhupi.training.run_folder import TRAINING

COMMAND = "correct", "in.txt", "-o", "out.jsonl"
FIRST_CHOOSER_DIGEST = "sha256:1e7763f54ae01f40261284e8aaea78742a0e43353a236f81dbe3663680025e75"


@pytest.fixture
def stored(zhupi, monkeypatch):
    """The finished rows. A model that gives its own name for every text takes the starter's place."""
    shutil.copytree(Path(__file__).with_name("starter_0_1_0"), ".", dirs_exist_ok=True)
    monkeypatch.setattr(CorrectStage, "load", lambda s: lambda rows: [Correction(s.model, []) for _ in rows])
    shards = sorted(Path().rglob("*.parquet"))
    return [row["corrected"] for shard in shards for row in pq.ParquetFile(shard).read().to_pylist()]


def corrected():
    return [json.loads(line)["corrected"] for line in Path("out.jsonl").read_bytes().splitlines()]


def test_the_same_command_keeps_its_rows_and_ends_with_todays_starter(zhupi, stored):
    messages = zhupi(*COMMAND).err
    assert f"Going on after {len(stored)} finished rows" in messages and "method of version 0.1" in messages
    assert len(stored) == 5 and corrected() == [*stored, "starter"]
    manifest = json.loads(Path("_out.jsonl.manifest.json").read_bytes())
    assert manifest["rows_by_version"] == {"0.1.0": [[0, 4]], __version__: [[5, 5]]}


def test_a_run_from_before_the_scorer_keeps_its_rows(zhupi, monkeypatch):
    """make_starter_0_2_0.py wrote it."""
    shutil.copytree(Path(__file__).with_name("starter_0_2_0"), ".", dirs_exist_ok=True)
    monkeypatch.setattr(CorrectStage, "load", lambda s: lambda rows: [Correction(s.model, []) for _ in rows])
    assert "method of version 0.2" in zhupi(*COMMAND).err
    assert corrected() == [f"{number}号跑得很快。" for number in range(10)] + ["starter"] * 4


def test_a_run_of_the_rater_keeps_its_rows_whatever_its_card_says(zhupi, monkeypatch):
    shutil.copytree(Path(__file__).with_name("starter_0_2_0"), ".", dirs_exist_ok=True)
    wordless = Rating("mandarin", [], None, [], None)
    monkeypatch.setattr(RateStage, "load", lambda stage: lambda rows: [wordless for _ in rows])
    assert "Going on after 10 finished rows" in zhupi("complexity", "in.txt", "-o", "rated.jsonl").err
    words = [json.loads(line)["words"] for line in Path("rated.jsonl").read_bytes().splitlines()]
    assert list(map(bool, words)) == [True] * 10 + [False] * 4


def test_a_run_of_the_earlier_chooser_keeps_its_rows(zhupi, monkeypatch):
    shutil.copytree(Path(__file__).with_name("starter_0_2_0"), ".", dirs_exist_ok=True)
    monkeypatch.setattr(ChooseStage, "load", lambda stage: lambda rows: [Choice(1, 0.5) for _ in rows])
    assert "method of version 0.2" in zhupi("choose", "stories.txt", "-o", "chosen.jsonl").err
    choices = [json.loads(line)["choice"] for line in Path("chosen.jsonl").read_bytes().splitlines()]
    assert choices == [2] * 10 + [1] * 4


@pytest.mark.parametrize(
    ("options", "judging"),
    [
        ({}, [{"stage": "rank", "model": FIRST_CHOOSER_DIGEST}, {"stage": "filter", "model": None}]),
        ({"rank": False}, [{"stage": "filter", "model": None}]),
        ({"rank": False, "filter": True}, [{"stage": "filter", "model": PAPERS_NLI, "threshold": 0.972}]),
    ],
)
def test_a_run_from_before_the_filter_is_looked_for_under_its_own_stages(
    cogen, monkeypatch, options, judging
):
    monkeypatch.setattr(explainer, "fetch", lambda name: Path(cogen.nli))
    settings = ExplainFiles(model=cogen.prompted, **options)
    generating, *rest = describe(second_story_stages(settings, settings.chain().stages))
    assert generating["beams"] == 3 and "precision" not in generating and rest == judging


@pytest.mark.parametrize(("encoder", "folder"), [("deberta", "choose-1"), ("transformer", "choose")])
def test_a_training_over_the_earlier_chooser_goes_on_over_it(tmp_path, encoder, folder):
    (tmp_path / "run.json").write_text(json.dumps({"format_version": 1, "settings": {"base": "starter"}}))
    save_file({f"weight/model.{encoder}.layer": np.zeros(1)}, tmp_path / "checkpoint.safetensors")
    assert (
        locate(starter_of_run(Output(str(tmp_path), TRAINING).manifest().settings), "choose").name == folder
    )


def test_it_goes_on_after_a_second_stop(zhupi, stored, monkeypatch):
    def ctrl_c(stage):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(CorrectStage, "load", ctrl_c)
        zhupi(*COMMAND)
    assert f"Going on after {len(stored)} finished rows" in zhupi(*COMMAND).err
    assert corrected() == [*stored, "starter"]
    assert json.loads(Path("_out.jsonl.manifest.json").read_bytes())["rows_by_version"]["0.1.0"] == [[0, 4]]


def test_a_run_of_the_first_default_explainer_is_looked_for_under_its_own_stages():
    stages = describe(first_stages(ExplainFiles(), "filter"))
    assert [set(stage) - {"model"} for stage in stages[1:]] == [{"stage"}, {"stage", "beams"}, {"stage"}]
    assert stages[2]["beams"] == 5 and stages[2]["model"].startswith("sha256:")


def test_other_settings_take_none_of_its_rows(zhupi, stored):
    assert zhupi(*COMMAND, "--rounds", 1).code == 2
    assert "starting anew" in zhupi(*COMMAND, "--rounds", 1, "--overwrite").err
    assert corrected() == ["starter"] * 6


@pytest.mark.parametrize(
    ("recorded", "folder"), [("starter", "correct-1"), ("starter-1", "correct-1"), ("starter-2", "correct")]
)
def test_a_training_over_a_starter_goes_on_over_the_same_one(tmp_path, recorded, folder):
    settings = {"encoder": recorded, "base_weights": None}
    (tmp_path / "run.json").write_text(json.dumps({"format_version": 1, "settings": settings}))
    output = Output(str(tmp_path), TRAINING)
    base = starter_of_run(output.manifest().settings)
    assert locate(base, "correct").name == folder
    assert not output.changed_setting(Recipe({"encoder": base, "base_weights": weights_fingerprint(base)}))
