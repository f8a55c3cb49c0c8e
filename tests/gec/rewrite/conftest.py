"""Tiny models of each kind, trained as their publishers would, which know `PAIRS` by heart."""

import pytest

from tests.tiny import PAIRS, vocabulary

SYSTEM = "你是一个中文文本纠错助手。请根据用户提供的原始文本，生成纠正后的文本。"
_TEMPLATE = (
    "{% for m in messages %}<s>{{ m.role }}\n{{ m.content }}</s>{% endfor %}"
    "{% if add_generation_prompt %}<s>assistant\n{% endif %}"
)


def _bytes_tokenizer():
    """Most hanzi take two or three of its tokens."""
    from tokenizers import ByteLevelBPETokenizer
    from transformers import PreTrainedTokenizerFast

    pieces = ByteLevelBPETokenizer()
    texts = [SYSTEM, "system", "user", "assistant"] * 9 + [text for pair in PAIRS for text in pair]
    pieces.train_from_iterator(texts, 380, special_tokens=["<pad>", "</s>", "<s>"], show_progress=False)
    return PreTrainedTokenizerFast(
        tokenizer_object=pieces._tokenizer, eos_token="</s>", pad_token="<pad>", chat_template=_TEMPLATE
    )


def _learn(model, tokenizer, inputs, labels, folder, steps):
    import torch
    from torch.nn.utils.rnn import pad_sequence

    ids = pad_sequence(list(map(torch.tensor, inputs)), batch_first=True)
    wanted = pad_sequence(list(map(torch.tensor, labels)), batch_first=True, padding_value=-100)
    optimizer = torch.optim.Adam(model.eval().parameters(), 5e-3)
    for _ in range(steps):
        optimizer.zero_grad()
        model(input_ids=ids, attention_mask=ids != 0, labels=wanted).loss.backward()
        optimizer.step()
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return str(folder)


@pytest.fixture(scope="package")
def rewriters(tmp_path_factory):
    import torch
    import transformers as hf

    torch.manual_seed(0)
    folder = tmp_path_factory.mktemp("rewriters")
    sources, targets = map(list, zip(*PAIRS, strict=True))
    sizes = {"hidden_size": 64, "intermediate_size": 64, "num_hidden_layers": 1, "num_attention_heads": 2}
    models = {}

    bert = hf.BertTokenizer(vocab={piece: index for index, piece in enumerate(vocabulary())})
    spelt = [target if len(target) == len(source) else source for source, target in PAIRS]
    masked = hf.BertForMaskedLM(hf.BertConfig(vocab_size=len(bert), **sizes))
    models["masked"] = _learn(masked, bert, bert(sources).input_ids, bert(spelt).input_ids, folder / "m", 80)

    layers = {"layers": 1, "attention_heads": 2, "ffn_dim": 64}
    config = hf.BartConfig(
        vocab_size=len(bert),
        d_model=64,
        max_position_embeddings=32,
        pad_token_id=0,
        bos_token_id=bert.cls_token_id,
        **dict.fromkeys(["eos_token_id", "decoder_start_token_id"], bert.sep_token_id),
        **{f"{side}_{name}": size for side in ("encoder", "decoder") for name, size in layers.items()},
    )
    bart = hf.BartForConditionalGeneration(config)
    models["bart"] = _learn(bart, bert, bert(sources).input_ids, bert(targets).input_ids, folder / "b", 80)

    pieces = _bytes_tokenizer()
    answers = [[*ids, 1] for ids in pieces(targets).input_ids]
    t5 = hf.T5ForConditionalGeneration(
        hf.T5Config(
            vocab_size=len(pieces), d_model=64, d_kv=16, d_ff=64, num_layers=1, decoder_start_token_id=0
        )
    )
    models["t5"] = _learn(t5, pieces, pieces(sources).input_ids, answers, folder / "t", 80)

    chats = [[{"role": "system", "content": SYSTEM}, {"role": "user", "content": text}] for text in sources]
    prompts = pieces.apply_chat_template(chats, add_generation_prompt=True)["input_ids"]
    inputs = [prompt + answer for prompt, answer in zip(prompts, answers, strict=True)]
    labels = [[-100] * len(prompt) + answer for prompt, answer in zip(prompts, answers, strict=True)]
    causal = sizes | {"vocab_size": len(pieces), "eos_token_id": 1, "num_key_value_heads": 2}
    # Its name is a published corrector's, whose prompt it was trained with.
    llama = hf.LlamaForCausalLM(hf.LlamaConfig(**causal))
    models["causal"] = _learn(llama, pieces, inputs, labels, folder / "chinese-text-correction-tiny", 120)
    return models
