"""Each process applies a purge to its live index, and reads records from the journal until it has a graph."""

import random
from contextlib import ExitStack

import pytest

from benchmarks.kills import ANALYSIS
from graph import replica
from graph.journal.log import Journal
from graph.search.index import Index
from memory import Memory, MemoryManager, NotFound
from memory.health import examine

TEXTS = "MATCH (m:Memory) RETURN m.id, m.text"


@pytest.fixture(params=["sqlite", "postgres"])
def open_manager(request, store, monkeypatch):
    monkeypatch.setattr(replica, "FILE_FROM_BYTES", 1)
    url = request.getfixturevalue("postgres_url") if request.param == "postgres" else None
    with ExitStack() as stack:
        yield lambda: stack.enter_context(MemoryManager(store, postgres_url=url))


def put(mem, text, analysis=ANALYSIS, **fields):
    memory = Memory(text=text, memory_type="episode", **fields)
    return mem.long_term.namespace.write(lambda draft: draft.put(memory, analysis))


def contents(mem):
    return {memory.id: (memory.text, memory.tags) for memory in mem.list(limit=1000)}


def test_two_managers_agree_through_random_purges_and_leave_no_word(open_manager, store, files_holding):
    rng, managers = random.Random(0), [open_manager(), open_manager()]
    held, forgotten = {}, []
    for number in range(70):
        mem = managers[which := rng.randrange(2)]
        step = rng.choices(
            ["put", "tag", "forget", "purge", "read", "cypher", "reopen"], [8, 3, 2, 4, 2, 1, 1]
        )[0]
        if step == "put" or not held:
            memory = put(mem, f"zq{number:04}word is here")
            held[memory.id] = memory.text, []
        elif step == "tag":
            id = rng.choice(list(held))
            held[id] = held[id][0], put(mem, held[id][0], None, id=id, tags=[str(number)]).tags
        elif step in ("forget", "purge"):
            forgotten.append(held.pop(id := rng.choice(list(held)))[0].split()[0])
            assert mem.forget(id, purge=step == "purge") == 1
            while step == "purge" and forgotten:
                assert files_holding(store, forgotten.pop()) == []
        elif step == "read":
            assert contents(mem) == held
        elif step == "cypher":
            assert dict(mem.graph.query(TEXTS).rows) == {id: text for id, (text, _) in held.items()}
        else:
            mem.close()
            managers[which] = open_manager()
    assert [contents(mem) for mem in managers] == [held, held]


def test_no_process_builds_its_index_again_or_a_graph_that_nobody_asks_for(open_manager, store, monkeypatch):
    one, two = open_manager(), open_manager()
    kept, *doomed = (put(one, f"Note number {number}.").id for number in range(4))
    assert len(contents(two)) == 4
    indexed, index = [], Index.put
    monkeypatch.setattr(Index, "put", lambda *arguments: indexed.append(arguments) or index(*arguments))
    for id in doomed:  # each also blanks the deletion before it
        one.forget(id, purge=True)
    assert list(contents(two)) == list(contents(one)) == [kept]
    one.close()
    assert (list(contents(open_manager())), indexed, list(store.glob("graphs/*/*/*/graph"))) == (
        [kept],
        [],
        [],
    )


def test_a_memory_forgotten_before_a_reopening_goes_with_the_next_purge(open_manager, store):
    first = open_manager()
    forgotten, purged = put(first, "Quillfeather is it."), put(first, "Something else it is.")
    first.forget(forgotten.id)
    first.close()
    second = open_manager()
    second.forget(purged.id, purge=True)
    assert second.long_term.namespace.storage.journal.latest("default", forgotten.id).payload is None


@pytest.fixture
def overtaken(store):
    """A manager that reads from the journal, a memory that it has not read, and another's purge of that."""
    with MemoryManager(store) as mem, MemoryManager(store) as other:
        first, kept, doomed = (put(mem, f"Note number {number}.") for number in range(3))
        mem.forget(first.id, purge=True)
        yield mem.long_term.namespace, kept, doomed, lambda: other.forget(doomed.id, purge=True)


def test_a_read_that_a_purge_overtakes_leaves_the_memory_out(overtaken):
    namespace, kept, doomed, purge = overtaken
    with namespace.read() as view:
        purge()
        assert view.graph.rows(TEXTS) == [[kept.id, kept.text]]
        assert view.many([doomed.id, kept.id]) == [kept]
        with pytest.raises(NotFound):
            view.analysis(doomed.id)


