"""Computing in fp32 with weights that stay in 16 bits.

A large model then takes half the memory, and a step of decoding, which waits for the weights, takes about
half the time. Unlike arithmetic in bf16 or int8, this gives a row the same result in any batch.
"""

from concurrent.futures import ThreadPoolExecutor
from typing import Any

import torch
from torch import Tensor, nn

from zhupi.models.kernels import linear

_TILE = 1 << 20
"""How many weights are widened at a time, for each thread. They stay in the processor's cache."""


class _NarrowLinear(nn.Linear):
    def forward(self, input: Tensor) -> Tensor:
        input = input.float()
        if input.device.type != "cpu":
            return nn.functional.linear(input, self.weight.float(), self.bias)
        rows = input.reshape(-1, self.in_features).contiguous()
        tiles = self.weight.split(max(_TILE * torch.get_num_threads() // self.in_features, 1))
        wide = rows.new_empty(tiles[0].shape)
        output = torch.cat([linear(rows, wide[: len(tile)].copy_(tile)) for tile in tiles], 1)
        if self.bias is not None:
            output = output + self.bias
        return output.view(*input.shape[:-1], -1)


class _FbgemmLinear(nn.Linear):
    """FBGEMM widens fp16 weights as it multiplies. fp16 holds a bf16 weight to within 3e-8."""

    packed: Any

    def forward(self, input: Tensor) -> Tensor:
        return torch.ops.quantized.linear_dynamic_fp16(input.float(), self.packed)


def compute_in_fp32(model: nn.Module, device: torch.device) -> None:
    """Make `model` compute in fp32 on `device`. Its linear layers keep 16-bit weights, and nothing else."""
    # T5, for one, rounds the input of such a layer to the type of its weights.
    kept_wide = getattr(model, "_keep_in_fp32_modules", None) or ()
    narrow = []
    for path, module in model.named_modules():
        is_narrow = type(module) is nn.Linear and module.weight.element_size() == 2
        is_narrow = is_narrow and not any(part in kept_wide for part in path.split("."))
        if is_narrow:
            module.__class__ = _NarrowLinear
            narrow.append(module)
        for name, parameter in list(module.named_parameters(recurse=False)):
            if parameter.element_size() == 2 and not (is_narrow and name == "weight"):
                # A new parameter, as an embedding may share its old one with the output layer.
                setattr(module, name, nn.Parameter(parameter.float(), requires_grad=False))
    if device.type == "cpu" and "fbgemm" in torch.backends.quantized.supported_engines:
        count = torch.get_num_threads()
        with ThreadPoolExecutor(count) as threads:
            list(threads.map(_pack, [narrow[first::count] for first in range(count)]))


def _pack(layers: list[Any]) -> None:
    # One buffer serves every layer, as touching fresh memory takes a fifth of the time.
    wide = torch.empty(0)
    for layer in layers:
        wide.resize_(layer.weight.shape).copy_(layer.weight.detach())
        layer.packed = torch.ops.quantized.linear_prepack_fp16(wide, layer.bias)
        layer.weight = nn.Parameter(layer.weight.new_empty(0), requires_grad=False)
        layer.__class__ = _FbgemmLinear
