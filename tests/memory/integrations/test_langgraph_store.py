"""`MemoryStore` beside LangGraph's `InMemoryStore`: the same answer, or a refusal that names its cause."""

import asyncio
import random
from datetime import timedelta

import pytest
from langgraph.store.base import GetOp, PutOp, SearchOp
from langgraph.store.memory import InMemoryStore

from graph.records import utc_now
from memory import InvalidInput
from memory.integrations.langgraph import MemoryStore
from memory.integrations.langgraph import store as store_module

TOKEN = "ghp_" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7cF0iL3oR6"
PATHS = [("users", "1"), ("users", "1", "notes"), ("users", "10"), ("Users", "é/ *")]
PREFIXES = [(), ("users",), ("users", "1"), ("Users",), ("use",), ("*", "1")]
KEYS = [
    "a",
    "A",
    "",
    " ",
    "1",
    1,
    "a.b/c",
    "ключ",
    "9f86d081884c7d659a2feaa0c55ad015",
    "Zx8Kq2Lm9Pw4Rt7Yv1Bn5",
]
NUMBERS = [0, 1, 1.0, True, -2.5, 9, 10, "9", "10", "1e3", 2**70, 0.1 + 0.2]
OTHERS = [None, "", " ", "Oslo", "Never use sudo.", "a\r\n\u2028🙂", [], [1, "x"], [{"a": 1, "b": 2}], {}]
OTHERS += [{"town": "Oslo", "floor": 2}, {"$gt": 1}]
FILTERS = [{"n": {name: n}} for name in ("$gt", "$gte", "$lt", "$lte", "$eq", "$ne") for n in (1, "9", 9.5)]
FILTERS += [{"x": each} for each in (*OTHERS[:-1], (1, "x"), [{"a": 1}], {"town": "Oslo"}, {"$ne": None})]
FILTERS += [None, {}, {"n": {"$gt": 0, "$lt": 10}, "x": {"$ne": ""}}, {"$ref": "Oslo"}, {"missing": None}]


def in_memory():
    return InMemoryStore(index={"dims": 2, "embed": lambda texts: [[1.0, len(text)] for text in texts]})


def shown(items):
    """By `repr`, for which 1, 1.0 and True differ. The two stores order their results differently."""
    return sorted(repr((item.namespace, item.key, sorted(item.value.items()))) for item in items if item)


def test_any_run_of_calls_gives_what_langgraphs_own_store_gives(space):
    pick, ours, theirs = random.Random(0).choice, MemoryStore(space), in_memory()

    def both(method, *arguments, **options):
        return [getattr(store, method)(*arguments, **options) for store in (ours, theirs)]

    for step in range(60):
        path, key = pick(PATHS), pick(KEYS)
        if step % 4 == 3:
            both("delete", path, key)
        else:
            both("put", path, key, {"n": pick(NUMBERS), pick(["x", "x", "$ref", ""]): pick(OTHERS)})
        for item, expected in (both("get", path, key), both("get", pick(PATHS), pick(KEYS))):
            assert shown([item]) == shown([expected])
    for only in FILTERS:
        query = pick([None, "", " \n", "?", "Oslo"])
        found, expected = both("search", pick(PREFIXES), query=query, filter=only, limit=100)
        assert shown(found) == shown(expected), (query, only)
    for query in (None, "Oslo"):
        pages = [both("search", (), query=query, limit=7, offset=n) for n in range(0, 49, 7)]
        assert [len(found) for found, _ in pages] == [len(expected) for _, expected in pages]
        assert shown(item for found, _ in pages for item in found) == shown(theirs.search((), limit=100))
    for prefix in PREFIXES:
        options = {"suffix": pick([None, ("1",), ("1", "*")]), "max_depth": pick([None, 1, 2])}
        found, expected = both("list_namespaces", prefix=prefix, offset=pick([0, 0, 1]), limit=3, **options)
        assert found == expected


def test_a_batch_reads_before_it_writes_and_its_last_put_wins(space):
    path = ("u",)
    ops = [PutOp(path, "k", {"n": 1}), GetOp(path, "k"), PutOp(path, "k", {}), SearchOp(path, limit=0)]
    for store in (MemoryStore(space), in_memory()):
        assert asyncio.run(store.abatch(ops)) == [None, None, None, []]
        assert store.get(path, "k").value == {}


