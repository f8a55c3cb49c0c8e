"""An encoder's linear layers in int8."""

from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from zhupi.models.export.graph import Graph

SAMPLES = (
    "我昨天跟朋友一起去了图书官，借了三个书。",
    "虽然天气不太好，可是我们还是玩的很高心。",
    "他比我很高，而且汉语也说得流利。",
    "对我来说，学习中文最难的是声调和写汉字。",
    "通过这次活动，使我们明白了团结的重要。",
    "妈妈把饭做了，就叫我们快来吃！",
    "你为什么不告诉我这件事情吗？",
    "如果大家都不注意保护环境，污染就会越来越严格。",
    "当事人应当在收到通知之日起十五日内，向有关部门提出书面申请；逾期不提出的，视为放弃。",
    "这个函数接收一个 String 参数，并在出错时返回 None（见第 3.2 节）。",
    "据介绍，2021年全市共新建学校48所，新增学位约6万个。",
    "小兔子抬起头来问：“月亮为什么总是跟着我走呢？”",
    "患者连续咳嗽两周，伴有低热、乏力，建议尽快到医院就珍。",
    "《山海经》记载了许多奇异的鸟兽，历来为学者所重视。",
    "哈哈，这家店的东西真不错，下次还来……",
    "关于加强校园安全管理的通知",
)
"""They show what values each channel takes. They also serve to check an export."""
_SMOOTHING = 0.4
_ZERO = np.uint8(128)


class _Channels(NamedTuple):
    means: Tensor
    scales: Tensor


class Int8Linear:
    """Makes the linear layers of an encoder, given the `ids` and the `mask` of the `SAMPLES`.

    A few channels of an input are far larger than the rest, and would use up its bits. So each channel loses
    its mean and is divided by a root of its range, and the weights and the bias make up for both.
    """

    def __init__(self, encoder: Any, ids: Tensor, mask: Tensor) -> None:
        self._channels: dict[nn.Module, _Channels] = {}
        self._quantised: dict[str, tuple[str, str]] = {}

        def measure(layer: nn.Module, given: Any) -> None:
            rows = given[0][mask.bool()]
            means = rows.mean(0)
            ranges = (rows - means).abs().amax(0)
            # A channel that was nearly silent here may not be so on other text.
            self._channels[layer] = _Channels(means, ranges.clamp(min=ranges.median() + 1e-6) ** _SMOOTHING)

        layers = [module for module in encoder.encoder.modules() if isinstance(module, nn.Linear)]
        hooks = [layer.register_forward_pre_hook(measure) for layer in layers]
        with torch.no_grad():
            encoder(input_ids=ids, attention_mask=mask)
        for hook in hooks:
            hook.remove()

    def __call__(self, graph: Graph, rows: str, layer: nn.Linear) -> str:
        """Adds `layer` to the graph, and returns the name of its result."""
        node = graph.node
        means, scales = self._channels[layer]
        if rows not in self._quantised:
            self._quantised[rows] = _quantised(graph, node("Mul", node("Sub", rows, means), 1 / scales))
        whole, token_steps = self._quantised[rows]
        weights = layer.weight * scales
        # Without VNNI, the products of two neighbouring weights are summed in 16 bits, and must not overflow.
        pairs = weights.unflatten(1, (-1, 2)).sum(2)
        steps = (torch.maximum(pairs.abs().amax(1), weights.abs().amax(1)) / 127).clamp(min=1e-12)
        whole_weights = (weights.T / steps).round().to(torch.int8)
        product = node("MatMulIntegerToFloat", whole, whole_weights, 1.0, steps, _ZERO)
        return node("Add", node("Mul", product, token_steps), layer.bias + layer.weight @ means)


def _quantised(graph: Graph, rows: str) -> tuple[str, str]:
    """Each token has its own step, so that its neighbours in the batch do not affect it."""
    node = graph.node
    steps = node("Add", node("Div", node("ReduceMax", node("Abs", rows), [1]), 127.0), 1e-12)
    zeros = node("Expand", _ZERO, node("Shape", rows, end=1))
    return node("QuantizeLinear", rows, node("Squeeze", steps, [1]), zeros, axis=0), steps
