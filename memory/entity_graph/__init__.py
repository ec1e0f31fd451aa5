"""`mem.graph`: the entities that memories mention, and the edges between them."""

from graph.definitions import Definition
from graph.store.raw import QueryResult
from memory.entity_graph.facade import EntityGraph
from memory.entity_graph.results import Community, Edge, Entity, EntityFact, EntityPath, Reached, Subgraph

__all__ = [
    "Community",
    "Definition",
    "Edge",
    "Entity",
    "EntityFact",
    "EntityGraph",
    "EntityPath",
    "QueryResult",
    "Reached",
    "Subgraph",
]
