"""Runs a fitted network on ONNX Runtime, so that an ordinary process never imports torch."""

from __future__ import annotations

import hashlib
import os
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from graph.errors import ModelUnavailable
from graph.language.fitted.layout import BASES, Base, Task, adapter_path, tokenizer
from graph.language.loading import announce, cache_root, onnx_session

CONVERSION = 1
"""Raise it with any change to network.py or conversion.py, so that cached files are made again."""


class FittedModel:
    """Each input runs alone on one core, so its result doesn't depend on a batch. It is thread-safe."""

    def __init__(self, task: Task) -> None:
        folder = _ensure_converted(BASES[task])
        tokenizer()
        self._embeddings = np.load(folder / "embeddings.npy", mmap_mode="r")
        self._session = onnx_session(folder / f"{task}.onnx")

    def run(self, ids: Sequence[int]) -> list[NDArray[np.float32]]:
        """The log-probabilities of each head."""
        embedded = self._embeddings[list(ids)].astype(np.float32)[None]
        scores = (output[0] for output in self._session.run(None, {"embedded": embedded}))
        return [each - np.logaddexp.reduce(each, axis=-1, keepdims=True) for each in scores]


def converted_folder(base: Base) -> Path:
    return cache_root() / f"fitted-{_fingerprint(base)}"


@cache
def _fingerprint(base: Base) -> str:
    adapters = b"".join(adapter_path(task).read_bytes() for task in base.tasks)
    return hashlib.sha256(f"{CONVERSION} {base.revision}".encode() + adapters).hexdigest()[:16]


def _ensure_converted(base: Base) -> Path:
    from filelock import FileLock

    target = converted_folder(base)
    if not target.is_dir():
        target.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{target}.lock"):
            if not target.is_dir():  # another process may have made it while we waited
                _convert(base, target)
    return target


def _convert(base: Base, target: Path) -> None:
    """Into a scratch folder that is then renamed, so that the cache never holds half a model."""
    for name in ("config.json", "model.safetensors"):
        base.file(name)
    announce(f"Preparing {base.name}. This happens once, and takes under a minute ...")
    with tempfile.TemporaryDirectory(dir=target.parent, prefix="convert-") as scratch:
        made = Path(scratch) / "fitted"
        made.mkdir()
        done = subprocess.run(
            [sys.executable, "-P", "-m", f"{__package__}.conversion", str(made), *base.tasks],
            env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
            stdin=subprocess.DEVNULL,
            capture_output=True,
        )
        if done.returncode:
            last_line = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
            raise ModelUnavailable(f"its conversion to ONNX ended with status {done.returncode}: {last_line}")
        made.rename(target)
