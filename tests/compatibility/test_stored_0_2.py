"""What zhupi 0.2.0 stored opens whole, and its stopped runs go on. make_v0_2_0.py wrote the files."""

import csv
import json
import shutil
import time
from datetime import timedelta
from pathlib import Path

import pytest
import yaml
from docx import Document
from docx.oxml.ns import qn
from lxml import html
from safetensors.numpy import load_file

from tests.compatibility.surroundings import HERE, STORED_0_2, borrow_from_0_1, leaving_here_unresolved
from tests.compatibility.test_stored import assert_holds, contents, rows_of, without_tones
from zhupi.complexity.dataset import read_samples
from zhupi.inference.jobs import ShardWorker
from zhupi.inference.stage import Rejection
from zhupi.steps.manifest import manifest_place

RECORDED = json.loads((STORED_0_2 / "recorded.json").read_bytes())
FINISHED = yaml.safe_load((STORED_0_2 / "finished.yaml").read_bytes())["steps"]
FINISHED_ROWS = 10
REDONE = {"code.jsonl": [5, 9], "code.txt": [5, 9], "talk.vtt": [2]}
"""The finished rows in which that release edited a file's name, or a cue without the rest of its sentence."""


@pytest.fixture
def finetune(run):
    """Runs the command again in the folder where it began."""
    if not Path(HERE).exists():
        pytest.skip(f"its stored paths need {HERE}")
    with leaving_here_unresolved():
        yield lambda: run(*RECORDED["finetune"].split())


@pytest.fixture(autouse=True)
def _in_a_copy(offline, tmp_path, monkeypatch):
    shutil.copytree(STORED_0_2, tmp_path, dirs_exist_ok=True)
    borrow_from_0_1(tmp_path)
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def worked_on(monkeypatch):
    """The number of each row that goes to a model."""
    numbers = []
    work_on = ShardWorker.__call__

    def noting(worker, shard, advance):
        values = worker.read(shard).values
        numbers.extend(n for n, value in enumerate(values, shard.start) if not isinstance(value, Rejection))
        return work_on(worker, shard, advance)

    monkeypatch.setattr(ShardWorker, "__call__", noting)
    return numbers


def run_command(zhupi, output, folder):
    outcome = zhupi(*RECORDED["commands"][output].split(), "-o", f"{folder}/{output}", "--engine", "local")
    assert outcome.code in (0, 3), outcome.err
    return outcome


def written(path):
    if path.endswith((".jsonl", "/")):
        return rows_of(path)
    if "rated" in path:
        return without_tones(Path(path).read_text("utf-8"))
    return Path(path).read_bytes()


@pytest.mark.parametrize("output", RECORDED["commands"])
def test_a_stopped_command_keeps_its_rows_and_ends_as_an_unbroken_one(zhupi, worked_on, output):
    resumed = run_command(zhupi, output, "stopped")
    assert "Going on after" in resumed.err and "warning: stopped" not in resumed.err
    redone = REDONE.get(output, [])
    assert [number for number in worked_on if number <= FINISHED_ROWS] == [*redone, FINISHED_ROWS]
    assert not Path("stopped", f".{output.rstrip('/')}.unfinished").exists()
    made_by = json.loads(Path(manifest_place(f"stopped/{output}")).read_bytes())["rows_by_version"]
    kept = [number for first, last in made_by["0.2.0"] for number in range(first, last + 1)]
    assert kept == [number for number in range(FINISHED_ROWS) if number not in redone]

    unbroken = run_command(zhupi, output, "today")
    assert_holds(written(f"stopped/{output}"), written(f"today/{output}"))
    assert resumed.code == unbroken.code
    assert resumed.err.splitlines()[-1] == unbroken.err.splitlines()[-1]


@pytest.mark.parametrize(
    "output",
    ["corrected.csv", "corrected/", "corrected.txt", "rated-cues.csv", "rated.jsonl", "chosen.jsonl"],
)
def test_a_stopped_run_over_a_glob_gains_the_origins_of_its_finished_rows(zhupi, output):
    command = RECORDED["commands"][output].split()
    file = next(word for word in command if word.startswith(("texts/", "inputs/")))
    command[command.index(file)] = file + "*"
    assert "Going on after 10" in zhupi(*command, "-o", f"stopped/{output}").err
    zhupi(*command, "-o", f"today/{output}")
    assert_holds(written(f"stopped/{output}"), written(f"today/{output}"))
    assert (file in str(written(f"stopped/{output}"))) != output.endswith(".txt")


def assert_went_on(before, after, unbroken):
    """The checkpoint is at step 4. A step that ran again would have logged another speed."""
    kept = [entry for entry in before if entry["step"] <= 4]
    assert kept and after[: len(kept)] == kept
    losses = {entry["step"]: entry["train"]["loss"] for entry in after if "train" in entry}
    expected = {entry["step"]: entry["train"]["loss"] for entry in unbroken if "train" in entry}
    assert max(losses) > 7 and losses == pytest.approx(expected, rel=1e-3)


