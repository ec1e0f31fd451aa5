import json

import networkx
import pytest

from memory import InvalidInput, MemoryManager, NotFound
from memory.entity_graph import reader


def keys(entities):
    return [entity.key for entity in entities]


def triples(facts):
    return {(fact.subject, fact.relation, fact.object) for fact in facts}


@pytest.fixture(scope="module")
def graph(tmp_path_factory):
    with MemoryManager(tmp_path_factory.mktemp("graph")) as mem:
        mem.graph.relate("Ana", "works at", "Vexa", at="2020-01-01", valid_until="2022-01-01")
        mem.graph.relate("Ana", "WORKS_AT", "Brightco", at="2022-01-01")
        mem.graph.relate("Brightco", "is based in", "Oslo", at="2019-01-01")
        mem.graph.relate("Omar", "founded", "Brightco", at="2019-01-01")
        mem.remember("Also there: Noor, Priya.", memory_type="episode", at="2023-01-01")
        yield mem.graph


def test_entities_are_found_by_part_of_a_name_most_mentioned_first(graph):
    assert graph.entities()[0].name == "Brightco"
    assert keys(graph.entities("BRIGHT")) == ["brightco"]
    assert graph.entities("%") == []


def test_an_unknown_name_is_not_found(graph):
    with pytest.raises(NotFound, match="Zed"):
        graph.neighbours("Zed")


@pytest.mark.parametrize(
    "arguments", [{"depth": 0}, {"depth": 99}, {"limit": -1}, {"as_of": "soon"}, {"name": 3}]
)
def test_bad_arguments_are_refused(graph, arguments):
    with pytest.raises(InvalidInput):
        graph.neighbours(**{"name": "Ana"} | arguments)


def test_facts_are_selected_by_any_part(graph):
    works = {("Ana", "works at", "Brightco")}
    assert triples(graph.facts("ana")) == triples(graph.facts(relation="working")) == works
    assert triples(graph.facts(object="Brightco")) == {*works, ("Omar", "founded", "Brightco")}
    assert graph.facts("Omar", object="Oslo") == []


def test_facts_hold_from_their_start_up_to_their_end(graph):
    assert [fact.object for fact in graph.facts("Ana", as_of="2021-12-31")] == ["Vexa"]
    assert [fact.object for fact in graph.facts("Ana", as_of="2022-01-01")] == ["Brightco"]
    assert [fact.object for fact in graph.facts("Ana", include_history=True)] == ["Brightco", "Vexa"]


def test_neighbours_reach_to_the_depth_at_the_moment(graph):
    assert keys(graph.neighbours("Ana").nodes) == ["ana", "brightco"]
    assert set(keys(graph.neighbours("Ana", 2).nodes)) == {"ana", "brightco", "oslo", "omar"}
    assert keys(graph.neighbours("Ana", 2, as_of="2021-01-01").nodes) == ["ana", "vexa"]


def test_entities_mentioned_together_share_an_edge(graph):
    (edge,) = graph.neighbours("Noor").edges
    assert (edge.source, edge.target, edge.kind) == ("noor", "priya", "co-mention")
    assert edge.memory_ids == [graph.timeline("Noor")[0].id]


def test_a_path_gives_the_memory_behind_each_edge(graph):
    (path,) = graph.paths("Ana", "Oslo")
    assert keys(path.nodes) == ["ana", "brightco", "oslo"]
    behind = [graph.facts("Ana")[0].memory_id, graph.facts("Brightco")[0].memory_id]
    assert [edge.memory_ids[0] for edge in path.edges] == behind


def test_there_is_no_path_beyond_the_length_the_moment_or_the_component(graph):
    assert graph.paths("Ana", "Oslo", max_length=1) == []
    assert graph.paths("Ana", "Oslo", as_of="2021-01-01") == []
    assert graph.paths("Ana", "Noor") == []


def test_a_timeline_runs_oldest_first_with_history(graph):
    assert [each.text for each in graph.timeline("Ana")] == ["Ana works at Vexa.", "Ana works at Brightco."]


def test_the_best_connected_entity_is_central_and_the_result_is_json(graph):
    central = json.loads(graph.central(3).model_dump_json())
    assert central["nodes"][0]["key"] == "brightco" and central["truncated"]


def test_communities_part_unconnected_entities(graph):
    groups = [set(keys(community.entities)) for community in graph.communities()]
    assert groups == [{"ana", "brightco", "oslo", "omar"}, {"noor", "priya"}]


