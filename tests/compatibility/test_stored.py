"""What zhupi 0.1.0 stored opens whole, and its stopped runs go on. make_v0_1_0.py wrote the files."""

import json
import re
import shutil
import unicodedata
from dataclasses import asdict
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import yaml

import zhupi as package
from tests.compatibility.surroundings import STORED, write_large_corpus
from zhupi.steps.manifest import manifest_place

RECORDED = json.loads((STORED / "recorded.json").read_bytes())
FINISHED, STOPPED = (
    yaml.safe_load((STORED / f"{name}.yaml").read_bytes())["steps"] for name in ("finished", "stopped")
)
MARK = 0.125


@pytest.fixture(autouse=True)
def _in_a_copy(offline, tmp_path, monkeypatch):
    shutil.copytree(STORED, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)


def without_tones(text):
    """Earlier releases took some tones from pypinyin, where today's are the dictionary's."""
    return re.sub("[\u0300\u0301\u0304\u030c]", "", unicodedata.normalize("NFD", text))


def assert_holds(found, recorded, path="result"):
    """Everything recorded is there, with numbers within 0.0003. A record may have gained fields."""
    if isinstance(recorded, dict):
        for key, value in recorded.items():
            assert_holds(found[key], value, f"{path}.{key}")
    elif isinstance(recorded, list):
        assert len(found) == len(recorded), (path, found, recorded)
        for index, value in enumerate(recorded):
            assert_holds(found[index], value, f"{path}[{index}]")
    elif path.endswith(".reading") and recorded:
        assert without_tones(found) == without_tones(recorded), path
    else:
        assert found == (pytest.approx(recorded, abs=3e-4) if isinstance(recorded, float) else recorded), path


def read(shard):
    return pq.ParquetFile(shard).read().to_pylist()


def rows_of(path):
    if Path(path).suffix == ".jsonl":
        return [json.loads(line) for line in Path(path).read_bytes().splitlines()]
    shards = sorted(Path(path).glob("[!._]*.parquet"))
    return [row for shard in shards for row in read(shard)]


def contents(folder):
    return {file: file.read_bytes() for file in Path(folder).rglob("*") if file.is_file()}


def mark_shards(shards, mark):
    """Changes stored rows, so that an output shows which were reused. Returns how many there are."""
    count = 0
    for shard in shards:
        table = pq.ParquetFile(shard).read()
        rows = [mark(row) for row in table.to_pylist()]
        pq.write_table(pa.Table.from_pylist(rows, table.schema), shard, write_page_checksum=True)
        count += len(rows)
    return count


def mark_scores(value):
    if isinstance(value, dict):
        return {key: mark_scores(item) for key, item in value.items()}
    if isinstance(value, list):
        return [mark_scores(item) for item in value]
    return MARK if isinstance(value, float) else value


@pytest.mark.parametrize("model", RECORDED["models"])
def test_a_model_gives_what_it_gave(model):
    use = RECORDED["models"][model]
    # Today's default also drops candidates that restate an observation.
    options = use["options"] | ({"paper": True} if use["class"] == "Explainer" else {})
    apply = getattr(getattr(package, use["class"]).load(**options, device="cpu"), use["method"])
    for call in use["calls"]:
        assert_holds(asdict(apply(*call["arguments"])), call["result"])


def test_a_generator_still_gives_the_same_hypothesis_by_default():
    use = RECORDED["models"]["models/generator"]
    results = package.Explainer.load(**use["options"]).explain_batch(c["arguments"] for c in use["calls"])
    assert [result.hypothesis for result in results] == [c["result"]["hypothesis"] for c in use["calls"]]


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


def test_stored_facts_are_read_by_a_later_step(run):
    run("run", "finished.yaml", "--only", "explain-data", "--set", "steps.explain-data.output=again")
    assert_holds(rows_of("again"), rows_of("finished/explain-data"))


def test_stored_features_train_the_same_rater(run):
    run("run", "finished.yaml", "--only", "rater", "--set", "steps.rater.output=again")
    rater = package.ComplexityRater.load("again", device="cpu")
    for call in RECORDED["models"]["finished/rater"]["calls"]:
        assert_holds(asdict(rater.rate(*call["arguments"])), call["result"])


