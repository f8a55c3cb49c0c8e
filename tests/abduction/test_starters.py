"""The real starter models, over their real bases. The margins allow for samples of the cards' sets."""

import json
from statistics import fmean

import pytest

from tests.tiny import ROOT
from zhupi import Chooser, Explainer
from zhupi.abduction.art import read_stories
from zhupi.abduction.explainer import DEFAULT_NLI
from zhupi.abduction.scoring.metrics import rouge_scores
from zhupi.abduction.scoring.tails import TailScoring, score_tails
from zhupi.models.hub import is_here

STARTERS = [ROOT / "zhupi/starters" / name for name in ("comet", "explain", "choose")]


@pytest.fixture(scope="module")
def chooser():
    if not is_here(DEFAULT_NLI):
        pytest.skip("needs a large model: run `zhupi download choose`")
    return Chooser.load()


def test_they_are_small_and_name_no_local_path():
    assert sum(file.stat().st_size for folder in STARTERS for file in folder.iterdir()) <= 20_000_000
    for folder in STARTERS:
        base = json.loads((folder / "adapter_config.json").read_bytes())["base_model_name_or_path"]
        assert not base.startswith(("/", ".")) and f"`{base}`" in (folder / "README.md").read_text("utf-8")


def test_comet_scores_as_its_card_says(data):
    scoring = TailScoring(ref=str(data / "atomic/BART-atomic_2020.json"), output="", first=100)
    assert score_tails(scoring)["ratio"] > 0.7


def test_the_generator_scores_as_its_card_says(data):
    stories = read_stories(str(data / "art/anlg/test_cleanup_ref.json"))[:16]
    results = Explainer.load("starter", paper=True).explain_batch(
        [(story.obs1, story.obs2) for story in stories]
    )
    assert all(len(result.facts) >= 9 and result.hypothesis.endswith((".", "!")) for result in results)
    assert {candidate.kept for result in results for candidate in result.candidates} == {True, False}
    (scores,) = rouge_scores([r.hypothesis for r in results], [s.references for s in stories], ["rougeL"])
    assert fmean(scores) > 29


def test_the_chooser_scores_as_its_card_says_in_either_order(data, chooser):
    stories = read_stories(str(data / "art/anli/dev.jsonl"))[::20]
    both = [(s.obs1, s.obs2, *pair) for s in stories for pair in ((s.hyp1, s.hyp2), (s.hyp2, s.hyp1))]
    choices = [result.choice for result in chooser.choose_batch(both)]
    assert choices[::2] == [3 - choice for choice in choices[1::2]]
    # Two standard errors below the card's figure, for 77 rows.
    assert fmean(choice == s.label for choice, s in zip(choices[::2], stories, strict=True)) > 0.74
