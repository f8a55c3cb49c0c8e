import json
import runpy

import pytest

from tests.tiny import ROOT
from tests.tiny_cogen import STORIES
from zhupi.pipeline.load import load_pipeline


@pytest.mark.parametrize("part", ["facts", "generator", "chooser"])
def test_the_papers_preset_is_valid_and_excludes_the_test_stories(part):
    step, *_ = load_pipeline(ROOT / f"pipelines/cogen_{part}.yaml", ["vars.preset=paper"]).values()
    assert any("test_cleanup" in path for path in step.settings.exclude)


def test_the_starter_chooser_has_a_preset():
    steps = load_pipeline(ROOT / "pipelines/cogen_chooser.yaml", ["vars.preset=starter"])
    adapter = json.loads((ROOT / "zhupi/starters/choose/adapter_config.json").read_bytes())
    assert steps["train"].settings.model.base == adapter["base_model_name_or_path"]


def test_the_small_preset_runs_from_end_to_end(cogen, tmp_path, capsys):
    published, test = tmp_path / "published.json", tmp_path / "test.json"
    query = {"head": "PersonX sings", "relation": "xReact", "tails": ["none", "glad"]}
    published.write_text(json.dumps(query | {"generations": ["none", "so glad"]}))
    test.write_text(
        json.dumps({"1": dict(zip(("obs1", "obs2"), STORIES[0], strict=False), gold_labels=["Snow."])})
    )
    stories, bases = f"vars.presets.small.corpora=[{cogen.stories}]", cogen.folder
    settings = {
        "comet": [
            f"vars.published={published}",
            f"steps.prepare.corpora=[{cogen.tuples}]",
            f"steps.train.model.base={cogen.comet}",
        ],
        "facts": [stories, f"steps.facts.exclude=[{test}]", f"steps.facts.selector={cogen.selector}"],
        "generator": [
            stories,
            f"vars.test={test}",
            "steps.score.metrics=[bleu,rouge]",
            f"steps.prepare.exclude=[{test}]",
            f"vars.base={cogen.generator}",
            f"steps.predict.selector={cogen.selector}",
            f"steps.predict.nli={cogen.nli}",
        ],
        "chooser": [
            stories,
            f"vars.dev={cogen.stories}",
            "steps.prepare.exclude=[]",
            f"vars.presets.small.base={bases}/nli",
        ],
    }
    arguments = [f"--set={part}:{text}" for part, texts in settings.items() for text in texts]
    main = runpy.run_path(ROOT / "jobs/reproduce_cogen.py")["main"]
    assert main(["--run", str(tmp_path / "run"), *arguments]) == 0
    first = capsys.readouterr()
    assert (
        "COMET-BART's 66.7" in first.out and "| gpt2, no selection |" in first.out and "αNLI dev" in first.out
    )
    assert "dropped: 1 evaluation story" in first.err
    assert main(["--run", str(tmp_path / "run"), *arguments]) == 0
    again = capsys.readouterr()
    assert again.out == first.out and again.err.count("up to date") == again.err.count("Step ")


@pytest.mark.parametrize(("part", "earlier"), [("facts", "comet"), ("generator", "comet")])
def test_a_part_names_the_earlier_one_that_it_lacks(tmp_path, capsys, part, earlier):
    main = runpy.run_path(ROOT / "jobs/reproduce_cogen.py")["main"]
    assert main(["--run", str(tmp_path), "--parts", part]) == 2
    assert f"add {earlier} to --parts" in capsys.readouterr().err
