"""One item of a list, or one statement of a memory, ends while the rest holds."""

import shutil
from datetime import UTC, datetime

import pytest

from memory import MemoryManager
from memory.portability.export import load_export

BEFORE, BETWEEN, CHANGE = (datetime(2025, month, 1, tzinfo=UTC) for month in (1, 2, 3))
CASES = {
    "item": (
        "Ana works with Boris, Carla and Dmitri.",
        "Ana no longer works with Carla.",
        "Carla",
        {"Boris", "Dmitri"},
    ),
    "statement": (
        "Ana works at Acme. Ana lives in Lisbon.",
        "Ana no longer lives in Lisbon.",
        "Lisbon",
        {"Acme"},
    ),
}
each_case = pytest.mark.parametrize(("old", "new", "ended", "kept"), CASES.values(), ids=CASES)


def change(mem, old, new):
    id = mem.remember(old, at=BEFORE).id
    assert mem.remember(new, at=CHANGE).superseded == []
    return id


def ends(mem, id, **options):
    """When each of a memory's facts ends, by its object."""
    return {fact.object: fact.ends_at for fact in mem.graph.facts("Ana", **options) if fact.memory_id == id}


@each_case
def test_a_part_ends_alone_stays_in_history_and_can_be_reinstated(space, old, new, ended, kept):
    id = change(space, old, new)
    assert (set(ends(space, id)), space.get(id).superseded_at, space.conflicts()) == (kept, None, [])
    assert set(ends(space, id, as_of=BETWEEN)) == {ended, *kept}
    assert set(ends(space, id, as_of=CHANGE)) == kept
    assert ends(space, id, include_history=True) == {ended: CHANGE} | dict.fromkeys(kept)
    space.reinstate(id)
    assert ends(space, id) == dict.fromkeys({ended, *kept})


@each_case
def test_an_ending_survives_a_reindex_an_export_and_a_rebuild(store, old, new, ended, kept):
    expected = {ended: CHANGE} | dict.fromkeys(kept)
    with MemoryManager(store) as mem:
        id = change(mem, old, new)
        mem.reindex()
        load_export(mem.scope("copy").long_term.namespace, list(mem.export()))
        assert [ends(each, id, include_history=True) for each in (mem, mem.scope("copy"))] == [expected] * 2
    shutil.rmtree(store / "graphs", ignore_errors=True)
    with MemoryManager(store) as mem:
        assert ends(mem, id, include_history=True) == expected


@each_case
def test_a_part_ends_when_the_older_text_arrives_last(space, old, new, ended, kept):
    space.remember(new, at=CHANGE)
    id = space.remember(old, at=BEFORE).id
    assert ends(space, id, include_history=True) == {ended: CHANGE} | dict.fromkeys(kept)


def test_a_memory_is_retired_when_its_last_statement_ends(space):
    id = change(space, *CASES["statement"][:2])
    assert space.remember("Ana no longer works at Acme.").superseded == [id]
