"""Matrix products through oneDNN, for frozen fp32 layers on x86 processors."""

from functools import cache, cached_property
from typing import Any

import torch
from torch import nn

_PACKED_FOR_ROWS = 64


def _product(rows: torch.Tensor, weight: torch.Tensor, bias: torch.Tensor | None) -> torch.Tensor:
    return torch.ops.mkldnn._linear_pointwise(rows, weight, bias, "none", [], "")


class _FrozenProduct(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, rows: torch.Tensor, layer: nn.Linear) -> torch.Tensor:
        context.layer = layer
        return _product(rows, layer.weight, layer.bias)

    @staticmethod
    def backward(context: Any, gradient: torch.Tensor) -> tuple[torch.Tensor, None]:
        return _product(gradient, context.layer.transposed, None), None


class _OneDnnLinear(nn.Linear):
    @cached_property
    def transposed(self) -> torch.Tensor:
        """A transposed copy of the weight, as oneDNN runs at half its speed on a transposed view."""
        return self.weight.T.contiguous()

    def forward(self, input: torch.Tensor) -> torch.Tensor:
        return _FrozenProduct.apply(input, self) if input.numel() else super().forward(input)


class _PackedLinear(nn.Linear):
    def forward(self, input: torch.Tensor) -> torch.Tensor:
        if not input.numel():
            return input.new_empty(*input.shape[:-1], self.out_features)
        return _product(input, self.weight, self.bias)

    def __reduce_ex__(self, protocol: Any) -> Any:
        """Pickle the plain weight, as a packed one cannot be pickled and suits only this processor."""
        return _repacked, (self.weight.to_dense(), self.bias)


def _repacked(weight: torch.Tensor, bias: Any) -> nn.Linear:
    layer = nn.Linear(weight.shape[1], weight.shape[0], device="meta")
    layer.weight = nn.Parameter(weight, requires_grad=False)
    layer.bias = bias
    pack_for_inference(layer)
    return layer


def use_fastest_cpu_kernels(model: nn.Module) -> None:
    """Run the model's frozen linear layers through oneDNN during training.

    On AMD processors it is up to three times as fast as the default, MKL.
    """
    for layer in _suited_to_onednn(model):
        layer.__class__ = _OneDnnLinear


def pack_for_inference(model: nn.Module) -> None:
    """Store the model's frozen linear layers in oneDNN's own layout.

    Otherwise oneDNN converts each matrix again in every product, which slows small batches.
    """
    for layer in _suited_to_onednn(model):
        packed = torch.ops.mkldnn._reorder_linear_weight(layer.weight.detach().contiguous(), _PACKED_FOR_ROWS)
        layer.__class__ = _PackedLinear
        layer.weight = nn.Parameter(packed, requires_grad=False)


def linear(rows: torch.Tensor, weight: torch.Tensor) -> torch.Tensor:
    """Return the product of fp32 `rows` and the transposed `weight` on a CPU, by oneDNN if it is there."""
    return _product(rows, weight, None) if _has_onednn() else nn.functional.linear(rows, weight)


@cache
def _has_onednn() -> bool:
    is_x86 = torch.backends.cpu.get_cpu_capability().startswith("AVX")
    return is_x86 and hasattr(torch.ops.mkldnn, "_linear_pointwise")


def _suited_to_onednn(model: nn.Module) -> list[nn.Linear]:
    if not _has_onednn():
        return []
    has_bf16 = torch.ops.mkldnn._is_mkldnn_bf16_supported()
    dtypes = (torch.float32, torch.bfloat16) if has_bf16 else (torch.float32,)
    layers = (m for m in model.modules() if type(m) is nn.Linear and m.weight.dtype in dtypes)
    return [layer for layer in layers if not any(p.requires_grad for p in layer.parameters())]
