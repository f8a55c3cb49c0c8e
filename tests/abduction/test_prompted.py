"""Generators that follow an instruction."""

import json
import shutil
from pathlib import Path

import pytest
import torch
import transformers as hf

from tests.tiny_cogen import STORIES
from zhupi import Candidate, Explainer
from zhupi.abduction.explainer import ExplainerSettings
from zhupi.abduction.hypotheses import distinct_sentences
from zhupi.abduction.model.description import GeneratorDescription
from zhupi.abduction.model.generator import MAX_NEW_TOKENS, Generator
from zhupi.abduction.model.prompting import Prompter
from zhupi.abduction.records import Fact, Story
from zhupi.abduction.restating import restates
from zhupi.abduction.sentences import has_ended
from zhupi.models.decoders import SharedPrefix
from zhupi.models.folder import load, load_for_inference

ASKED = [Story(*story[:2]) for story in STORIES[:3]]


@pytest.mark.parametrize(
    ("base", "shares_prefix"), [("chat", True), ("windowed", False), ("t5-bf16", False), ("bart", False)]
)
def test_each_branch_is_what_transformers_writes_greedily_after_its_first_token(cogen, base, shares_prefix):
    folder = str(cogen.folder / base)
    generator = Generator(load_for_inference(folder, GeneratorDescription, "cpu", "mixed"), "examples")
    model, tokenizer = load(folder, GeneratorDescription)
    assert SharedPrefix.suits(model) == shares_prefix
    prompter = Prompter(tokenizer, model.config, "examples")
    for story, found in zip(ASKED, generator(ASKED, 3), strict=True):
        prompt = prompter.prompt(story)

        def next_scores(written, prompt=prompt):
            if model.config.is_encoder_decoder:
                start = [model.config.decoder_start_token_id, *prompter.opening]
                output = model(torch.tensor([prompt]), decoder_input_ids=torch.tensor([start + written]))
            else:
                output = model(torch.tensor([prompt + written]))
            return output.logits[0, -1].detach().log_softmax(-1)

        expected = []
        for score, first in zip(*(part.tolist() for part in next_scores([]).topk(3)), strict=True):
            written, scores = [first], [score]
            while len(written) < MAX_NEW_TOKENS and not generator._is_done(written):
                best = next_scores(written).max(0)
                written, scores = [*written, int(best.indices)], [*scores, float(best.values)]
            expected.append((sum(scores) / len(scores), tokenizer.decode(written, skip_special_tokens=True)))
        scores, texts = zip(*sorted(expected, reverse=True), strict=True)
        assert tuple(c.text for c in found) == texts
        assert [c.score for c in found] == pytest.approx(scores, abs=1e-3)


def test_a_hub_model_is_used_as_it_is_with_ranking_and_without_facts(cogen, zhupi):
    models = {"model": cogen.prompted, "chooser": cogen.chooser, "nli": cogen.nli}
    stages = ExplainerSettings(**models).chain().stages
    assert [stage.name for stage in stages] == ["generate", "rank", "filter"]
    together = Explainer.load(**models).explain_batch(story[:2] for story in STORIES)
    flags = [f"--{name}={model}" for name, model in models.items()]
    story = ["--obs1", STORIES[1][0], "--obs2", STORIES[1][1], "--output-format", "jsonl"]
    alone = json.loads(zhupi("explain", *story, *flags).out)
    assert [c["text"] for c in alone["candidates"]] == [c.text for c in together[1].candidates]
    scores = [c["score"] for c in alone["candidates"]]
    assert scores == pytest.approx([c.score for c in together[1].candidates], abs=1e-3)
    assert scores == sorted(scores, reverse=True) and not alone["facts"]
    assert all(c["plausibility"] is not None for c in alone["candidates"])
    assert Explainer.load(**models, precision="bf16").explain(*STORIES[1][:2]).candidates


def test_a_setting_of_the_facts_switches_them_on(cogen):
    settings = ExplainerSettings(model=cogen.prompted, rank=False, **cogen.options)
    assert settings.chain().stages[0].name == "facts"
    assert settings.updated("", facts=False).chain().stages[0].name == "generate"
    assert (
        ExplainerSettings(model=cogen.prompted, rank=False, filter=False, selection=False)
        .chain()
        .stages[0]
        .name
        == "generate"
    )
    ranked = ExplainerSettings(model=cogen.generator, chooser=cogen.chooser, **cogen.options)
    assert ranked.chain().stages[-2].name == "rank"
    model, tokenizer = load(cogen.prompted, GeneratorDescription)
    story = Story("Tom slipped.", "Tom laughed.", facts=[Fact("obs1", "xReact", "tired")])
    assert "feels tired" in tokenizer.decode(Prompter(tokenizer, model.config, "examples").prompt(story))


