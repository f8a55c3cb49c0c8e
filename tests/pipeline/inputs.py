"""Stand-ins for the corpora and the models that a shipped pipeline expects to find."""

import shutil
from pathlib import Path

import yaml

from tests.tiny import ROOT
from zhupi.models.hub import is_hub_name
from zhupi.pipeline.load import load_pipeline
from zhupi.settings import Names


def required_values(pipeline):
    """A file for each variable that the pipeline leaves to its user, as `--set` takes it."""
    variables = yaml.safe_load(pipeline.read_bytes()).get("vars", {})
    return [f"vars.{name}={name}.txt" for name, value in variables.items() if value == "???"]


def make_inputs(pipeline, monkeypatch):
    """Makes, in the working folder, all that the pipeline reads and none of its steps writes."""
    monkeypatch.setenv("ZHUPI_DATA", "data")
    shutil.copytree(ROOT / "examples", "examples")
    steps = load_pipeline(pipeline, required_values(pipeline)).values()
    for value in (value for step in steps for value in step.settings.named() if value.names.is_input):
        path = Path(value.text.replace("*", "any"))
        assert not path.is_absolute()
        is_written = any(path.is_relative_to(step.output) for step in steps)
        if path.exists() or is_written or (value.names.is_model and is_hub_name(value.text)):
            continue
        path.parent.mkdir(parents=True, exist_ok=True)
        if value.names.is_model:
            path.symlink_to(ROOT / "zhupi/starters" / ("comet" if value.place == "comet" else "correct"))
        elif value.names in (Names.FOLDER, Names.PREPARED):
            path.mkdir()
            (path / "_report.json").write_text('{"format_version": 1}')
        else:
            path.touch()
