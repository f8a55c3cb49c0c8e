import csv
import json
import runpy
from collections import Counter
from pathlib import Path

import pytest
from scipy.stats import spearmanr
from sklearn.metrics import mean_absolute_error, r2_score

from tests import tiny_complexity
from tests.tiny import ROOT
from zhupi.complexity.dataset import read_samples, split_at_random, word_folds

PIPELINES = ROOT / "pipelines"
REF = """sentence,word,complexity,set
春天来了,春天,0.2,test
朋友好,朋友,0.3,train
很踌躇,踌躇,0.7,test
有饕餮,饕餮,0.6,test
"""


def write(name, text):
    Path(name).write_text(text, encoding="utf-8")
    return name


def table(path, delimiter="\t"):
    with Path(path).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file, delimiter=delimiter))


def test_the_saved_model_scores_as_it_did_in_training(rated):
    trained, applied = (
        json.loads((rated / name).read_bytes()) for name in ("model/scores.json", "test.json")
    )
    assert applied["r2"] > 0.7 and applied["rows"] == 12
    assert applied["mae"] == pytest.approx(trained["test"]["mae"], abs=1e-4)


def test_held_out_ratings_have_no_effect_on_the_model(rated, workshop, tmp_path):
    changed = tiny_complexity.ratings().replace("0.7\ttest", "0.2\ttest").replace("0.24\tval", "0.9\tval")
    other = tiny_complexity.train(tmp_path, workshop.encoder, changed)
    assert (other / "test.json").read_bytes() != (rated / "test.json").read_bytes()
    for name in ("regressor.safetensors", "zhupi.json"):
        assert (other / "model" / name).read_bytes() == (rated / "model" / name).read_bytes()


def test_splits(rated):
    samples = read_samples(str(rated / "ratings.tsv"))[:90]
    assert Counter(s.split for s in split_at_random(samples, 1)) == {"train": 72, "dev": 9, "test": 9}
    assert split_at_random(samples, 1) == split_at_random(samples, 1) != split_at_random(samples, 2)
    for _, held_out in word_folds(["圖書", "春", "夏", "图书", "秋"], 4):
        assert (0 in held_out) == (3 in held_out)


def test_the_job_prints_table_2_for_each_variety_and_extracts_once(workshop, tmp_path, capsys):
    main = runpy.run_path(str(ROOT / "jobs/reproduce_complexity.py"))["main"]
    write(tmp_path / "ratings.tsv", tiny_complexity.ratings())
    unsplit = [line.rpartition("\t")[0] for line in tiny_complexity.ratings().splitlines()]
    settings = [
        part for text in tiny_complexity.overrides(tmp_path, workshop.encoder) for part in ("--set", text)
    ]
    arguments = ["--local", *settings, "--cantonese", str(write(tmp_path / "yue.tsv", "\n".join(unsplit)))]
    assert main(arguments) == 0
    first = capsys.readouterr().out
    rows = [line.split(" | ") for line in first.splitlines()[2:]]
    assert [row[1] for row in rows] == ["HC", "Stroke", "WLen", "LogF", "Emb", "Comb."] * 3
    assert [row[0][2:] for row in rows[::6]] == ["Mandarin", "Cantonese", "Joint"]
    assert float(rows[0][3]) > 0.7 and rows[2][4] == "undefined"
    assert main(arguments) == 0
    again = capsys.readouterr()
    assert again.out == first and "up to date" in again.err


