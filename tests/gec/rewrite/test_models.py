"""Real models of each kind, in this process and behind a real server."""

import json
import pickle
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest

from tests.ports import free_port
from tests.tiny import PAIRS
from zhupi import Corrector
from zhupi.gec.rewrite.prompts import GENERAL, Prompt, usual_prompt

SOURCES, TARGETS = map(list, zip(*PAIRS, strict=True))


@pytest.mark.parametrize("kind", ["bart", "t5", "causal"])
def test_a_generator_corrects_alone_and_in_a_batch(rewriters, kind):
    results = Corrector.load(rewriters[kind]).correct_batch(SOURCES)
    assert [result.corrected for result in results] == TARGETS
    (edit,) = results[0].edits
    assert (edit.start, edit.replacement, edit.category) == (2, "得", "de") and 0.5 < edit.confidence <= 1
    alone = Corrector.load(rewriters[kind])
    assert [alone.correct(text).corrected for text in SOURCES] == TARGETS
    assert pickle.loads(pickle.dumps(alone)).correct("他跑的很快。").corrected == "他跑得很快。"


def test_a_masked_model_replaces_characters_from_its_threshold(rewriters, zhupi):
    spelt = [target if len(target) == len(source) else source for source, target in PAIRS]
    assert [
        result.corrected for result in Corrector.load(rewriters["masked"]).correct_batch(SOURCES)
    ] == spelt
    command = "correct", "--model", rewriters["masked"], "--text", "媽媽打了電活。"
    assert zhupi(*command).out == "媽媽打了電話。\n"
    assert zhupi(*command, "--min-confidence", 1).out == "媽媽打了電活。\n"


@pytest.mark.parametrize("kind", ["bart", "t5", "causal"])
def test_drafts_save_steps_and_change_nothing(rewriters, kind):
    import torch

    from zhupi.gec.rewrite.description import RewriterDescription, prompt_of
    from zhupi.gec.rewrite.generator import Generator, Prompter
    from zhupi.models.folder import load_for_inference

    model, tokenizer = loaded = load_for_inference(rewriters[kind], RewriterDescription, "cpu")
    prompt = prompt_of(Path(rewriters[kind]), rewriters[kind])
    steps = []
    model.register_forward_hook(lambda *arguments: steps.append(1))
    texts = [*SOURCES, "她跑的很高。", "请你打了一个电话。"]
    plain, drafting = Generator(loaded, prompt), Generator(loaded, prompt)
    plain.step_tokens = 0
    expected = [plain([text])[0] for text in texts]
    plain_steps = len(steps)
    alone = [drafting([text])[0] for text in texts]
    assert len(steps) - plain_steps < 0.7 * plain_steps
    for one, other in zip(expected * 2, alone + drafting(texts[:3]) + drafting(texts[3:]), strict=True):
        assert (one.text, one.fault) == (other.text, other.fault)
        assert one.probabilities == pytest.approx(other.probabilities, abs=1e-4)

    ids = torch.tensor([Prompter(tokenizer, model.config, prompt).prompt(texts[-2])])
    written = model.generate(ids, max_new_tokens=28)[
        0, 0 if model.config.is_encoder_decoder else ids.shape[1] :
    ]
    assert tokenizer.decode(written, skip_special_tokens=True) == expected[-2].text


def test_an_endless_answer_and_a_sentence_beyond_the_context_are_reported(rewriters, tmp_path):
    endless = Path(shutil.copytree(rewriters["causal"], tmp_path / "chinese-text-correction-endless"))
    for name, key in (
        ("generation_config", {"eos_token_id": 0}),
        ("tokenizer_config", {"eos_token": "<pad>"}),
    ):
        path = endless / f"{name}.json"
        path.write_text(json.dumps(json.loads(path.read_text()) | key))
    assert "cut off" in Corrector.load(endless).correct_batch(SOURCES[:1])[0].error
    long, short = Corrector.load(rewriters["bart"]).correct_batch(["他跑的很快" * 8, SOURCES[0]])
    assert "longer than the model can read" in long.error and short.corrected == TARGETS[0]


def test_a_causal_model_without_a_chat_template_reads_plain_text(rewriters):
    from transformers import AutoConfig, AutoTokenizer

    from zhupi.gec.rewrite.generator import Prompter

    tokenizer = AutoTokenizer.from_pretrained(rewriters["causal"])
    tokenizer.chat_template = None
    prompter = Prompter(tokenizer, AutoConfig.from_pretrained(rewriters["causal"]), Prompt("{a}改{text}"))
    assert tokenizer.decode(prompter.prompt("你号") + prompter.target("你好")) == "{a}改你号\n改正：你好</s>"


def test_published_correctors_are_known_by_their_names():
    assert usual_prompt("twnlp/ChineseErrorCorrector4-4B").thinks
    (message,) = usual_prompt("/models/ChineseErrorCorrector3-4B-Q4_K_M.gguf").messages("你号")
    assert message["content"].endswith("输入句子为：你号")
    assert usual_prompt("Qwen/Qwen3-4B") == GENERAL


def test_options_of_another_kind_are_refused(rewriters, refused):
    Path("classifier").mkdir()
    Path("classifier/config.json").write_text('{"architectures": ["BertForSequenceClassification"]}')
    Path("prompt.txt").write_text("改正：{text}", encoding="utf-8")
    Path("placeless.txt").write_text("改正", encoding="utf-8")

    def refusal(model, *flags, code=2):
        return refused("correct", "--text", "你好", "--model", model, *flags, code=code)

    assert "lacks {text}" in refusal(rewriters["causal"], "--prompt", "placeless.txt")
    assert "takes no instruction" in refusal(rewriters["masked"], "--prompt", "prompt.txt")
    assert "is for taggers" in refusal(rewriters["t5"], "--rounds", 2)
    assert "is for taggers" in refusal(rewriters["t5"], "--precision", "int8")
    assert "not for a tagger" in refusal("starter", "--screen")
    assert "BertForSequenceClassification, which cannot correct" in refusal("classifier", code=1)


@pytest.mark.slow
def test_a_real_server_gives_the_same_corrections(rewriters, zhupi):
    port = free_port()
    command = [
        Path(sys.executable).with_name("transformers"),
        "serve",
        rewriters["causal"],
        "--device",
        "cpu",
    ]
    with Path("server.log").open("w") as log:
        server = subprocess.Popen(
            [*command, "--host", "127.0.0.1", "--port", str(port)], stdout=log, stderr=log
        )
    try:
        while "Uvicorn running" not in Path("server.log").read_text():
            assert server.poll() is None, Path("server.log").read_text()
            time.sleep(0.2)
        Path("in.txt").write_text("\n".join(SOURCES), encoding="utf-8")
        url = f"http://127.0.0.1:{port}/v1"
        outcome = zhupi("correct", "in.txt", "--endpoint", url, "--model", rewriters["causal"])
    finally:
        server.kill()
        server.wait()
    assert (outcome.code, outcome.out.splitlines()) == (0, TARGETS), outcome.err
    assert "tokens in" in outcome.err
