from types import SimpleNamespace

import pytest
import torch
from torch import nn

from zhupi.models import narrow


@pytest.mark.parametrize("has_fbgemm", [True, False])
@pytest.mark.parametrize("dtype", [torch.bfloat16, torch.float16])
@pytest.mark.parametrize("shape", [(64, 24), (64, 7), (40, 8)])
@pytest.mark.parametrize("rows", [1, 3, 100])
@torch.inference_mode()
def test_16_bit_weights_give_the_results_of_fp32(monkeypatch, has_fbgemm, dtype, shape, rows):
    monkeypatch.setattr(narrow, "_TILE", 300)
    if not has_fbgemm:
        monkeypatch.setattr(torch.backends, "quantized", SimpleNamespace(supported_engines=["qnnpack"]))
    layer, inputs = nn.Linear(*shape, dtype=dtype), torch.randn(1, rows, shape[0])
    expected = nn.functional.linear(inputs, layer.weight.float(), layer.bias.float())
    narrow.compute_in_fp32(layer, torch.device("cpu"))
    assert layer.weight.dtype == dtype
    torch.testing.assert_close(layer(inputs), expected)
