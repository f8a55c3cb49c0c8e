"""LoRA adapters in PEFT's layout. Training uses peft; loading only merges, and spares its import."""

import re
import shutil
from collections.abc import Sequence
from pathlib import Path

import torch
from torch import nn

from zhupi.errors import ModelError
from zhupi.storage import read_json, write_json
from zhupi.training.settings import LoraSettings
from zhupi.training.weights import load_tensors, read_tensors, take, trainable, write_tensors

_CONFIG, _WEIGHTS = "adapter_config.json", "adapter_model.safetensors"
_PREFIX = "base_model.model."
_CARRIED_BASE = "./base"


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
    for name, module in list(model.named_modules()):
        if hasattr(module, "lora_A"):
            module.merge()
            model.set_submodule(name, module.get_base_layer())


def save_adapter(
    model: nn.Module, folder: Path, base: str, settings: LoraSettings, trained_whole: Sequence[str]
) -> None:
    """In fp16, which halves the size and is finer than the training's own noise."""
    tensors = {_PREFIX + name.replace(".default.", "."): p.half() for name, p in trainable(model).items()}
    write_tensors(tensors, folder / _WEIGHTS)
    config = {
        "peft_type": "LORA",
        "base_model_name_or_path": base,
        "r": settings.rank,
        "lora_alpha": settings.alpha,
        "modules_to_save": list(trained_whole),
        "target_modules": [name for name, module in model.named_modules() if hasattr(module, "lora_A")],
    }
    write_json(folder / _CONFIG, config)


def is_adapter(folder: Path) -> bool:
    return (folder / _CONFIG).exists() or (folder / _WEIGHTS).exists()


def base_of(folder: Path) -> str:
    base = str(_config(folder)["base_model_name_or_path"])
    return str(folder / base) if base == _CARRIED_BASE else base


def carry_base(name: str, base: Path, folder: Path) -> str:
    """A base that is itself an adapter travels along: a starter, for one, changes between releases."""
    if not is_adapter(base):
        return name
    shutil.copytree(base, folder / _CARRIED_BASE, copy_function=shutil.copyfile)
    return _CARRIED_BASE


@torch.no_grad()
def merge_adapter(model: nn.Module, folder: Path, trained_whole: Sequence[str]) -> None:
    config, path = _config(folder), folder / _WEIGHTS
    tensors, modules, rank = read_tensors(path), dict(model.named_modules()), config["r"]
    for name in config["target_modules"]:
        layer = modules.get(name)
        if not isinstance(layer, nn.Linear):
            raise ModelError(f"{folder / _CONFIG}: the base model has no layer {name}; is it the right base?")
        down = take(tensors, f"{_PREFIX}{name}.lora_A.weight", (rank, layer.in_features), path)
        up = take(tensors, f"{_PREFIX}{name}.lora_B.weight", (layer.out_features, rank), path)
        layer.weight.addmm_(up.float(), down.float(), alpha=config["lora_alpha"] / rank)
    for name in trained_whole:
        load_tensors(modules[name], tensors, path, f"{_PREFIX}{name}.")


def _config(folder: Path) -> dict:
    config = read_json(folder / _CONFIG, ModelError)
    for key in ("base_model_name_or_path", "r", "lora_alpha", "target_modules"):
        if not config.get(key):
            raise ModelError(f"{folder / _CONFIG}: lacks {key}; restore the file")
    return config
