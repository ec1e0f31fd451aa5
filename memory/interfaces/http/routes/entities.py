"""The entity graph. Names are query parameters, since they may hold any character. Cypher is not served."""

from graph.definitions import Definition
from graph.reach import LONGEST_CHAIN
from graph.records import Authority, Memory, Receipt
from graph.validation import JsonObject, Name, Note, Request, Time
from memory.capturing.purges import require_right_to_purge
from memory.entity_graph.defining import NewDefinition
from memory.entity_graph.facade import Depth, Steps
from memory.entity_graph.results import Community, Entity, EntityFact, EntityPath, Reached, Subgraph
from memory.interfaces.calls import Limit, Removed
from memory.interfaces.http.access import CurrentKey, ReadAccess, WriteAccess, api_router, written_by

router = api_router("graph")


class NewRelation(Request):
    subject: Name
    relation: Name
    object: Name
    properties: JsonObject | None = None
    at: Time | None = None
    valid_until: Time | None = None
    source: Note | None = None
    authority: Authority | None = None
    """The default is the key's."""


class NewKind(Request):
    name: Name
    kind: Name


class NewAlias(Request):
    name: Name
    alias: Name


@router.get("/graph/entities")
def list_entities(
    mem: ReadAccess,
    search: Name | None = None,
    kind: Name | None = None,
    as_of: Time | None = None,
    include_history: bool = False,
    limit: Limit = 50,
) -> list[Entity]:
    """The entities with `search` in a name: the closest match first, then the most mentioned."""
    return mem.graph.entities(search, kind=kind, as_of=as_of, include_history=include_history, limit=limit)


@router.get("/graph/entity")
def get_entity(mem: ReadAccess, name: Name, as_of: Time | None = None) -> Entity:
    """One entity, with its aliases."""
    return mem.graph.entity(name, as_of=as_of)


@router.get("/graph/facts")
def list_facts(
    mem: ReadAccess,
    subject: Name | None = None,
    relation: Name | None = None,
    object: Name | None = None,
    as_of: Time | None = None,
    include_history: bool = False,
    limit: Limit = 100,
    by_meaning: bool = True,
) -> list[EntityFact]:
    """Facts, newest first. A relation matches in any form, and by its meaning."""
    return mem.graph.facts(
        subject,
        relation,
        object,
        as_of=as_of,
        include_history=include_history,
        limit=limit,
        by_meaning=by_meaning,
    )


@router.get("/graph/reach")
def list_reached(
    mem: ReadAccess,
    relation: Name,
    subject: Name | None = None,
    object: Name | None = None,
    max_depth: Depth = LONGEST_CHAIN,
    as_of: Time | None = None,
    limit: Limit = 100,
    by_meaning: bool = True,
) -> list[Reached]:
    """All that a relation leads to from a subject or else an object, directly or not, nearest first."""
    return mem.graph.reach(
        relation,
        subject=subject,
        object=object,
        max_depth=max_depth,
        as_of=as_of,
        limit=limit,
        by_meaning=by_meaning,
    )


@router.get("/graph/timeline")
def get_timeline(mem: ReadAccess, name: Name, as_of: Time | None = None, limit: Limit = 100) -> list[Memory]:
    """The latest memories that mention an entity, oldest first, superseded ones included."""
    return mem.graph.timeline(name, as_of=as_of, limit=limit)


@router.get("/graph/neighbours")
def get_neighbours(
    mem: ReadAccess, name: Name, depth: Steps = 1, as_of: Time | None = None, limit: Limit = 50
) -> Subgraph:
    """An entity and those within `depth` edges of it, with the edges among them."""
    return mem.graph.neighbours(name, depth, as_of=as_of, limit=limit)


@router.get("/graph/paths")
def list_paths(
    mem: ReadAccess,
    source: Name,
    target: Name,
    max_length: Steps = 4,
    as_of: Time | None = None,
    limit: Limit = 3,
) -> list[EntityPath]:
    """The shortest paths between two entities."""
    return mem.graph.paths(source, target, max_length=max_length, as_of=as_of, limit=limit)


@router.get("/graph/central")
def get_central(mem: ReadAccess, as_of: Time | None = None, limit: Limit = 20) -> Subgraph:
    """The most central entities, with the edges among them."""
    return mem.graph.central(limit, as_of=as_of)


@router.get("/graph/communities")
def list_communities(mem: ReadAccess, as_of: Time | None = None, limit: Limit = 20) -> list[Community]:
    """Groups of entities that are mentioned together, largest first."""
    return mem.graph.communities(limit, as_of=as_of)


@router.post("/graph/facts")
def relate(body: NewRelation, mem: WriteAccess, key: CurrentKey) -> Receipt:
    """Remember exactly this edge."""
    return mem.graph.relate(**written_by(key, body))


@router.post("/graph/kinds")
def set_kind(body: NewKind, mem: WriteAccess, key: CurrentKey) -> Receipt:
    """Give an entity a kind, which may be any of your own."""
    return mem.graph.set_kind(**written_by(key, body))


@router.get("/graph/definitions")
def list_definitions(mem: ReadAccess) -> list[Definition]:
    """The declared relations."""
    return mem.graph.definitions()


@router.post("/graph/definitions")
def define(body: NewDefinition, mem: WriteAccess, key: CurrentKey) -> Definition:
    """Declare a relation, or declare it anew, with the key's authority."""
    return mem.graph.define(**written_by(key, body))


@router.delete("/graph/definitions")
def undefine(mem: WriteAccess, key: CurrentKey, relation: Name, purge: bool = False) -> Definition:
    """Remove a definition. Its facts stay."""
    if purge:
        require_right_to_purge(mem.settings.store, mem.namespace, key.authority)
    return mem.graph.undefine(relation, purge=purge, authority=key.authority)


@router.post("/graph/aliases")
def add_alias(body: NewAlias, mem: WriteAccess, key: CurrentKey) -> Receipt:
    """Give an entity another name, or make two entities one."""
    return mem.graph.alias(**written_by(key, body))


@router.delete("/graph/aliases")
def remove_alias(mem: WriteAccess, key: CurrentKey, name: Name, alias: Name) -> Removed:
    """Part two names that were joined."""
    return Removed(removed=mem.graph.unmerge(name, alias, authority=key.authority))
