"""`MetaMemory` and `EmbeddingService`: the agent-state interface to remembering and checking."""

from __future__ import annotations

import os
import shutil
import tempfile
import weakref
from collections.abc import Iterable, Mapping
from datetime import datetime
from pathlib import Path
from typing import Annotated, Any, Protocol, Self

from graph.errors import InvalidInput
from graph.namespace import Namespace
from graph.records import Memory, MemoryStability, MemoryType
from graph.storage import Storage
from graph.validation import Note, OneOrMore, Text, checked
from memory.settings import Settings
from memory.tiers.long_term import LongTermMemory
from meta.coherence import Verdict
from meta.narrative import NarrativeState


class HasLongTerm(Protocol):
    """What `MetaMemory.of` needs of a `MemoryManager`."""

    settings: Settings
    long_term: LongTermMemory


class EmbeddingService:
    """A local embedder: any sentence-transformers model, or that of the settings. It loads on first use."""

    def __init__(self, model_name: str | None = None) -> None:
        self.model_name: str | None = checked("model_name", model_name, Note | None)
        self.models = Settings.load(embedder=self.model_name).models

    def embed(self, text: str) -> list[float]:
        """The text's unit vector."""
        return self.embed_many([checked("text", text, Text)])[0]

    def embed_many(self, texts: Iterable[str]) -> list[list[float]]:
        """A unit vector for each text."""
        valid = checked("texts", texts, Annotated[list[Text], OneOrMore])
        return [vector.tolist() for vector in self.models.embed(valid)] if valid else []


class MetaMemory:
    """Remembers rules and facts, and checks actions against them.

    >>> meta = MetaMemory(EmbeddingService())
    >>> meta.add_memory("Never issue a refund over $200.", MemoryType.CONSTRAINT)
    >>> meta.check_coherence("Refund $450 to the customer.")["should_proceed"]

    With `long_term` it uses that store. Without, its memories last only as long as it does.
    """

    def __init__(
        self, embedding_service: EmbeddingService | None = None, long_term: LongTermMemory | None = None
    ) -> None:
        service = EmbeddingService() if embedding_service is None else embedding_service
        if not isinstance(service, EmbeddingService):
            raise InvalidInput(
                f"embedding_service: must be an EmbeddingService, not {type(service).__name__}"
            )
        self.embedding_service = service
        self._discard: weakref.finalize[..., MetaMemory] | None = None
        if long_term is None:
            long_term = _scratch_tier(service)
            self._discard = weakref.finalize(self, _discard, long_term.namespace.storage, os.getpid())
        _require_fit(service, long_term)
        self.long_term = long_term

    @classmethod
    def of(cls, manager: HasLongTerm) -> Self:
        """One that persists in the manager's namespace."""
        return cls(EmbeddingService(manager.settings.embedder), manager.long_term)

    def add_memory(
        self,
        content: str,
        memory_type: MemoryType | str | None = None,
        confidence: float | None = None,
        stability: MemoryStability | str | None = None,
        tags: Iterable[str] | None = None,
        **options: Any,
    ) -> Memory:
        """Remember a statement, and give its record. `options` are further arguments of `remember`."""
        fields = {"memory_type": memory_type, "confidence": confidence, "stability": stability, "tags": tags}
        return self.long_term.get(self.long_term.remember(content, **fields, **options).id)

    def check_coherence(
        self,
        proposed_action: str | Mapping[str, Any],
        narrative_state: NarrativeState | Mapping[str, Any] | None = None,
        *,
        now: datetime | str | None = None,
    ) -> Verdict:
        """As `MemoryManager.check_coherence`. The verdict can be read by key."""
        return self.long_term.check(proposed_action, narrative_state, now=now)

    def close(self) -> None:
        """Drop memories that don't persist now, rather than with this object. A given store stays open."""
        if self._discard:
            self._discard()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


def _scratch_tier(service: EmbeddingService) -> LongTermMemory:
    """A private store in a temporary folder. The variables that name a real store have no say in it."""
    settings = Settings.load(embedder=service.models.embedder)
    folder = Path(tempfile.mkdtemp(prefix="meta-memory-"))
    unshared = {"store": folder, "postgres_url": None, "redis_url": None, "shared_namespaces": ()}
    namespace = Namespace(Storage(folder, engine=settings.engine), settings.namespace, service.models)
    return LongTermMemory(namespace, settings.model_copy(update=unshared))


def _discard(storage: Storage, owner: int) -> None:
    if owner != os.getpid():  # a forked child is exiting, and its parent still uses the folder
        return
    try:
        storage.close()
    finally:
        shutil.rmtree(storage.path)


def _require_fit(service: EmbeddingService, long_term: object) -> None:
    if not isinstance(long_term, LongTermMemory):
        raise InvalidInput(f"long_term: must be a manager's long_term, not {type(long_term).__name__}")
    if service.model_name not in (None, long_term.settings.embedder):
        raise InvalidInput(
            f"The store embeds with {long_term.settings.embedder}, the service with {service.model_name}. "
            "Give the manager the same embedder."
        )