@pytest.mark.parametrize(
    ("op", "cause"),
    [
        (PutOp(("u",), TOKEN, {"n": 1}), "key: must not hold a secret"),
        (PutOp(("u",), "k", {"note": f"Use {TOKEN}"}), "redact=True"),
        (PutOp(("u",), "k", {"password": "hunter2x9"}), "redact=True"),
        (PutOp(("u",), "k", {"when": object()}), "value: must be JSON"),
        (PutOp(("u",), "k", {"text": "long " * 30_000}), "value: must be at most"),
        (PutOp(("u.v",), "k", {}), "full stop"),
        (PutOp(("u" * 300,), "k", {}), "namespace: must be at most"),
        (SearchOp(("u",), limit=-1), "limit"),
    ],
)
def test_what_could_not_be_read_back_is_refused_with_its_whole_batch(space, op, cause):
    store = MemoryStore(space)
    with pytest.raises(InvalidInput, match=cause) as refusal:
        store.batch([PutOp(("u",), "fine", {"n": 1}), op])
    assert TOKEN not in str(refusal.value)
    assert store.search(()) == []


def test_a_value_is_redacted_on_request_and_in_its_text_too(mem, store, files_holding):
    items = MemoryStore(mem, redact=True)
    items.put(("u",), "k", {"user": "ana", "password": "hunter2x9"})
    assert items.get(("u",), "k").value == {"user": "ana", "password": "[REDACTED:password]"}
    assert files_holding(store, "hunter2x9") == []


def test_an_ordering_takes_dates_and_skips_an_item_that_lacks_the_field(space):
    store = MemoryStore(space)
    for key, value in {"old": {"on": "2024-05-01"}, "new": {"on": "2025-05-01"}, "none": {}}.items():
        store.put(("u",), key, value)
    assert [item.key for item in store.search(("u",), filter={"on": {"$gt": "2025-01-01"}})] == ["new"]
    assert [item.key for item in store.search(("u",))] == ["none", "new", "old"]
    with pytest.raises(InvalidInput, match=r"\$in is not one of"):
        store.search(("u",), filter={"on": {"$in": []}})


def test_search_ranks_by_meaning_and_leaves_out_what_is_not_indexed(space):
    store = MemoryStore(space)
    store.put(("u",), "food", {"text": "Loves ramen and dumplings."})
    store.put(("u",), "pet", {"text": "Has a dog.", "aside": "What she likes to eat."}, index=["text"])
    for n, index in enumerate((False, [], ["title"])):
        store.put(("u",), f"hidden {n}", {"text": "Eats noodles."}, index=index)
    found = asyncio.run(store.asearch(("u",), query="What does she like to eat?"))
    assert [item.key for item in found] == ["food", "pet"]
    assert (len(store.search(("u",))), space.list()) == (5, [])


def test_only_items_are_read_replaced_and_deleted(space):
    store, inner = MemoryStore(space), space.scope(f"{space.namespace}/u")
    store.put(("u",), "k", {"tags": ["a"]})
    inner.update(inner.list()[0].id, "An edited text.")
    note = inner.remember("A note that is no item.", memory_type="reference", metadata={"key": "k"})
    store.get(("u",), "k").value["tags"].append("changed by the caller")
    assert [item.value for item in store.search(("u",), limit=1)] == [{"tags": ["a"]}]
    store.put(("u",), "k", {"n": 2})
    assert [item.value for item in store.search(("u",))] == [{"n": 2}]
    store.delete(("u",), "k")
    assert (store.get(("u",), "k"), store.list_namespaces()) == (None, [])
    assert [memory.id for memory in inner.list()] == [note.id]


def test_an_item_outlasts_decay_and_ends_with_its_ttl(space, monkeypatch):
    store, inner = MemoryStore(space), space.scope(f"{space.namespace}/u")
    store.put(("u",), "kept", {"text": "Loves ramen."})
    store.put(("u",), "brief", {"text": "Is at lunch."}, ttl=5)
    assert store.get(("u",), "brief")
    monkeypatch.setattr(store_module, "utc_now", lambda: utc_now() + timedelta(minutes=6))
    assert store.get(("u",), "brief") is None
    assert inner.consolidate(now=utc_now() + timedelta(days=365 * 400)).archived
    found = [store.get(("u",), "kept"), *store.search(("u",)), *store.search(("u",), query="ramen")]
    assert [item.key for item in found] == ["kept"] * 3
