import json
import random
from pathlib import Path

import pytest

REFERENCES = [
    "1\t他跑的很快。\t他跑得很快。",
    "2\t我买了一个书\t我买了一本书。\t我买了书。",
    "3\t春天来了。\t没有错误",
    "4\t看不懂这句\t无法标注",
]
PREDICTIONS = ["他跑地很快。", "我买了一本书", "春天到了。", "看懂这句"]


def write(name, lines):
    Path(name).write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
    return name


@pytest.fixture
def score(zhupi):
    write("ref.txt", REFERENCES), write("hyp.txt", PREDICTIONS)

    def run(*more):
        files = [
            word
            for side in ("ref", "hyp")
            if f"--{side}" not in more
            for word in (f"--{side}", f"{side}.txt")
        ]
        return json.loads(zhupi("score", "gec", "--json", *files, *more).out)

    return run


def counts(report):
    return report["tp"], report["fp"], report["fn"]


@pytest.mark.parametrize(
    ("name", "m2"), [("MuCGEC_dev", "MuCGEC_dev"), ("example_pred_dev", "example_pred_dev")]
)
def test_m2_equals_cherrants_own(data, zhupi, name, m2):
    ours = zhupi("m2", data / f"gec/mucgec/{name}.txt", "--tables", data / "gec/cherrant").out
    assert ours.splitlines() == (data / f"gec/cherrant/{m2}.m2").read_text(encoding="utf-8").splitlines()


@pytest.mark.parametrize("ref", ["mucgec/MuCGEC_dev.txt", "cherrant/MuCGEC_dev.m2"])
@pytest.mark.parametrize("hyp", ["mucgec/example_pred_dev.txt", "cherrant/example_pred_dev.m2"])
def test_the_official_example(data, score, ref, hyp):
    report = score(
        "--ref", data / "gec" / ref, "--hyp", data / "gec" / hyp, "--tables", data / "gec/cherrant"
    )
    assert (*counts(report), round(report["f05"], 4)) == (1084, 1635, 3003, 0.3622)
    assert {kind: counts(row) for kind, row in report["by_type"].items()} == {
        "M": (306, 322, 1129),
        "R": (278, 350, 557),
        "S": (486, 951, 1105),
        "W": (14, 12, 212),
    }
    assert "tables:official" in report["signature"]


def test_without_the_tables_it_scores_and_says_so(data, zhupi):
    files = "--ref", data / "gec/mucgec/MuCGEC_dev.txt", "--hyp", data / "gec/mucgec/example_pred_dev.txt"
    outcome = zhupi("score", "gec", *files)
    assert outcome.out.splitlines()[5].split()[1:4] == ["1091", "1645", "3017"]
    assert "tables:none" in outcome.out and "without ChERRANT's two tables" in outcome.err


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ([], (1, 2, 2)),
        (["--mode", "span-detection"], (2, 1, 1)),
        (["--mode", "token-detection"], (2, 1, 1)),
        (["--mode", "sentence"], (0, 3, 2)),
        (["--no-punctuation"], (1, 2, 1)),
        (["--no-punctuation", "--mode", "sentence"], (1, 2, 1)),
    ],
)
def test_protocols(score, options, expected):
    report = score(*options)
    assert (counts(report), report["skipped_rows"]) == (expected, 1)
    assert report["signature"] != score("--beta", 3)["signature"]


def test_any_beta(score):
    report = score("--no-punctuation", "--beta", 2)
    assert report["f"] == pytest.approx(5 * (1 / 3) * (1 / 2) / (4 / 3 + 1 / 2))


def test_predictions_score_alike_in_every_form(score, zhupi):
    sources = [line.split("\t")[1] for line in REFERENCES]
    pairs = list(zip(sources, PREDICTIONS, strict=True))
    write("hyp.para", [f"{n}\t{s}\t{p}" for n, (s, p) in enumerate(pairs)])
    write("hyp.jsonl", [json.dumps({"row": 0, "text": s, "corrected": p}) for s, p in pairs])
    zhupi("m2", "hyp.para", "-o", "hyp.m2")
    assert score() == score("--hyp", "hyp.para") == score("--hyp", "hyp.jsonl") == score("--hyp", "hyp.m2")


def test_mismatched_files_are_refused_with_the_row(refused):
    command = "score", "gec", "--ref", write("ref.txt", REFERENCES), "--hyp"
    assert "row 2" in refused(*command, write("swapped", [REFERENCES[n] for n in (0, 2, 1, 3)]))
    assert "row 4" in refused(*command, write("short", PREDICTIONS[:3]))
    assert "limit of 2,000" in refused(*command, write("long", ["好" * 2001, *PREDICTIONS[1:]]))


def test_repetitive_and_empty_predictions_are_scored(score):
    write("ref.txt", ["1\t我想回家。\t我想回家了。"] * 2), write("hyp.txt", ["我想" * 300, ""])
    assert counts(score()) == (0, 3, 2)


