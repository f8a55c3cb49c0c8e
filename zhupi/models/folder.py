"""A transformers model on disk: in Hugging Face's layout when whole, and in PEFT's when an adapter."""

from copy import deepcopy
from pathlib import Path
from typing import Any, NamedTuple

import torch
from torch import nn
from transformers import (
    AutoConfig,
    AutoModelForCausalLM,
    AutoModelForMaskedLM,
    AutoModelForSeq2SeqLM,
    AutoModelForSequenceClassification,
)

from zhupi.models import lora
from zhupi.models.adapter import LoraSettings, base_of, carry_base, is_adapter
from zhupi.models.description import DESCRIPTION, Head, ModelDescription
from zhupi.models.devices import freeze, has_room_for_fp32, pick_device, wants_bf16
from zhupi.models.hub import locate
from zhupi.models.layers import (
    fuse_gelu,
    skip_absent_positions,
    use_linear_layers,
    use_original_layers,
    was_transposed,
)
from zhupi.models.narrow import compute_in_fp32
from zhupi.models.pretrained import find_label, load_tokenizer, loading, refuse_missing, save_pretrained
from zhupi.models.weights import weight_sums

_CLASSES = {
    "seq2seq": AutoModelForSeq2SeqLM,
    "generator": AutoModelForCausalLM,
    "masked": AutoModelForMaskedLM,
    "classifier": AutoModelForSequenceClassification,
}


class LoadedModel(NamedTuple):
    """A model in memory, with its tokenizer."""

    model: Any
    tokenizer: Any


def load(name: str | Path, kind: type[ModelDescription], dtype: Any = torch.float32) -> LoadedModel:
    """Load a pretrained model, a whole zhupi model, or an adapter merged into its base.

    `kind` says which task the model is for. `dtype` applies to a whole model, as an adapter would be lost in
    rounding. Raises `ZhupiError` if the model is missing, damaged or for another task.
    """
    task = kind.model_fields["task"].default
    folder = locate(name, task)
    description = kind.read(folder) if (folder / DESCRIPTION).exists() else None
    if not is_adapter(folder):
        may_lack_head = kind.head == "classifier" and description is None
        return _load_whole(folder, task, kind.head, dtype, may_lack_head)
    loaded = _load_base(folder, kind)
    lora.merge_adapter(loaded.model, folder, heads(loaded.model))
    return loaded


def load_with_base(name: str, kind: type[ModelDescription], device: str) -> tuple[LoadedModel, LoadedModel]:
    """Return a classifier with its adapter on and with it off, frozen on `device`. Both share the weights."""
    chosen = pick_device(device)
    folder = locate(name, kind.model_fields["task"].default)
    base = _load_base(folder, kind)
    layers = (each for each in base.model.base_model.modules() if isinstance(each, nn.Linear | nn.Embedding))
    # deepcopy takes what is in its memo for a copy.
    adapted = deepcopy(base.model, {id(layer): layer for layer in layers})
    lora.attach_adapter(adapted, folder, heads(adapted))
    freeze(base.model, chosen)
    freeze(adapted, chosen)
    return LoadedModel(adapted, base.tokenizer), base


def _load_base(folder: Path, kind: type[ModelDescription]) -> LoadedModel:
    base = base_of(folder)
    loaded = load(base, kind)
    use_linear_layers(loaded.model)
    kind.read(folder).check_base(folder, base, weight_sums(loaded.model.base_model))
    return loaded


def load_for_inference(
    name: str, kind: type[ModelDescription], device: str, precision: str = "fp32"
) -> LoadedModel:
    """Load a model as `load` does, and freeze it on `device`.

    `precision` is `fp32`, `bf16`, or `mixed`, which computes in fp32 but leaves 16-bit weights as they are.
    `auto` is `bf16` on a GPU that has it, and `mixed` anywhere else.
    """
    chosen = pick_device(device)
    if precision == "auto":
        precision = "bf16" if chosen.type != "cpu" and wants_bf16("auto", chosen) else "mixed"
    loaded = load(name, kind, {"fp32": torch.float32, "bf16": torch.bfloat16, "mixed": "auto"}[precision])
    use_linear_layers(loaded.model)
    if precision == "mixed" and has_room_for_fp32(loaded.model, chosen):
        loaded.model.float()
    elif precision == "mixed":
        compute_in_fp32(loaded.model, chosen)
    elif precision == "bf16":
        loaded.model.to(torch.bfloat16)
    freeze(loaded.model, chosen)
    return loaded


def save(
    loaded: LoadedModel,
    folder: Path,
    description: ModelDescription,
    card: str,
    base: str,
    adapter: LoraSettings | None,
) -> None:
    """Write a model into `folder`, with its `description` and its model `card`.

    With `adapter`, only the LoRA weights and the heads are written, and `base` names the model under them.
    """
    folder.mkdir(parents=True, exist_ok=True)
    if adapter:
        # The hub's clients look for this file first.
        loaded.model.config.save_pretrained(folder)
        base = carry_base(base, locate(base, description.task), folder)
        lora.save_adapter(
            loaded.model, folder, base, adapter, heads(loaded.model), was_transposed(loaded.model)
        )
    else:
        use_original_layers(loaded.model)
        save_pretrained(loaded.model, folder)
        loaded.tokenizer.save_pretrained(folder)
    description.write(folder)
    (folder / "README.md").write_text(card, encoding="utf-8")


def heads(model: Any) -> list[str]:
    """Return the names of a classifier's parts outside its encoder, which an adapter trains whole."""
    if model.can_generate():
        return []
    parts = model.named_children()
    return [
        name for name, part in parts if part is not model.base_model and any(True for _ in part.parameters())
    ]


def _load_whole(folder: Path, task: str, head: Head, dtype: Any, may_lack_head: bool) -> LoadedModel:
    with loading(folder, f"model for `{task}`"):
        config = AutoConfig.from_pretrained(folder)
        if may_lack_head and None in (find_label(config, "entail"), find_label(config, "contradict")):
            config.num_labels = 1
        is_seq2seq = head == "generator" and config.is_encoder_decoder
        model, report = (AutoModelForSeq2SeqLM if is_seq2seq else _CLASSES[head]).from_pretrained(
            folder,
            config=config,
            dtype=dtype,
            output_loading_info=True,
            ignore_mismatched_sizes=may_lack_head,
        )
    spared = tuple(heads(model)) if may_lack_head else ()
    refuse_missing(folder, report, spared, "use a complete model of the right kind")
    skip_absent_positions(model)
    fuse_gelu(model)
    tokenizer = load_tokenizer(folder)
    # `<|endoftext|>` in a user's row is text.
    tokenizer.split_special_tokens = True
    if tokenizer.pad_token is None:
        tokenizer.pad_token = tokenizer.eos_token
    return LoadedModel(model, tokenizer)
