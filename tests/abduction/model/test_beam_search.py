"""Against transformers' own search, over random models whose vocabulary is so small that beams often end."""

from copy import deepcopy
from types import SimpleNamespace

import pytest
import torch
import transformers as hf

from zhupi.abduction.model.beam_search import beam_search
from zhupi.abduction.model.shared_source import share_source, shares_source

TOKENS = {"vocab_size": 14, "pad_token_id": 0, "eos_token_id": 1}
PROMPTS = [[5, 6, 7, 8, 9, 3], [4], [9, 9, 2], [3, 12], [13, 2, 11, 10]]


def make(kind):
    if kind == "t5":
        sizes = {"d_model": 16, "d_kv": 8, "d_ff": 16, "num_layers": 2, "num_heads": 2}
        return hf.T5ForConditionalGeneration(hf.T5Config(**TOKENS, **sizes, decoder_start_token_id=0))
    if kind == "bart":
        parts = {"layers": 1, "ffn_dim": 16, "attention_heads": 2}
        sizes = {f"{side}_{part}": size for side in ("encoder", "decoder") for part, size in parts.items()}
        config = hf.BartConfig(**TOKENS, **sizes, d_model=16, init_std=0.3, decoder_start_token_id=1)
        model = hf.BartForConditionalGeneration(config)
        model.generation_config.update(
            no_repeat_ngram_size=2, forced_bos_token_id=2, forced_eos_token_id=1, length_penalty=2.0
        )
        return model
    config = hf.GPT2Config(**TOKENS, bos_token_id=1, n_embd=16, n_layer=2, n_head=2, initializer_range=0.3)
    return hf.GPT2LMHeadModel(config)


@pytest.mark.parametrize("kind", ["t5", "bart", "gpt2"])
@pytest.mark.parametrize("is_shared", [False, True])
@pytest.mark.parametrize(("beams", "early_stopping"), [(1, True), (3, True), (3, False), (5, False)])
@pytest.mark.parametrize("seed", range(3))
def test_a_batch_gives_what_generate_gives_each_prompt(kind, is_shared, beams, early_stopping, seed):
    torch.manual_seed(seed)
    model, side = make(kind).eval(), "left" if kind == "gpt2" else "right"
    searched = deepcopy(model)
    if is_shared:
        share_source(searched)
        assert shares_source(searched) == (kind != "gpt2")
    ids = torch.nn.utils.rnn.pad_sequence(list(map(torch.tensor, PROMPTS)), True, padding_side=side)
    encoded = SimpleNamespace(input_ids=ids, attention_mask=(ids > 0).long())
    for prompt, found in zip(PROMPTS, beam_search(searched, encoded, beams, 9, early_stopping), strict=True):
        plain = model.generate(
            torch.tensor([prompt]),
            attention_mask=torch.ones(1, len(prompt), dtype=torch.long),
            num_beams=beams,
            num_return_sequences=beams,
            max_new_tokens=9,
            early_stopping=early_stopping,
            return_dict_in_generate=True,
            output_scores=True,
        )
        written = plain.sequences[:, len(prompt) if kind == "gpt2" else 1 :].tolist()
        assert [beam.tokens for beam in found] == [row[: (*row, 1).index(1) + 1] for row in written]
        if beams > 1:
            assert [beam.score for beam in found] == pytest.approx(plain.sequences_scores.tolist(), abs=1e-4)
