import csv
import json
from pathlib import Path

import pytest

from tests.tiny_cogen import STORIES
from zhupi.abduction.art import read_stories
from zhupi.abduction.scoring.choices import wilson_interval
from zhupi.abduction.scoring.judge import Judge


def write_lines(name, lines):
    Path(name).write_text("".join(f"{line}\n" for line in lines))


@pytest.fixture
def files(zhupi):
    write_lines(
        "ref.jsonl", (json.dumps({"obs1": a, "obs2": b, "references": [c]}) for a, b, c, _ in STORIES)
    )
    write_lines("right.txt", (story[2] for story in STORIES))
    write_lines("wrong.txt", (story[3] for story in STORIES))


@pytest.mark.parametrize(
    ("name", "flags", "bleu", "rouge", "verbatim"),
    [
        ("results_gpt2_small_test.csv", ["--first-sentence"], 8.2, 33.5, 0.003),
        ("results_gpt2_medium_test.csv", [], 72.4, 79.8, 0.59),
        ("grf-anlg.txt", ["--lines-of", "results_gpt2_small_test.csv"], 13.8, 38.3, 0.012),
    ],
)
def test_the_published_outputs(zhupi, data, monkeypatch, name, flags, bleu, rouge, verbatim):
    monkeypatch.chdir(data / "art/published-outputs")
    arguments = ["--ref", "../anlg/test_cleanup_ref.json", "--hyp", name, "--metrics", "bleu,rouge", *flags]
    outcome = zhupi("score", "explain", *arguments, "--json")
    report = json.loads(outcome.out)
    assert [report["bleu"], report["rouge_l"]] == pytest.approx([bleu, rouge], abs=0.05)
    assert [round(report["copy_obs1"][key], 1) for key in ("bleu", "rouge_l")] == [6.5, 31.7]
    assert (report["stories"], report["verbatim"]) == (3561, pytest.approx(verbatim, abs=0.004))
    assert report["suspected_leak"] == ("suggests a leak" in outcome.err) == (verbatim > 0.5)


def test_a_metric_that_cannot_be_had_is_reported_with_the_reason(zhupi, files, cogen):
    scoring = ["score", "explain", "--judge", cogen.prompted, "--ref", "ref.jsonl", "--hyp"]
    shown = zhupi(*scoring, "right.txt", "--bertscore-model", "/no/such/model").out
    assert "BERTScore not computed: /no/such/model: no such model folder" in shown
    assert "BLEURT not computed: it needs a checkpoint" in shown and "Copy obs1" in shown
    assert "Plausibility not computed" in shown and "not a sequence-to-sequence model" in shown
    write_lines("one-empty.txt", ["", *(story[2] for story in STORIES[1:])])
    model = ["--bertscore-model", cogen.folder / "encoder", "--bertscore-layer", 1]
    report = json.loads(zhupi(*scoring, "one-empty.txt", *model, "--json").out)
    assert [report["bertscore"], report["rouge_l"]] == pytest.approx([500 / 6] * 2, abs=0.01)
    assert report["ter"] == pytest.approx(100 * 5 / sum(len(story[2].split()) for story in STORIES))
    assert ("meteor" in report) != ("meteor" in report["not_computed"])


def test_restatements_are_counted_and_the_judge_gives_them_nothing(zhupi, files, cogen):
    texts = ["He slipped.", "The kitchen was full of smoke.", "", *(story[2] for story in STORIES[3:])]
    write_lines("hyp.txt", texts)
    judge = str(cogen.folder / "t5")
    scoring = ["score", "explain", "--ref", "ref.jsonl", "--hyp", "hyp.txt", "--metrics", "plausibility"]
    report = json.loads(zhupi(*scoring, "--judge", judge, "--json").out)
    scores = Judge(judge)(read_stories("ref.jsonl"), texts)
    assert scores[:3] == [0, 0, 0] and all(0 < score < 100 for score in scores[3:])
    assert (report["restating"], report["plausibility"]) == pytest.approx((2 / 6, sum(scores) / 6))
    assert (report["copy_obs1"]["restating"], report["copy_obs1"]["plausibility"]) == (1, 0)
    assert "Restate an observation    33.3%     100.0%" in zhupi(*scoring, "--judge", judge).out


def test_predictions_that_do_not_line_up_are_refused(refused, files):
    write_lines("short.txt", ["One."])
    write_lines("other.jsonl", [json.dumps({"obs1": "a", "obs2": "b", "hypothesis": "c"})])
    assert "1 predictions for the 6 stories" in refused(
        "score", "explain", "--ref", "ref.jsonl", "--hyp", "short.txt"
    )
    assert "none of the stories" in refused("score", "explain", "--ref", "ref.jsonl", "--hyp", "other.jsonl")


