"""A program written for an earlier release keeps working."""

import json
from pathlib import Path

import pytest
import yaml

import zhupi
from tests.compatibility import interface
from tests.compatibility.surroundings import STORED
from tests.pipeline.inputs import make_inputs

SNAPSHOTS = sorted(Path(__file__).parent.glob("interface_*.json"))
FIRST = json.loads(Path(__file__).with_name("interface_0_1_0.json").read_bytes())
REPLY = "http POST /v1/correct 200:application/json results *"


@pytest.mark.parametrize("snapshot", SNAPSHOTS, ids=lambda path: path.stem)
def test_a_released_interface_is_part_of_todays(snapshot):
    assert interface.breaks(json.loads(snapshot.read_bytes()), interface.describe()) == []


@pytest.mark.parametrize("path", sorted(STORED.glob("pipelines/*.yaml")), ids=lambda path: path.stem)
def test_a_released_pipeline_loads(zhupi, path, monkeypatch):
    make_inputs(path, monkeypatch)
    outcome = zhupi("run", path, "--check")
    assert outcome.code == 0, outcome.err
    names = [line.split("\t")[0] for line in outcome.out.splitlines()]
    assert names == list(yaml.safe_load(path.read_bytes())["steps"])


@pytest.mark.parametrize("path", sorted(STORED.glob("serve/*.yaml")), ids=lambda path: path.stem)
def test_a_released_serve_config_has_valid_arguments(path):
    (application,) = yaml.safe_load(path.read_bytes())["applications"]
    settings = interface.ServerSettings.model_validate(application["args"])
    assert settings.model_dump(mode="json", exclude_unset=True) == application["args"]


def test_what_is_taken_out_of_the_package_is_noticed(monkeypatch):
    commands = [command for command in interface.app.registered_commands if command.callback.__name__ != "m2"]
    monkeypatch.setattr(interface.app, "registered_commands", commands)
    monkeypatch.setattr(interface, "KINDS", {k: v for k, v in interface.KINDS.items() if k != "gec.tune"})
    monkeypatch.delattr(zhupi.Corrector, "correct_batch")
    monkeypatch.setattr(zhupi.Corrector, "correct", lambda self, language, text, *, protect: None)
    assert set(interface.breaks(FIRST, interface.describe())) >= {
        "command zhupi m2 -o: is gone",
        "step gec.tune dev tables: is gone",
        "python zhupi.Corrector.correct_batch: is gone",
        "python zhupi.Corrector.correct language: is new and required",
        "python zhupi.Corrector.correct text: `position` was 1 and is 2",
        "python zhupi.Corrector.correct protect: is now required",
    }


@pytest.mark.parametrize(
    ("path", "change", "found"),
    [
        ("command zhupi correct --engine", {"takes": ["=auto", "=ray"]}, "no longer takes =local"),
        ("command zhupi correct --engine", {"takes": ["string"]}, None),
        ("command zhupi correct --output", {"names": ["--output"]}, "no longer answers to -o"),
        ("command zhupi run --set", {"repeats": None}, "`repeats` was True and is None"),
        ("server drain_seconds", {"takes": ["integer"]}, "no longer takes number"),
        ("server max_inputs", {"takes": ["number"]}, None),
        ("step gec.train lora colour", {"required": True}, "is new and required"),
        ("step gec.train lora colour", {"takes": ["string"]}, None),
        ("step gec.colour output", {"required": True}, None),
        (f"{REPLY} corrected", {"gives": ["null", "string"]}, "may now be null"),
        (f"{REPLY} corrected", {"always": None}, "`always` was True and is None"),
        (f"{REPLY} edits * colour", {"gives": ["string"], "always": True}, None),
    ],
)
def test_narrowing_is_a_break_and_widening_is_not(path, change, found):
    changed = FIRST | {path: FIRST.get(path, {}) | change}
    assert interface.breaks(FIRST, changed) == ([f"{path}: {found}"] if found else [])