def test_the_handcrafted_row_of_the_released_data(workshop, data, tmp_path, capsys):
    main = runpy.run_path(str(ROOT / "jobs/reproduce_complexity.py"))["main"]
    chosen = [
        "--set",
        f"vars.run={tmp_path}",
        "--encoder",
        workshop.encoder,
    ]
    assert main(["--local", "--mandarin", str(data / "complexity/mandarin.tsv"), *chosen]) == 0
    assert "| Mandarin | HC | 0.068 | 0.085 | 0.096 | 0.066 | 0.239 | 0.154 |" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("name", "content", "options"),
    [
        ("all.txt", "0.3\n0.9\n0.5\n0.55\n", ["--split", "test"]),
        ("part.txt", "0.3\n0.5\n0.55\n\n", ["--split", "test"]),
        ("h.csv", "word;complexity;Prediction\n春天;0;0,3\n踌躇;0;0,5\n饕餮;0;0,55\n", ["--split", "test"]),
    ],
)
def test_scores_equal_scikit_learns(zhupi, name, content, options):
    arguments = [
        "score",
        "complexity",
        "--ref",
        write("ref.csv", REF),
        "--hyp",
        write(name, content),
        *options,
    ]
    report, sides = json.loads(zhupi(*arguments, "--json").out), ([0.2, 0.7, 0.6], [0.3, 0.5, 0.55])
    expected = [mean_absolute_error(*sides), r2_score(*sides), spearmanr(*sides)[0]]
    assert [report["mae"], report["r2"], report["spearman"]] == pytest.approx(expected)
    assert "split:test|rows:3" in zhupi(*arguments).out


@pytest.mark.parametrize(
    ("name", "content", "named"),
    [
        ("h.txt", "0.3\n0.5\n0.5\n", "has 3 predictions for 4 rows"),
        ("h.txt", "0.3\n0.5\nnan\n0.1\n", "line 3"),
        ("h.csv", "word,score\n朋友,1\n春天,1\n踌躇,1\n饕餮,1\n", "line 2: is not the rated row"),
        ("h.jsonl", '{"words": [], "error": "too long"}\n' * 4, "too long"),
        ("h.jsonl", '{"words": [{"start": 9, "end": 10, "score": 1}]}\n' * 4, "no score for 春天"),
    ],
)
def test_mismatched_predictions_are_refused(refused, name, content, named):
    assert named in refused(
        "score", "complexity", "--ref", write("ref.csv", REF), "--hyp", write(name, content)
    )


ANSWERS = """Rater,Sentence,Word,Rating,Gold
a,很简单,简单,3,easy
a,她的暌离,暌离,3,hard
b,很简单,简单,1,easy
c,很简单,简单,4,easy
d,她的暌离,暌离,2,hard
a,"他说""踌躇""了",踌躇,1,
a,"他说""踌躇""了",踌躇,5,
b,"他说""踌躇""了",踌躇,4,
c,"他说""踌躇""了",踌躇,1,
d,"他说""踌躇""了",踌躇,1,
a,很踌躇,踌躇,2,
b,很踌躇,踌躇,2,
e,很踌躇,踌躇,2,
a,春天来了,春天,1,
b,春天来了,春天,,
c,春天来了,春天,1,
"""


def test_raw_ratings_become_a_dataset(zhupi):
    write("answers.csv", ANSWERS)
    arguments = ["run", PIPELINES / "complexity_ratings.yaml", "--set", "steps.ratings.min_raters=2"]
    assert "2 of 5 raters" in zhupi(*arguments).err and "up to date" in zhupi(*arguments).err
    samples = read_samples("runs/ratings")
    assert [(s.passage.text, s.score, s.scale) for s in samples] == [
        ('他说"踌躇"了', 0.875, "zero-to-one"),
        ("很踌躇", 0.25, "zero-to-one"),
    ]
    assert [(row["word"], row["complexity"]) for row in table("runs/ratings/words.tsv")] == [
        ("踌躇", "0.5625")
    ]
    report = json.loads(Path("runs/ratings/dataset.json").read_bytes())
    assert (report["raters_dropped"], report["raters_without_gold"]) == (["c", "d"], ["e"])
    assert report["answers"] == sum(report["answers_dropped"].values()) + 5 + 1
    hyp = write("h.csv", "score,scale\n0.9,fifths\n0.4,fifths\n")
    scored = zhupi("score", "complexity", "--ref", "runs/ratings", "--hyp", hyp, "--json")
    assert json.loads(scored.out)["mae"] == pytest.approx(0)


