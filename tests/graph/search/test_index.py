import pickle
import random
import subprocess
import sys
from datetime import UTC, datetime, timedelta

import numpy as np
import pytest

from graph.analysis import ALIAS, Analysis, Claim, Mention, Span
from graph.errors import EmbedderMismatch, NotFound, StoreError
from graph.records import Memory, MemoryType
from graph.search import snapshot
from graph.search.index import Index
from graph.search.labels import text_label
from graph.search.query import Filters, Query
from graph.search.vectors import VectorIndex

NOW = datetime(2025, 6, 1, tzinfo=UTC)
DAY = timedelta(days=1)
WORDS = ["kiln", "glaze", "glazier", "ferry", "harbour", "ana", "ben", "the", "why?", "备份"]
FILTERS = [
    Filters(NOW),
    Filters(NOW, include_history=True),
    Filters(NOW, as_of=NOW - 2 * DAY),
    Filters(NOW, tags=["a", "b"]),
    Filters(NOW, where={"n": 1.0}),
    Filters(NOW, session="x", speaker="Ana"),
    Filters(NOW, session="unknown"),
    Filters(NOW, memory_types=[MemoryType.FACT], since=NOW - 3 * DAY, until=NOW - DAY),
]


def unit(values):
    return (values / np.linalg.norm(values, axis=-1, keepdims=True)).astype(np.float32)


def random_fields(rng):
    return {
        "memory_type": rng.choice([MemoryType.FACT, MemoryType.EPISODE, MemoryType.EPISODE]),
        "at": NOW - rng.randrange(5) * DAY,
        "session": rng.choice([None, "x", "y"]),
        "speaker": rng.choice([None, "Ana", "Ben"]),
        "tags": rng.sample("abc", rng.randrange(3)),
        "metadata": {"n": rng.randrange(3)},
        "archived": rng.random() < 0.1,
        "superseded_at": rng.choice([None, None, None, NOW - DAY]),
        "expires_at": rng.choice([None, None, NOW, NOW + DAY]),
    }


def random_entry(rng, id, order):
    words = rng.choices(WORDS, k=6)
    text, cut = " ".join(words), len(" ".join(words[:3]))
    passages = rng.choice([(Span(0, len(text)),), (Span(0, cut), Span(cut + 1, len(text)))])
    vectors = unit(np.random.default_rng(order).normal(size=(len(passages), 16)))
    analysis = Analysis(passages, vectors, (Mention(words[0], words[0], "name"),))
    return Memory(id=id, text=text, order=order, **random_fields(rng)), analysis


@pytest.fixture(scope="module", params=range(3))
def churned(request):
    """An index after enough writes to compact it, and what it should hold."""
    rng, index, held = random.Random(request.param), Index(), {}
    for order in range(1, 1200):
        id, roll = f"m{rng.randrange(60)}", rng.random()
        if roll < 0.2:
            index.remove(id)
            held.pop(id, None)
            if roll < 0.05:
                index.wipe()
        elif roll < 0.5 and id in held:
            held[id] = (held[id][0].replace(**random_fields(rng)), held[id][1])
            index.put(held[id][0], None)
        else:
            held[id] = random_entry(rng, id, order)
            index.put(*held[id])
    return index, held


def passes(memory, f):
    in_force = memory.held_at(f.as_of) if f.as_of else f.include_history or memory.is_current(f.now)
    return (
        in_force
        and memory.memory_type in (f.memory_types or MemoryType)
        and set(f.tags or ()) <= set(memory.tags)
        and (f.where or {}).items() <= memory.metadata.items()
        and f.session in (None, memory.session)
        and f.speaker in (None, memory.speaker)
        and (f.since or memory.at) <= memory.at <= (f.until or memory.at)
    )


def answers(index):
    vector = unit(np.ones(16))
    searches = [index.search(Query("Ana glaze ferry", vector, 100, filters)) for filters in FILTERS]
    return (
        [
            [(match.id, match.passage, pytest.approx(match.score, abs=1e-4)) for match in ms]
            for ms in searches
        ],
        [(index.mentioning(word), index.mention_count(word)) for word in WORDS],
        {name: index.session(name) for name in index.sessions()},
        [id for id, _ in index.nearest(vector, 5) + index.matching("kiln 备份", 100)],
        index.of_type([MemoryType.FACT]),
        index.next_expiry(NOW),
    )


