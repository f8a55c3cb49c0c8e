"""Writing an ONNX graph node by node, with its weights in a file beside it."""

from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray
from onnx import TensorProto, ValueInfoProto, helper, numpy_helper
from torch import Tensor, nn

_FUSED = {"MatMulIntegerToFloat", "MultiHeadAttention"}
_FUSED_DOMAIN = "com.microsoft"
_OPSET = 20
_IR_VERSION = 9
_ALIGNMENT = 1 << 16
"""Weights that begin at a multiple of this are mapped into memory, on every system."""


class Graph:
    """Values are known by their names. Anything else that is given to a node becomes a constant."""

    def __init__(self, weights: BinaryIO) -> None:
        self._weights = weights
        self._nodes: list[Any] = []
        self._constants: list[TensorProto] = []
        self._inputs: list[ValueInfoProto] = []

    def input(self, name: str, kind: type, *shape: str) -> str:
        """Declare an input with this NumPy type and these named dimensions, and return its name."""
        self._inputs.append(
            helper.make_tensor_value_info(name, helper.np_dtype_to_tensor_dtype(np.dtype(kind)), shape)
        )
        return name

    def node(self, operator: str, *inputs: Any, **attributes: Any) -> str:
        """Add an ONNX operator, and return the name of its output."""
        names = [value if isinstance(value, str) else self._constant(value) for value in inputs]
        output = f"{operator}_{len(self._nodes)}"
        domain = _FUSED_DOMAIN if operator in _FUSED else None
        self._nodes.append(helper.make_node(operator, names, [output], domain=domain, **attributes))
        return output

    def top(self, rows: str, count: int) -> tuple[str, str]:
        """Return the names of each row's highest values, in falling order, and of their columns."""
        values = self.node("TopK", rows, [count])
        self._nodes[-1].output.append(columns := f"{values}_columns")
        return values, columns

    def linear(self, rows: str, layer: nn.Linear) -> str:
        """Apply a linear layer to `rows`, and return the name of the result."""
        return self.node("Gemm", rows, layer.weight, "" if layer.bias is None else layer.bias, transB=1)

    def norm(self, rows: str, layer: nn.LayerNorm) -> str:
        """Apply a layer norm to `rows`, and return the name of the result."""
        return self.node("LayerNormalization", rows, layer.weight, layer.bias, epsilon=layer.eps)

    def save(self, path: Path, outputs: list[str]) -> None:
        """Write the graph with these outputs. Its large constants are in the file of weights already."""
        graph = helper.make_graph(
            self._nodes,
            "model",
            self._inputs,
            [ValueInfoProto(name=name) for name in outputs],
            self._constants,
        )
        opsets = [helper.make_opsetid("", _OPSET), helper.make_opsetid(_FUSED_DOMAIN, 1)]
        path.write_bytes(
            helper.make_model(graph, opset_imports=opsets, ir_version=_IR_VERSION).SerializeToString()
        )

    def _constant(self, value: Any) -> str:
        array = value.detach().contiguous().numpy() if isinstance(value, Tensor) else np.asarray(value)
        array = array.astype(np.float32) if array.dtype == np.float64 else array
        name = f"constant_{len(self._constants)}"
        is_small = array.nbytes < _ALIGNMENT
        self._constants.append(
            numpy_helper.from_array(array, name) if is_small else self._stored(name, array)
        )
        return name

    def _stored(self, name: str, array: NDArray) -> TensorProto:
        offset = self._weights.seek(-self._weights.tell() % _ALIGNMENT, 1)
        self._weights.write(np.ascontiguousarray(array).data)
        kind = helper.np_dtype_to_tensor_dtype(array.dtype)
        tensor = TensorProto(name=name, dims=array.shape, data_type=kind, data_location=TensorProto.EXTERNAL)
        place = {"location": Path(self._weights.name).name, "offset": offset, "length": array.nbytes}
        for key, value in place.items():
            tensor.external_data.add(key=key, value=str(value))
        return tensor
