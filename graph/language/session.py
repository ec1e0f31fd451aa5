"""An ONNX Runtime session that holds little memory between runs."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from graph.store.heap import release_freed


class Session:
    """It runs each call on the caller's thread alone, and is thread-safe.

    Attention's working memory grows with the square of a text, to 100 MB. It is kept for the next run only
    if the text has at most `short_tokens`.
    """

    def __init__(self, path: Path, short_tokens: int = 64) -> None:
        os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
        import onnxruntime

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        options.enable_mem_pattern = False  # it would keep a plan for each length of text
        options.log_severity_level = 3
        self._session = onnxruntime.InferenceSession(str(path), options, providers=["CPUExecutionProvider"])
        self._short_tokens = short_tokens
        self._shrinking = onnxruntime.RunOptions()
        self._shrinking.add_run_config_entry("memory.enable_memory_arena_shrinkage", "cpu:0")
        self.row_shapes: dict[str, list[int]] = {
            each.name: each.shape[1:] for each in self._session.get_inputs()
        }
        release_freed()

    def run(self, inputs: dict[str, NDArray[Any]], tokens: int) -> list[NDArray[np.float32]]:
        if tokens <= self._short_tokens:
            return list(self._session.run(None, inputs))
        outputs = list(self._session.run(None, inputs, self._shrinking))
        release_freed()
        return outputs