def test_graphml_reads_back_as_the_networkx_graph(graph):
    network, read = graph.to_networkx(), networkx.parse_graphml(graph.to_graphml())
    assert set(read.nodes) == set(network.nodes) and set(read.edges()) == set(network.edges())
    assert read.edges["ana", "brightco"]["relation"] == "works at"


def test_markup_and_control_characters_in_a_name_leave_graphml_well_formed(mem):
    mem.graph.relate('<b a="1">&\x07', "links to", "Đà Lạt")
    names = {name for _, name in networkx.parse_graphml(mem.graph.to_graphml()).nodes(data="name")}
    assert names == {'<b a="1">&', "Đà Lạt"}


def test_an_empty_namespace_has_an_empty_graph(mem):
    assert (
        mem.graph.entities()
        == mem.graph.facts()
        == mem.graph.communities()
        == mem.graph.central().nodes
        == []
    )


def test_a_hub_is_bounded_and_says_so(mem, monkeypatch):
    monkeypatch.setattr(reader, "HUB_MEMORIES", 5)
    mem.remember_many({"text": f"Ana, Locker {n}.", "memory_type": "episode"} for n in range(12))
    around = mem.graph.neighbours("Ana")
    assert around.truncated and len(around.nodes) == 6
    assert len(mem.graph.neighbours("Ana", limit=3).nodes) == 3


def test_a_merge_joins_two_entities_until_it_is_undone(mem):
    mem.graph.relate("Robert", "owns", "Kestrel")
    mem.graph.relate("Bobby", "knows", "Noor")
    first = mem.graph.merge("Robert", "Bobby")
    assert (mem.graph.entity("Bobby").name, mem.graph.entity("Robert").aliases) == ("Robert", ["Bobby"])
    assert triples(mem.graph.facts("Bobby")) == {("Robert", "owns", "Kestrel"), ("Robert", "knows", "Noor")}
    assert mem.graph.merge("Robert", "Bobby").id == first.id

    assert mem.graph.unmerge("Bobby", "Robert") == 1
    assert triples(mem.graph.facts("Bobby")) == {("Bobby", "knows", "Noor")}
    with pytest.raises(NotFound):
        mem.graph.unmerge("Bobby", "Robert")


def test_a_claim_under_two_names_of_an_entity_ties_a_neighbour_once(mem):
    mem.graph.alias("Bo", "Robert")
    mem.remember("Bo owns Quill. Robert owns Quill.", memory_type="episode")
    mem.graph.relate("Bo", "owns", "Vega")
    assert len(mem.graph.facts("Bo", object="Quill")) == 1
    assert keys(mem.graph.neighbours("Bo").nodes) == ["bo", "vega", "quill"]


def test_a_fact_that_had_ended_when_it_was_told_held_before_its_end(mem):
    mem.graph.relate("Ana", "lived in", "Oslo", valid_until="2020-01-01")
    assert triples(mem.graph.facts(as_of="2019-01-01")) == {("Ana", "lived in", "Oslo")}
    assert mem.graph.facts(as_of="2021-01-01") == []


def test_an_alias_may_be_new_but_a_merge_needs_known_entities(mem):
    with pytest.raises(NotFound):
        mem.graph.merge("PostgreSQL", "pg")
    mem.graph.alias("PostgreSQL", "pg")
    mem.graph.alias("pg", "postgres")
    assert mem.graph.entity("postgres").name == "PostgreSQL"


def test_unmerge_never_forgets_what_someone_said(mem):
    said = mem.remember("Robert Hale, also known as Bobby Hale, owns a boat.", memory_type="episode")
    with pytest.raises(InvalidInput, match=said.id):
        mem.graph.unmerge("Robert Hale", "Bobby Hale")


def test_a_stated_relation_survives_reindexing_and_goes_with_its_memory(mem):
    receipt = mem.graph.relate("svc-a", "depends_on", "svc-b")
    mem.reindex()
    assert triples(mem.graph.facts()) == {("svc-a", "depends on", "svc-b")}
    mem.forget(receipt.id)
    assert mem.graph.entities() == []


@pytest.mark.parametrize(
    "parts",
    [("Ana", "knows", "ANA"), ("Ana", "--", "Bo"), ("?", "knows", "Bo"), ("CI", "uses", "ghp_" + "a1B2" * 9)],
)
def test_a_relation_that_is_empty_circular_or_secret_is_refused(mem, parts):
    with pytest.raises(InvalidInput):
        mem.graph.relate(*parts)
    assert mem.list() == []