def test_an_explosion_of_ties_is_cut_off_and_reported(zhupi):
    source, prediction = ("".join(random.Random(seed).choices("我想", k=2000)) for seed in (1, 2))
    outcome = zhupi(
        "score", "gec", "--ref", write("r", [f"1\t{source}\t没有错误"]), "--hyp", write("h", [prediction])
    )
    assert outcome.code == 0 and "cut-offs:1" in outcome.out and "first in row 1" in outcome.err


def test_intervals_and_the_paired_test(score):
    write("ref.txt", [REFERENCES[0]] * 100)
    (
        write("hyp.txt", ["他跑得很快。", "他跑地很快。"] * 50),
        write("other.txt", ["他跑地很快。"] * 90 + ["他跑得很快。"] * 10),
    )
    report = score("--compare", "other.txt")
    assert list(report["interval"].values()) == pytest.approx([0.4, 0.6], abs=0.02)
    assert report["comparison"]["difference"] == pytest.approx(0.4) and report["comparison"]["p_value"] < 0.01
    assert score("--compare", "hyp.txt")["comparison"]["p_value"] == 1
    assert score("--bootstrap")["interval"] == report["interval"]


def test_rows_and_the_plot_are_written(score):
    report = score("--per-sentence", "rows.jsonl", "--plot", "types.png")
    rows = [json.loads(line) for line in Path("rows.jsonl").read_text("utf-8").splitlines()]
    assert tuple(map(sum, zip(*map(counts, rows), strict=True))) == counts(report)
    assert rows[0]["reference_edits"] == [{"start": 2, "end": 3, "type": "S", "replacement": "得"}]
    assert rows[3]["reference"] is None
    assert Path("types.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("ref", "hyp", "expected"),
    [
        (["S 我 喜欢 电映 。", "A 2 3|||S|||电影|||REQUIRED|||-NONE-|||0"], ["我喜欢电影。"], (1, 0, 0)),
        (["他跑的快。\t他跑得快。\t他跑得很快。"], ["他跑得快。"], (1, 0, 0)),
    ],
)
def test_references_over_words_and_without_ids(score, ref, hyp, expected):
    assert counts(score("--ref", write("r", ref), "--hyp", write("h", hyp))) == expected


def test_a_carried_over_target_is_not_taken_for_the_prediction(score, zhupi, tiny_model):
    pairs = [{"source": "她比我很高。他跑的很快。", "target": "她比我高。他跑地很快。"}]
    write("pairs.jsonl", map(json.dumps, pairs))
    zhupi("correct", "pairs.jsonl", "--column", "source", "--model", tiny_model, "-o", "out.jsonl")
    assert counts(score("--ref", "pairs.jsonl", "--hyp", "out.jsonl")) == (1, 1, 1)


def test_cged_files_serve_as_references(score):
    write(
        "cged.xml",
        ['<DOC><TEXT id="1">', "他跑的很快。", "</TEXT><CORRECTION>他跑得很快。</CORRECTION></DOC>"],
    )
    assert counts(score("--ref", "cged.xml", "--hyp", write("one.txt", ["他跑得很快。"]))) == (1, 0, 0)


def test_blank_references_are_refused(refused):
    assert "empty" in refused("score", "gec", "--ref", write("r", ["", " "]), "--hyp", "r", "--bootstrap")


def test_traditional_script_is_warned_of_with_the_remedy(zhupi):
    source = "這個問題很難，我們不知到怎麼辦。"
    write("ref.para", [f"1\t{source}\t{source.replace('到', '道')}"]), write("hyp.txt", [source])
    for command in (("score", "gec", "--ref", "ref.para", "--hyp", "hyp.txt"), ("m2", "ref.para")):
        err = zhupi(*command).err
        assert "traditional script in 1 row" in err and "opencc -c t2s" in err
    write("ref.para", [*REFERENCES, "5\t我们不知道这个問题。\t我们不知道这个问题。"])
    assert "traditional" not in zhupi("m2", "ref.para").err


def test_quotation_marks_around_every_cell_are_no_text(score):
    cases = Path(__file__).parents[1] / "cases/files"
    assert score("--ref", cases / "quoted.ref.tsv", "--hyp", cases / "quoted.hyp.txt")["f05"] == 1


def test_a_reference_is_not_scored_as_the_prediction_beside_it(score, refused):
    write("both.csv", ["source,reference,output", "他跑的很快。,他跑得很快。,他跑地很快。"])
    write("one.txt", ["他跑得很快。"])
    columns = "--column", "source", "--column", "reference"
    assert counts(score("--ref", "both.csv", "--hyp", "one.txt", *columns)) == (1, 0, 0)
    message = refused("score", "gec", "--ref", "both.csv", "--hyp", "both.csv", *columns)
    assert "'reference' and 'output'" in message and "`prediction`" in message
