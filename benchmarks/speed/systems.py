"""One small adapter for each system. Each imports its own package, since the peers live elsewhere."""

from __future__ import annotations

import uuid
from collections.abc import Iterable
from pathlib import Path
from statistics import mean
from typing import Any

import numpy as np

from benchmarks.speed.corpus import Filler
from graph.analysis import Vectors
from graph.language.onnx_embedder import DIMENSIONS, OnnxEmbedder

K = 5


class Encoder:
    """The product's embedder in the shapes that the peers ask for. `known` holds a filling's vectors."""

    vector_dim = DIMENSIONS

    def __init__(self) -> None:
        self._model = OnnxEmbedder()
        self.known: dict[str, Vectors] = {}

    def encode_vector(self, text: str) -> Vectors:
        return self.known[text] if text in self.known else self._model.embed_query(text)

    def encode_vectors(self, texts: Iterable[str]) -> Vectors:
        return np.array([self.encode_vector(text) for text in texts], dtype=np.float32).reshape(
            -1, DIMENSIONS
        )

    def embed(self, text: str, memory_action: str | None = None) -> list[float]:
        return list(self.encode_vector(text).tolist())


class Coherent:
    def __init__(self, folder: Path) -> None:
        from memory import MemoryManager

        self.mem = MemoryManager(folder, cache=False)

    def fill(self, page: list[Filler]) -> None:
        from graph.changes import load_analysis
        from graph.records import Memory

        def decide(draft: Any) -> None:
            for each in page:
                draft.put(Memory(**each.turn), load_analysis(each.extraction, each.vector.tobytes()))

        self.mem.long_term.namespace.write(decide)

    def add(self, turn: dict[str, Any]) -> None:
        self.mem.remember(**turn)

    def search(self, query: str) -> int:
        return len(self.mem.recall(query, K))

    def agreement(self, questions: list[str]) -> dict[str, float]:
        """The share of an exact search's best ten that the default one finds. A tie counts as found."""
        from unittest.mock import patch

        def best_ten(question: str) -> tuple[list[float], set[str]]:
            vector = self.mem.settings.models.embed_query(question)
            with self.mem.long_term.namespace.read() as view:
                cosines = [cosine for _, cosine in view.index.nearest(vector, 10)]
            return cosines, {hit.id for hit in self.mem.recall(question, 10, reinforce=False)}

        found = list(map(best_ten, questions))
        with patch("graph.search.vectors.EXACT_UP_TO", float("inf")):
            pairs = list(zip(found, map(best_ten, questions), strict=True))
        return {
            "nearest vectors": mean(
                sum(c > exact[0][-1] - 1e-6 for c in own[0]) / 10 for own, exact in pairs
            ),
            "hits of recall": mean(len(own[1] & exact[1]) / 10 for own, exact in pairs),
        }

    def close(self) -> None:
        self.mem.close()


class Chroma:
    def __init__(self, folder: Path) -> None:
        import chromadb

        client = chromadb.PersistentClient(str(folder), chromadb.Settings(anonymized_telemetry=False))
        self._collection = client.get_or_create_collection("memories", embedding_function=None)
        self._encoder = Encoder()

    def fill(self, page: list[Filler]) -> None:
        ids, texts = [str(each.number) for each in page], [each.text for each in page]
        self._collection.add(ids, np.array([each.vector for each in page]), documents=texts)

    def add(self, turn: dict[str, Any]) -> None:
        self._collection.add(
            uuid.uuid4().hex, self._encoder.encode_vector(turn["text"]), documents=turn["text"]
        )

    def search(self, query: str) -> int:
        return len(self._collection.query(self._encoder.encode_vector(query), n_results=K)["documents"][0])

    def close(self) -> None:
        """Chroma has written everything already."""


class WaveMind:
    def __init__(self, folder: Path) -> None:
        import wavemind

        folder.mkdir(exist_ok=True)
        self._encoder = Encoder()
        self._mind = wavemind.WaveMind(folder / "wavemind.sqlite3", encoder=self._encoder)

    def fill(self, page: list[Filler]) -> None:
        self._encoder.known = {each.text: each.vector for each in page}
        self._mind._evolve_n = 0  # only while filling, which would otherwise take most of an hour
        self._mind.remember_batch({"text": each.text} for each in page)

    def add(self, turn: dict[str, Any]) -> None:
        self._mind.remember(turn["text"])

    def search(self, query: str) -> int:
        return len(self._mind.query(query, top_k=K))

    def close(self) -> None:
        self._mind.close()


class Mem0:
    """With its default local Qdrant, and `infer=False`, so that it calls no language model."""

    def __init__(self, folder: Path) -> None:
        from mem0 import Memory

        vectors = {"path": str(folder), "on_disk": True, "embedding_model_dims": DIMENSIONS}
        never_called = {"config": {"api_key": "unused"}}
        self._memory = Memory.from_config(
            {
                "vector_store": {"provider": "qdrant", "config": vectors},
                "history_db_path": f"{folder}-history.db",
                "llm": never_called,
                "embedder": never_called,
            }
        )
        self._memory.embedding_model = Encoder()

    def fill(self, page: list[Filler]) -> None:
        self._memory.vector_store.insert(
            vectors=[each.vector.tolist() for each in page],
            ids=[str(uuid.uuid4()) for _ in page],
            payloads=[{"data": each.text, "user_id": "user"} for each in page],
        )

    def add(self, turn: dict[str, Any]) -> None:
        self._memory.add(turn["text"], user_id="user", infer=False)

    def search(self, query: str) -> int:
        return len(self._memory.search(query, top_k=K, filters={"user_id": "user"})["results"])

    def close(self) -> None:
        self._memory.vector_store.client.close()


SYSTEMS = {"coherent": Coherent, "chroma": Chroma, "wavemind": WaveMind, "mem0": Mem0}
