"""Turns the base model and the adapters into ONNX files. It runs once, in a process of its own."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from onnxruntime.quantization import QuantType, quantize_dynamic

from graph.language.fitted.layout import Task, adapter_path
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
        # Full-range weights overflow the 16-bit sums of processors without VNNI.
        quantize_dynamic(
            exact,
            folder / f"{task}.onnx",
            ["MatMul"],
            per_channel=True,
            reduce_range=True,
            weight_type=QuantType.QInt8,
        )
        exact.unlink()


if __name__ == "__main__":
    convert(Path(sys.argv[1]), [task for task in NETWORKS if task in sys.argv[2:]])
