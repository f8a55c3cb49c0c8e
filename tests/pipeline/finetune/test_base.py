import json
import shutil
from pathlib import Path

import pytest

from tests.pipeline.finetune.pairs import CORRECT, QUICK_BASE, WRONG, save_base, write
from zhupi import Corrector


@pytest.mark.parametrize(("kind", "whole"), [("bart", True), ("gpt2", True), ("chat", False)])
def test_a_language_model_learns_to_correct(zhupi, kind, whole):
    pairs = write("pairs.tsv", WRONG + CORRECT)
    command = ["finetune", pairs, "-o", "mine", "--base", save_base("base", kind), *QUICK_BASE]
    command += ["--whole"] * whole
    outcome = zhupi(*command)
    assert outcome.code == 0, outcome.err
    scores = json.loads(Path("mine/finetune.json").read_bytes())
    assert scores["before"]["f05"] < 0.2 and scores["after"]["f05"] > 0.5
    assert Path("mine/adapter_config.json").exists() != whole
    assert "The checkpoint was chosen on these same pairs" in outcome.out
    assert "non-commercial" not in Path("mine/README.md").read_text("utf-8")
    assert "up to date" in zhupi(*command).err

    after = [json.loads(line) for line in Path("mine.run/scores/after.jsonl").read_bytes().splitlines()]
    shutil.rmtree("base")
    shutil.rmtree("mine.run")
    results = Corrector.load(shutil.move("mine", "moved")).correct_batch(row["text"] for row in after)
    assert [result.corrected for result in results] == [row["corrected"] for row in after]


def test_a_trained_adapter_can_be_the_base_and_another_model_the_baseline(zhupi, tiny_model):
    command = ["finetune", write("pairs.tsv", WRONG + CORRECT), "--set=steps.train.max_steps=1"]
    base = save_base("base", "bart")
    assert zhupi(*command, "-o", "one", "--base", base, "--set=steps.train.model.prompt=好{text}").code == 0
    outcome = zhupi(*command, "-o", "two", "--base", "one", f"--set=steps.compare.baseline={tiny_model}")
    assert "Before is best, and not the model that was trained" in outcome.out, outcome.err
    assert json.loads(Path("two/zhupi.json").read_bytes())["prompt"]["template"] == "好{text}"


def test_a_model_of_the_other_kind_is_refused_before_any_work(refused, tiny_model, workshop):
    command = ["finetune", write("pairs.tsv", WRONG + CORRECT), "-o", "mine"]
    base = save_base("base", "gpt2")
    assert "give it as --base" in refused(*command, "--model", base)
    assert "`zhupi finetune --model`" in refused(*command, "--base", tiny_model)
    assert "is no causal" in refused(*command, "--base", workshop.encoder)
    assert "--whole is for --base" in refused(*command, "--whole")
    assert "a tagger with --model, or" in refused(*command, "--model", tiny_model, "--base", base)
    assert not Path("mine.run").exists()
    assert "rows: text" in refused(*command, "--base", base, "--set=steps.prepare.rows=tags")
