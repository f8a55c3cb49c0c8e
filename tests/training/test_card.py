from pathlib import Path

import pytest
from huggingface_hub import ModelCard

from zhupi.gec.train.task import TaggerTask
from zhupi.training.card import file_names, metadata, model_name
from zhupi.training.data import Epochs
from zhupi.training.prepared import read_report


def table_of(run):
    lines = (run / "best/README.md").read_text("utf-8").splitlines()
    return [[cell.strip() for cell in line.split("|")[1:-1]] for line in lines if line.startswith("| ")][1:]


@pytest.fixture
def phases(workshop):
    """Two phases of one epoch, and the steps in each."""
    data = [{"path": workshop.data, "epochs": 1}] * 2
    return data, len(Epochs(workshop.step("unused", data=data).training(), 0))


def test_a_card_counts_only_the_training_that_was_done(workshop, phases):
    data, steps = phases
    run = workshop.train("cut-short", data=data, max_steps=2)
    ((corpora, rows, amount),) = table_of(run)
    report = read_report(workshop.data)
    assert (corpora, amount) == (Path(workshop.pairs).name, f"2 steps of the {steps} planned")
    assert rows.startswith(f"{report['rows']}: ") and f"{report['written']['real']} real" in rows
    assert str(workshop.folder) not in (run / "best/README.md").read_text("utf-8")


def test_a_card_ends_at_the_checkpoint_that_was_kept(workshop, phases, monkeypatch):
    data, steps = phases
    scores = iter([0.5, 0.2])
    monkeypatch.setattr(TaggerTask, "score", lambda *_: {"f05": next(scores), "edit_rate": 1})
    run = workshop.train("early-best", data=data, evaluate_every=steps + 1)
    assert [amount for *_, amount in table_of(run)] == ["1 epoch", f"1 step of the {steps} planned"]


def test_a_card_has_the_metadata_of_a_hub_and_names_only_a_base_that_is_there(workshop):
    card = ModelCard.load(workshop.train("listed", max_steps=1) / "best/README.md")
    assert card.data.to_dict() == {"language": "zh", "library_name": "zhupi"}
    assert ModelCard(metadata("en", "google/flan-t5-base")).data.base_model == "google/flan-t5-base"


def test_a_card_names_no_folder_and_no_option_of_a_uri(tmp_path):
    assert model_name("hfl/chinese-macbert-base") == "hfl/chinese-macbert-base"
    assert model_name(str(tmp_path / "mine")) == model_name("s3://bucket/models/mine/?region=x") == "mine"
    assert file_names([str(tmp_path / "a.tsv"), "s3://bucket/b.tsv?region=x"]) == "a.tsv, b.tsv"
