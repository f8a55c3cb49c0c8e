"""Choosing among more than two hypotheses."""

import json
from itertools import permutations
from pathlib import Path

import pytest

from tests.tiny_cogen import STORIES
from zhupi import Chooser, ZhupiError
from zhupi.cli import views

OBSERVED, HYPOTHESES = STORIES[0][:2], [*STORIES[0][2:], "The puppy slept."]


@pytest.fixture(scope="module")
def chooser(cogen):
    return Chooser.load(cogen.chooser)


def test_the_ranking_does_not_depend_on_the_order_and_agrees_with_each_pair(chooser):
    orders = list(permutations(HYPOTHESES))
    results = chooser.choose_batch((*OBSERVED, *order) for order in orders)
    rankings = {tuple(order[n - 1] for n in r.ranking) for order, r in zip(orders, results, strict=True)}
    ((best, second, third),) = rankings
    assert [chooser.choose(*OBSERVED, *pair).choice for pair in ((best, second), (third, second))] == [1, 2]
    for result in results:
        assert sum(result.probabilities) == pytest.approx(1)
        assert result.probability == max(result.probabilities) == result.probabilities[result.choice - 1]


def test_every_kind_of_input_gives_the_same_ranking(cogen, chooser, zhupi):
    expected, line = chooser.choose(*OBSERVED, *HYPOTHESES).ranking, [*OBSERVED, *HYPOTHESES]
    record = dict(zip(["obs1", "obs2", "hyp1", "hyp2", "hyp3"], line, strict=True))
    assert chooser.choose_batch([record | {"hyp4": float("nan")}])[0].ranking == expected
    Path("in.txt").write_text("\t".join(line))
    Path("in.jsonl").write_text(json.dumps(record))
    Path("in.csv").write_text(f"obs1,obs2,hyp1,hyp2,Hyp3,hyp4\n{','.join(line)},\n")
    Path("named.csv").write_text(f"a,b,x,y,z\n{','.join(line)}\n")
    flags = ["--obs1", line[0], "--obs2", line[1], *(f"--hyp={text}" for text in HYPOTHESES)]
    for source in (["in.txt"], ["in.jsonl"], ["in.csv"], ["named.csv", "--column", "a,b,x,y,z"], flags):
        outcome = zhupi("choose", *source, "--model", cogen.chooser, "--output-format", "jsonl")
        assert json.loads(outcome.out)["ranking"] == expected and len(expected) == 3


def test_a_rejected_line_comes_back_whole(cogen, zhupi):
    good, bad = "\t".join(STORIES[0]), "\t".join([*STORIES[0], "汤姆笑了。", "Tom sat."])
    Path("in.txt").write_text(f"{good}\n{bad}\n", encoding="utf-8")
    outcome = zhupi("choose", "in.txt", "--model", cogen.chooser)
    assert (outcome.code, outcome.out.splitlines()[1]) == (3, bad) and "hyp3 does not read" in outcome.err


def test_a_gap_and_too_many_are_refused(chooser):
    with pytest.raises(ZhupiError, match="hyp3 is empty"):
        chooser.choose(*STORIES[0], "", "Tom sat.")
    with pytest.raises(ZhupiError, match="more than 50 hypotheses"):
        chooser.choose(*OBSERVED, *["Tom sat."] * 51)


def test_the_terminal_shows_each_probability(capsys):
    record = dict(zip("abxyz", [*OBSERVED, *HYPOTHESES], strict=True))
    views.show_choice(record | {"choice": 3, "probabilities": [0.2, 0.1, 0.7], "error": None}, "abxyzw")
    shown = capsys.readouterr().out
    assert "→ hyp3  The puppy slept.  (70%)" in shown and "(10%)" in shown and "hyp4" not in shown


def test_a_choice_among_three_can_be_scored(zhupi, refused):
    row = dict(zip(["obs1", "obs2", "hyp1", "hyp2", "hyp3"], [*OBSERVED, *HYPOTHESES], strict=True))
    Path("ref.jsonl").write_text("".join(json.dumps(row | {"label": label}) + "\n" for label in (3, 1)))
    Path("hyp.txt").write_text("3\n3\n")
    assert "(1 of 2)" in zhupi("score", "choose", "--ref", "ref.jsonl", "--hyp", "hyp.txt").out
    Path("ref.jsonl").write_text(json.dumps(row | {"label": 4}))
    assert "has no hyp4" in refused("score", "choose", "--ref", "ref.jsonl", "--hyp", "hyp.txt")
