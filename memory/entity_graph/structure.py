"""The shape of the whole graph, by way of NetworkX: central entities, communities and export."""

from __future__ import annotations

import json
import re
from collections.abc import Collection
from typing import Any

from memory.entity_graph.reader import GraphReader
from memory.entity_graph.results import Community, Subgraph
from memory.entity_graph.walks import subgraph

CORE_ENTITIES = 2000
"""Centrality and communities are worked out among this many entities, the most mentioned."""

_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def central(reader: GraphReader, limit: int) -> Subgraph:
    """The entities of highest PageRank, in that order."""
    import networkx

    keys = reader.most_mentioned(max(CORE_ENTITIES, limit + 1))
    ranks = networkx.pagerank(_weighted(reader, keys))
    return subgraph(reader, sorted(keys, key=lambda key: -ranks[key])[:limit], truncated=len(keys) > limit)


def communities(reader: GraphReader, limit: int) -> list[Community]:
    """Louvain communities of two entities or more, largest first."""
    import networkx

    keys = reader.most_mentioned(CORE_ENTITIES)
    network = networkx.convert_node_labels_to_integers(
        _weighted(reader, keys)
    )  # sets of text vary by process
    groups = [sorted(group) for group in networkx.community.louvain_communities(network, seed=0)]
    groups.sort(key=lambda group: (-len(group), group))
    entities = reader.entities(keys)
    return [Community(entities=[entities[n] for n in group]) for group in groups[:limit] if len(group) > 1]


def to_networkx(reader: GraphReader) -> Any:
    """Every entity and edge, with the fields of `Entity` and `Edge` as attributes."""
    import networkx

    network = networkx.MultiDiGraph()
    keys = reader.everything()
    for entity in reader.entities(keys):
        network.add_node(entity.key, **entity.model_dump(exclude={"key"}))
    for edge in map(reader.edge, reader.ties(keys)):
        network.add_edge(edge.source, edge.target, **edge.model_dump(exclude={"source", "target"}))
    return network


def to_graphml(network: Any) -> str:
    """GraphML has only plain values: a list becomes lines, properties become JSON, and a null is left out."""
    import networkx

    def flat(attributes: dict[str, Any]) -> dict[str, Any]:
        values = {name: "\n".join(v) if isinstance(v, list) else v for name, v in attributes.items()}
        if "properties" in values:
            values["properties"] = json.dumps(values["properties"]) if values["properties"] else None
        return {name: value for name, value in values.items() if value not in (None, "")}

    plain = networkx.MultiDiGraph()
    plain.add_nodes_from((key, flat(attributes)) for key, attributes in network.nodes(data=True))
    for number, (source, target, attributes) in enumerate(network.edges(data=True)):
        plain.add_edge(source, target, key=f"e{number}", **flat(attributes))
    return _NOT_XML.sub("", "\n".join(networkx.generate_graphml(plain))) + "\n"


def _weighted(reader: GraphReader, keys: Collection[str]) -> Any:
    import networkx

    network = networkx.Graph()
    network.add_nodes_from(keys)
    network.add_weighted_edges_from((*pair, len(rows)) for pair, rows in reader.pairs(keys).items())
    return network