@pytest.mark.parametrize("name", ["adapter", "mixed"])
def test_a_stopped_training_goes_on_from_its_checkpoint(run, name):
    """`mixed` draws its sentences and its errors from the stored collection."""
    metrics = f"stopped/{name}/metrics.jsonl"
    before = rows_of(metrics)
    run("run", "stopped.yaml", "--only", name)
    assert_went_on(before, rows_of(metrics), rows_of(f"unbroken/{name}.metrics.jsonl"))
    assert Path("stopped", name, "best/zhupi.json").exists()


def test_a_stopped_fine_tuning_goes_on_from_its_checkpoint(finetune):
    metrics = "stopped/mine.run/train/metrics.jsonl"
    before = rows_of(metrics)
    assert finetune().count("up to date") == 3
    assert_went_on(before, rows_of(metrics), rows_of("unbroken/mine.metrics.jsonl"))
    card = Path("stopped/mine/README.md").read_text("utf-8")
    assert "44 sentence pairs from pairs.tsv" in card and "277: 40 real, 41 correct, 196 synthetic" in card
    assert HERE not in card and "门字" not in card
    resumed = load_file("stopped/mine/adapter_model.safetensors")
    for name, weights in load_file("finished/mine/adapter_model.safetensors").items():
        assert resumed[name] == pytest.approx(weights, abs=1e-3), name


def test_a_fine_tuned_model_is_up_to_date(finetune):
    shutil.copytree("finished/mine", "stopped/mine")
    before = contents("stopped/mine")
    assert "mine: up to date" in finetune()
    assert before.items() <= contents("stopped/mine").items()


@pytest.mark.parametrize("name", FINISHED)
def test_a_finished_step_is_up_to_date(run, name):
    before = contents("finished")
    assert f"{FINISHED[name]['output']}: up to date" in run("run", "finished.yaml", "--only", name)
    # A training may note its settings again, with those that were added since.
    assert {file.name for file, old in before.items() if file.read_bytes() != old} <= {"run.json"}


def test_an_outdated_output_is_known_as_zhupis_own_and_replaced(run):
    Path("inputs/texts.txt").write_text("她比我很高。\n", encoding="utf-8")
    run("run", "finished.yaml", "--only", "corrected.para")
    assert Path("finished/corrected.para").read_text("utf-8") == "1\t她比我很高。\t她比我高。\n"


def test_the_key_of_questionnaires_reads_their_answers(run):
    ratings = {"朋友": 1, "春天": 1, "踌躇": 4, "狷介": 5}
    Path("returned").mkdir()
    for sheet in Path("finished/questionnaires").glob("*.csv"):
        rows = list(csv.reader(sheet.read_text("utf-8-sig").splitlines()))
        for row in rows:
            if row and row[0] == sheet.stem:
                row[3] = ratings[row[2]]
        with Path("returned", sheet.name).open("w", encoding="utf-8-sig", newline="") as file:
            csv.writer(file).writerows(rows)
    step = {"kind": "complexity.ratings", "ratings": ["returned"], "output": "rated", "min_raters": 2}
    step["questionnaires"] = "finished/questionnaires"
    Path("rate.yaml").write_text(yaml.safe_dump({"version": 1, "steps": {"ratings": step}}))
    run("run", "rate.yaml")
    found = {(sample.passage.text, sample.word, sample.score) for sample in read_samples("rated")}
    assert found == {("他很踌躇。", "踌躇", 0.75), ("春天来了。", "春天", 0)}


@pytest.mark.parametrize(("essay", "inserted"), [("plain", "得一本书上"), ("word", "得一本书")])
def test_a_reviews_docx_is_handed_back(zhupi, essay, inserted):
    outcome = zhupi("handback", f"review/essays/{essay}.docx", "-o", "back.html", "--accept-pending")
    assert outcome.code == 0, outcome.err
    page = html.fromstring(Path("back.html").read_bytes())
    assert "".join(text for mark in page.find_class("edit") for text in mark.xpath("ins//text()")) == inserted


@pytest.mark.skipif(not hasattr(time, "tzset"), reason="needs a time zone that can be set")
def test_a_students_comment_in_a_review_is_told_from_the_teachers_by_its_date(zhupi):
    document = Document("review/essays/word.docx")
    student, *_, marked = document.comments
    teacher = document.add_comment(document.paragraphs[1].runs[0], "写得不错", author="王老师")
    # Word dates both by the clock in Beijing, and version 0.2 dated its own in UTC.
    for comment, hours in ((student, 7), (teacher, 9)):
        date = marked.timestamp + timedelta(hours=hours)
        comment._comment_elm.set(qn("w:date"), f"{date:%Y-%m-%dT%H:%M:00Z}")
    document.save("decided.docx")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TZ", "CST-8")
        time.tzset()
        zhupi("handback", "decided.docx", "-o", "back.html")
    time.tzset()
    page = Path("back.html").read_text("utf-8")
    assert teacher.text in page and student.text not in page


def test_a_review_folder_is_recognised_and_replaced(run):
    command = ["review", "essays", "-o", "review", "--model", "models/tagger", "--rater", "finished/rater"]
    Path("essays/plain.txt").rename("essays/other.txt")
    assert "--overwrite" in run(*command, code=2)
    run(*command, "--overwrite")
    assert {file.stem for file in Path("review/essays").iterdir()} == {"other", "word"}
