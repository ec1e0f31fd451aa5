"""The entity graph. Names are query parameters, since they may hold any character. Cypher is not served."""

from graph.records import Authority, Memory, Receipt
from graph.validation import Name, Note, Request, Time
from memory.entity_graph.facade import Steps
from memory.entity_graph.results import Community, Entity, EntityFact, EntityPath, Subgraph
from memory.interfaces.calls import Limit, Removed
from memory.interfaces.http.access import CurrentKey, ReadAccess, WriteAccess, api_router, written_by

router = api_router("graph")


class NewRelation(Request):
    subject: Name
    relation: Name
    object: Name
    at: Time | None = None
    valid_until: Time | None = None
    source: Note | None = None
    authority: Authority | None = None
    """The default is the key's."""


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
) -> list[EntityFact]:
    """Facts, newest first."""
    return mem.graph.facts(
        subject, relation, object, as_of=as_of, include_history=include_history, limit=limit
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


@router.post("/graph/aliases")
def add_alias(body: NewAlias, mem: WriteAccess, key: CurrentKey) -> Receipt:
    """Give an entity another name, or make two entities one."""
    return mem.graph.alias(**written_by(key, body))


@router.delete("/graph/aliases")
def remove_alias(mem: WriteAccess, key: CurrentKey, name: Name, alias: Name) -> Removed:
    """Part two names that were joined."""
    return Removed(removed=mem.graph.unmerge(name, alias, authority=key.authority))
