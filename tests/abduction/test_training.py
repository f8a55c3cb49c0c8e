import json
import shutil
from dataclasses import replace
from pathlib import Path

import pytest
import torch

from zhupi.abduction.art import read_stories
from zhupi.abduction.atomic import read_atomic
from zhupi.abduction.chooser import ChooserSettings
from zhupi.abduction.prepare.stories import GeneratorData
from zhupi.abduction.prepare.tuples import TupleSettings, prepare_tuples
from zhupi.abduction.source import StorySource
from zhupi.abduction.stored_facts import read_facts
from zhupi.errors import InputError
from zhupi.models.folder import load
from zhupi.pipeline.engines import Engine
from zhupi.steps.base import UP_TO_DATE, Context
from zhupi.training.data import Batches
from zhupi.training.prepared import read_dev, read_prepared
from zhupi.training.run_folder import RunFolder


@pytest.mark.parametrize(
    "content",
    [
        "PersonX runs\txWant\tto rest\nPersonX runs\txWant\tnone\n",
        "n\tprefix\tinput_text\ttarget_text\n1\txWant\tPersonX runs\tto rest\n2\txWant\tPersonX runs\tnone\n",
        'event,xWant,prefix,split\nPersonX runs,"[""to rest"", ""none""]","[""runs""]",trn\n',
        '{"head": "PersonX runs", "relation": "xWant", "tails": ["to rest", "none"]}\n',
    ],
)
def test_atomic_is_read_in_every_layout(tmp_path, content):
    (tmp_path / "in").write_text(content)
    found = [(q.head, q.relation, tail) for q in read_atomic(str(tmp_path / "in")) for tail in q.tails]
    assert found == [("PersonX runs", "xWant", "to rest"), ("PersonX runs", "xWant", "none")]
    (tmp_path / "in").write_text(content + "broken\n")
    with pytest.raises(InputError, match=f"line {content.count(chr(10)) + 1}: not an ATOMIC tuple"):
        list(read_atomic(str(tmp_path / "in")))


def test_art_labels_come_from_a_field_or_the_file_beside(tmp_path):
    row = {"story_id": "x", "obs1": "A.", "obs2": "B.", "hyp1": "C.", "hyp2": "D."}
    (path := tmp_path / "train.jsonl").write_text(json.dumps(row | {"label": "2", "comet_preds": [{}]}))
    assert read_stories(str(path))[0].references == ("D.",)
    (tmp_path / "train-labels.lst").write_text("1\n")
    assert read_stories(str(path))[0].references == ("C.",)
    (tmp_path / "train-labels.lst").write_text("1\n2\n")
    with pytest.raises(InputError, match="2 labels for the 1 rows"):
        read_stories(str(path))


def test_evaluation_stories_are_removed_and_counted(data):
    corpora = [str(data / f"art/anli/train-{part}.jsonl") for part in "ab"]
    exclude = [str(data / "art/anlg" / name) for name in ("dev_cleanup.json", "test_cleanup_no_label.json")]
    kept = list(StorySource(corpora=corpora, exclude=exclude).stories(report := {}))
    assert report["rows_dropped"]["evaluation story"] == report["read"].total() - len(kept) > 5000
    everything = {story.key for file in corpora for story in read_stories(file)}
    assert report["evaluation_stories"] == len(everything - {story.key for story in kept})
    # The corpus's own count, by exact text, is 6,174.
    assert 6100 < len({story.key for story in kept}) <= 6174
    assert {s.key for s in kept}.isdisjoint(s.key for file in exclude for s in read_stories(file))
    with pytest.raises(InputError, match="exclude: Field required"):
        GeneratorData.parse({"output": "out", "corpora": corpora}, "step")


def test_held_out_heads_are_not_trained_on(cogen, tmp_path):
    (tmp_path / "test.tsv").write_text("personx SINGS\txWant\tnone\n")
    output = str(tmp_path / "out")
    report = prepare_tuples(
        TupleSettings(output=output, corpora=[cogen.tuples] * 2, exclude=[str(tmp_path / "test.tsv")])
    )
    assert report["rows_dropped"] == {"held-out head": 10, "duplicate": 20}
    train, dev = set(read_prepared(output)["head"].to_pylist()), {row["head"] for row in read_dev(output)}
    assert (len(train), len(dev), len(train | dev | {"PersonX sings"})) == (3, 1, 5)


def test_whole_heads_are_held_out_wherever_their_rows_lie(tmp_path):
    lines = [f"PersonX buys {head} eggs\txWant\tto bake {tail}\n" for tail in range(3) for head in range(60)]
    (tmp_path / "in.tsv").write_text("".join(lines))
    output = str(tmp_path / "out")
    report = prepare_tuples(
        TupleSettings(output=output, corpora=[str(tmp_path / "in.tsv")], exclude=[], dev_rows=5)
    )
    train, dev = read_prepared(output)["head"].to_pylist(), [row["head"] for row in read_dev(output)]
    assert (len(train), len(dev)) == (report["rows"], report["dev_rows"]) == (174, 6)
    assert set(train).isdisjoint(dev)


