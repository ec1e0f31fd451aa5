"""Writing an ONNX graph, one operator at a time. Only the conversion imports this."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import onnx
from numpy.typing import DTypeLike, NDArray
from onnx import helper, numpy_helper

Array: TypeAlias = NDArray[Any]
Weights: TypeAlias = dict[str, Array]

RUNTIME_DOMAIN = "com.microsoft"
RUNTIME_OPERATORS = {"DynamicQuantizeMatMul", "FusedMatMul", "Gelu", "MatMulNBits"}
BLOCK = 128


class OnnxGraph:
    """A value is known by its name. An array or a float that is given in its place becomes a constant."""

    def __init__(self) -> None:
        self._graph = onnx.GraphProto(name="graph")

    def input(
        self, name: str, dtype: DTypeLike = np.float32, shape: Sequence[int | None] | None = None
    ) -> str:
        kind = helper.np_dtype_to_tensor_dtype(np.dtype(dtype))
        self._graph.input.append(helper.make_tensor_value_info(name, kind, shape))
        return name

    def widened(self, halves: str) -> str:
        return self.add("Cast", halves, to=onnx.TensorProto.FLOAT)

    def add(self, operator: str, *operands: str | Array | float, **attributes: Any) -> str:
        names = [each if isinstance(each, str) else self._constant(each) for each in operands]
        result = f"v{len(self._graph.node)}"
        domain = RUNTIME_DOMAIN if operator in RUNTIME_OPERATORS else ""
        self._graph.node.append(helper.make_node(operator, names, [result], domain=domain, **attributes))
        return result

    def split_heads(self, rows: str, heads: int, size: int) -> str:
        return self.add("Transpose", self.add("Reshape", rows, np.array([-1, heads, size])), perm=[1, 0, 2])

    def by_channel(self, rows: str, weight: Array, bias: Array) -> str:
        """A linear layer in 7 bits. With 8, the 16-bit sums of processors without VNNI would overflow."""
        steps, scales = _rounded(weight, 64)
        return self.add("DynamicQuantizeMatMul", rows, steps.T.astype(np.int8), scales, "", bias)

    def in_blocks(self, rows: str, weight: Array, bias: Array) -> str:
        """A linear layer in 8 bits. It is slower, and survives outliers among the activations."""
        height, width = weight.shape
        steps, scales = _rounded(weight.reshape(height, -1, BLOCK), 127)
        operands = (rows, (steps + 128).astype(np.uint8), scales, "", "", bias)
        return self.add(
            "MatMulNBits", *operands, K=width, N=height, bits=8, block_size=BLOCK, accuracy_level=4
        )

    def save(self, path: Path, outputs: Sequence[str]) -> None:
        """The weights go beside the graph, where the runtime can map them without a copy."""
        self._graph.output.extend(
            helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, None) for name in outputs
        )
        versions = [helper.make_opsetid("", 17), helper.make_opsetid(RUNTIME_DOMAIN, 1)]
        model = helper.make_model(self._graph, opset_imports=versions, ir_version=8)
        onnx.save(
            model, path, save_as_external_data=True, location=f"{path.stem}.weights", size_threshold=1 << 16
        )

    def _constant(self, value: Array | float) -> str:
        name = f"c{len(self._graph.initializer)}"
        array = np.array(value, np.float32) if isinstance(value, float) else value
        self._graph.initializer.append(numpy_helper.from_array(array, name))
        return name


def _rounded(weight: Array, largest: int) -> tuple[Array, Array]:
    """Whole numbers up to `largest`, and a scale for each run along the last axis."""
    scales = np.maximum(np.abs(weight).max(axis=-1), 1e-12) / largest
    return np.rint(weight / scales[..., None]), scales
