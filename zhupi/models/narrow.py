"""Computing in fp32 with weights that stay in 16 bits.

A large model then takes half the memory, and its weights stay mapped from their file, so the processes of one
machine share them. Unlike arithmetic in bf16, this gives a row the same result in any batch, and needs no
special processor.
"""

from importlib import import_module
from typing import Any

import torch
from torch import Tensor, nn

from zhupi.models.kernels import linear

try:
    _compiled: Any = import_module("zhupi.models.bf16_product")
except ImportError:
    _compiled = None

_FEW_ROWS = 48
"""With more rows than this, widening the weights costs little beside the product, and oneDNN is faster."""
_TILE = 1 << 20
"""How many weights are widened at a time, for each thread. They stay in the processor's cache."""
# bf16_product.c takes multiples of these.
_BLOCK_ROWS = 3
_BLOCK_OUTPUTS = 4
_BLOCK_COLUMNS = 32


class _NarrowLinear(nn.Linear):
    def forward(self, input: Tensor) -> Tensor:
        input = input.float()
        if input.device.type != "cpu":
            return nn.functional.linear(input, self.weight.float(), self.bias)
        rows = input.reshape(-1, self.in_features).contiguous()
        is_whole = not (self.in_features % _BLOCK_COLUMNS or self.out_features % _BLOCK_OUTPUTS)
        is_fused = _compiled and is_whole and self.weight.dtype == torch.bfloat16 and len(rows) <= _FEW_ROWS
        product = _fused_product if is_fused else _tiled_product
        output = product(rows, self.weight)
        if self.bias is not None:
            output = output + self.bias
        return output.view(*input.shape[:-1], -1)


def _fused_product(rows: Tensor, weight: Tensor) -> Tensor:
    padded = nn.functional.pad(rows, (0, 0, 0, -len(rows) % _BLOCK_ROWS))
    even_then_odd = padded.view(-1, _compiled.LANES, 2).mT.contiguous()
    output = rows.new_empty(len(padded), len(weight))
    buffers = (t.detach().numpy() for t in (even_then_odd, weight.view(torch.int16).contiguous(), output))
    _compiled.product(*buffers, weight.shape[1], _compiled.LANES, torch.get_num_threads())
    return output[: len(rows)]


def _tiled_product(rows: Tensor, weight: Tensor) -> Tensor:
    tiles = weight.split(max(_TILE * torch.get_num_threads() // weight.shape[1], 1))
    wide = rows.new_empty(tiles[0].shape)
    return torch.cat([linear(rows, wide[: len(tile)].copy_(tile)) for tile in tiles], 1)


def compute_in_fp32(model: nn.Module) -> None:
    """Make `model` compute in fp32. Its linear layers keep 16-bit weights, and all else is converted."""
    # T5, for one, rounds the input of such a layer to the type of its weights.
    kept_wide = getattr(model, "_keep_in_fp32_modules", None) or ()
    for path, module in model.named_modules():
        is_narrow = type(module) is nn.Linear and module.weight.element_size() == 2
        is_narrow = is_narrow and not any(part in kept_wide for part in path.split("."))
        if is_narrow:
            module.__class__ = _NarrowLinear
        for name, parameter in list(module.named_parameters(recurse=False)):
            if parameter.element_size() == 2 and not (is_narrow and name == "weight"):
                # A new parameter, as an embedding may share its old one with the output layer.
                setattr(module, name, nn.Parameter(parameter.float(), requires_grad=False))
