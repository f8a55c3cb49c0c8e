"""Ranking and filtering candidates, and the one model that does both."""

import json
from math import log
from pathlib import Path
from types import SimpleNamespace

import pytest
import torch

from tests.tiny_cogen import STORIES
from zhupi import Candidate, Chooser, Explainer, ZhupiError
from zhupi.abduction import explainer
from zhupi.abduction.explainer import DEFAULT_NLI, PAPERS_NLI, PAPERS_NLI_THRESHOLD, ExplainerSettings
from zhupi.abduction.judging import PLAUSIBILITY_WEIGHT, Filter, FilterStage, Ranker, RankStage
from zhupi.abduction.model.description import ChooserDescription
from zhupi.abduction.model.plausibility import MultipleChoiceLoss, fit_temperature, plausibilities
from zhupi.abduction.records import Story
from zhupi.abduction.spec import EXPLAIN
from zhupi.models.folder import load_for_inference, load_with_base
from zhupi.training.prepared import read_dev, read_report


@pytest.fixture(scope="module")
def adapter(cogen):
    """A chooser over the filter's model."""
    step = cogen.training("choose", "nli", "over-nli", lora={"rank": 2, "top_layers": 1}, learning_rate=0.03)
    cogen.run({"train": step})
    return str(Path(step["output"], "best"))


def test_the_chooser_can_overturn_a_close_order_but_not_a_clear_one():
    scored = {"a": -1, "b": -2, "c": -20}
    story = Story("A.", "B.", candidates=[Candidate(t, PLAUSIBILITY_WEIGHT * s) for t, s in scored.items()])
    scores = {"A. a": -2.0, "A. b": 2.0, "A. c": 9.0}
    (ranked,) = RankStage("", "cpu").over(Ranker(lambda pairs: [scores[text] for text, _ in pairs]))([story])
    assert [(c.text, c.plausibility) for c in ranked.candidates] == [("b", 2), ("a", -2), ("c", 9)]


@pytest.mark.parametrize(
    ("filter", "kept"),
    [(Filter(), "cde"), (Filter(0.9), "bcde"), (Filter(whole_story=True), "abc")],
)
def test_what_the_filter_asks_and_rejects(filter, kept):
    story = Story("1", "2", candidates=[Candidate(text, 0.0) for text in "abcde"])
    odds = {("1", "a"): 0.95, ("b", "2"): 0.6, ("1 2", "d"): 0.7, ("1 e", "2"): 0.7}
    (judged,) = filter(lambda pairs: [(pair in odds, odds.get(pair, 0)) for pair in pairs], [story])
    assert "".join(candidate.text for candidate in judged.candidates if candidate.kept) == kept


def test_a_chooser_and_its_base_share_their_weights_and_keep_their_own_answers(cogen, adapter):
    on, off = load_with_base(adapter, ChooserDescription, "cpu")
    assert set(off.model.base_model.encoder.layer[1].output.dense.parameters()) < set(on.model.parameters())
    pairs = [story[:2] for story in STORIES]
    for shared, name in ((on, adapter), (off, cogen.nli)):
        alone = load_for_inference(name, ChooserDescription, "cpu")
        assert plausibilities(shared, pairs) == pytest.approx(plausibilities(alone, pairs), abs=1e-4)
    assert plausibilities(on, pairs) != pytest.approx(plausibilities(off, pairs), abs=0.01)


@pytest.mark.parametrize("rank", [True, False])
def test_one_model_gives_the_verdicts_that_a_filter_of_its_own_would(cogen, adapter, rank):
    settings = {"model": cogen.prompted, "chooser": adapter, "nli": cogen.nli, "rank": rank}
    assert [stage.model for stage in ExplainerSettings(**settings).chain().stages[1:]] == [adapter, None]
    results = Explainer.load(**settings).explain_batch(story[:2] for story in STORIES)
    stories = [Story(*s[:2], candidates=r.candidates) for s, r in zip(STORIES, results, strict=True)]
    apart = FilterStage(cogen.nli, "cpu", whole_story=True).load()(stories)
    assert [result.hypothesis for result in results] == [result.hypothesis for result in apart]
    own, other = ([c for result in side for c in result.candidates] for side in (results, apart))
    assert [c.contradiction for c in own] == pytest.approx([c.contradiction for c in other], abs=1e-4)
    assert {c.plausibility is not None for c in own} == {rank}


