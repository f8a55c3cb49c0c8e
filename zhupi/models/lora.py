"""Adding, saving and merging LoRA adapters, by peft.

peft is never given a folder or a name. It would look the base up on the hub, and import what a configuration
names. It is imported late, as a whole model has no use for it.
"""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from torch import nn

from zhupi.errors import ModelError
from zhupi.models.adapter import CONFIG, WEIGHTS, LoraSettings, read_config
from zhupi.models.pretrained import loading
from zhupi.models.weights import load_tensors, read_tensors, take, trainable, write_tensors

_PREFIX = "base_model.model."


def add_lora(model: nn.Module, body: str, settings: LoraSettings, trained_whole: Sequence[str]) -> None:
    """Adapt the linear maps in the numbered layers of `body`, and freeze all else but `trained_whole`."""
    from peft import LoraConfig, inject_adapter_in_model

    layers = {}
    for name, module in model.get_submodule(body).named_modules(prefix=body):
        number = re.search(r"\.(\d+)\.", name)
        if number and isinstance(module, nn.Linear):
            layers[name] = int(number[1])
    first = max(layers.values()) + 1 - settings.top_layers if settings.top_layers else 0
    targets = [name for name, layer in layers.items() if layer >= first]
    config = LoraConfig(
        r=settings.rank, lora_alpha=settings.alpha, lora_dropout=settings.dropout, target_modules=targets
    )
    inject_adapter_in_model(config, model)
    for layer in _adapted(model).values():
        # Under autocast, peft's own cast would only copy each input to fp32 and back.
        layer.cast_input_dtype_enabled = False
    for name in trained_whole:
        model.get_submodule(name).requires_grad_(True)


def merge_in_place(model: nn.Module) -> None:
    """Fold the adapter that `model` has, if any, into its weights, which leaves a plain model."""
    for name, layer in _adapted(model).items():
        layer.merge()
        model.set_submodule(name, layer.get_base_layer())


def save_adapter(
    model: nn.Module,
    folder: Path,
    base: str,
    settings: LoraSettings,
    trained_whole: Sequence[str],
    fan_in_fan_out: bool = False,
) -> None:
    """Write the adapter in fp16, which halves the size and is finer than the training's own noise.

    `fan_in_fan_out` tells other programs that the base stores its weights transposed, as GPT-2 does.
    """
    from peft import LoraConfig, get_peft_model_state_dict

    tensors = get_peft_model_state_dict(model, save_embedding_layers=False)
    for name in trained_whole:
        tensors |= model.get_submodule(name).state_dict(prefix=f"{name}.")
    write_tensors({_PREFIX + name: tensor.half() for name, tensor in tensors.items()}, folder / WEIGHTS)
    config = LoraConfig(
        task_type=_task_type(model),
        base_model_name_or_path=base,
        r=settings.rank,
        lora_alpha=settings.alpha,
        modules_to_save=list(trained_whole),
        fan_in_fan_out=fan_in_fan_out,
    )
    # The constructor would make a set of these, whose order differs from run to run.
    config.target_modules = list(_adapted(model))
    config.save_pretrained(str(folder))


def merge_adapter(model: nn.Module, folder: Path, trained_whole: Sequence[str]) -> None:
    """Add the adapter in `folder` to its base's weights. It raises as `attach_adapter` does."""
    # Training may go on from here, and peft freezes the base.
    unfrozen = trainable(model)
    attach_adapter(model, folder, trained_whole)
    merge_in_place(model)
    del model.peft_config
    for parameter in unfrozen.values():
        parameter.requires_grad_(True)


def attach_adapter(model: nn.Module, folder: Path, trained_whole: Sequence[str]) -> None:
    """Wrap the layers that the adapter in `folder` adapts, and load the parts that it trained whole.

    Raises:
        ModelError: The adapter is damaged, or does not fit the model.
    """
    from peft import LoraConfig, get_peft_model_state_dict, inject_adapter_in_model, set_peft_model_state_dict

    stored = read_config(folder)
    path = folder / WEIGHTS
    tensors = read_tensors(path)
    modules = dict(model.named_modules())
    for name in stored["target_modules"]:
        if not isinstance(modules.get(name), nn.Linear):
            raise ModelError(f"{folder / CONFIG}: the base model has no layer {name}; is it the right base?")

    # peft draws random numbers.
    with loading(folder, "adapter"), torch.random.fork_rng(devices=[]):
        config = LoraConfig(
            r=stored["r"], lora_alpha=stored["lora_alpha"], target_modules=stored["target_modules"]
        )
        inject_adapter_in_model(config, model)
    blank = get_peft_model_state_dict(model, save_embedding_layers=False)
    checked = {name: take(tensors, _PREFIX + name, tensor.shape, path) for name, tensor in blank.items()}
    set_peft_model_state_dict(model, checked)
    for name in trained_whole:
        load_tensors(modules[name], tensors, path, f"{_PREFIX}{name}.")


def _adapted(model: nn.Module) -> dict[str, Any]:
    return {name: module for name, module in model.named_modules() if hasattr(module, "lora_A")}


def _task_type(model: Any) -> str | None:
    """PEFT's name for this kind of model. It has none for zhupi's own tagger."""
    if model.can_generate():
        return "SEQ_2_SEQ_LM" if model.config.is_encoder_decoder else "CAUSAL_LM"
    return "SEQ_CLS" if type(model).__name__.endswith("ForSequenceClassification") else None
