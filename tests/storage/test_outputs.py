"""Nothing that a person wrote is lost to an output, and no refusal advises losing it."""

import json
from pathlib import Path

import pytest

from zhupi.errors import InputError
from zhupi.storage.fingerprints import fingerprint
from zhupi.storage.location import Location
from zhupi.storage.outputs import DOCUMENT, MODEL, RESULT, Output, Recipe
from zhupi.training.prepared import PREPARED
from zhupi.training.settings import TRAINING

RECIPE = Recipe({"decoding": {"rounds": 3}}, "inputs")
FILES = {"zhupi.json": "{}", "README.md": "card", "base/weights": "1"}


@pytest.fixture(params=["path", "uri"])
def at(request, tmp_path, monkeypatch):
    """The output with a name in the working folder, by its path or by a URI."""
    (tmp_path / "work").mkdir()
    monkeypatch.chdir(tmp_path / "work")
    monkeypatch.setenv("ZHUPI_CACHE", str(tmp_path / "cache"))
    return lambda name, kind: Output(Path(name).absolute().as_uri() if request.param == "uri" else name, kind)


def fill(folder, files):
    for name, text in files.items():
        Location(Path(folder, name)).write_bytes(text.encode())


def write(output, files=FILES, overwrite=False):
    with output.replacing(overwrite, RECIPE) as folder:
        fill(folder, files)
    return output


def refusal(action, *arguments, **options):
    with pytest.raises(InputError) as caught:
        action(*arguments, **options)
    return str(caught.value)


def test_an_edited_handout_is_not_replaced_by_a_result_either(at):
    Path("cards.csv").write_text("made")
    at("cards.csv", DOCUMENT).record()
    Path("cards.csv").write_text("edited")
    assert "has been edited" in refusal(at("cards.csv", RESULT).check, overwrite=True)


def test_an_untouched_folder_is_replaced_on_request_whatever_opening_it_left(at):
    output = write(at("model", MODEL))
    fill("model", {".DS_Store": "", "base/~$notes.docx": "", "Thumbs.db": ""})
    assert "pass --overwrite" in refusal(output.check)
    output.check(is_step=True)
    write(output, {"zhupi.json": "new"}, overwrite=True)
    assert not Path("model/README.md").exists() and not Path("model.old").exists()


@pytest.mark.parametrize("overwrite", [False, True])
@pytest.mark.parametrize("name", ["README.md", "base/weights", "notes.txt", "base/.git/HEAD"])
def test_an_edited_or_added_file_is_kept_and_overwrite_is_not_advised(at, name, overwrite):
    output = write(at("model", MODEL))
    fill("model", {name: "mine"})
    message = refusal(write, output, overwrite=overwrite)
    assert name in message and "--overwrite" not in message
    assert Path("model", name).read_text() == "mine" and output.is_up_to_date(RECIPE)


def test_a_file_that_is_edited_during_the_work_is_kept(at):
    output = write(at("model", MODEL))
    with pytest.raises(InputError, match="has been edited"), output.replacing(True) as folder:
        fill(folder, FILES)
        fill("model", {"README.md": "mine"})
    assert Path("model/README.md").read_text() == "mine"


def test_another_setting_another_input_or_a_lost_file_is_out_of_date(at):
    output = write(at("model", MODEL))
    others = {"decoding": {"rounds": 3, "alike_only": True}}, {"decoding": {}}, {**RECIPE.settings, "new": 1}
    assert not any(output.is_up_to_date(RECIPE._replace(settings=settings)) for settings in others)
    assert not output.is_up_to_date(RECIPE._replace(fingerprint="others"))
    Path("model").rename("moved")
    assert at("moved", MODEL).is_up_to_date(RECIPE)
    Path("moved/base/weights").unlink()
    assert not at("moved", MODEL).is_up_to_date(RECIPE)


def test_one_kind_of_output_never_replaces_another(at):
    write(at("model", MODEL))
    assert "choose another output" in refusal(at("model", PREPARED).check, overwrite=True)


def test_a_model_without_hashes_is_moved_aside_each_time(at):
    for kept in ("model.old", "model.old-2"):
        Path("model/.zhupi-output.json").unlink(missing_ok=True)
        fill("model", FILES | {"notes.txt": kept})
        assert "pass --overwrite" in refusal(at("model", MODEL).check, is_step=True)
        write(at("model", MODEL), overwrite=True)
        assert Path(kept, "notes.txt").read_text() == kept and Path(kept, "base/weights").exists()
    assert at("model", MODEL).is_untouched()


def test_a_document_is_replaced_only_as_zhupi_wrote_it(at):
    def hand_out():
        with at("lesson.docx", DOCUMENT).replacing(overwrite=True) as file:
            file.write_text("blank")

    Path("lesson.docx").write_text("of unknown origin")
    hand_out()
    hand_out()
    assert [file.read_text() for file in Path().glob("*old*")] == ["of unknown origin"]
    Path("lesson.docx").write_text("filled in")
    assert "has been edited" in refusal(hand_out)
    assert "--overwrite" not in refusal(at("lesson.docx", DOCUMENT).check)


@pytest.mark.parametrize("release", ["0.2.0", "today"])
def test_edited_results_are_replaced_only_with_overwrite(at, release):
    output = at("out.txt", RESULT)
    Path("out.txt").write_text("rows")
    if release == "today":
        output.record(RECIPE)
    else:
        sidecar = {"format_version": 1, "inputs": "inputs", "output": fingerprint("", ["out.txt"])}
        Path(".out.txt.zhupi.json").write_text(json.dumps(sidecar))
    assert output.is_up_to_date(RECIPE)
    output.check(is_step=True)
    Path("out.txt").write_text("better rows")
    assert not output.is_up_to_date(RECIPE)
    assert "--overwrite would lose it" in refusal(output.check, is_step=True)
    output.check(overwrite=True)


def test_changed_prepared_data_is_moved_aside_and_made_again(at):
    output = write(at("data", PREPARED), {"part-00000.parquet": "rows", "part-00001.parquet": "more"})
    fill("data", {"part-00001.parquet": "filtered"})
    assert not output.is_up_to_date(RECIPE)
    output.make_way(is_step=True)
    assert {file.name: file.read_text() for file in Path("data.old").iterdir()} == {
        "part-00001.parquet": "filtered"
    }


def test_work_in_progress_goes_on_only_with_its_own_settings(at):
    run, other = at("run", TRAINING), Recipe({"decoding": {"rounds": 3, "alike_only": True}})
    run.begin(other)
    run.begin(Recipe(RECIPE.settings))
    fill("run", {"checkpoint.safetensors": "weights", "notes.txt": "mine"})
    run.begin(Recipe(RECIPE.settings))
    assert "another `decoding.alike_only`" in refusal(run.begin, other)
    Path("run/run.json").write_text("")
    assert "holds checkpoint.safetensors" in refusal(run.begin, other)


@pytest.mark.parametrize("name", ["run.json", "metrics.jsonl", "best/notes.txt"])
def test_a_training_does_not_begin_over_another_programs_files(at, name):
    fill("run", {name: "{}"})
    assert f"holds {name}" in refusal(at("run", TRAINING).begin, RECIPE)


def test_a_later_releases_manifest_is_not_guessed_at(at):
    fill("model", FILES | {".zhupi-output.json": '{"format_version": 9}'})
    assert "upgrade zhupi" in refusal(at("model", MODEL).check, overwrite=True)