@pytest.mark.parametrize("filters", FILTERS)
def test_filters_agree_with_the_records(churned, filters):
    index, held = churned
    memories = sorted((memory for memory, _ in held.values()), key=lambda m: (m.at, m.order), reverse=True)
    expected = [memory.id for memory in memories if passes(memory, filters)]
    assert index.select(filters) == expected
    assert {match.id for match in index.search(Query("kiln", unit(np.ones(16)), 99, filters))} == set(
        expected
    )


def test_any_history_of_writes_equals_a_fresh_build(churned):
    index, held = churned
    fresh = Index()
    for entry in held.values():
        fresh.put(*entry)
    assert len(index) == len(held)
    assert answers(index) == answers(fresh)


def test_a_loaded_snapshot_answers_alike_and_takes_writes(churned, tmp_path):
    index, _ = churned
    index.save(tmp_path)
    loaded = Index.load(tmp_path)
    assert answers(loaded) == answers(index)
    memory, analysis = random_entry(random.Random(0), "new", 9999)
    loaded.put(memory, analysis)
    assert "new" in loaded.same_text(memory.text.upper() + " !")


def test_a_snapshot_keeps_nothing_of_a_removed_memory(shelf, tmp_path):
    shelf.add("Plain words.")
    shelf.index.remove(shelf.add("zanzibar", speaker="zanzibar", session="zanzibar", mentions=["zanzibar"]))
    shelf.index.save(tmp_path)
    assert [b"zanzibar" in path.read_bytes() for path in tmp_path.iterdir()] == [False]


@pytest.mark.parametrize("is_loaded", [False, True])
def test_a_wipe_leaves_nothing_of_a_removed_memory_in_the_live_index(shelf, tmp_path, is_loaded):
    kept = shelf.add("Plain words about Ana.", speaker="Ana", session="chat", mentions=["ana"])
    names = {"speaker": "zanzibar", "session": "zanzibar", "mentions": ["ana", "zanzibar team"]}
    gone = shelf.add("Plain zanzibar words.", claims=(Claim("ana", ALIAS, "zanzibar team"),), **names)
    traces = [b"zanz", shelf.index.vector(gone).tobytes(), text_label("Plain zanzibar words.").encode()]
    if is_loaded:
        shelf.index.save(tmp_path)
        shelf.index = Index.load(tmp_path)
    shelf.index.remove(gone)
    assert all(trace in pickle.dumps(shelf.index) for trace in traces)
    shelf.index.wipe()
    assert not any(trace in pickle.dumps(shelf.index) for trace in traces)
    again = shelf.add("Zanzibar again.", **names)
    assert shelf.find("plain words", speaker="Ana") == [kept]
    assert shelf.find("zanzibar", speaker="zanzibar", session="zanzibar") == [again]


def test_referrers_follow_the_links_of_the_present_records(shelf):
    turn, other = shelf.talk("s", "Ana: I sail.", "Ana: I row.")
    fact = shelf.add("Ana sails.", derived_from=[turn, "missing"])
    assert (shelf.index.referrers([turn]), shelf.index.referrers([other, "missing"])) == ([fact], [])
    shelf.change(fact, derived_from=[other])
    assert (shelf.index.referrers([turn]), shelf.index.referrers([other])) == ([], [fact])
    shelf.index.remove(fact)
    assert shelf.index.referrers([other]) == []


def test_a_missing_damaged_or_foreign_snapshot_is_refused(tmp_path, monkeypatch):
    with pytest.raises(StoreError, match="missing"):
        Index.load(tmp_path)
    Index().save(tmp_path)
    assert len(Index.load(tmp_path)) == 0
    monkeypatch.setattr(snapshot, "FORMAT", snapshot.FORMAT + 1)
    with pytest.raises(StoreError, match="another release"):
        Index.load(tmp_path)
    file = tmp_path / snapshot.FILE_NAME
    monkeypatch.undo()
    file.write_bytes(file.read_bytes()[:-4])
    with pytest.raises(StoreError, match="damaged"):
        Index.load(tmp_path)


def test_a_session_is_in_the_order_said_whatever_the_order_of_arrival(shelf):
    late = shelf.talk("s", "Ana: Third.", "Ben: Fourth.")
    early = shelf.talk("s", "Ana: First.", "Ben: Second.", at=NOW - DAY)
    assert shelf.index.session("s") == early + late
    assert shelf.index.session("s", last=2) == late


