"""Tensors to and from safetensors files, with errors that name the tensor."""

from collections.abc import Iterator, Mapping
from pathlib import Path

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file
from torch import Tensor, nn

from zhupi.errors import ModelError, first_line
from zhupi.storage.checksums import checksum

_CHECKSUM = "zhupi_crc32"
"""The only key of the metadata, as several would be written in a random order."""


def read_tensors(path: Path, remedy: str = "restore the file") -> dict[str, Tensor]:
    """Return the tensors in the safetensors file at `path`.

    Raises `ModelError`, with the `remedy`, if it cannot be read, or has a checksum that does not match.
    """
    try:
        with safe_open(path, "pt") as file:
            tensors = {name: file.get_tensor(name) for name in file.offset_keys()}
            recorded = (file.metadata() or {}).get(_CHECKSUM)
    except (OSError, SafetensorError) as error:
        raise ModelError(f"{path}: not a readable checkpoint ({first_line(error)}); {remedy}") from None
    if recorded is not None and recorded != checksum(_blocks(tensors)):
        raise ModelError(f"{path}: is damaged, as its checksum does not match; {remedy}")
    return tensors


def _blocks(tensors: Mapping[str, Tensor]) -> Iterator[bytes | memoryview]:
    for name in sorted(tensors):
        yield f"{name} {tensors[name].dtype} {list(tensors[name].shape)}".encode()
        yield tensors[name].reshape(-1).view(torch.uint8).numpy().data


def write_tensors(tensors: Mapping[str, Tensor], path: Path) -> None:
    """Write `tensors` to a safetensors file at `path`, with a checksum. Raises `OSError` if that fails."""
    plain = {name: tensor.detach().cpu().contiguous() for name, tensor in tensors.items()}
    try:
        save_file(plain, path, {_CHECKSUM: checksum(_blocks(plain))})
    except SafetensorError as error:
        raise OSError(f"{path}: {first_line(error)}") from None
    # safetensors makes its files private, unlike their neighbours.
    path.chmod(path.parent.stat().st_mode & 0o666)


def take(tensors: Mapping[str, Tensor], name: str, shape: tuple[int, ...], origin: Path) -> Tensor:
    """Return the tensor `name`, from those read from the file `origin`.

    Raises `ModelError` if it is missing, has another `shape`, or holds NaN or infinity.
    """
    if not isinstance(tensors.get(name), Tensor):
        raise ModelError(f"{origin}: lacks the tensor {name}; use a complete checkpoint")
    if tensors[name].shape != shape:
        raise ModelError(
            f"{origin}: the tensor {name} has shape {list(tensors[name].shape)}, not {list(shape)}; "
            "use the checkpoint that belongs to this configuration"
        )
    if not tensors[name].isfinite().all():
        raise ModelError(f"{origin}: the tensor {name} holds NaN or infinity; use an intact checkpoint")
    return tensors[name]


@torch.no_grad()
def load_tensors(module: nn.Module, tensors: Mapping[str, Tensor], origin: Path, prefix: str = "") -> None:
    """Fill every tensor of `module` from `tensors`, where its name has this `prefix`.

    Extra tensors, such as old checkpoints' position_ids, are ignored. Raises `ModelError` as `take` does.
    """
    for name, tensor in module.state_dict().items():
        tensor.copy_(take(tensors, prefix + name, tuple(tensor.shape), origin))


def weight_sums(model: nn.Module) -> tuple[float, ...]:
    """Return sums over some of the model's weights: a fingerprint that is cheap and survives rounding."""
    matrices = [parameter for parameter in model.parameters() if parameter.ndim == 2]
    sampled = matrices[:: -max(len(matrices) // 8, 1)]
    return tuple(round(matrix.detach().flatten()[-4096:].double().sum().item(), 5) for matrix in sampled)


def trainable(model: nn.Module) -> dict[str, nn.Parameter]:
    """Return the model's parameters that require a gradient, by name."""
    return {name: parameter for name, parameter in model.named_parameters() if parameter.requires_grad}


@torch.no_grad()
def set_trainable(model: nn.Module, weights: Mapping[str, Tensor]) -> None:
    """Copy `weights` into the model's trainable parameters of the same names."""
    for name, parameter in trainable(model).items():
        parameter.copy_(weights[name])
