"""Declared relations, kinds, properties, wordings that mean the same, and transitive queries."""

import json

import networkx
import pytest

from memory import InvalidInput, MemoryManager, NotFound, PermissionDenied


def triples(facts):
    return {(fact.subject, fact.relation, fact.object) for fact in facts}


def depths(reached):
    return {each.entity.name: each.depth for each in reached}


@pytest.fixture(scope="module")
def services(fresh):
    graph = fresh().graph
    graph.define("depends on", inverse="props up")
    for day, edge in enumerate(
        [
            ("cart", "DEPENDS_ON", "login"),
            ("login", "depends on", "Redis"),
            ("cart", "props up", "storefront"),
            ("kiosk", "relies on", "shopfront"),
            ("login", "depends on", "cart"),
            ("Ana", "owns", "cart"),
            ("login", "is owned by", "Bo"),
            ("Cy", "looks after", "kiosk"),
            ("storefront", "belongs to", "Di"),
            ("Ana", "dislikes", "kiosk"),
        ],
        start=1,
    ):
        graph.relate(*edge, at=f"2024-01-{day:02}")
    graph.alias("storefront", "shopfront")
    graph.relate("mailer", "depends on", "Redis", at="2023-01-01", valid_until="2024-01-02T12:00")
    graph.relate("digest", "depends on", "mailer", at="2023-01-01")
    return graph


@pytest.mark.parametrize("wording", ["owns", "own", "owned", "OWNS", "looks after", "is responsible for"])
def test_wordings_that_mean_the_same_are_asked_as_one(services, wording):
    found = {(fact.subject, fact.object) for fact in services.facts(relation=wording)}
    assert found == {("Ana", "cart"), ("Bo", "login"), ("Cy", "kiosk"), ("Di", "storefront")}


def test_a_fact_is_turned_to_run_as_it_was_asked(services):
    assert triples(services.facts("cart", "is owned by")) == {("cart", "is owned by", "Ana")}
    assert triples(services.facts(relation="owns", object="login")) == {("Bo", "owns", "login")}
    assert services.facts("cart", "owns") == []


def test_matching_by_meaning_can_be_turned_off(services):
    assert {fact.subject for fact in services.facts(relation="owns", by_meaning=False)} == {"Ana", "Bo"}


def test_a_chain_passes_through_cycles_aliases_and_other_wordings(services):
    reached = services.reach("depends on", object="Redis")
    assert depths(reached) == {"login": 1, "cart": 2, "storefront": 3, "kiosk": 4}
    assert [step.statement for step in reached[2].steps] == [
        "login depends on Redis.",
        "cart depends on login.",
        "cart props up storefront.",
    ]
    assert depths(services.reach("depends on", subject="cart")) == {"login": 1, "Redis": 2}
    assert depths(services.reach("props up", subject="Redis", max_depth=2)) == {"login": 1, "cart": 2}


def test_a_chain_follows_what_held_at_the_time(services):
    then = services.reach("depends on", object="Redis", as_of="2024-01-02T06:00")
    assert depths(then) == {"login": 1, "mailer": 1, "cart": 2, "digest": 2}


def test_a_chain_changes_direction_where_the_stored_wording_does(fresh):
    graph = fresh().graph
    for edge in (("Ana", "reports to", "Bo"), ("Cy", "manages", "Bo"), ("Cy", "reports to", "Di")):
        graph.relate(*edge)
    assert depths(graph.reach("reports to", subject="Ana")) == {"Bo": 1, "Cy": 2, "Di": 3}


@pytest.mark.parametrize(
    "ends", [{}, {"subject": "cart", "object": "Redis"}, {"subject": "cart", "max_depth": 0}]
)
def test_a_chain_needs_one_end_and_a_depth(services, ends):
    with pytest.raises(InvalidInput):
        services.reach("depends on", **ends)


def test_relations_that_are_declared_apart_stay_apart(fresh):
    graph = fresh().graph
    graph.define("owns")
    graph.define("maintains")
    graph.relate("Ana", "maintains", "cart")
    assert graph.facts(relation="owns") == []


@pytest.mark.parametrize(
    ("relation", "end"),
    [
        ("owns", "subject"),
        ("leads", "subject"),
        ("is owned by", "object"),
        ("lives in", "object"),
        ("uses", "object"),
    ],
)
def test_the_single_end_follows_from_the_meaning(fresh, relation, end):
    assert fresh().graph.define(relation, one=True).one == end


