"""LoRA adapters in PEFT's two files. Training uses peft; loading only merges, and spares its import."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from torch import nn

from zhupi.errors import ModelError
from zhupi.models.adapter import CONFIG, WEIGHTS, LoraSettings, read_config
from zhupi.models.weights import load_tensors, read_tensors, take, trainable, write_tensors
from zhupi.storage.versioned import write_json

_PREFIX = "base_model.model."


def add_lora(model: nn.Module, body: str, settings: LoraSettings, trained_whole: Sequence[str]) -> None:
    """Adapt the linear maps in the numbered layers of `body`, and freeze all else but `trained_whole`."""
    from peft import LoraConfig, inject_adapter_in_model

    layers = {
        name: int(match[1])
        for name, module in model.get_submodule(body).named_modules(prefix=body)
        if isinstance(module, nn.Linear) and (match := re.search(r"\.(\d+)\.", name))
    }
    first = max(layers.values()) + 1 - settings.top_layers if settings.top_layers else 0
    targets = [name for name, layer in layers.items() if layer >= first]
    config = LoraConfig(
        r=settings.rank, lora_alpha=settings.alpha, lora_dropout=settings.dropout, target_modules=targets
    )
    inject_adapter_in_model(config, model)
    for name in targets:
        # Under autocast, peft's own cast would only copy each input to fp32 and back.
        model.get_submodule(name).cast_input_dtype_enabled = False  # type: ignore[assignment]
    for name in trained_whole:
        model.get_submodule(name).requires_grad_(True)


def merge_in_place(model: nn.Module) -> None:
    """Fold what `add_lora` added into the weights, which leaves a plain model."""
    for name, module in list(model.named_modules()):
        if hasattr(module, "lora_A"):
            module.merge()
            model.set_submodule(name, module.get_base_layer())


def save_adapter(
    model: nn.Module, folder: Path, base: str, settings: LoraSettings, trained_whole: Sequence[str]
) -> None:
    """Write the adapter in fp16, which halves the size and is finer than the training's own noise."""
    tensors = {_PREFIX + name.replace(".default.", "."): p.half() for name, p in trainable(model).items()}
    write_tensors(tensors, folder / WEIGHTS)
    config = {
        "peft_type": "LORA",
        "task_type": _task_type(model),
        "base_model_name_or_path": base,
        "r": settings.rank,
        "lora_alpha": settings.alpha,
        "modules_to_save": list(trained_whole),
        "target_modules": [name for name, module in model.named_modules() if hasattr(module, "lora_A")],
    }
    write_json(folder / CONFIG, config)


def _task_type(model: Any) -> str | None:
    """PEFT's name for this kind of model. It has none for zhupi's own tagger."""
    if model.can_generate():
        return "SEQ_2_SEQ_LM" if model.config.is_encoder_decoder else "CAUSAL_LM"
    return "SEQ_CLS" if type(model).__name__.endswith("ForSequenceClassification") else None


@torch.no_grad()
def merge_adapter(model: nn.Module, folder: Path, trained_whole: Sequence[str]) -> None:
    """Add the adapter in `folder` to its base's weights, and load the parts that it trained whole.

    Raises:
        ModelError: The adapter is damaged, or does not fit the model.
    """
    config, path = read_config(folder), folder / WEIGHTS
    tensors, modules, rank = read_tensors(path), dict(model.named_modules()), config["r"]
    for name in config["target_modules"]:
        layer = modules.get(name)
        if not isinstance(layer, nn.Linear):
            raise ModelError(f"{folder / CONFIG}: the base model has no layer {name}; is it the right base?")
        down = take(tensors, f"{_PREFIX}{name}.lora_A.weight", (rank, layer.in_features), path)
        up = take(tensors, f"{_PREFIX}{name}.lora_B.weight", (layer.out_features, rank), path)
        layer.weight.addmm_(up.float(), down.float(), alpha=config["lora_alpha"] / rank)
    for name in trained_whole:
        load_tensors(modules[name], tensors, path, f"{_PREFIX}{name}.")