@pytest.mark.parametrize("name", [name for name, step in STOPPED.items() if step["kind"].endswith(".train")])
def test_a_stopped_training_goes_on_from_its_checkpoint(run, name):
    before = rows_of(f"stopped/{name}/metrics.jsonl")
    run("run", "stopped.yaml", "--only", name)
    resumed, unbroken = (
        [entry for entry in rows_of(f"{folder}/{name}/metrics.jsonl") if "train" in entry]
        for folder in ("stopped", "unbroken")
    )
    # The checkpoint is at step 4 of 10. A step that ran again would have logged another speed.
    assert resumed[:4] == before[:4] and resumed[4] != before[4]
    assert [entry["step"] for entry in resumed] == list(range(1, 11))
    losses = [[entry["train"]["loss"] for entry in entries] for entries in (resumed, unbroken)]
    assert losses[0] == pytest.approx(losses[1], rel=1e-4)
    assert Path("stopped", name, "best/zhupi.json").exists()


@pytest.mark.parametrize("output", RECORDED["commands"])
def test_a_stopped_command_reuses_its_rows_and_writes_them_all(run, output):
    journal, expected = Path("stopped", f".{output.rstrip('/')}.unfinished"), rows_of(f"unbroken/{output}")
    stored = mark_shards(journal.rglob("*.parquet"), mark_scores)
    # Rejected rows never reach a journal.
    accepted = [row for row in expected if not row["error"]]
    assert 0 < stored < len(accepted)
    for row in accepted[:stored]:
        row.update(mark_scores(row))
    assert expected != rows_of(f"unbroken/{output}")

    code = 0 if accepted == expected else 3
    run(*RECORDED["commands"][output].split(), "-o", f"stopped/{output}", code=code)
    found = rows_of(f"stopped/{output}")
    last_stored = accepted[stored - 1]["row"]
    manifest = json.loads(Path(manifest_place(f"stopped/{output}")).read_bytes())
    assert manifest["rows_by_version"]["0.1.0"][-1][-1] == last_stored
    if output == "explained.jsonl":
        # Today's default method, which drops restatements, does the rest.
        run(*RECORDED["commands"][output].split(), "-o", "today.jsonl", code=code)
        expected[last_stored + 1 :] = rows_of("today.jsonl")[last_stored + 1 :]
    # The wording of a rejection is free to change.
    assert_holds(*([row | {"error": bool(row["error"])} for row in rows] for rows in (found, expected)))
    assert not journal.exists()


def mark_dates(value):
    return json.loads(json.dumps(value, ensure_ascii=False).replace("号", "日"))


def test_a_stopped_preparation_reuses_its_tagged_rows(run):
    write_large_corpus()
    journal, expected = Path("stopped/.gec-data.unfinished"), rows_of("unbroken/gec-data")
    mark_shards(journal.rglob("tag.*.parquet"), mark_dates)
    tagged = [row for shard in journal.rglob("tag.*.parquet") for row in read(shard)]
    stored = sum(len(sentence["rows"]) for sentence in tagged)
    assert 0 < stored < len(expected)
    run("run", "stopped.yaml", "--only", "gec-data")
    assert_holds(rows_of("stopped/gec-data"), mark_dates(expected[:stored]) + expected[stored:])
    assert not journal.exists()


def test_a_stopped_preparation_reuses_its_cleaned_rows(run):
    write_large_corpus()
    mark_shards(Path("stopped/.gec-data.unfinished").rglob("clean.*.parquet"), mark_dates)
    run("run", "stopped.yaml", "--only", "gec-data")
    assert "日" in rows_of("stopped/gec-data")[-1]["tokens"]


@pytest.mark.parametrize("has_journal", [True, False])
def test_stopped_facts_go_on(run, has_journal):
    def mark(story):
        return story | {"facts": [fact | {"text": "stored"} for fact in story["facts"]]}

    journal, expected = Path("stopped/facts/.facts.unfinished"), rows_of("unbroken/facts")
    stored = mark_shards(Path("stopped/facts").glob("part-*.parquet"), mark)
    if has_journal:
        in_parts, stored = stored, mark_shards(journal.rglob("*.parquet"), mark)
        assert stored > in_parts
    else:
        shutil.rmtree(journal)
    assert 0 < stored < len(expected) and all(story["facts"] for story in expected)
    run("run", "stopped.yaml", "--only", "facts")
    assert_holds(rows_of("stopped/facts"), [*map(mark, expected[:stored]), *expected[stored:]])


def test_a_review_folder_is_recognised_and_replaced(run):
    command = (
        "review",
        "inputs/essays",
        "-o",
        "review",
        "--model",
        "models/tagger",
        "--rater",
        "finished/rater",
    )
    Path("inputs/essays/first.txt").rename("inputs/essays/second.txt")
    assert "--overwrite" in run(*command, code=2)
    run(*command, "--overwrite")
    assert {file.stem for file in Path("review/essays").iterdir()} == {"second"}
