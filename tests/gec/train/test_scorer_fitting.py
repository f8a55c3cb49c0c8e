import json
from pathlib import Path
from random import Random

import pytest

from tests import tiny
from zhupi import Corrector
from zhupi.gec.model.description import read_description
from zhupi.gec.train import scorer_fitting
from zhupi.gec.train.scorer_fitting import ScorerSettings, add_scorer
from zhupi.gec.train.tuning import TuneSettings, tune


@pytest.fixture(scope="module")
def pairs(tmp_path_factory):
    """In this field 跑的 is right, although the tagger has learnt to change it."""
    known = [(source, source if "跑" in source else target) for source, target in tiny.PAIRS]
    random = Random(0)
    rows = {tuple(map("".join, zip(*random.sample(known, 3), strict=True))) for _ in range(120)}
    path = tmp_path_factory.mktemp("scorer") / "pairs.tsv"
    path.write_text("".join(f"{source}\t{target}\n" for source, target in sorted(rows)), encoding="utf-8")
    return {"path": str(path), "format": "pairs"}


def fit(model, pairs, output, **settings):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(scorer_fitting, "_NETWORKS", 2)
        patch.setattr(scorer_fitting, "_STEPS", 100)
        given = {"corpora": [pairs], "min_right": 20} | settings
        return add_scorer(ScorerSettings(model=str(model), output=str(output), **given))


@pytest.fixture(scope="module")
def scored(tiny_model, pairs, tmp_path_factory):
    output = tmp_path_factory.mktemp("scorer") / "model"
    assert "from a confidence of" in fit(tiny_model, pairs, output)
    return output


def test_it_learns_which_of_the_taggers_edits_are_wrong(scored):
    wrong, right = Corrector.load(scored).correct_batch(["他跑的很快。", "妈妈打了电活。"])
    assert not wrong.edits
    assert right.corrected == "妈妈打了电话。" and right.edits[0].confidence > 0.7


@pytest.mark.parametrize("option", ["keep_bias", "min_error_probability"])
def test_the_papers_thresholds_decide_if_one_is_given(scored, tiny_model, option):
    results = [Corrector.load(model, **{option: 0}).correct("他跑的很快。") for model in (scored, tiny_model)]
    assert results[0] == results[1] and results[0].corrected == "他跑得很快。"


def test_tuning_gives_a_model_whose_thresholds_decide(scored, workshop, tmp_path):
    dev = {"path": workshop.pairs, "format": "pairs"}
    tune(TuneSettings(model=str(scored), output=str(tmp_path / "tuned"), dev=dev))
    assert not (tmp_path / "tuned/scorer.json").exists()
    assert Corrector.load(tmp_path / "tuned").correct("他跑的很快。").edits


def test_it_is_never_fitted_on_the_pairs_that_are_reported_on(tiny_model, pairs, tmp_path):
    assert "too little data" in fit(tiny_model, pairs, tmp_path / "model", reported_on=pairs)
    assert read_description(tmp_path / "model") == read_description(Path(tiny_model))


@pytest.fixture(scope="module")
def adapted(scored, workshop):
    """An adapter over a model with a scorer."""
    options = {"lora": {"rank": 2}, "learning_rate": 1e-6}
    return workshop.train("over-scored", {"encoder": str(scored)}, **options) / "best"


def test_with_too_little_data_an_adapter_keeps_its_bases_scorer(adapted, scored, pairs, tmp_path):
    assert "its base's scorer" in fit(adapted, pairs, tmp_path / "kept", reported_on=pairs)
    assert "too little data" in fit(adapted, pairs, tmp_path / "plain", reported_on=pairs, inherit=False)
    assert read_description(tmp_path / "kept").scored == read_description(scored).scored
    assert not Corrector.load(tmp_path / "kept").correct("他跑的很快。").edits
    assert Corrector.load(tmp_path / "plain").correct("他跑的很快。").edits


def test_a_bases_scorer_gives_way_in_a_field_where_it_is_wrong(adapted, workshop, tmp_path):
    usual = {"path": str(workshop.pairs), "format": "pairs"}
    assert "too little data" in fit(adapted, usual, tmp_path / "model", reported_on=usual)
    assert Corrector.load(tmp_path / "model").correct("他跑的很快。").corrected == "他跑得很快。"


def test_made_up_errors_give_correct_text_right_candidates(tiny_model, pairs, tmp_path):
    targets = [line.split("\t")[1] for line in Path(pairs["path"]).read_text(encoding="utf-8").splitlines()]
    (tmp_path / "clean.txt").write_text("\n".join(targets), encoding="utf-8")
    clean = {"path": str(tmp_path / "clean.txt"), "format": "text"}

    def right(spoilt):
        corpora = [pairs, clean | {"spoilt": spoilt}]
        outcome = fit(tiny_model, pairs, tmp_path / str(spoilt), corpora=corpora, min_confidence=0.4)
        return int(outcome.split()[3])

    assert right(1) > right(0)
    assert json.loads((tmp_path / "1/zhupi.json").read_bytes())["scored"]["min_confidence"] == 0.4
