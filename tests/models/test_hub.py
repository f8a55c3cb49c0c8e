import json

import pytest
from huggingface_hub import constants

from tests.compatibility.surroundings import STORED
from tests.hub_mirror import MAIN
from zhupi.models import hub
from zhupi.teaching.gloss.meanings import DEFAULT_MODEL as SENSE_MODEL

BERT = "google-bert/bert-base-chinese"


def test_every_default_model_is_downloaded_at_its_pinned_commit(mirror, zhupi):
    code, out, _ = zhupi("download")
    assert code == 0 and mirror.asked <= set(hub.REVISIONS.items())
    assert sorted(line.split()[0] for line in out.splitlines()) == sorted(dict(mirror.asked))
    assert {BERT, "cross-encoder/nli-deberta-v3-large"} < dict(mirror.asked).keys()


@pytest.mark.parametrize("task", ["correct", "complexity", "review", "gloss"])
def test_a_task_gets_only_its_own_models(mirror, zhupi, task):
    assert zhupi("download", task).code == 0
    names = [BERT, SENSE_MODEL] if task == "gloss" else [BERT]
    assert mirror.asked == {(name, hub.REVISIONS[name]) for name in names}


@pytest.mark.parametrize(
    ("task", "model", "base"),
    [("correct", "second-adapter/best", "tiny/tagger"), ("complexity", "rater", "tiny/encoder")],
)
def test_a_task_works_offline_once_it_is_downloaded(mirror, zhupi, refused, monkeypatch, task, model, base):
    model = ["--model", STORED / "finished" / model]
    command = [task, *model, "--text", "他跑的很快。"]
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    assert "HF_HUB_OFFLINE forbids a download; run `zhupi download`" in refused(*command, code=1)
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
    assert zhupi("download", task, *model).out.split()[0] == base
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    code, out, _ = zhupi(*command)
    assert code == 0 and "跑" in out


def test_a_main_branch_that_0_1_0_cached_serves_until_the_pinned_commit_is_asked_for(
    mirror, zhupi, monkeypatch, caplog
):
    with monkeypatch.context() as before:
        before.setattr(hub, "REVISIONS", {})
        assert hub.fetch(BERT).name == MAIN
    mirror.asked.clear()
    with caplog.at_level("INFO", "zhupi"):
        assert hub.is_here(BERT) and hub.fetch(BERT).name == MAIN and not mirror.asked
    assert f"`zhupi download {BERT}`" in caplog.text
    assert zhupi("download", BERT).code == 0
    assert hub.fetch(BERT).name == hub.REVISIONS[BERT]


def test_a_mirror_that_keeps_only_the_main_branch_serves_with_a_warning(mirror, zhupi):
    mirror.refused = {hub.REVISIONS[BERT]}
    code, out, err = zhupi("download", "correct")
    assert (code, out.strip()[-40:]) == (0, MAIN) and "lacks revision 8f23c25" in err
    assert hub.is_here(BERT)


def test_the_weights_come_from_the_mirror_and_not_from_the_hubs_own_storage(mirror, monkeypatch):
    mirror.has_xet = True
    monkeypatch.delenv("HF_HUB_DISABLE_XET", raising=False)
    monkeypatch.setattr(constants, "HF_HUB_DISABLE_XET", False)
    monkeypatch.setenv("HF_ENDPOINT", constants.ENDPOINT)
    assert (hub.fetch("some/model") / "model.safetensors").read_bytes() == b"weights"


def test_a_failed_download_names_the_mirror_setting_and_goes_on_later(mirror, zhupi, refused):
    index = {"weight_map": {"a": "model-1.safetensors", "b": "model-2.safetensors"}}
    mirror.files["some/large"] = {
        "config.json": b"{}",
        "tokenizer.json": b"{ }",
        "model.safetensors.index.json": json.dumps(index).encode(),
        "model-1.safetensors": b"one",
        "model-2.safetensors": b"two",
    }
    mirror.refused = {"model-2.safetensors"}
    assert "HF_ENDPOINT" in refused("download", "some/large", "--quiet", code=1)
    assert not hub.is_here("some/large")
    mirror.refused = set()
    assert (hub.fetch("some/large") / "model-2.safetensors").read_bytes() == b"two"


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["correct", "corect"], "did you mean 'correct'"),
        (["--model", "my/model"], "the one task"),
        (["review", "--model", "my/model"], "the one task"),
    ],
)
def test_a_mistake_is_refused_before_any_download(mirror, refused, arguments, said):
    assert said in refused("download", *arguments) and not mirror.asked
