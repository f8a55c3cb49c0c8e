import json
import shutil
from dataclasses import replace
from pathlib import Path

import pytest
import torch

from tests.tiny_cogen import STORIES, relabelled
from zhupi import Candidate, Chooser, Explainer, Fact, ZhupiError
from zhupi.abduction.facts import SelectStage, load_comet
from zhupi.abduction.hypotheses import GenerateStage
from zhupi.abduction.judging import FilterStage
from zhupi.abduction.model.comet import useful_tails
from zhupi.abduction.model.description import CometDescription, GeneratorDescription
from zhupi.abduction.model.generator import Generator
from zhupi.abduction.prompts import generator_prompt
from zhupi.abduction.records import Story
from zhupi.cli import views
from zhupi.formats.arrow import to_dict
from zhupi.models.folder import load, load_for_inference

LONG = ("It was a long day and " * 9 + "we went home.", "Then we all slept for a very long time.")


@pytest.fixture(scope="module")
def explainer(cogen):
    return Explainer.load(cogen.generator, **cogen.options, filter=False)


def test_the_chain_says_what_it_was_taught(cogen, explainer):
    results = explainer.explain_batch(story[:2] for story in cogen.learnt)
    assert [result.hypothesis for result in results] == [story[2] for story in cogen.learnt]
    for result in results:
        assert 0 < len(result.facts) == len({fact.relation for fact in result.facts})
        assert not any("Person" in fact.text for fact in result.facts)
        assert [c.score for c in result.candidates] == sorted(
            (c.score for c in result.candidates), reverse=True
        )


def test_a_story_gets_the_same_answer_alone_and_beside_a_long_one(cogen, explainer):
    alone = Explainer.load(cogen.generator, **cogen.options, filter=False).explain(*STORIES[0][:2])
    beside = explainer.explain_batch([LONG, {"obs1": "Tom slipped.", "obs2": "Tom laughed."}])[1]
    assert (alone.facts, [c.text for c in alone.candidates]) == (
        beside.facts,
        [c.text for c in beside.candidates],
    )
    assert [c.score for c in alone.candidates] == pytest.approx(
        [c.score for c in beside.candidates], abs=1e-3
    )


def test_reading_the_prompt_once_equals_plain_beam_search(cogen):
    model, tokenizer = loaded = load_for_inference(cogen.generator, GeneratorDescription, "cpu")
    stories = [Story(*STORIES[3][:2]), Story(*STORIES[0][:2])]
    for story, found in zip(stories, Generator(loaded)(stories, 3), strict=True):
        ids = tokenizer(generator_prompt(story), return_tensors="pt").input_ids
        options = {"num_beams": 3, "num_return_sequences": 3, "max_new_tokens": 32}
        plain = model.generate(ids, attention_mask=torch.ones_like(ids), pad_token_id=1, **options)
        assert [c.text for c in found] == tokenizer.batch_decode(
            plain[:, ids.shape[1] :], skip_special_tokens=True
        )


def test_comet_in_batches_equals_plain_beam_search(cogen):
    model, tokenizer = load(cogen.comet, CometDescription)
    queries = [(head, relation) for head in ("PersonX slipped", LONG[0]) for relation in ("xWant", "xReact")]
    found = load_comet(cogen.comet, "cpu", "{head} {relation} [GEN]", 3)(queries)
    for (head, relation), tails in zip(queries, found, strict=True):
        ids = tokenizer(f"{head} {relation} [GEN]", return_tensors="pt", split_special_tokens=False).input_ids
        plain = model.generate(
            ids, num_beams=3, num_return_sequences=3, max_new_tokens=16, early_stopping=True
        )
        assert tails == useful_tails(tokenizer.batch_decode(plain, skip_special_tokens=True), head)


@pytest.mark.parametrize("setting", [{"use_cache": False}, {"cache_implementation": "static"}])
def test_a_checkpoints_own_cache_settings_change_nothing(cogen, explainer, tmp_path, setting):
    for name in ("comet", "generator"):
        path = shutil.copytree(getattr(cogen, name), tmp_path / name) / "generation_config.json"
        path.write_text(json.dumps(json.loads(path.read_bytes()) | setting))
    other = Explainer.load(
        tmp_path / "generator", **cogen.options | {"comet": tmp_path / "comet"}, filter=False
    )
    ours, theirs = (each.explain(*STORIES[0][:2]) for each in (other, explainer))
    assert (ours.facts, ours.hypothesis) == (theirs.facts, theirs.hypothesis)


def test_a_loaded_chooser_can_be_sent_to_another_process(cogen):
    from ray import cloudpickle

    chooser = Chooser.load(cogen.chooser)
    assert cloudpickle.loads(cloudpickle.dumps(chooser)).choose(*STORIES[0]) == chooser.choose(*STORIES[0])


def test_a_loaded_explainer_can_be_sent_to_another_process(explainer):
    from ray import cloudpickle

    ours, theirs = (
        e.explain(*STORIES[0][:2]) for e in (cloudpickle.loads(cloudpickle.dumps(explainer)), explainer)
    )
    assert (ours.facts, ours.hypothesis) == (theirs.facts, theirs.hypothesis)