def test_definitions_are_listed_replaced_and_removed(fresh):
    graph = fresh().graph
    graph.define("OWNS", subject="Team")
    graph.define("own", subject="person", one="object")
    assert [(each.relation, each.subject, each.one) for each in graph.definitions()] == [
        ("own", "person", "object")
    ]
    with pytest.raises(InvalidInput, match="already a wording"):
        graph.define("has", same_as="owns")
    assert graph.undefine("owns", purge=True).relation == "own"
    assert graph.definitions() == []
    with pytest.raises(NotFound):
        graph.undefine("owns")


@pytest.mark.parametrize(
    "arguments",
    [
        {"relation": "?"},
        {"relation": "alias"},
        {"one": "yes"},
        {"same_as": [1]},
        {"description": "AKIA" + "Q7" * 8},
    ],
)
def test_a_bad_definition_is_refused(fresh, arguments):
    graph = fresh().graph
    with pytest.raises(InvalidInput):
        graph.define(**{"relation": "owns"} | arguments)
    assert graph.definitions() == []


def test_a_lower_authority_cannot_change_a_definition_or_a_kind(fresh):
    graph = fresh().graph
    graph.define("owns")
    graph.set_kind("cart", "service")
    for change in (
        lambda: graph.define("owns", one=True, authority="agent"),
        lambda: graph.undefine("owns", authority="tool"),
        lambda: graph.set_kind("cart", "toy", authority="agent"),
    ):
        with pytest.raises(PermissionDenied):
            change()


def test_a_kind_that_is_set_outranks_a_declared_end_until_it_is_forgotten(fresh):
    mem = fresh()
    mem.graph.define("depends on", subject="service", object="service")
    mem.graph.set_kind("Redis", "cache")
    last = mem.graph.set_kind("redis", "Datastore")
    mem.graph.relate("cart", "depends on", "Redis")
    assert [each.key for each in mem.graph.entities(kind="datastore")] == ["redis"]
    assert [each.key for each in mem.graph.entities(kind="service")] == ["cart"]
    mem.forget(last.id)
    assert mem.graph.entity("Redis").kind == "service"


def test_properties_are_on_the_edge_and_new_ones_replace_them(fresh):
    graph = fresh().graph
    first = graph.relate("cart", "calls", "login", properties={"port": 80}, at="2024-01-01")
    assert graph.relate("cart", "calls", "login", at="2024-01-02").outcome == "duplicate"
    assert graph.relate("cart", "calls", "login", properties={"port": 443}).superseded == [first.id]
    assert [fact.properties for fact in graph.facts("cart")] == [{"port": 443}]
    assert [fact.properties for fact in graph.facts("cart", as_of="2024-01-03")] == [{"port": 80}]
    assert graph.neighbours("cart").edges[0].properties == {"port": 443}
    ((_, _, edge),) = networkx.parse_graphml(graph.to_graphml()).edges(data=True)
    assert json.loads(edge["properties"]) == {"port": 443}
    with pytest.raises(InvalidInput, match="properties"):
        graph.relate("cart", "calls", "login", properties={"port": object()})


def test_the_schema_survives_reindexing_export_and_backup(mem, tmp_path):
    mem.graph.define("owns", subject="person", object="service", one=True)
    mem.graph.set_kind("Redis", "datastore")
    mem.graph.relate("cart", "is owned by", "Ana", properties={"since": 2021})
    mem.reindex()
    (tmp_path / "all.jsonl").write_text("".join(mem.export()))
    other = mem.scope("other")
    other.remember("The office has a red door.")
    other.import_files(tmp_path / "all.jsonl")
    with MemoryManager(tmp_path / "restored") as restored:
        restored.restore(mem.backup(tmp_path / "backups").path)
        for graph in (mem.graph, other.graph, restored.graph):
            assert graph.definitions() == mem.graph.definitions() != []
            assert graph.entity("Redis").kind == "datastore"
            cypher = "MATCH (s)-[f:FACT {relation: 'owns'}]->(o) RETURN s.kind, o.kind, f.properties"
            assert graph.query(cypher).rows == [["person", "service", '{"since": 2021}']]
