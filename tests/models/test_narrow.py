import pytest
import torch
from torch import nn

from zhupi.models import narrow


@pytest.mark.parametrize("dtype", [torch.bfloat16, torch.float16])
@pytest.mark.parametrize("shape", [(64, 24), (64, 7), (40, 8)])
@pytest.mark.parametrize("rows", [1, 3, 8, 100])
@torch.inference_mode()
def test_16_bit_weights_give_the_results_of_fp32(monkeypatch, dtype, shape, rows):
    monkeypatch.setattr(narrow, "_TILE", 300)
    layer, inputs = nn.Linear(*shape, dtype=dtype), torch.randn(1, rows, shape[0])
    expected = nn.functional.linear(inputs, layer.weight.float(), layer.bias.float())
    narrow.compute_in_fp32(layer)
    assert layer.weight.dtype == dtype
    torch.testing.assert_close(layer(inputs), expected)
    monkeypatch.setattr(narrow, "_compiled", None)
    torch.testing.assert_close(layer(inputs), expected)


@pytest.fixture
def compiled():
    return pytest.importorskip("zhupi.models.bf16_product", reason="installed without a C compiler")


@pytest.mark.parametrize("lanes", [4, 8, 16])
def test_the_code_for_each_processor_agrees(compiled, monkeypatch, lanes):
    monkeypatch.setattr(compiled, "LANES", min(lanes, compiled.LANES))
    rows, weight = torch.randn(7, 96), torch.randn(20, 96).bfloat16()
    torch.testing.assert_close(narrow._fused_product(rows, weight), rows @ weight.float().T)


def test_the_compiled_product_refuses_shapes_that_it_would_overrun(compiled):
    with pytest.raises(ValueError, match="whole blocks"):
        compiled.product(bytes(4 * 3 * 16), bytes(2 * 4 * 16), bytearray(4), 16, 4, 1)
