"""Turns the base model and the adapters into ONNX files. It runs once, in a process of its own."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from onnxruntime.quantization import QuantType, quantize_dynamic
from onnxruntime.quantization.matmul_nbits_quantizer import DefaultWeightOnlyQuantConfig, MatMulNBitsQuantizer

from graph.language.fitted.layout import BASES, LARGE, Task, adapter_path
from graph.language.fitted.network import NETWORKS


def convert(folder: Path, tasks: Sequence[Task]) -> None:
    for task in tasks:
        network = NETWORKS[task]().eval()
        network.adopt(adapter_path(task))
        np.save(folder / "embeddings.npy", network.embeddings.half().numpy())
        exact = folder / "exact.onnx"
        sample = network.embeddings[None, :9]
        torch.onnx.export(
            network,
            (sample,),
            exact,
            input_names=["embedded"],
            dynamic_axes={"embedded": {1: "tokens"}},
            dynamo=False,
        )
        quantize = _in_blocks if BASES[task] is LARGE else _by_channel
        quantize(exact, folder / f"{task}.onnx")
        exact.unlink()


def _by_channel(exact: Path, target: Path) -> None:
    """Full-range weights would overflow the 16-bit sums of processors without VNNI."""
    quantize_dynamic(
        exact, target, ["MatMul"], per_channel=True, reduce_range=True, weight_type=QuantType.QInt8
    )


def _in_blocks(exact: Path, target: Path) -> None:
    """It is slower. The large base has outliers, which one scale for all activations would not survive."""
    config = DefaultWeightOnlyQuantConfig(block_size=128, is_symmetric=True, accuracy_level=4, bits=8)
    quantizer = MatMulNBitsQuantizer(str(exact), algo_config=config)
    quantizer.process()
    quantizer.model.save_model_to_file(str(target))


if __name__ == "__main__":
    convert(Path(sys.argv[1]), [task for task in NETWORKS if task in sys.argv[2:]])
