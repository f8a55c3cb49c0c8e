"""What is stored reaches the disk first, and damage to it is noticed."""

import errno
import json
import os
import shutil
import tempfile
from pathlib import Path

import pytest

from tests.damage import KINDS, spoil
from zhupi import ComplexityRater, Explainer
from zhupi.abduction.stored_facts import read_facts
from zhupi.errors import DamagedFile, InputError, ModelError, ZhupiError
from zhupi.gec.records import Text
from zhupi.inference.journal import journal_for
from zhupi.inference.scan import Source, read_split, store_rows
from zhupi.storage.atomic import replacing
from zhupi.storage.cache import local_copy
from zhupi.storage.location import Location
from zhupi.storage.temporary import SeenTexts, disk_of
from zhupi.training.prepared import read_prepared


@pytest.fixture
def flushed(monkeypatch):
    """The inode of each file that is flushed, and `renamed` for each rename, in order."""
    events, fsync, replace = [], os.fsync, os.replace
    monkeypatch.setattr(os, "fsync", lambda file: events.append(os.fstat(file).st_ino) or fsync(file))
    monkeypatch.setattr(os, "replace", lambda *names: events.append("renamed") or replace(*names))
    return events


def test_a_folder_is_on_the_disk_before_it_has_its_name(tmp_path, flushed):
    with replacing(folder := tmp_path / "model") as scratch:
        (scratch / "base").mkdir(parents=True)
        (scratch / "base/weights").write_text("1")
    assert set(flushed[:3]) == {path.stat().st_ino for path in (folder, *folder.rglob("*"))}
    assert flushed[3:] == ["renamed", tmp_path.stat().st_ino]


def test_finished_work_is_flushed_and_temporary_work_is_not(tmp_path, flushed):
    with journal_for(None) as journal:
        journal.write({"job/rows": b"1"})
    assert set(flushed) == {"renamed"}
    with journal_for(str(tmp_path / "out.txt")) as journal:
        journal.write({"job/rows": b"1"})
        assert flushed[-3] == Path(journal.folder, "job/rows").stat().st_ino


def test_rows_that_wait_in_the_journal_are_checked():
    with journal_for(None) as journal:
        (split,) = store_rows(journal, [Text("春天来了。" * 100)])
        spoil(Path(journal.folder, split.stored))
        with pytest.raises(DamagedFile, match="run the same command again"):
            read_split(journal, Source(), split)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("name", ["part-00000.parquet", "_report.json"])
def test_damaged_prepared_data_is_refused_and_prepared_again(zhupi, workshop, name, kind):
    step = {"kind": "gec.prepare", "output": "data", "corpora": [{"path": workshop.pairs, "format": "pairs"}]}
    Path("p.yaml").write_text(json.dumps({"version": 1, "steps": {"prepare": step}}))
    zhupi("run", "p.yaml")
    rows = read_prepared("data")
    spoil(Path("data", name), kind, at=0 if (name, kind) == ("_report.json", "one bit") else 0.5)
    with pytest.raises(InputError, match="run the step that prepares it again"):
        read_prepared("data")
    assert "is damaged" in zhupi("run", "p.yaml").err
    assert read_prepared("data") == rows


@pytest.mark.parametrize(("name", "kind"), [("part-00000.parquet", "one bit"), ("_facts.json", "emptied")])
def test_damaged_facts_are_refused_and_found_again(cogen, tmp_path, name, kind):
    folder = shutil.copytree(cogen.folder / "facts", tmp_path / "facts")
    stories = list(read_facts(str(folder))[1])
    spoil(folder / name, kind, at=0.9)
    with pytest.raises(InputError, match="run its step again"):
        read_facts(str(folder))
    cogen.run({"facts": cogen.steps["facts"] | {"output": str(folder)}})
    assert list(read_facts(str(folder))[1]) == stories


def test_a_damaged_checkpoint_names_the_remedy_which_works(workshop):
    run = workshop.train("damaged")
    whole = (checkpoint := run / "checkpoint.safetensors").read_bytes()
    for kind, at in [*((kind, 0.5) for kind in KINDS), ("one bit", 0.001), ("one bit", 1)]:
        spoil(checkpoint, kind, at)
        with pytest.raises(ModelError, match="remove it to train again"):
            workshop.train("damaged")
        checkpoint.write_bytes(whole)
    checkpoint.unlink()
    spoil(run / "metrics.jsonl", "one bit", at=0)
    assert (workshop.train("damaged") / checkpoint.name).read_bytes() == whole


def test_a_trained_models_damaged_weights_are_refused(refused, tiny_model, cogen):
    spoil(shutil.copytree(tiny_model, Path("tagger")) / "model.safetensors", "zeros")
    assert "is damaged" in refused("correct", "--text", "你好", "--model", "tagger", code=1)
    spoil(shutil.copytree(cogen.generator, Path("generator")) / "model.safetensors", "zeros")
    with pytest.raises(ModelError, match="is damaged"):
        Explainer.load("generator", facts=False, filter=False)


def test_a_trained_raters_damaged_weights_are_refused(rated, tmp_path):
    spoil(shutil.copytree(rated / "model", tmp_path / "rater") / "regressor.safetensors", "zeros")
    with pytest.raises(ModelError, match="is damaged"):
        ComplexityRater.load(tmp_path / "rater")


@pytest.mark.parametrize("damaged", ["copy/data/rows", "index.json"])
def test_a_damaged_copy_is_downloaded_again(tmp_path, monkeypatch, damaged):
    monkeypatch.setenv("ZHUPI_CACHE", str(tmp_path / "cache"))
    (original := tmp_path / "data/rows").parent.mkdir()
    original.write_text("rows" * 100)
    os.utime(original, (0, 0))
    copy = local_copy(original.parent.as_uri()) / "rows"
    inode = copy.stat().st_ino
    assert (local_copy(original.parent.as_uri()) / "rows").stat().st_ino == inode
    spoil(copy.parents[2] / damaged, "zeros")
    assert (local_copy(original.parent.as_uri()) / "rows").read_text() == "rows" * 100


def test_a_full_temporary_folder_is_named_with_its_disk(refused, tiny_model, tmp_path, monkeypatch):
    def on_a_full_disk(place, content):
        raise OSError(errno.ENOSPC, "No space left on device", str(place))

    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    monkeypatch.setattr(Location, "write_bytes", on_a_full_disk)
    line = refused("correct", "--text", "你好", "--model", tiny_model, code=1)
    assert f"in {tmp_path} " in line and f"mounted at {disk_of(str(tmp_path))}," in line and "TMPDIR" in line


def test_a_machine_without_any_temporary_folder_gets_the_remedy(refused, tiny_model, tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    monkeypatch.setattr(tempfile, "tempdir", None)
    monkeypatch.setattr(tempfile, "_candidate_tempdir_list", list)
    line = refused("correct", "--text", "你好", "--model", tiny_model, code=1)
    assert f"mounted at {disk_of(str(tmp_path))}," in line and "TMPDIR" in line


def test_a_full_temporary_table_is_named_with_its_disk(tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    with pytest.raises(ZhupiError, match=f"in {tmp_path} .*disk is full.*mounted at"), SeenTexts() as seen:
        seen._database.execute("PRAGMA max_page_count = 2")
        for number in range(10_000):
            seen.add(str(number))