def test_an_observation_that_recurs_is_generated_once(cogen, monkeypatch):
    comet, prompts = load_comet(cogen.comet, "cpu", "{head} {relation} [GEN]", 2), []
    generate = comet._generate
    monkeypatch.setattr(comet, "_generate", lambda batch: prompts.extend(batch) or generate(batch))
    query = ("PersonX slipped", "xReact")
    first, second = comet([query, query])
    assert first == second == comet([query])[0] and set(first) == {"happy", "tired"}
    assert len(prompts) == 1


def test_none_and_repeats_are_dropped():
    tails = ["none", " to rest.", "Rest", "PersonX slips", "", "PersonX buys ___", "NONE.", "to eat"]
    assert useful_tails(tails, "PersonX slips") == ["to rest", "to eat"]


def test_selection_keeps_the_fact_closest_to_the_other_observation():
    facts = [Fact("obs1", "xWant", text) for text in "ab"] + [Fact("obs2", "isAfter", text) for text in "ba"]
    select = SelectStage("", "cpu").over(lambda pairs: [float(first == second) for first, second in pairs])
    assert [fact.text for fact in select([Story("a", "b", facts=facts)])[0].facts] == ["b", "a"]


class Scripted:
    def __init__(self, by_beams):
        self.by_beams = by_beams

    def fits(self, story):
        return True

    def __call__(self, stories, beams):
        return [[Candidate(text, -1.0) for text in self.by_beams[beams]] for _ in stories]


def test_candidates_are_distinct_single_sentences():
    def generated(by_beams):
        return GenerateStage("", "cpu", 5).over(Scripted(by_beams))([Story("Tom slipped.", "Tom laughed.")])[
            0
        ]

    story = generated({5: [" tom slipped!", "He fell. He cried.", "He fell!", "...", "It was ice."], 20: []})
    assert [candidate.text for candidate in story.candidates] == ["He fell.", "It was ice."]
    assert generated({5: ["Tom laughed."], 20: ["Tom laughed.", "Ice."]}).candidates[0].text == "Ice."
    assert "only repeated" in generated({5: ["Tom laughed."], 20: ["Tom laughed."]}).error


def test_either_contradiction_rejects_and_the_least_survives():
    odds = {("1", "a"): 0.9, ("b", "2"): 0.6}
    judge = FilterStage("", "cpu").over(lambda pairs: [(pair in odds, odds.get(pair, 0.1)) for pair in pairs])
    story = Story("1", "2", candidates=[Candidate(text, 0.0) for text in "abc"])
    some, none = judge([story, replace(story, candidates=story.candidates[:2])])
    assert (some.hypothesis, some.all_rejected, none.hypothesis, none.all_rejected) == ("c", False, "b", True)
    marks = [(c.contradicts_obs1, c.contradicts_obs2, c.kept) for c in some.candidates]
    assert marks == [(True, False, False), (False, True, False), (False, False, True)]


def test_nli_labels_are_read_by_name(cogen, tmp_path):
    stories = [Story(a, b, candidates=[Candidate(s[2], 0.0) for s in STORIES]) for a, b, *_ in STORIES]
    other = relabelled(cogen.nli, tmp_path / "other", ["NEUTRAL", "ENTAILMENT", "CONTRADICTION"], (2, 1, 0))
    first, second = (
        [c for result in FilterStage(model, "cpu").load()(stories) for c in result.candidates]
        for model in (cogen.nli, other)
    )
    assert [c.kept for c in first] == [c.kept for c in second]
    assert [c.contradiction for c in first] == pytest.approx([c.contradiction for c in second], abs=1e-5)
    with pytest.raises(ZhupiError, match="none of its labels"):
        FilterStage(relabelled(cogen.nli, tmp_path / "bare", ["LABEL_0", "LABEL_1", "LABEL_2"]), "cpu").load()


def test_swapping_the_hypotheses_changes_nothing(cogen):
    chooser = Chooser.load(cogen.chooser)
    stories = [*cogen.learnt, ("Tom slipped.", "Tom laughed.", "He  fell.", "He fell.")]
    straight = chooser.choose_batch(stories)
    swapped = chooser.choose_batch((a, b, d, c) for a, b, c, d in stories)
    assert [r.choice for r in straight[:-1]] == [1] * len(cogen.learnt)
    assert [(3 - r.choice, r.probability) for r in swapped] == [(r.choice, r.probability) for r in straight]
    facts = {name: cogen.options[name] for name in ("comet", "selector")}
    assert Chooser.load(cogen.chooser, facts=True, **facts).choose(*stories[0]) != straight[0]


def test_python_callers_get_clear_errors(cogen, explainer):
    with pytest.raises(ZhupiError, match="obs2 is empty"):
        explainer.explain("Tom slipped.", " ")
    with pytest.raises(ZhupiError, match="a list of stories"):
        explainer.explain_batch(["Tom slipped.", "Tom laughed."])
    with pytest.raises(ZhupiError, match="did you mean 'beams'"):
        Explainer.load(cogen.generator, beam=3)
    assert "longer than the generator" in explainer.explain_batch([("I " * 499, "A " * 499)])[0].error


