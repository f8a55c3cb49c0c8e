"""An adapter's folder and its base. Reading them needs no torch."""

import shutil
from pathlib import Path

from pydantic import Field

from zhupi.errors import ModelError
from zhupi.settings import Settings
from zhupi.storage.versioned import read_json, write_json

CONFIG = "adapter_config.json"
WEIGHTS = "adapter_model.safetensors"
CARRIED_BASE = "./base"


def is_adapter(folder: Path) -> bool:
    """Return whether `folder` holds a LoRA adapter, and not a whole model."""
    return (folder / CONFIG).exists() or (folder / WEIGHTS).exists()


def base_of(folder: Path) -> str:
    """Return the hub name or folder of the base of the adapter in `folder`. Raises as `read_config` does."""
    base = str(read_config(folder)["base_model_name_or_path"])
    return str(folder / base) if base == CARRIED_BASE else base


def carry_base(name: str, base: Path, folder: Path) -> str:
    """Return the name under which the adapter in `folder` should record its base, the model `name`.

    If that model, found at `base`, is itself an adapter, it is copied into `folder`, because an adapter such
    as a starter can change between releases.
    """
    if not is_adapter(base):
        return name
    shutil.copytree(base, folder / CARRIED_BASE, copy_function=shutil.copyfile)
    return CARRIED_BASE


def make_self_contained(folder: Path) -> None:
    """Copy into an adapter's `folder` any base that it names by a path, so that it opens anywhere."""
    while is_adapter(folder):
        config = read_config(folder)
        base = Path(config["base_model_name_or_path"])
        if base.is_absolute():
            hidden = shutil.ignore_patterns(".*")
            shutil.copytree(base, folder / CARRIED_BASE, ignore=hidden, copy_function=shutil.copyfile)
            write_json(folder / CONFIG, config | {"base_model_name_or_path": CARRIED_BASE})
        folder /= CARRIED_BASE


def read_config(folder: Path) -> dict:
    """Return the PEFT configuration in `folder`. Raises `ModelError` if it is unreadable or incomplete."""
    config = read_json(folder / CONFIG, ModelError)
    for key in ("base_model_name_or_path", "r", "lora_alpha", "target_modules"):
        if not config.get(key):
            raise ModelError(f"{folder / CONFIG}: lacks {key}; restore the file")
    return config


class LoraSettings(Settings):
    """The rank, scale and dropout of a LoRA adapter, and the layers that get one."""

    rank: int = Field(default=16, ge=1)
    alpha: float = Field(default=32, gt=0)
    dropout: float = Field(default=0.0, ge=0, lt=1)
    top_layers: int | None = Field(default=None, ge=1)
    """Adapt only this many of the last layers, which also shortens the backward pass."""
