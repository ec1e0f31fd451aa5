"""The index and the graph file hold the same edges, and only Cypher waits for the file's."""

import random
from datetime import UTC, datetime, timedelta
from itertools import combinations

import numpy as np
import pytest

from graph import reach, replica
from graph.analysis import ALIAS, Analysis, Claim, GivenKind, Mention, Span
from graph.endings import with_endings
from graph.records import Memory, MemoryType
from graph.search.query import Filters
from graph.store.database import GraphDatabase
from memory import MemoryManager
from tests.store.contents import contents

START = datetime(2025, 1, 1, tzinfo=UTC)
NOW = START + timedelta(days=9)
KEYS = list("abcdefgh")


def some_day(rng):
    return START + timedelta(days=rng.randrange(6))


def some_analysis(rng):
    keys, size = rng.sample(KEYS, rng.randrange(5)), rng.randint(1, 2)
    return Analysis(
        passages=(Span(0, 2), Span(2, 4))[:size],
        vectors=np.eye(size, 4, dtype=np.float32),
        mentions=tuple(Mention(k, rng.choice([k, k.upper()]), rng.choice(["name", "place"])) for k in keys),
        claims=tuple(
            Claim(subject, rng.choice(["own", "use"]), target, rng.random() < 0.2, text=subject + target)
            for subject, target in combinations(keys[:3], 2)
        ),
        kinds=tuple(GivenKind(k, rng.choice("xyz"), rng.random() < 0.5) for k in keys if rng.random() < 0.2),
        reduced=rng.random() < 0.2,
    )


def some_fields(rng, ids):
    return {
        "memory_type": rng.choice([MemoryType.EPISODE, MemoryType.EPISODE, MemoryType.FACT]),
        "session": rng.choice([None, "one", "one", "two"]),
        "at": some_day(rng),
        "archived": rng.random() < 0.2,
        "conflicts": rng.sample(ids, min(len(ids), rng.choice([0, 0, 1]))),
        "derived_from": rng.sample(ids, min(len(ids), rng.randrange(3))),
    }


def change(draft, rng):
    ids = draft.index.of_type(list(MemoryType))
    step = rng.choice(["add", "add", "add", "reword", "revise", "end", "delete"]) if ids else "add"
    old = draft.get(rng.choice(ids)) if ids else None
    if step == "add":
        draft.put(Memory(text="text", **some_fields(rng, ids)), some_analysis(rng))
    elif step == "reword":
        draft.put(old, some_analysis(rng))
    elif step == "revise":
        draft.put(old.replace(**some_fields(rng, ids)))
    elif step == "end":
        analysis = draft.analysis(old.id)
        draft.put(with_endings(old, [c.text for c in analysis.claims[:1]], by="", at=some_day(rng)), analysis)
    else:
        draft.delete([old.id])


def assert_agreement(view):
    index, graph = view.index, contents(view.graph)
    ids, everything = [row[0] for row in graph["Memory"]], Filters(NOW, include_history=True)
    mentions, facts = index.mentions(everything), index.facts(everything)
    assert sorted(map(list, mentions.described(KEYS).values())) == graph["Entity"]
    mentioning = {key: mentions.mentioning([key]) for key in KEYS}
    holders = {key: {row[0] for row in graph["MENTIONS"] if row[1] == key} for key in KEYS}
    assert {key: set(mentions.ids(rows)) for key, rows in mentioning.items()} == holders
    assert list(mentions.most_mentioned()) == sorted(
        filter(holders.get, KEYS), key=lambda k: -len(holders[k])
    )
    shared = {(a, b): both for a, b in combinations(KEYS, 2) if (both := holders[a] & holders[b])}
    assert {pair: mentions.ids(rows) for pair, rows in mentions.shared(mentioning, 8).items()} == {
        pair: [id for id in index.select(everything) if id in both] for pair, both in shared.items()
    }
    stated = [[f.memory_id, *f[:6], f.ends_at is None] for f in facts.newest_first(facts.select())]
    assert sorted(stated) == graph["FACT"]
    around = {id: index.turns_around(id) for id in ids}
    assert sorted([id, after] for id, (_, after) in around.items() if after) == graph["NEXT"]
    assert sorted([before, id] for id, (before, _) in around.items() if before) == graph["NEXT"]
    linked = {tuple(row) for row in graph["CONTRADICTS"] + graph["DERIVED_FROM"]}
    assert {(source, id) for id in ids for source in index.referrers([id])} == linked
    assert set(index.disputed()) == {each.id for each in view.many(ids) if each.conflicts}
    assert index.counts(NOW) == {
        "current": sum(not row[8] for row in graph["Memory"]),
        "entities": len(graph["Entity"]),
        "facts": len(graph["FACT"]),
        "sessions": len(graph["Session"]),
        "reduced": sum(view.analysis(id).reduced for id in ids),
    }


@pytest.mark.parametrize("seed", range(2))
def test_the_index_agrees_with_the_graph_file(seed, store, monkeypatch):
    monkeypatch.setattr(replica, "FILE_FROM_BYTES", 1)
    monkeypatch.setattr("graph.search.parts._FEWEST_TO_COMPACT", 0)
    rng = random.Random(seed)
    for _ in ("built", "loaded"):
        with MemoryManager(store) as mem:
            namespace = mem.long_term.namespace
            for size in (14, 3, 8):
                namespace.write(lambda draft, size=size: [change(draft, rng) for _ in range(size)])
                with namespace.read() as view:
                    if size == 3:
                        view.index.wipe()
                    assert_agreement(view)


def test_only_cypher_waits_for_the_edges_to_be_written(mem, monkeypatch):
    settlings = []
    monkeypatch.setattr(
        GraphDatabase, "settled", lambda self, real=GraphDatabase.settled: settlings.append(1) or real(self)
    )
    graph, id = mem.graph, mem.graph.relate("Ana", ALIAS, "Anita").id
    graph.relate("Anita", "owns", "billing")
    assert [each.object for each in graph.facts("Ana")] == ["billing"]
    assert [each.entity.name for each in graph.reach("owns", subject="Ana", by_meaning=False)] == ["billing"]
    assert len(graph.neighbours("Ana").nodes) == len(graph.paths("Ana", "billing")[0].nodes) == 2
    assert (mem.stats().facts, len(mem.history(id)), mem.conflicts()) == (2, 1, [])
    assert mem.explain(id).entities == ["Ana", "Anita"]
    assert (mem.forget(id), settlings) == (1, [])
    assert graph.query("MATCH (e:Entity) RETURN e.key ORDER BY e.key").rows == [["anita"], ["billing"]]
    assert settlings


def test_reach_judges_only_the_wordings_that_it_meets(mem, monkeypatch):
    judged = []
    monkeypatch.setattr(
        reach, "same_meaning", lambda *given, real=reach.same_meaning: judged.extend(given[2]) or real(*given)
    )
    for edge in (
        ("cart", "depends on", "pricing"),
        ("pricing", "depend on", "Redis"),
        ("Bo", "sings", "jazz"),
    ):
        mem.graph.relate(*edge)
    reached = mem.graph.reach("depends on", subject="cart", by_meaning=False)
    assert [each.entity.name for each in reached] == ["pricing", "Redis"]
    assert judged == ["depends on", "depend on"]
