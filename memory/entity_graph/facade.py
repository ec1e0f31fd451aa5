"""`EntityGraph`: each call checks its arguments and hands them on."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager
from datetime import datetime
from typing import Annotated, Any, TypeAlias

from pydantic import Field

from graph.analysis import ALIAS, DISTINCT
from graph.definitions import Definition, End
from graph.errors import InvalidInput, NotFound
from graph.language.names import entity_key
from graph.reach import LONGEST_CHAIN
from graph.records import Authority, Memory, Receipt, utc_now
from graph.relations import relation_name, stated_relation
from graph.search.query import Filters
from graph.store.raw import QueryResult, run_read_only
from graph.validation import Count, JsonObject, Name, Note, Number, Time, checked
from memory.entity_graph import asking, defining, stating, structure, walks
from memory.entity_graph.reader import GraphReader, reading
from memory.entity_graph.results import Community, Entity, EntityFact, EntityPath, Reached, Subgraph
from memory.tiers.long_term import LongTermMemory, forgetting

When: TypeAlias = datetime | str
Steps = Annotated[int, Field(ge=1, le=8), Number]
Depth = Annotated[int, Field(ge=1, le=LONGEST_CHAIN), Number]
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
        kind, limit = kind and relation_name(kind), checked("limit", limit, Count)
        with self._reading(as_of, checked("include_history", include_history, bool)) as reader:
            keys = reader.matching(part, kind)[:limit] if part else reader.most_mentioned(limit, kind=kind)
            return [each for each in reader.entities(keys) if kind in (None, each.kind)]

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
        by_meaning: bool = True,
    ) -> list[EntityFact]:
        """Facts, newest first. A relation matches in any form, and by its meaning unless that is turned off.

        So `facts("Ana", "owns")` also finds "billing belongs to Ana", turned round to run as it was asked.
        """
        return asking.facts(
            self._long_term.namespace,
            (checked("subject", subject, Name | None), checked("object", object, Name | None)),
            checked("relation", relation, Name | None),
            _filters(as_of, checked("include_history", include_history, bool)),
            checked("limit", limit, Count),
            by_meaning=checked("by_meaning", by_meaning, bool),
        )

    def definitions(self) -> list[Definition]:
        """The declared relations."""
        return self._long_term.namespace.definitions()

    def timeline(self, name: str, *, as_of: When | None = None, limit: int = 100) -> list[Memory]:
        """The latest memories that mention an entity, oldest first, superseded ones included."""
        with self._long_term.namespace.read() as view, self._reading(as_of, include_history=True) as reader:
            key = _key(reader, name)
            ids = reader.latest(key, checked("limit", limit, Count))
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

    def reach(
        self,
        relation: str,
        *,
        subject: str | None = None,
        object: str | None = None,
        max_depth: int = LONGEST_CHAIN,
        as_of: When | None = None,
        limit: int = 100,
        by_meaning: bool = True,
    ) -> list[Reached]:
        """All that a relation leads to from one end, directly or not, nearest first, with the facts between.

        >>> mem.graph.reach("depends on", object="Redis")  # what depends on Redis
        >>> mem.graph.reach("depends on", subject="checkout")  # what checkout depends on
        """
        if (subject is None) == (object is None):
            raise InvalidInput("Give a subject or an object to start from, and not both.")
        return asking.reached(
            self._long_term.namespace,
            checked("subject", subject, Name) if object is None else checked("object", object, Name),
            checked("relation", relation, Name),
            _filters(as_of),
            checked("limit", limit, Count),
            backwards=subject is None,
            max_depth=checked("max_depth", max_depth, Depth),
            by_meaning=checked("by_meaning", by_meaning, bool),
        )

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
        return self._long_term.namespace.with_graph(
            lambda engine: run_read_only(engine, cypher, params or {}, timeout=timeout, limit=limit)
        )

    # Writing

    def define(
        self,
        relation: str,
        *,
        subject: str | None = None,
        object: str | None = None,
        one: bool | End = False,
        description: str | None = None,
        same_as: str | Sequence[str] = (),
        inverse: str | Sequence[str] = (),
        authority: Authority | str = "user",
    ) -> Definition:
        """Declare a relation, or declare it anew. It guides the reading of what is written from now on.

        `subject` and `object` are the kinds of entity at its ends. With `one`, a new value replaces the old:
        name the single end, or pass True to have it chosen, which is the subject of "owns" and the object
        of "lives in". `same_as` and `inverse` are other wordings, which run the same way and the other way.

        >>> mem.graph.define("owns", subject="person", object="service", one=True, inverse="belongs to")
        """
        request = defining.NewDefinition.of(
            relation=relation,
            subject=subject,
            object=object,
            one=one,
            description=description,
            same_as=same_as,
            inverse=inverse,
        )
        return defining.define(
            self._long_term.namespace, request, self._long_term.caller(authority).authority
        )

    def undefine(
        self, relation: str, *, purge: bool = False, authority: Authority | str = "user"
    ) -> Definition:
        """Remove a definition, and give it. Its claims stay. `purge` wipes its words from the journal."""
        return defining.undefine(
            self._long_term.namespace,
            checked("relation", relation, Name),
            self._long_term.caller(authority).authority,
            purge=checked("purge", purge, bool),
        )

    def set_kind(self, name: str, kind: str, *, authority: Authority | str = "user") -> Receipt:
        """Give an entity a kind, which may be any of your own. The entity need not be known yet."""
        name, kind = checked("name", name, Name), checked("kind", kind, Name)
        return stating.set_kind(self._long_term, name, kind, self._long_term.caller(authority))

    def relate(
        self,
        subject: str,
        relation: str,
        object: str,
        *,
        properties: Mapping[str, Any] | None = None,
        at: When | None = None,
        valid_until: When | None = None,
        source: str | None = None,
        authority: Authority | str = "user",
    ) -> Receipt:
        """Remember exactly this edge, as the sentence "subject relation object".

        `properties` are JSON values. Stating the edge again with others replaces them.
        """
        properties = checked("properties", properties, JsonObject | None)
        stated = stating.checked_relation(subject, relation, object)
        return stating.state(
            self._long_term,
            stated,
            properties,
            at=at,
            valid_until=valid_until,
            source=source,
            authority=authority,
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
                {row.memory_id: row for row in reader.aliases(pair) if {row.subject, row.object} == pair}
            )

    def _reading(
        self, as_of: When | None = None, include_history: bool = False
    ) -> AbstractContextManager[GraphReader]:
        return reading(self._long_term.namespace, _filters(as_of, include_history))


def _filters(as_of: When | None, include_history: bool = False) -> Filters:
    return Filters(utc_now(), checked("as_of", as_of, Time | None), include_history=include_history)


def _key(reader: GraphReader, name: object) -> str:
    return reader.key_of(checked("name", name, Name))