def test_a_write_that_a_purge_overtakes_is_decided_again(overtaken):
    namespace, _, doomed, purge = overtaken

    def decide(draft):
        if doomed.id in draft.index:
            purge()
            return draft.put(doomed.replace(tags=["late"]))
        return None

    assert namespace.write(decide) is None


def test_a_graph_that_is_built_during_a_draft_holds_its_changes(overtaken):
    namespace, kept, doomed, _ = overtaken

    def decide(draft):
        draft.delete([doomed.id])
        draft.put(kept.replace(text="Other words, these."), ANALYSIS)
        return draft.graph.rows(TEXTS)

    assert namespace.write(decide) == [[kept.id, "Other words, these."]]


def rewrite(mem, memory):
    """As a purge does to a memory that stays, such as a rule whose earlier wording goes."""
    mem.long_term.namespace.write(lambda draft: draft.rewrite(memory, ANALYSIS))


@pytest.mark.parametrize("is_replayed", [False, True], ids=["read", "replay"])
def test_a_check_that_a_purge_overtakes_still_finds_a_rule_that_stays(store, monkeypatch, is_replayed):
    with MemoryManager(store) as mem, MemoryManager(store) as other:
        rule = other.get(other.remember("Never launch.", policy={"breach": 'tool == "launch"'}).id)
        mem.forget(put(mem, "Note number 1.").id, purge=True)
        if is_replayed:
            rule = other.get(other.remember("Never land.", policy={"breach": 'tool == "land"'}).id)
        step = "between" if is_replayed else "last_puts"
        read = getattr(Journal, step)

        def overtaken(*arguments):
            monkeypatch.setattr(Journal, step, read)
            rewrite(other, rule)
            return read(*arguments)

        monkeypatch.setattr(Journal, step, overtaken)
        verdict = mem.check_coherence({"tool": "land" if is_replayed else "launch", "args": {}})
        assert (verdict.decision, getattr(Journal, step)) == ("block", read)


def test_a_read_that_a_purge_overtakes_keeps_the_claims_of_what_stays(overtaken, store):
    namespace, kept, *_ = overtaken
    with MemoryManager(store) as other, namespace.read() as view:
        rewrite(other, kept)
        assert view.analysis(kept.id).passages == ANALYSIS.passages


@pytest.mark.parametrize("erases", [False, True], ids=["purge", "erase"])
def test_a_graph_whose_building_a_purge_overtakes_holds_what_stays(store, monkeypatch, erases):
    with MemoryManager(store) as mem, MemoryManager(store) as other:
        kept = put(other, "Note number 1.")
        mem.forget(put(mem, "Note number 2.").id, purge=True)
        other.list()
        between = Journal.between

        def overtaken(*arguments):
            monkeypatch.setattr(Journal, "between", between)
            other.erase() if erases else rewrite(other, kept)
            return between(*arguments)

        monkeypatch.setattr(Journal, "between", overtaken)
        assert mem.graph.query(TEXTS).rows == ([] if erases else [[kept.id, kept.text]])


@pytest.mark.parametrize("is_left", [False, True], ids=["no copy", "another's copy"])
def test_cypher_gets_a_file_of_its_own_once_the_namespace_has_grown(store, monkeypatch, caplog, is_left):
    with MemoryManager(store) as mem:
        mem.forget(put(mem, "Note number 1.").id, purge=True)
        with MemoryManager(store) as other, monkeypatch.context() as patch:
            patch.setattr(replica, "FILE_FROM_BYTES", 1 if is_left else 1 << 20)
            kept = put(other, "Note number 2.")
            other.close()
        monkeypatch.setattr(replica, "FILE_FROM_BYTES", 1)
        assert mem.graph.query(TEXTS).rows == [[kept.id, kept.text]]
        assert ([path.name for path in store.glob("graphs/*/*/*/*")], caplog.messages) == (["graph"], [])


def test_doctor_says_when_the_graph_is_yet_to_be_built(mem):
    def graph():
        return next(each.detail for each in examine(mem) if each.part == "graph")

    mem.forget(put(mem, "Note number 1.").id, purge=True)
    assert "next Cypher query builds" in graph()
    mem.graph.query(TEXTS)
    assert "Cypher" not in graph()