def test_a_text_file_of_the_first_stories_is_scored_and_its_rejected_rows_are_empty(zhupi, files):
    write_lines("first.txt", ["\t".join(STORIES[0][:2]), STORIES[1][2]])
    options = ["--first", 2, "--metrics", "rouge", "--json"]
    report = json.loads(zhupi("score", "explain", "--ref", "ref.jsonl", "--hyp", "first.txt", *options).out)
    assert (report["stories"], report["rouge_l"]) == (2, 50)
    write_lines("labels.lst", [1, 2, 1])
    write_lines("choices.txt", [1, 1])
    shown = zhupi("score", "choose", "--ref", "labels.lst", "--hyp", "choices.txt", "--first", 2).out
    assert "(1 of 2)" in shown


def test_a_score_is_made_again_for_new_references_or_a_missing_metric(zhupi):
    Path("t_no_label.json").write_text(json.dumps({"1": {"gold_labels": [], "obs1": "A.", "obs2": "B."}}))
    write_lines("hyp.txt", ["Snow fell."])

    def is_up_to_date(reference, *metrics):
        Path("t_ref.json").write_text(json.dumps({"1": [reference]}))
        step = {"kind": "explain.score", "ref": "t_no_label.json", "hyp": "hyp.txt", "output": "score.json"}
        Path("p.yaml").write_text(json.dumps({"version": 1, "steps": {"s": step | {"metrics": metrics}}}))
        outcome = zhupi("run", "p.yaml")
        assert outcome.code == 0
        return "up to date" in outcome.err

    assert [is_up_to_date(text, "bleu") for text in ("Snow.", "Snow.", "Rain.")] == [False, True, False]
    assert not any(is_up_to_date("Rain.", "bleurt") for _ in range(2))


def test_accuracy_counts_a_rejected_row_as_wrong(zhupi, refused, cogen):
    rows = [{"obs1": a, "obs2": b, "choice": 1, "error": None} for a, b, *_ in STORIES]
    rows[0] |= {"choice": None, "error": "empty"}
    write_lines("hyp.jsonl", map(json.dumps, rows))
    for ref in (cogen.stories, cogen.folder / "train-labels.lst"):
        report = json.loads(zhupi("score", "choose", "--ref", ref, "--hyp", "hyp.jsonl", "--json").out)
        assert (report["correct"], report["rows"], report["rejected"]) == (2, 6, 1)
    assert wilson_interval(81, 263) == pytest.approx((0.2553, 0.3662), abs=1e-4)
    write_lines("hyp.jsonl", map(json.dumps, [rows[0], rows[2], rows[1], *rows[3:]]))
    assert "line 2: is not the story" in refused(
        "score", "choose", "--ref", cogen.stories, "--hyp", "hyp.jsonl"
    )


def test_a_blind_sheet_is_tallied_through_its_key(zhupi, refused, files):
    export = ["compare", "export", "--ref", "ref.jsonl", "--hyp", "right.txt", "--against", "wrong.txt"]
    assert zhupi(*export, "-o", "sheet.csv").code == zhupi(*export, "-o", "other.csv", "--seed", 1).code == 0
    text = Path("sheet.csv").read_text(encoding="utf-8-sig")
    rows, right = list(csv.DictReader(text.splitlines())), {story[2] for story in STORIES}
    assert sum(row["A"] in right for row in rows) == 3 and ".txt" not in text

    def fill(name, answers):
        with Path(name).open("w", newline="") as file:
            writer = csv.DictWriter(file, rows[0], delimiter=";")
            writer.writeheader()
            writer.writerows(
                [row | {"better": answer} for row, answer in zip(rows, answers, strict=True)][::-1]
            )

    fill("one.csv", ["a" if row["A"] in right else "B " for row in rows])
    fill("two.csv", ["same", "Same", "", "", "", ""])
    report = json.loads(
        zhupi("compare", "tally", "one.csv", "two.csv", "--key", "sheet.key.json", "--json").out
    )
    assert [report[key] for key in ("worse", "neutral", "better", "blank")] == [0, 0.25, 0.75, 4]
    assert report["p_value"] == 2 / 2**6
    assert "not an item of this key" in refused("compare", "tally", "one.csv", "--key", "other.key.json")
    fill("bad.csv", ["A"] * 5 + ["maybe"])
    assert "'maybe' is not a judgement" in refused("compare", "tally", "bad.csv", "--key", "sheet.key.json")
