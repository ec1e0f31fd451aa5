"""Bounded walks outward from an entity: its neighbourhood, and the paths to another."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice, pairwise

from memory.entity_graph.reader import GraphReader
from memory.entity_graph.results import Entity, EntityPath, Subgraph

EDGES_A_NODE = 8
ROUTES_COMPARED = 100
FRONTIER = 500
"""The most entities that a path search goes on from at each step, the most closely tied first."""


def subgraph(reader: GraphReader, keys: Sequence[str], *, truncated: bool) -> Subgraph:
    """These entities and the strongest edges among them. No node loses its last edge."""
    ties, kept, joined = reader.ties(keys), [], set[str]()
    for rank, tie in enumerate(ties):
        if rank < EDGES_A_NODE * len(keys) or not {tie.source, tie.target} <= joined:
            kept.append(reader.edge(tie))
            joined |= {tie.source, tie.target}
    return Subgraph(nodes=reader.entities(keys), edges=kept, truncated=truncated or len(kept) < len(ties))


def neighbourhood(reader: GraphReader, start: str, depth: int, limit: int) -> Subgraph:
    """The entity first, then the nearest and most closely tied."""
    keys, frontier = [start], [start]
    for _ in range(depth):
        ties: Counter[str] = Counter()
        for neighbours in reader.adjacent(frontier).values():
            ties.update(neighbours)
        known = set(keys)
        frontier = [key for key, _ in ties.most_common() if key not in known]
        keys += frontier
        if not frontier or len(keys) > limit:
            break
    return subgraph(reader, keys[:limit], truncated=len(keys) > limit or reader.met_hub)


class _Wave:
    """A breadth-first search from one end."""

    def __init__(self, start: str) -> None:
        self.parents: dict[str, list[str]] = {start: []}
        self.frontier = [start]

    def advance(self, reader: GraphReader) -> None:
        reached: dict[str, list[str]] = {}
        ties: Counter[str] = Counter()
        for key, neighbours in reader.adjacent(self.frontier[:FRONTIER]).items():
            for other, tie in neighbours.items():
                if other not in self.parents:
                    reached.setdefault(other, []).append(key)
                    ties[other] += tie
        self.parents |= reached
        self.frontier = [key for key, _ in ties.most_common()]

    def routes(self, key: str) -> Iterator[list[str]]:
        """Each shortest way from the start to an entity."""
        if not self.parents[key]:
            yield [key]
        for parent in self.parents[key]:
            yield from ([*route, key] for route in self.routes(parent))


def shortest_paths(
    reader: GraphReader, start: str, end: str, max_length: int, limit: int
) -> list[EntityPath]:
    """Search from both ends until they meet, so that neither has to cross the whole graph."""
    out, back = _Wave(start), _Wave(end)
    meetings = [start] if start == end else []
    for _ in range(max_length):
        waves = [wave for wave in (out, back) if wave.frontier]
        if meetings or not waves:
            break
        wave = min(waves, key=lambda each: len(each.frontier))
        wave.advance(reader)
        meetings = [key for key in wave.frontier if key in out.parents and key in back.parents]
    routes = (
        first + second[-2::-1] for key in meetings for first in out.routes(key) for second in back.routes(key)
    )
    found = list(islice(routes, max(limit, ROUTES_COMPARED)))
    entities = {each.key: each for each in reader.entities({key for route in found for key in route})}
    paths = sorted(([entities[key] for key in route] for route in found), key=_vagueness)
    return [_path(reader, nodes) for nodes in paths[:limit]]


def _vagueness(nodes: list[Entity]) -> tuple[int, int]:
    """A path through a common noun or a hub says less than one through a rare name."""
    return sum(node.kind == "concept" for node in nodes), sum(node.mentions for node in nodes)


def _path(reader: GraphReader, nodes: list[Entity]) -> EntityPath:
    route = [node.key for node in nodes]
    strongest = {frozenset((tie.source, tie.target)): tie for tie in reversed(reader.ties(route))}
    return EntityPath(nodes=nodes, edges=[reader.edge(strongest[frozenset(two)]) for two in pairwise(route)])
