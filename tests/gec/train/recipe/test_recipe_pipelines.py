import bz2
from pathlib import Path

import pytest

from tests import tiny
from tests.tiny_recipe import PROSE, STARTER, run
from zhupi import Corrector
from zhupi.errors import InputError
from zhupi.gec.steps import STEPS
from zhupi.gec.train.recipe.sentences import sentences_in
from zhupi.pipeline.load import load_pipeline
from zhupi.training.prepared import read_prepared, read_report
from zhupi.training.run_folder import RunFolder


def test_the_starters_pipeline_makes_a_model_and_is_then_up_to_date(recipe, caplog, monkeypatch):
    assert Corrector.load(recipe.run / "model").correct("春天来了。").error is None
    assert "1,500 tokens, with errors made afresh" in (recipe.run / "model/README.md").read_text("utf-8")
    caplog.set_level("INFO", "zhupi")
    monkeypatch.chdir(tiny.ROOT)
    run(STARTER, *recipe.overrides)
    assert caplog.text.count("up to date") == 5


def test_what_is_reported_on_is_kept_out_of_the_prose(recipe):
    texts = [s.target for rows in read_prepared(recipe.marked).to_batches() for s in sentences_in(rows)]
    assert PROSE[0] in texts and not any("报告成绩" in text for text in texts)
    assert read_report(recipe.marked)["sentences_dropped"]["exact overlap"]


def test_the_full_size_names_only_corpora_that_exist(data, monkeypatch):
    monkeypatch.chdir(tiny.ROOT)
    inputs = load_pipeline(STARTER, [f"vars.data={data}"])["collect"].inputs()
    assert [path for path in inputs if not Path(path).is_file()] == []
    assert {
        str(file) for folder in ("clean-zh/prose", "gec/typing") for file in (data / folder).glob("*.t*")
    } <= set(inputs)


def test_a_field_needs_only_prose_and_a_dev_set(recipe, tiny_model, tmp_path):
    (tmp_path / "prose.bz2").write_bytes(bz2.compress("\n".join(PROSE).encode()))
    given = (
        f"prose: {tmp_path / 'prose.bz2'}, dev: {recipe.workshop.pairs}, model: {tiny_model}, run: {tmp_path}"
    )
    sizes = ["vars.tokens=300", "vars.batch_tokens=100"]
    run(
        tiny.ROOT / "pipelines/gec_field.yaml",
        *(f"vars.{v.replace(': ', '=')}" for v in given.split(", ")),
        *sizes,
    )
    assert Corrector.load(tmp_path / "model").correct("他跑的很快。").corrected == "他跑得很快。"


def test_the_students_pipeline_goes_on_from_the_starters(recipe):
    sizes = ["vars.shape={width: 16, layers: 1, heads: 2}", "vars.tokens=200", "vars.batch_tokens=200"]
    given = [f"vars.data={recipe.data}", f"vars.run={recipe.run}", f"vars.dev={recipe.dev}"]
    run(tiny.ROOT / "pipelines/gec_student.yaml", *given, *sizes)
    assert "distillation from" in (recipe.run / "student-model/README.md").read_text("utf-8")
    assert RunFolder(recipe.run / "student").saved_step() >= 2


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"mix": [{"kind": "rule", "sets": ["everday"]}]}, "no set named 'everday'; did you mean 'everyday'"),
        ({"mix": [{"kind": "real", "sets": ["news"]}]}, "no pair with an error is left in news"),
        ({"mix": [{"kind": "rule", "sets": ["news"], "weight": 0}]}, "nothing to draw"),
        ({"path": "collection"}, "needs the output of a `gec.mark` step"),
        ({"path": "../data"}, "is not a collection"),
        ({"mix": [], "tokens": None}, "a collection needs a `mix`"),
        ({"mix": []}, "`tokens` needs a `mix`"),
        ({"epochs": 2}, "in `tokens`, and no `epochs`"),
    ],
)
def test_a_phase_that_cannot_work_is_refused(recipe, monkeypatch, change, message):
    monkeypatch.chdir(recipe.run)
    with pytest.raises(InputError, match=message):
        recipe.workshop.train("refused-phase", data=[recipe.phase(**change)])


def test_a_misnamed_source_of_mistakes_is_refused():
    values = {"output": "x", "sets": {"pairs": [{"path": "a", "format": "pairs"}]}, "typos_from": ["pair"]}
    with pytest.raises(InputError, match="did you mean 'pairs'"):
        STEPS["gec.collect"].parse(values, "here")
