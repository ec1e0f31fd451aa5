"""Turns a published model and its adapters into the files that runtime.py reads. It runs once, in a child."""

from __future__ import annotations

import base64
import json
import shutil
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
from safetensors.numpy import load_file, save_file
from sentencepiece import sentencepiece_model_pb2

from graph.language.fitted.layout import REACH, SCALE, UNKNOWN
from graph.language.fitted.onnx_encoder import EncoderGraph
from graph.language.fitted.onnx_graph import Array, Weights
from graph.language.fitted.onnx_heads import HeadsGraph
from graph.language.fitted.sources import LARGE, RERANKER, SMALL, SOURCES, VOCABULARY, Source, adapter_path


def convert_vocabulary(folder: Path) -> None:
    """For SentencePiece, which holds it in a quarter of the memory that `tokenizers` takes."""
    published = json.loads(VOCABULARY.file("tokenizer.json").read_bytes())
    model = sentencepiece_model_pb2.ModelProto()
    for id, (piece, score) in enumerate(published["model"]["vocab"]):
        kind = "CONTROL" if id < UNKNOWN else "UNKNOWN" if id == UNKNOWN else "NORMAL"
        model.pieces.add(piece=piece, score=score, type=kind)
    _, characters, _ = published["normalizer"]["normalizers"]
    model.normalizer_spec.precompiled_charsmap = base64.b64decode(characters["precompiled_charsmap"])
    (folder / "pieces.model").write_bytes(model.SerializeToString())


def convert_network(source: Source, folder: Path) -> None:
    config = json.loads(source.file("config.json").read_bytes())
    weights = _renamed(load_file(source.file("model.safetensors")), "deberta.", "bert.")
    weights.pop("embeddings.word_embeddings.weight").astype(np.float16).tofile(folder / "embeddings.f16")
    weights = {name: value.astype(np.float32) for name, value in weights.items()}
    adapters: dict[str, Weights] = {task: _adapter(adapter_path(task)) for task in source.tasks}
    adapted = {name.rpartition(".")[0] for each in adapters.values() for name in each if ".layer." in name}
    # The large base has outliers, which one scale for all activations would not survive.
    encoder = EncoderGraph(weights, config, adapted, is_coarse=source is SMALL)
    encoder.save(folder / "encoder.onnx", [encoder.encode()])
    adapters |= {LARGE: {"entailment": {}}, RERANKER: {"reranker": {}}}.get(source, {})
    for task, adapter in adapters.items():
        pooler = {"pooler.dense.weight": _merged(weights, adapter, "pooler.dense")}
        heads = HeadsGraph(weights | adapter | pooler)
        heads.save(folder / f"{task}.onnx", getattr(heads, task)())
        if source is RERANKER:
            shutil.copyfile(source.file("tokenizer.json"), folder / "tokenizer.json")
        else:
            save_file(_factors(weights, adapter, adapted), folder / f"{task}.safetensors")
            _positions(weights, adapter, config).tofile(folder / f"{task}.positions.f16")


def _renamed(weights: Weights, *prefixes: str) -> Weights:
    for prefix in prefixes:
        weights = {name.removeprefix(prefix): value for name, value in weights.items()}
    return weights


def _adapter(path: Path) -> Weights:
    """With the base's names, and with the scale folded in."""
    return {
        name.replace("pooler", "pooler.dense"): value.astype(np.float32)
        * (SCALE if name.endswith(".up") else 1)
        for name, value in _renamed(load_file(path), "encoder.").items()
    }


def _factors(weights: Weights, adapter: Weights, adapted: Iterable[str]) -> Weights:
    """The encoder's inputs. A layer that only other tasks adapt gets zeros."""
    factors = {}
    for name in adapted:
        height, width = weights[f"{name}.weight"].shape
        factors[f"{name}.down"] = adapter.get(f"{name}.down", np.zeros((1, width)))
        factors[f"{name}.up"] = adapter.get(f"{name}.up", np.zeros((height, 1)))
    return {name: np.ascontiguousarray(factor.T, np.float16) for name, factor in factors.items()}


def _merged(weights: Weights, adapter: Weights, name: str) -> Array:
    weight = weights[f"{name}.weight"]
    return weight + adapter[f"{name}.up"] @ adapter[f"{name}.down"] if f"{name}.up" in adapter else weight


def _positions(weights: Weights, adapter: Weights, config: dict[str, Any]) -> Array:
    """For every distance, each layer's key and query. Queries are reversed, so that one index serves both."""
    middle = config["position_buckets"]
    reach = REACH if adapter else middle
    rows = weights["encoder.rel_embeddings.weight"][middle + np.arange(-reach, reach + 1).clip(max=reach - 1)]
    spread = np.sqrt(rows.var(1, keepdims=True) + config["layer_norm_eps"])
    rows = (rows - rows.mean(1, keepdims=True)) / spread
    rows = rows * weights["encoder.LayerNorm.weight"] + weights["encoder.LayerNorm.bias"]
    tables = []
    for layer in range(config["num_hidden_layers"]):
        for part, step in (("key", 1), ("query", -1)):
            name = f"encoder.layer.{layer}.attention.self.{part}_proj"
            tables.append(rows[::step] @ _merged(weights, adapter, name).T + weights[f"{name}.bias"])
    return np.stack(tables, axis=1).astype(np.float16)


if __name__ == "__main__":
    source, folder = SOURCES[sys.argv[1]], Path(sys.argv[2])
    if source is VOCABULARY:
        convert_vocabulary(folder)
    else:
        convert_network(source, folder)