def test_stored_facts_resume_and_never_mix(cogen, tmp_path, caplog, monkeypatch):
    step = cogen.parse({"facts": cogen.steps["facts"] | {"output": str(tmp_path / "facts")}})["facts"]
    context = Context(Engine("local"))

    def stop(label, done, total, note=""):
        if done > 1:
            raise KeyboardInterrupt

    monkeypatch.setattr("zhupi.abduction.stored_facts._SHARD_CHARACTERS", 1)
    with pytest.raises(KeyboardInterrupt):
        step.update(replace(context, progress=stop))
    with pytest.raises(InputError, match="has 0 of its 6 stories"):
        list(read_facts(step.output)[1])
    assert not step.destination.is_up_to_date(step.recipe())
    with caplog.at_level("INFO", "zhupi"):
        step.update(context)
    assert "Going on after 1 finished row" in caplog.text
    assert step.update(context) is UP_TO_DATE and not (tmp_path / "facts/.facts.unfinished").exists()
    assert list(read_facts(step.output)[1]) == list(read_facts(str(cogen.folder / "facts"))[1])
    with pytest.raises(InputError, match="another `relations`"):
        type(step)(step.settings.updated("", relations="paper")).update(context)


def test_a_finished_generator_is_not_up_to_date_with_another_prompt(cogen):
    step = cogen.steps["generator"]
    with pytest.raises(InputError, match="another `prompt`"):
        cogen.run({"generator": step | {"model": step["model"] | {"prompt": "instruction"}}})


def test_stories_are_the_same_however_their_hashes_are_partitioned(cogen, tmp_path, monkeypatch):
    monkeypatch.setattr("zhupi.inference.shuffle.PARTITION_ROWS", 1)
    twice = {"corpora": [cogen.stories] * 2, "output": str(tmp_path / "facts"), "max_stories": 5}
    cogen.run({"facts": cogen.steps["facts"] | twice})
    assert list(read_facts(twice["output"])[1]) == list(read_facts(str(cogen.folder / "facts"))[1])[:5]


def test_the_generators_loss_covers_the_hypothesis_and_its_end(cogen):
    task = cogen.parse(cogen.steps)["generator"].task
    task.build()
    rows = Batches(task.training)[0]
    for row, labels in zip(rows, task.collate(rows)["labels"], strict=True):
        assert task._tokenizer.decode(labels[labels >= 0]) == f" {row['hyp1']}</s>"


@pytest.mark.parametrize(
    ("task", "base"), [("comet", "t5"), ("explain", "gpt2"), ("choose", "encoder"), ("choose", "nli")]
)
def test_an_adapter_opens_as_it_was_trained_and_can_be_trained_on(cogen, task, base):
    for name in (f"{base}-lora", f"{base}-lora-again"):
        steps = {"train": cogen.training(task, base, name, lora={"rank": 2})}
        cogen.run(steps)
        trained = cogen.parse(steps)["train"].task
        folder, model = RunFolder(cogen.folder / name), trained.build().eval()
        batch = trained.collate(Batches(trained.training)[0])
        before = model(**batch).loss
        shapes = {n: tuple(p.shape) for n, p in model.named_parameters() if p.requires_grad}
        model.load_state_dict(folder.load_checkpoint(shapes).state.weights, strict=False)
        after = model(**batch).loss
        model.model = load(folder.best, trained.kind).model
        torch.testing.assert_close(model(**batch).loss, after, atol=2e-3, rtol=0)
        assert abs(after - before) > 2e-3
        base = f"{name}/best"


def test_a_chooser_that_is_trained_with_facts_asks_for_them(cogen):
    data = cogen.steps["choices"] | {
        "facts": str(cogen.folder / "facts"),
        "output": str(cogen.folder / "told"),
    }
    train = cogen.training("choose", "nli", "with-facts", data=[{"path": data["output"]}])
    cogen.run({"data": data, "train": train})
    settings = ChooserSettings(model=f"{train['output']}/best", comet=cogen.comet, selector=cogen.selector)
    assert [stage.name for stage in settings.chain().stages] == ["facts", "select", "choose"]


def test_stories_come_from_a_glob_with_the_labels_beside_them(cogen):
    source = StorySource(corpora=[str(cogen.folder / "tra*.jsonl")], exclude=[])
    assert [story.label for story in source.stories({})] == [1, 2] * 3


def test_data_for_another_model_is_refused(cogen):
    steps = {"train": cogen.training("explain", "gpt2", "wrong", data=cogen.steps["comet"]["data"])}
    with pytest.raises(InputError, match="was not prepared for this model"):
        cogen.run(steps)


def test_a_generator_that_lacks_a_tensor_is_named(cogen, refused):
    from safetensors.torch import load_file, save_file

    weights = shutil.copytree(cogen.generator, Path("model")) / "model.safetensors"
    save_file(
        {n: t for n, t in load_file(weights).items() if "ln_f.weight" not in n}, weights, {"format": "pt"}
    )
    arguments = ["--obs1", "Tom fell.", "--obs2", "Tom sat.", "--model", "model", "--no-facts", "--no-filter"]
    assert "lacks the tensor transformer.ln_f.weight" in refused("explain", *arguments, code=1)
