"""The programs' read-only view of memory."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Self

from graph.analysis import Analysis
from graph.errors import InvalidInput
from graph.namespace import Namespace
from graph.records import Hit
from graph.search.query import Filters, Query
from reasoning import digest, extractive, multihop, topics
from reasoning.answer import Answer
from reasoning.programs.budget import Limits
from reasoning.sources import reading

LONGEST_QUERY = 1000


@dataclass(frozen=True)
class MemorySource:
    """A namespace, those shared with it, and its manager's settings. Nothing here writes or reinforces."""

    namespace: Namespace
    shared: Sequence[Namespace]
    settings: Any

    @classmethod
    def of(cls, memory: Any) -> MemorySource:
        """From a `MemoryManager` or its long-term tier, which this layer knows only by their shape."""
        tier = getattr(memory, "long_term", memory)
        if not isinstance(getattr(tier, "namespace", None), Namespace):
            raise InvalidInput("memory: must be a MemoryManager")
        return cls(tier.namespace, tier.shared, tier.settings)

    def __deepcopy__(self, memo: object) -> Self:
        """Optimisers copy a program many times, and every copy must read the one open store."""
        return self

    @property
    def limits(self) -> Limits:
        return Limits.of(self.settings)

    @property
    def namespaces(self) -> list[Namespace]:
        return [self.namespace, *self.shared]

    def analyses(self, hits: Iterable[Hit]) -> dict[str, Analysis]:
        """Of those that have not been forgotten since they were found."""
        wanted = list(hits)
        found: dict[str, Analysis] = {}
        for namespace in self.namespaces:
            if ids := [hit.id for hit in wanted if hit.namespace == namespace.name]:
                with namespace.read() as view:
                    found |= {each: view.analysis(each) for each in ids if each in view.index}
        return found

    def search(self, text: str, k: int, filters: Filters) -> list[Hit]:
        text = text[:LONGEST_QUERY]
        query = Query(text, self.namespace.models.embed_query(text), k, filters)
        with reading(self.namespaces, filters) as sources:
            return [
                sources.hit(each.id, each.score, each.why, each.passage) for each in sources.search(query)
            ]

    def gather(self, topic: str, limit: int, filters: Filters) -> list[Hit]:
        return topics.gather(self.namespace, topic, filters, limit, shared=self.shared)

    def reason(self, question: str, k: int, filters: Filters) -> Answer:
        """The answer that a manager with no language model gives."""
        hops = self.settings.max_hops
        return extractive.reason(self.namespace, question, k, filters, max_hops=hops, shared=self.shared)

    def follow(self, question: str, k: int, filters: Filters) -> Answer:
        """The likeliest chain of passages, whether or not it holds an answer."""
        return multihop.reason(
            self.namespace, question, k, filters, max_hops=self.settings.max_hops, shared=self.shared
        )

    def synthesize(self, topic: str, filters: Filters) -> Answer:
        return digest.synthesize(self.namespace, topic, filters, shared=self.shared)