def test_an_alias_lasts_as_long_as_the_memory_that_states_it(shelf):
    van = shelf.add("Robert drives a van.", mentions=["robert"])
    link = shelf.add(
        "Robert goes by Bob.", mentions=["robert", "bob"], claims=(Claim("robert", ALIAS, "bob"),)
    )
    assert shelf.index.mentioning("bob") == [link, van]
    assert shelf.index.entities_in("Is Bob's van red?") == ["bob"]
    assert shelf.index.entities_of(link) == ["robert", "bob"]
    shelf.index.remove(link)
    assert shelf.index.mentioning("bob") == shelf.index.entities_in("Bob") == []


def test_a_type_version_moves_only_with_its_types(shelf):
    rules = [MemoryType.CONSTRAINT]
    id = shelf.add("Never push to main.", memory_type="constraint")
    version = shelf.index.type_version(rules)
    shelf.add("It rained.")
    assert shelf.index.type_version(rules) == version
    shelf.change(id, memory_type=MemoryType.FACT)
    assert shelf.index.type_version(rules) != version


def test_a_refused_write_changes_nothing(shelf):
    id = shelf.add("It rained.")
    with pytest.raises(EmbedderMismatch):
        shelf.index.put(shelf.memories[id], Analysis((Span(0, 2),), unit(np.ones((1, 3)))))
    with pytest.raises(NotFound):
        shelf.index.put(Memory(text="Unknown."), None)
    assert shelf.find("rain") == [id]


def clustered(size):
    rng = np.random.default_rng(0)
    topics = rng.normal(size=(30, 32))
    return unit(topics[rng.integers(30, size=size)] + rng.normal(size=(size, 32)) + 1)


def share_found(vectors, matrix, allowed):
    found = 0
    for query in matrix[-20:]:
        exact = np.argsort(np.where(allowed, matrix @ query, -1))[-10:]
        found += len(set(vectors.nearest(query, 10, allowed)[0]) & set(exact))
    return found / 200


@pytest.mark.parametrize("every", [1, 2, 50])
def test_a_large_index_finds_the_neighbours_among_the_allowed_rows(every, monkeypatch):
    monkeypatch.setattr("graph.search.vectors.EXACT_UP_TO", 500)
    matrix, vectors = clustered(4000), VectorIndex()
    for row in matrix:
        vectors.add(row[None])
    assert "graph" in vectors.dump()
    assert share_found(vectors, matrix, np.arange(4000) % every == 0) >= 0.98


@pytest.mark.parametrize("kept_share", [0.7, 0.3])
def test_a_large_index_survives_removals_a_snapshot_and_more_rows(kept_share, tmp_path, monkeypatch):
    monkeypatch.setattr("graph.search.vectors.EXACT_UP_TO", 500)
    matrix, vectors, loaded = clustered(4100), VectorIndex(), VectorIndex()
    vectors.add(matrix[:3990])
    vectors.add(matrix[3990:4000])
    keep = np.random.default_rng(1).random(4000) < kept_share
    vectors.keep(keep)
    snapshot.write(tmp_path, vectors.dump())
    loaded.restore(snapshot.read(tmp_path))
    loaded.add(matrix[4000:])
    left = np.concatenate((matrix[:4000][keep], matrix[4000:]))
    assert share_found(loaded, left, np.ones(len(left), bool)) >= 0.98


def test_a_wipe_takes_the_vectors_out_of_the_neighbour_graph_which_still_finds_the_rest(monkeypatch):
    monkeypatch.setattr("graph.search.vectors.EXACT_UP_TO", 500)
    matrix, vectors = clustered(2000), VectorIndex()
    vectors.add(matrix)
    quantised = [vectors._graph._graph.get(row, np.int8).tobytes() for row in range(400)]
    assert all(each in vectors.dump()["graph"]["links"].tobytes() for each in quantised)
    vectors.keep(np.arange(2000) >= 200)  # a compaction leaves the nodes
    alive = np.arange(1800) >= 200
    vectors.wipe(np.flatnonzero(~alive), alive)
    saved = vectors.dump()["graph"]["links"].tobytes()
    assert not any(each in saved for each in quantised)
    assert share_found(vectors, matrix[200:], alive) >= 0.98


def test_of_type_can_start_after_an_arrival(churned):
    index, held = churned
    episodes = sorted((m.order, m.id) for m, _ in held.values() if m.memory_type is MemoryType.EPISODE)
    assert index.of_type([MemoryType.EPISODE], after=episodes[2][0]) == [id for _, id in episodes[3:]]


def test_a_model_can_load_after_the_neighbour_graph():
    program = "from graph.search.neighbours import NeighbourGraph; NeighbourGraph(4); import onnxruntime"
    assert subprocess.run([sys.executable, "-c", program], check=False).returncode == 0