@pytest.mark.parametrize(
    ("row", "named"),
    [
        ("a,好,好,6,", "from 1 to 5"),
        ("a,好,好,0,", "from 1 to 5"),
        (",好,好,1,", "no `rater`"),
        ("a,好,坏,1,", "not in its text"),
    ],
)
def test_a_bad_answer_is_named(refused, row, named):
    write("answers.csv", ANSWERS + row)
    line = refused("run", PIPELINES / "complexity_ratings.yaml")
    assert named in line and "line 18" in line


def test_samples_cover_the_frequency_bands_whatever_the_corpuss_order(zhupi):
    words = [*tiny_complexity.EASY.split(), *tiny_complexity.HARD.split(), "散步", "甜蜜", "量子", "纠缠"]
    lines = [
        f"关于{word}，{ending}"
        for word in words
        for ending in ("他说了很多话。", "我们都不知道。", "没人想再问了。")
    ]
    drawn = []
    for order in (lines, lines[::-1]):
        chosen = [
            "steps.sample.words_per_band=2",
            "steps.sample.sentences_per_word=2",
            "steps.sample.band_edges=[3, 5]",
        ]
        options = [part for text in [*chosen, "vars.corpus=corpus.txt"] for part in ("--set", text)]
        write("corpus.txt", "\n".join(order))
        assert zhupi("run", PIPELINES / "complexity_sample.yaml", *options).code == 0
        drawn.append(table("runs/to_rate.csv", ","))
    assert drawn[0] == drawn[1]
    assert Counter(row["frequency_band"] for row in drawn[0]) == {"0 to 3": 4, "3 to 5": 4, "5 to 6": 4}
    assert all(row["sentence"].startswith(row["word"], int(row["index"]) - 1) for row in drawn[0])


def test_a_rater_is_trained_from_raw_answers(zhupi, workshop):
    samples = [line.split("\t") for line in tiny_complexity.ratings().splitlines()[1:]]
    answers = [
        {"rater": "a", "sentence": s[1], "word": s[2], "index": s[3], "rating": round(5 * float(s[4]))}
        for s in samples
    ]
    write("answers.jsonl", "\n".join(map(json.dumps, answers)))
    ratings = ["--set", "vars.answers=answers.jsonl", "--set", "steps.ratings.min_raters=1"]
    assert zhupi("run", PIPELINES / "complexity_ratings.yaml", *ratings).code == 0
    chosen = [f"vars.encoder={workshop.encoder}", "vars.layers=[-1]", "vars.variety=cantonese"]
    assert zhupi("run", PIPELINES / "complexity_train.yaml", *(f"--set={text}" for text in chosen)).code == 0
    row = json.loads(
        zhupi("complexity", "--model", "runs/rater/model", "--text", "我哋嘅朋友", "--word", "朋友").out
    )
    assert (row["scale"], row["caveat"]) == ("zero-to-one", None) and row["words"][0]["score"] < 0.2
    write("answers.jsonl", json.dumps(answers[0] | {"rating": 0}))
    assert "from 1 to 5" in zhupi("run", PIPELINES / "complexity_ratings.yaml", *ratings).err


def test_a_doubtful_scale_is_not_passed_over(zhupi, refused):
    low = write("low.csv", REF.replace("0.2,", "0.1,"))
    training = ["run", PIPELINES / "complexity_train.yaml", "--set", f"vars.ratings={low}"]
    assert "does not say its scale" in refused(*training)
    assert "begins at 0.2" in refused(*training, "--set", "vars.scale=fifths")
    hyp = write("h.csv", "score,scale\n" + "0.5,Zero-to-one\n" * 4)
    scoring = ["score", "complexity", "--ref", write("ref.csv", REF), "--json", "--hyp"]
    assert "--ref-scale" in zhupi(*scoring, hyp).err
    assert json.loads(zhupi(*scoring, hyp, "--ref-scale", "fifths").out)["mae"] == pytest.approx(0.2)
    assert "equals its rating" in zhupi(*scoring, "ref.csv").err