def test_bad_rows_are_marked_and_the_others_done(cogen, zhupi):
    obs1, obs2, hypothesis, _ = cogen.learnt[0]
    rows = [f"007,{obs1},{obs2}", "2,,Fine.", f"3,{'a' * 1001},Fine.", "4,Fine.,汤姆笑了。"]
    Path("in.csv").write_text("\n".join(["id,Before,After", *rows]), encoding="utf-8")
    outcome = zhupi("explain", "in.csv", *cogen.flags, "--column", "before,after", "-o", "out.jsonl")
    done, *others = map(json.loads, Path("out.jsonl").read_text(encoding="utf-8").splitlines())
    assert (outcome.code, done["id"], done["error"], done["candidates"][0]["text"]) == (
        3,
        "007",
        None,
        hypothesis,
    )
    assert set(done["facts"][0]) == {"observation", "relation", "text"}
    for row, words in zip(others, ["obs1 is empty", "limit of 1,000", "not read as English"], strict=True):
        assert words in row["error"] and row["hypothesis"] == ""


def test_a_broken_json_line_spares_the_others(cogen, zhupi):
    story = json.dumps(dict(zip(("obs1", "obs2", "hyp1", "hyp2"), cogen.learnt[0], strict=True)))
    Path("in.jsonl").write_text(f"{story[:-9]}\n{story}\n")
    outcome = zhupi("choose", "in.jsonl", "--model", cogen.chooser, "--output-format", "jsonl")
    assert [json.loads(line)["choice"] for line in outcome.out.splitlines()] == [
        None,
        1,
    ] and outcome.code == 3


def test_a_row_that_a_model_rejects_never_shifts_the_lines_of_a_text_file(cogen, refused):
    story = {
        "obs1": "Tom slipped.\n" + "Tom sat down. " * 300,
        "obs2": "Tom sat.",
        "hyp1": "Go.",
        "hyp2": "No.",
    }
    Path("in.jsonl").write_text(json.dumps(story))
    options = ["--model", cogen.chooser, "--max-characters", 9000, "-o", "out.txt"]
    assert "holds a line break" in refused("choose", "in.jsonl", *options)


def test_text_files_go_line_for_line(cogen, zhupi):
    obs1, obs2, right, wrong = cogen.learnt[0]
    Path("in.txt").write_text(f"{obs1}\t{obs2}\t{wrong}\t{right}\n\n{obs1}\t{obs2}\n")
    assert zhupi("choose", "in.txt", "--model", cogen.chooser)[:2] == (3, f"2\n\n{obs1}\t{obs2}\n")


@pytest.mark.parametrize("flag", ["--no-facts", "--no-selection", "--no-filter"])
def test_a_step_that_is_off_needs_no_model(cogen, zhupi, flag):
    absent = {"--no-facts": "--comet", "--no-selection": "--selector", "--no-filter": "--nli"}[flag]
    story = ["--obs1", "Tom slipped.", "--obs2", "Tom laughed.", "--output-format", "jsonl"]
    record = json.loads(zhupi("explain", *story, flag, *cogen.flags_with(absent, "/no/such/model")).out)
    assert record["hypothesis"] and bool(record["facts"]) == (flag != "--no-facts")
    assert len(record["facts"]) == len({fact["relation"] for fact in record["facts"]})
    assert (record["candidates"][0]["contradiction"] is None) == (flag == "--no-filter")


def test_misuse_gets_one_line(cogen, refused):
    story = ["--obs1", "Tom slipped.", "--obs2", "Tom laughed."]
    Path("in.csv").write_text("obs1,later\na,b\n")
    assert "all of --obs1, --obs2" in refused("explain", *story[:2])
    assert "no column 'obs2'" in refused("explain", "in.csv", *cogen.flags)
    assert "name 2 different" in refused("explain", "in.csv", "--column", "obs1")
    assert "write .jsonl" in refused("explain", *story, "-o", "out.para")
    assert "{head}" in refused("explain", *story, *cogen.flags, "--comet-prompt", "{0}")
    assert "a model for `choose`" in refused("explain", *story, "--model", cogen.chooser, code=1)
    assert "one similarity" in refused("explain", *story, *cogen.flags_with("--selector", cogen.nli), code=1)
    assert "not a cross-encoder" in refused(
        "explain", *story, *cogen.flags_with("--nli", cogen.generator), code=1
    )


def test_the_terminal_shows_why(capsys):
    story = Story("Tom slipped.", "Tom\x1b laughed.", facts=[Fact("obs1", "xReact", "hurt")])
    story = replace(story, candidates=[Candidate("Tom cried.", -1.0), Candidate("Tom got up.", -2.0)])
    (result,) = FilterStage("", "cpu").over(lambda pairs: [(p[0] == "Tom cried.", 0.5) for p in pairs])(
        [story]
    )
    views.show_explanation(to_dict(story) | to_dict(result), ["obs1", "obs2"])
    shown = capsys.readouterr().out
    assert "rejected  -1.00  Tom cried.  (contradicts obs2)" in shown and "so  Tom got up." in shown
    assert "xReact    hurt" in shown and "\x1b" not in shown
