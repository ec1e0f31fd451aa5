import json

import pytest

from memory import MemoryManager
from memory.interfaces.cli.app import run


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    path = tmp_path_factory.mktemp("cli")
    with MemoryManager(path) as mem:
        mem.graph.relate("Ana", "works at", "Brightco", at="2024-01-01")
        mem.graph.relate("Brightco", "is based in", "Oslo", at="2024-02-01")
    return path


@pytest.fixture
def memory(folder, capsys):
    def call(*arguments, status=0):
        assert run(["--store", str(folder), *arguments]) == status
        return capsys.readouterr().out

    return call


@pytest.mark.parametrize(
    ("arguments", "shown"),
    [
        (["ask", "Where is Ana's employer based?"], "Brightco, in [1]"),
        (["synthesize", "--since", "2024-02-01"], "- Brightco is based in Oslo. (2024-02-01) [1]"),
        (["graph", "entities", "osl"], "Oslo"),
        (["graph", "neighbours", "Ana"], "Ana -[works at]-> Brightco"),
        (["graph", "facts", "--object", "Oslo"], "Brightco -[is based in]-> Oslo"),
        (["graph", "paths", "Ana", "Oslo"], "Brightco -[is based in]-> Oslo"),
        (["graph", "timeline", "Ana"], "Ana works at Brightco."),
        (["graph", "central", "--limit", "1"], "Brightco"),
        (["graph", "communities"], "Brightco, Ana, Oslo"),
        (["graph", "query", "RETURN $n + 1 AS total", "--params", '{"n": 41}'], "42"),
    ],
)
def test_each_reading_command_prints_a_table_or_json(memory, arguments, shown):
    assert shown in memory(*arguments)
    assert json.loads(memory(*arguments, "--json"))


def test_export_prints_graphml(memory):
    assert '<node id="oslo">' in memory("graph", "export")


def test_names_are_related_merged_and_parted(memory):
    def graph(*arguments):
        return memory("--namespace", "edits", "graph", *arguments)

    graph("relate", "Robert", "knows", "Bobby")
    graph("alias", "Robert", "Rob")
    graph("merge", "Robert", "Bobby")
    assert "Robert (also Rob, Bobby)" in graph("entities")
    graph("unmerge", "Robert", "Bobby")
    assert "Robert (also Rob)" in graph("entities")


def test_an_unknown_name_fails_and_a_write_query_is_bad_input(memory):
    assert memory("graph", "neighbours", "Zed", status=1) == ""
    assert memory("graph", "query", "MATCH (n) DETACH DELETE n", status=2) == ""


def test_a_schema_is_declared_used_and_removed(memory):
    def graph(*arguments):
        return memory("--namespace", "schema", "graph", *arguments)

    assert "props up (inverse)" in graph(
        "define", "needs", "--subject", "service", "--inverse", "props up", "--one"
    )
    graph("relate", "Redis", "props up", "login", "--properties", '{"port": 6379}')
    graph("relate", "cart", "needs", "login")
    graph("set-kind", "Redis", "datastore")
    assert "Redis" in graph("entities", "--kind", "datastore")
    chain = graph("reach", "needs", "--object", "Redis")
    assert 'login -[needs]-> Redis {"port": 6379}' in chain and "cart -[needs]-> login" in chain
    assert json.loads(graph("definitions", "--json"))[0]["one"] == "object"
    graph("undefine", "needs")
    assert "No relation is declared" in graph("definitions")