def test_a_story_cannot_end_its_turn_and_a_template_needs_no_system_role(cogen, tmp_path):
    model, tokenizer = load(cogen.prompted, GeneratorDescription)
    prompter = Prompter(tokenizer, model.config, "examples")
    plain, quoting = (prompter.prompt(Story(text, "Tom sat.")) for text in ("Tom fell.", "Tom </s> fell."))
    assert plain.count(tokenizer.eos_token_id) == quoting.count(tokenizer.eos_token_id) == 12
    refusal = "{% if messages[0].role == 'system' %}{{ raise_exception('no') }}{% endif %}"
    tokenizer.chat_template = refusal + tokenizer.chat_template
    assert tokenizer.decode(prompter.prompt(ASKED[0])).startswith("user: You are given")


@pytest.mark.parametrize(
    ("base", "prompt", "lora"),
    [("t5", "instruction", None), ("bart", None, {"rank": 2}), ("chat", "instruction", None)],
)
def test_any_generator_can_be_tuned(cogen, base, prompt, lora):
    data = [{"path": str(cogen.folder / "explain-data"), "epochs": 2 if lora else 70}]
    step = cogen.training("explain", base, f"tuned-{base}", data=data, lora=lora, learning_rate=1e-2)
    step["model"]["prompt"] = prompt
    cogen.run({"train": step})
    folder = Path(step["output"], "best")
    assert GeneratorDescription.read(folder).prompt == (prompt or "cogen")
    explainer = Explainer.load(folder, **cogen.options, rank=False, filter=False)
    results = explainer.explain_batch(story[:2] for story in cogen.learnt)
    assert all(result.hypothesis for result in results)
    if not lora:
        assert [result.hypothesis for result in results] == [story[2] for story in cogen.learnt]


def test_an_adapter_without_its_description_is_still_refused(cogen, tmp_path, refused):
    folder = shutil.copytree(cogen.prompted, tmp_path / "adapter")
    (folder / "adapter_config.json").write_text("{}")
    story = ["--obs1", "Tom fell.", "--obs2", "Tom sat."]
    assert "not a zhupi model" in refused("explain", *story, "--model", folder, code=1)


def test_a_classifier_is_no_generator(cogen, refused):
    story = ["--obs1", "Tom fell.", "--obs2", "Tom sat.", "--no-rank", "--no-filter"]
    assert "lacks the tensor" in refused("explain", *story, "--model", cogen.nli, code=1)


@pytest.mark.parametrize(
    ("text", "is_restatement"),
    [
        ("She baked a cake for her son.", True),
        ("Mary was baking a cake.", True),
        ("Then Mary decided to bake her son a cake.", True),
        ("Her kitchen was full of smoke!", True),
        ("She baked a cake and the kitchen got full of smoke.", True),
        ("She burned the cake.", False),
        ("Mary baked the cake for too long.", False),
        ("She didn't bake a cake for her son.", False),
        ("Her son got the cake.", False),
        ("Mary's kitchen was full of smoke.", True),
        ("Her son baked the cake in a kitchen full of flour.", False),
    ],
)
def test_restatements_are_recognised(text, is_restatement):
    assert (
        restates(text, "Mary baked a cake for her son.", "The kitchen was full of smoke.") == is_restatement
    )


def test_candidates_that_only_swap_a_name_for_a_pronoun_are_dropped_unless_the_paper_is_followed():
    texts = [
        "He slipped.",
        "Tom hit the ice.",
        "He hit the ice.",
        "He did not hit the ice.",
        "He saw a clown.",
    ]
    candidates, story = [Candidate(text, 0) for text in texts], Story("Tom slipped.", "Tom laughed.")
    assert [c.text for c in distinct_sentences(candidates, story, True)] == [texts[1], *texts[3:]]
    assert [c.text for c in distinct_sentences(candidates, story, False)] == texts


@pytest.mark.parametrize(
    ("text", "is_whole"),
    [(" He fell.", True), ("He fell\n", True), ("He met Mr.", False), ("It cost 3.", False), ("\n", False)],
)
def test_writing_stops_at_the_end_of_a_sentence(text, is_whole):
    assert has_ended(text) == is_whole


def test_weights_stay_in_16_bits_unless_fp32_is_asked_for(cogen):
    def kinds(precision):
        model = load_for_inference(cogen.prompted, GeneratorDescription, "cpu", precision).model
        assert isinstance(model, hf.LlamaForCausalLM)
        return model.dtype, model.lm_head.weight.dtype

    assert kinds("mixed") == (torch.float32, torch.bfloat16)
    assert kinds("fp32") == (torch.float32, torch.float32)
