"""`EntityGraph`: each call checks its arguments and hands them on."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import datetime
from typing import Annotated, Any, TypeAlias

from pydantic import Field

from graph.analysis import ALIAS, DISTINCT
from graph.errors import InvalidInput, NotFound
from graph.language.names import entity_key
from graph.records import Authority, Memory, Receipt, utc_now
from graph.relations import relation_name, stated_relation
from graph.search.query import Filters
from graph.search.terms import key_terms, terms
from graph.store.entities import EntityQueries
from graph.store.raw import QueryResult, run_read_only
from graph.validation import Count, JsonObject, Name, Note, Number, Time, checked
from memory.entity_graph import stating, structure, walks
from memory.entity_graph.reader import GraphReader
from memory.entity_graph.results import Community, Entity, EntityFact, EntityPath, Subgraph
from memory.tiers.long_term import LongTermMemory, forgetting

When: TypeAlias = datetime | str
Steps = Annotated[int, Field(ge=1, le=8), Number]
Seconds = Annotated[float, Field(gt=0, le=3600), Number]


class EntityGraph:
    """One namespace's entities and the edges between them. Get one as `manager.graph`.

    An entity is named in any spelling, or by an alias; an unknown name raises `NotFound`.
    Reads follow current memories, or with `as_of` those that were true then.
    """

    def __init__(self, long_term: LongTermMemory) -> None:
        self._long_term = long_term

    # Looking up

    def entities(
        self,
        search: str | None = None,
        *,
        kind: str | None = None,
        as_of: When | None = None,
        include_history: bool = False,
        limit: int = 50,
    ) -> list[Entity]:
        """The entities with `search` in a name: the closest match first, then the most mentioned."""
        search, kind = checked("search", search, Name | None), checked("kind", kind, Name | None)
        part = "" if search is None else entity_key(search) or search
        limit = checked("limit", limit, Count)
        with self._reading(as_of, checked("include_history", include_history, bool)) as reader:
            keys = reader.matching(part, kind)[:limit] if part else reader.most_mentioned(limit, kind=kind)
            return reader.entities(keys)

    def entity(self, name: str, *, as_of: When | None = None) -> Entity:
        """One entity, with its aliases."""
        with self._reading(as_of) as reader:
            return reader.entities([_key(reader, name)])[0]

    def facts(
        self,
        subject: str | None = None,
        relation: str | None = None,
        object: str | None = None,
        *,
        as_of: When | None = None,
        include_history: bool = False,
        limit: int = 100,
    ) -> list[EntityFact]:
        """Facts, newest first. A relation matches by its words in any form: "lives" finds "live in"."""
        relation, limit = checked("relation", relation, Name | None), checked("limit", limit, Count)
        words = set(key_terms(relation_name(relation or "")))
        with self._reading(as_of, checked("include_history", include_history, bool)) as reader:
            ends = (None if name is None else [_key(reader, name)] for name in (subject, object))
            rows = [row for row in reader.facts(*ends) if words <= set(terms(row.relation))][:limit]
            names = reader.names(key for row in rows for key in (row.subject, row.object))
        return [
            EntityFact(**row._replace(subject=names[row.subject], object=names[row.object])._asdict())
            for row in rows
        ]

    def timeline(self, name: str, *, as_of: When | None = None, limit: int = 100) -> list[Memory]:
        """The latest memories that mention an entity, oldest first, superseded ones included."""
        with self._long_term.namespace.read() as view, self._reading(as_of, include_history=True) as reader:
            key = _key(reader, name)
            ids = reader.memories_of([key])[key][: checked("limit", limit, Count)]
            return [memory.detached() for memory in view.many(reversed(ids))]

    # Walking

    def neighbours(
        self, name: str, depth: int = 1, *, as_of: When | None = None, limit: int = 50
    ) -> Subgraph:
        """An entity and those within `depth` edges of it, `limit` in all, with the edges among them."""
        depth, limit = checked("depth", depth, Steps), checked("limit", limit, Count)
        with self._reading(as_of) as reader:
            return walks.neighbourhood(reader, _key(reader, name), depth, limit)

    def paths(
        self, source: str, target: str, *, max_length: int = 4, as_of: When | None = None, limit: int = 3
    ) -> list[EntityPath]:
        """The shortest paths between two entities, with the memories behind each edge."""
        max_length, limit = checked("max_length", max_length, Steps), checked("limit", limit, Count)
        with self._reading(as_of) as reader:
            return walks.shortest_paths(reader, _key(reader, source), _key(reader, target), max_length, limit)

    def central(self, limit: int = 20, *, as_of: When | None = None) -> Subgraph:
        """The most central entities, in that order, with the edges among them."""
        with self._reading(as_of) as reader:
            return structure.central(reader, checked("limit", limit, Count))

    def communities(self, limit: int = 20, *, as_of: When | None = None) -> list[Community]:
        """Groups of entities that are mentioned together, largest first."""
        with self._reading(as_of) as reader:
            return structure.communities(reader, checked("limit", limit, Count))

    # Taking it elsewhere

    def to_networkx(self, *, as_of: When | None = None) -> Any:
        """The whole graph as a `networkx.MultiDiGraph`, whose nodes are entity keys."""
        with self._reading(as_of) as reader:
            return structure.to_networkx(reader)

    def to_graphml(self, *, as_of: When | None = None) -> str:
        """The whole graph as a GraphML document."""
        return structure.to_graphml(self.to_networkx(as_of=as_of))

    def query(
        self, cypher: str, params: Mapping[str, Any] | None = None, *, timeout: float = 5.0, limit: int = 1000
    ) -> QueryResult:
        """Run one read-only Cypher statement. It is for the store's owner: don't pass it others' text."""
        cypher, params = checked("cypher", cypher, Note), checked("params", params, JsonObject | None)
        timeout, limit = checked("timeout", timeout, Seconds), checked("limit", limit, Count)
        with self._long_term.namespace.read() as view:
            return run_read_only(view.graph, cypher, params or {}, timeout=timeout, limit=limit)

    # Writing

    def relate(
        self,
        subject: str,
        relation: str,
        object: str,
        *,
        at: When | None = None,
        valid_until: When | None = None,
        source: str | None = None,
        authority: Authority | str = "user",
    ) -> Receipt:
        """Remember exactly this edge, as the sentence "subject relation object"."""
        stated = stating.checked_relation(subject, relation, object)
        return stating.state(
            self._long_term, stated, at=at, valid_until=valid_until, source=source, authority=authority
        )

    def alias(self, name: str, alias: str, *, authority: Authority | str = "user") -> Receipt:
        """Give an entity another name. Neither name need be known yet."""
        stated = stating.checked_relation(name, ALIAS, alias)
        for memory in self._joining(name, alias):
            if stated_relation(memory):
                return Receipt(id=memory.id, outcome="duplicate", memory_type=memory.memory_type)
        return stating.state(self._long_term, stated, authority=authority)

    def merge(self, keep: str, other: str, *, authority: Authority | str = "user") -> Receipt:
        """Make two known entities one, under the name of `keep`. No memory is changed."""
        with self._reading() as reader:
            for name in (keep, other):
                _key(reader, name)
        return self.alias(keep, other, authority=authority)

    def unmerge(self, name: str, other: str, *, authority: Authority | str = "user") -> int:
        """Undo a `merge` or an `alias` by forgetting its memory, and give the number forgotten.

        A short name that was taken for a full one is parted from it by a new memory, which counts as one.
        """
        joining = self._joining(checked("name", name, Name), checked("other", other, Name))
        short, full = sorted((entity_key(name), entity_key(other)), key=len)
        with self._long_term.namespace.read() as view:
            is_inferred = view.index.full_name(short) == full
        if not (joining or is_inferred):
            raise NotFound(f"No memory says that {name!r} and {other!r} are the same.")
        if said := [memory.id for memory in joining if not stated_relation(memory)]:
            raise InvalidInput(
                f"The text of memory {', '.join(said)} says that they are the same. "
                "Edit or forget it to part them."
            )
        ids, caller = [memory.id for memory in joining], self._long_term.caller(authority)
        count = forgetting.forget(self._long_term.namespace, ids, purge=False, caller=caller)
        if is_inferred:
            stating.state(
                self._long_term, stating.checked_relation(name, DISTINCT, other), authority=authority
            )
        return max(count, 1)

    def _joining(self, name: str, other: str) -> list[Memory]:
        """The memories that say that these two names are one entity."""
        pair = {entity_key(name), entity_key(other)}
        with self._long_term.namespace.read() as view, self._reading() as reader:
            return view.many(
                {row.memory_id: row for row in reader.aliases if {row.subject, row.object} == pair}
            )

    @contextmanager
    def _reading(self, as_of: When | None = None, include_history: bool = False) -> Iterator[GraphReader]:
        filters = Filters(utc_now(), checked("as_of", as_of, Time | None), include_history=include_history)
        with self._long_term.namespace.read() as view:
            yield GraphReader(EntityQueries(view.graph, filters), view.index)


def _key(reader: GraphReader, name: object) -> str:
    return reader.key_of(checked("name", name, Name))