def test_the_defaults_are_one_large_model_or_the_papers_small_filter(cogen, monkeypatch):
    monkeypatch.setattr(explainer, "fetch", lambda name: Path(cogen.nli))

    def judging(model, **options):
        return list(ExplainerSettings(model=model, facts=False, **options).chain().stages[1:])

    both = RankStage("starter", "auto", filter=Filter(whole_story=True))
    assert judging(cogen.prompted) == judging(cogen.prompted, nli=DEFAULT_NLI)
    assert judging(cogen.prompted) == [both, FilterStage(None, "cpu")]
    assert judging(cogen.generator) == [FilterStage(PAPERS_NLI, "auto", PAPERS_NLI_THRESHOLD)]
    assert judging(cogen.prompted, paper=True) == [FilterStage(PAPERS_NLI, "auto")]
    assert judging(cogen.generator, nli=cogen.nli)[0].threshold is None
    assert judging(cogen.generator, nli=cogen.nli, filter_threshold=0.7)[0].threshold == 0.7


def test_a_request_switches_steps_off_within_the_served_models(cogen, adapter):
    served = ExplainerSettings(model=cogen.prompted, chooser=adapter, nli=cogen.nli)
    models = {(stage.name, stage.model) for stage in served.chain().stages}
    for options in ({"rank": False}, {"filter": False}, {"rank": False, "filter": False}):
        stages = EXPLAIN.request_settings(served, options).chain().stages
        assert {(stage.name, stage.model) for stage in stages} <= models
    assert [stage.name for stage in EXPLAIN.spare_stages(served)] == ["facts", "select"]
    for step in ("filter", "facts", "rank"):
        with pytest.raises(ZhupiError, match="started without that step"):
            EXPLAIN.request_settings(served.updated("", **{step: False}), {step: True})


def test_a_temperature_makes_the_probability_the_share_that_is_right():
    # Three of four are right, and the logit of 0.75 is 1.0986.
    assert fit_temperature([4.0] * 3000 + [-4.0] * 1000) == pytest.approx(4 / 1.0986, rel=0.01)


def test_a_chooser_gives_probabilities_at_its_stored_temperature(adapter):
    obs1, obs2, *hypotheses = STORIES[0]
    loaded = load_for_inference(adapter, ChooserDescription, "cpu")
    first, second = plausibilities(loaded, [(f"{obs1} {text}", obs2) for text in hypotheses])
    temperature = json.loads(Path(adapter, "zhupi.json").read_bytes())["temperature"]
    one, other = Chooser.load(adapter).choose(*STORIES[0]).probabilities
    assert temperature != 1 and log(one / other) == pytest.approx((first - second) / temperature, abs=1e-3)


def test_a_storys_hypotheses_are_paired_anew_with_the_least_alike(cogen, tmp_path):
    pairs = [("He fell on ice.", "He fell on snow."), ("A dog licked him.", "A dog bit him.")]
    rows = [
        {"obs1": f"Tom slipped {n} times.", "obs2": "Tom laughed.", "hyp1": right, "hyp2": wrong, "label": 1}
        for n in range(10)
        for right, wrong in pairs
    ]
    (corpus := tmp_path / "rows.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    step = {"kind": "choose.prepare", "output": str(tmp_path / "data"), "corpora": [str(corpus)]}
    cogen.run({"prepare": step | {"exclude": [], "unlike_pairs": True}})
    assert read_report(step["output"])["rows"] == 16
    assert {(row["hyp1"], row["hyp2"], row["label"]) for row in read_dev(step["output"])} == {
        ("He fell on ice.", "A dog bit him.", 1),
        ("A dog licked him.", "He fell on snow.", 1),
    }


@pytest.mark.parametrize(("weight", "expected"), [(0, log(2)), (2, log(2) + log(4) + log(4 / 3))])
def test_the_pointwise_loss_counts_a_wrong_hypothesis_that_scores_high(weight, expected):
    def model():
        return SimpleNamespace(logits=torch.full((2, 1), log(3)))

    model.config = None
    assert MultipleChoiceLoss(model, weight)(torch.tensor([0])).loss.item() == pytest.approx(expected)
