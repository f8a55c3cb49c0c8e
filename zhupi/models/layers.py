"""Replacing some of transformers' layers with ones that give the same results, faster or in a usable form."""

from copy import copy
from typing import Any

from torch import Tensor, nn
from transformers.activations import NewGELUActivation
from transformers.models.deberta_v2.modeling_deberta_v2 import DisentangledSelfAttention
from transformers.pytorch_utils import Conv1D


class _NearAttention(DisentangledSelfAttention):
    def disentangled_attention_bias(
        self, query: Tensor, key: Tensor, positions: Tensor, embeddings: Tensor, scale: int
    ) -> Any:
        # A shallow copy shares the weights, and keeps the narrower span from affecting other threads.
        narrowed = copy(self)
        middle = self.pos_ebd_size
        narrowed.pos_ebd_size = span = min(int(positions.abs().max()) + 1, middle)
        near = embeddings[middle - span : middle + span]
        return DisentangledSelfAttention.disentangled_attention_bias(
            narrowed, query, key, positions, near, scale
        )


def skip_absent_positions(model: nn.Module) -> None:
    """Make DeBERTa attend only to the relative positions that occur in a batch, instead of all 512."""
    for module in model.modules():
        if type(module) is DisentangledSelfAttention:
            module.__class__ = _NearAttention


def fuse_gelu(model: nn.Module) -> None:
    """Replace the GELU of GPT-2 and T5, which takes eight operations, with PyTorch's single one."""
    for name, module in list(model.named_modules()):
        if isinstance(module, NewGELUActivation):
            model.set_submodule(name, nn.GELU("tanh"))


def use_linear_layers(model: nn.Module) -> None:
    """Replace GPT-2's transposed `Conv1D` layers with `nn.Linear`, which is what the kernels take.

    Stored checkpoints and the sums of adapters' bases are in this layout too.
    """
    for name, module in list(model.named_modules()):
        if isinstance(module, Conv1D):
            linear = nn.Linear(module.nx, module.nf, device="meta")
            linear.weight = nn.Parameter(module.weight.detach().T.contiguous())
            linear.bias = module.bias
            model.set_submodule(name, linear)
            vars(model).setdefault("_transposed", []).append(name)


def was_transposed(model: nn.Module) -> bool:
    """Return whether `use_linear_layers` replaced any of the model's layers."""
    return "_transposed" in vars(model)


def use_original_layers(model: nn.Module) -> None:
    """Undo `use_linear_layers`, so that transformers can open the saved model."""
    for name in vars(model).pop("_transposed", ()):
        linear: Any = model.get_submodule(name)
        original = Conv1D(linear.out_features, linear.in_features)
        original.weight = nn.Parameter(linear.weight.detach().T.contiguous())
        original.bias = linear.bias
        model.set_submodule(name, original)
