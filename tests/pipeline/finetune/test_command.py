import json
import shutil
from contextlib import chdir
from dataclasses import replace
from pathlib import Path

import pytest

from tests.pipeline.finetune.pairs import CORRECT, QUICK, WRONG, write
from zhupi import Corrector
from zhupi.cli.app import invoke
from zhupi.pipeline.finetune.plan import FinetuneSettings, make_plan
from zhupi.pipeline.load import load_pipeline
from zhupi.training.loop import Trainer

WEIGHTS = "adapter_model.safetensors"


def files_in(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def changed(command, *arguments):
    """The command with more arguments. They take the place of its own `--epochs=` and `-o`."""
    if any(argument.startswith("--epochs") for argument in arguments):
        command = [word for word in command if not str(word).startswith("--epochs")]
    if "-o" in arguments:
        command = [word for word in command if word not in ("-o", "mine")]
    return [*command, *arguments]


def scores_of(model):
    return json.loads(Path(model, "finetune.json").read_bytes())


@pytest.fixture(scope="module")
def finished(tmp_path_factory, tiny_model):
    """The command of a finished run, in a folder whose name OmegaConf and glob would both misread."""
    folder = tmp_path_factory.mktemp("finetune") / "我的 ${data} [1]"
    folder.mkdir()
    shutil.copytree(tiny_model, folder / "start")
    write(folder / "pairs.tsv", WRONG + CORRECT)
    command = ["finetune", "pairs.tsv", "-o", "mine", "--model", "start", *QUICK]
    with chdir(folder):
        assert invoke(command) == 0
    return folder, command


@pytest.fixture
def command(zhupi, tiny_model):
    return ["finetune", write("pairs.tsv", WRONG + CORRECT), "-o", "mine", "--model", tiny_model, *QUICK]


def test_the_model_learns_and_the_same_command_only_shows_its_scores_again(zhupi, finished):
    folder, command = finished
    before, scores = files_in(folder), scores_of(folder / "mine")
    assert scores["before"]["f05"] < 0.2 and scores["after"]["f05"] > 0.9
    assert scores["comparison"]["p_value"] < 0.05
    assert scores["pairs"] == scores["tuned_on"] == scores["correct_sentences"] == 11
    with chdir(folder):
        outcome, as_json = zhupi(*command), zhupi(*command, "--json", "--workers=2", "--quiet")
    assert outcome.code == 0 and "up to date" in outcome.err and files_in(folder) == before
    assert "tuned on these same pairs" in outcome.out and "closely resemble a training pair" in outcome.out
    assert outcome.out in (folder / "mine/README.md").read_text("utf-8")
    assert json.loads(as_json.out) == scores


def test_the_scores_are_those_of_the_moved_model_without_its_base(zhupi, finished):
    folder, _ = finished
    shutil.copytree(folder / "mine", "moved")
    shutil.copy(folder / "mine.run/split/test.jsonl", ".")
    hidden = folder.rename(folder.with_name("hidden"))
    try:
        assert zhupi("correct", "test.jsonl", "--column=source", "--model=moved", "-o", "out.txt").code == 0
    finally:
        hidden.rename(folder)
    scored = json.loads(zhupi("score", "gec", "--ref", "test.jsonl", "--hyp", "out.txt", "--json").out)
    assert scored | {"false_alarms": 0} == scores_of("moved")["after"]


def test_an_uploaded_model_names_no_path_and_works_by_its_name(zhupi, finished, mirror):
    model = finished[0] / "mine"
    uploaded = {str(path.relative_to(model)): content for path, content in files_in(model).items()}
    assert [name for name, content in uploaded.items() if str(model.parents[1]).encode() in content] == []
    mirror.files["me/mine"] = uploaded
    pairs = finished[0] / "mine.run/split/test.jsonl"
    here, there = (zhupi("correct", pairs, "--column=source", "--model", name) for name in (model, "me/mine"))
    assert there.code == 0 and there.out == here.out


def test_the_saved_pipeline_runs_again_from_another_folder(zhupi, finished):
    model = finished[0] / "mine"
    assert zhupi("run", model / "pipeline.yaml").err.count("up to date") == 7
    assert zhupi("run", model / "pipeline.yaml", "--set", "vars.run=again").code == 0
    assert Path("again/model", WEIGHTS).read_bytes() == (model / WEIGHTS).read_bytes()


@pytest.mark.parametrize(
    ("override", "inherits"),
    [("vars.seed=1", True), ("steps.tune.if_spelling=null", True), ("steps.tune.max_clean_changed=0", False)],
)
def test_no_inherited_scorer_overrules_thresholds_that_were_asked_for(tmp_path, override, inherits):
    pairs = {"path": write(tmp_path / "pairs.tsv", WRONG)}
    plan, other = (
        make_plan(FinetuneSettings(pairs=pairs, output=str(tmp_path / "mine"), overrides=[override, *more]))
        for more in ([], [f"steps.scorer.inherit={not inherits}"])
    )
    assert plan.steps["scorer"].settings.inherit is inherits
    # 0.2.0 had no such step, and its finished models are still up to date.
    without = replace(plan, steps={name: step for name, step in plan.steps.items() if name != "scorer"})
    assert without.recipe == plan.recipe != other.recipe


def test_the_saved_pipeline_moves_with_the_pairs(finished, tmp_path):
    shutil.copytree(finished[0], tmp_path / "moved")
    (tmp_path / "link").symlink_to(tmp_path / "moved/mine")
    split = load_pipeline(tmp_path / "link/pipeline.yaml")["split"]
    assert split.settings.pairs.path == str(tmp_path / "moved/pairs.tsv")
    assert split.output == str(tmp_path / "moved/mine.run/split")


def test_a_stopped_run_ends_as_an_unbroken_one(zhupi, command, finished, monkeypatch):
    learn, steps = Trainer._learn, []

    def stop_once(trainer, step, *rest):
        steps.append(step)
        if steps == [*range(1, 23)]:
            raise KeyboardInterrupt
        return learn(trainer, step, *rest)

    monkeypatch.setattr(Trainer, "_learn", stop_once)
    assert zhupi(*command).code == 130 and not Path("mine").exists()
    stopped = files_in("mine.run")
    assert "another `data`" in zhupi(*changed(command, "--epochs=3")).err
    assert files_in("mine.run") == stopped
    assert zhupi(*command).code == 0 and steps[22] == 21
    assert Path("mine", WEIGHTS).read_bytes() == (finished[0] / "mine" / WEIGHTS).read_bytes()


def test_a_model_is_replaced_only_with_overwrite_and_only_by_a_whole_one(zhupi, refused, command, finished):
    for name in ("mine", "mine.run"):
        shutil.copytree(finished[0] / name, name)
    before, feeble = (
        files_in("mine"),
        changed(command, "--epochs=0.01", "--set=steps.train.learning_rate=1e-9"),
    )
    assert "mine: exists; pass --overwrite" in refused(*feeble)
    assert "no pair has an error" in refused(*feeble, "--overwrite", "--dev", write("dev.tsv", CORRECT))
    assert files_in("mine") == before
    Path("mine.run/train/notes.txt").write_text("mine")
    outcome = zhupi(*feeble, "--overwrite", "--test", write("test.tsv", WRONG[:5]))
    assert outcome.code == 0 and "training starts again" in outcome.err and files_in("mine") != before
    assert "warning: the new model is not better" in outcome.err and outcome.err.count("two tables") == 1
    assert "None of these pairs was used for training or for tuning" in outcome.out
    assert Path("mine.run/train/notes.txt").exists()
    Path("mine/README.md").write_text("mine")
    assert "README.md has been edited" in refused(*command, "--overwrite")


def test_pairs_of_misspellings_give_a_model_that_mends_only_those(zhupi, command, finished):
    assert not scores_of(finished[0] / "mine")["alike_only"]
    write("pairs.tsv", [(right.replace("知道", "知到"), right) for _, right in WRONG])
    outcome = zhupi(*changed(command, "--epochs=1", "--set=steps.train.learning_rate=1e-5"))
    assert "mends only those" in outcome.out and "With --spelling-only, the old model has" in outcome.out
    assert Corrector.load("mine").correct("她不知到他的名字。").corrected == "她不知道他的名字。"
    assert not Corrector.load("mine").correct("她比我很高。").edits
    assert Corrector.load("mine.run/train/best").correct("她比我很高。").edits


def test_a_finetuned_model_is_trained_further_into_a_store(zhupi, finished, tmp_path):
    folder, uri = finished[0], (tmp_path / "second").as_uri()
    outcome = zhupi("finetune", folder / "pairs.tsv", "-o", uri, "--model", folder / "mine", "--engine=local")
    assert outcome.code == 0, outcome.err
    assert scores_of("second")["before"] == scores_of(folder / "mine")["after"]
    assert zhupi("correct", "--model", "second", "--text", WRONG[0][0]).out == WRONG[0][1] + "\n"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--dev", "missing.tsv"], "missing.tsv: no such file"),
        (["--dev", "pairs.tsv"], "too few pairs"),
        (["--dev", "-"], "is a pipe"),
        (["--column", "source"], "give --column twice"),
        (["--input-format", "xml"], "format"),
        (["--epochs", "0"], "epochs: Input should be greater than 0"),
        (["--set", "steps.train.rate=1"], "unknown key 'rate'"),
        (["--set", "steps.tune.output=notes"], "must write inside"),
        (["--workers=2", "--engine=local"], "need Ray"),
        (["-o", "notes", "--overwrite"], "notes: holds notes.txt"),
        (["-o", ".", "--overwrite"], "which would be lost"),
        (["-o", "pairs.tsv", "--overwrite"], "is also the input"),
        (["-o", "other"], "other.run: holds train/notes.txt"),
    ],
)
def test_a_refusal_leaves_everything_as_it_was(refused, command, arguments, message):
    for folder in ("notes", "other.run/train"):
        Path(folder).mkdir(parents=True)
        Path(folder, "notes.txt").write_text("mine")
    before = set(Path().rglob("*"))
    assert message in refused(*changed(command, *arguments))
    assert set(Path().rglob("*")) == before
