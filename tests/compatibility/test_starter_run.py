"""A half-done run of the first release's default corrector. make_starter_0_1_0.py wrote it."""

import json
import shutil
from dataclasses import replace
from pathlib import Path

import pyarrow.parquet as pq
import pytest

from zhupi.abduction.spec import EXPLAIN, ExplainFiles
from zhupi.gec.corrector import CorrectStage
from zhupi.gec.records import Correction
from zhupi.steps.manifest import describe

COMMAND = "correct", "in.txt", "-o", "out.jsonl"


@pytest.fixture
def stored(zhupi, monkeypatch):
    """The finished rows. A model that gives its own name for every text takes each starter's place."""
    shutil.copytree(Path(__file__).with_name("starter_0_1_0"), ".", dirs_exist_ok=True)
    monkeypatch.setattr(CorrectStage, "load", lambda s: lambda rows: [Correction(s.model, []) for _ in rows])
    shards = sorted(Path().rglob("*.parquet"))
    return [row["corrected"] for shard in shards for row in pq.ParquetFile(shard).read().to_pylist()]


def corrected():
    return [json.loads(line)["corrected"] for line in Path("out.jsonl").read_bytes().splitlines()]


def test_the_same_command_goes_on_with_the_model_that_the_run_began_with(zhupi, stored):
    messages = zhupi(*COMMAND).err
    assert f"Going on after {len(stored)} finished rows" in messages and "--model starter-2" in messages
    assert 0 < len(stored) < 6 and corrected() == stored + ["starter-1"] * (6 - len(stored))
    assert json.loads(Path("_out.jsonl.manifest.json").read_bytes())["settings"]["model"] == "starter-1"


@pytest.mark.parametrize("flags", [(), ("--model", "starter-1")])
def test_it_goes_on_after_a_second_stop(zhupi, stored, monkeypatch, flags):
    def ctrl_c(stage):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(CorrectStage, "load", ctrl_c)
        zhupi(*COMMAND)
    assert f"Going on after {len(stored)} finished rows" in zhupi(*COMMAND, *flags).err
    assert corrected() == stored + ["starter-1"] * (6 - len(stored))


def test_a_run_of_the_first_default_explainer_is_looked_for_under_its_own_stages():
    stages = describe(EXPLAIN.as_first_released(ExplainFiles()).chain().stages)
    assert [set(stage) - {"model"} for stage in stages[1:]] == [{"stage"}, {"stage", "beams"}, {"stage"}]
    assert stages[2]["beams"] == 5 and stages[2]["model"].startswith("sha256:")


def test_the_new_starter_mixes_in_none_of_its_rows(zhupi, stored):
    assert zhupi(*COMMAND, "--model", "starter-2").code == 2
    assert "starting anew" in zhupi(*COMMAND, "--model", "starter-2", "--overwrite").err
    assert corrected() == ["starter-2"] * 6


def test_the_stage_completes_each_stored_row_from_its_input(zhupi, stored, monkeypatch):
    monkeypatch.setattr(CorrectStage, "completed", lambda _, item, done: replace(done, corrected=item.text))
    zhupi(*COMMAND, "--model", "starter-1")
    texts = Path("in.txt").read_text("utf-8").splitlines()
    assert corrected() == texts[: len(stored)] + ["starter-1"] * (6 - len(stored))
