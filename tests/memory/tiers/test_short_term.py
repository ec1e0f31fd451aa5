from concurrent.futures import ThreadPoolExecutor

import pytest

from memory import InvalidInput, Memory, MemoryManager
from memory.tiers.short_term import retained

TOKEN = "ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8"


def say(mem, text, role="user", session="s", **options):
    return mem.short_term.observe({"role": role, "content": text}, session=session, **options)


def window(mem, session="s"):
    return [turn.text for turn in mem.short_term.window(session)]


def test_a_turn_is_a_searchable_episode(mem):
    receipt = mem.observe({"role": "user", "name": "Ana", "content": "The van is blue."}, session="s")
    hit = mem.recall("What colour is the van?", memory_types=["episode"])[0]
    assert (hit.id, hit.memory_type, hit.speaker, hit.session) == (receipt.id, "episode", "Ana", "s")
    assert hit.details["turn"] == {"role": "user"}


def test_the_window_keeps_what_matters_and_survives_a_restart(store):
    with MemoryManager(store, buffer_turns=4) as mem:
        for text in ["I prefer tabs.", "ok", "cool", "nice", "thanks", "bye"]:
            say(mem, text)
        say(mem, "Elsewhere.", session="other")
    with MemoryManager(store, buffer_turns=4) as mem:
        assert window(mem) == ["I prefer tabs.", "nice", "thanks", "bye"]
        assert len(mem.list(session="s")) == 6


def test_age_outweighs_importance_in_the_end():
    turns = [Memory(text="vital", importance=0.9), *(Memory(text=str(n), importance=0.4) for n in range(12))]
    assert retained(turns[:6], 4)[0].text == "vital"
    assert [turn.text for turn in retained(turns, 4)] == ["8", "9", "10", "11"]
    assert retained(turns, 1) == turns[-1:]


def test_a_forgotten_turn_leaves_the_window(mem):
    first, _ = say(mem, "One."), say(mem, "Two.")
    mem.forget(first.id)
    assert window(mem) == ["Two."]


def test_a_repeated_key_writes_each_turn_and_event_once(mem):
    content = [
        {"type": "tool_result", "tool_use_id": "c", "content": "3 files"},
        {"type": "text", "text": "Go."},
    ]
    first, second = (say(mem, content, idempotency_key="k") for _ in range(2))
    assert (second.id, second.outcome) == (first.id, "duplicate")
    assert window(mem) == ["3 files", "Go."]
    assert len(mem.events.list()) == 1


def test_a_tool_result_is_an_event_that_goes_with_its_turn(mem, store, files_holding):
    call = "toolu_01Hq7ZkP3xVb9TnRw2LmYc4e"
    say(mem, [{"type": "tool_use", "id": call, "name": "deploy", "input": {}}], role="assistant")
    result = {"type": "tool_result", "tool_use_id": call, "content": f"Quokka: bad {TOKEN}", "is_error": True}
    receipt = say(mem, [result])
    (event,) = mem.events.list(kinds="tool")
    assert (event.data, event.memory_ids) == ({"tool": "deploy", "success": False}, [receipt.id])
    assert len(receipt.redactions) == 1 and not files_holding(store, TOKEN)
    mem.forget(receipt.id, purge=True)
    assert not mem.events.list() and not files_holding(store, "quokka")


def test_recalled_text_is_never_stored_again(mem):
    fact = mem.get(mem.remember("I live in Lisbon.").id)
    for _ in range(20):
        mem.observe({"role": "user", "content": mem.context("Where do I live?") + "\nthanks"}, session="s")
    mem.consolidate()
    assert {memory.text for memory in mem.list()} == {fact.text, "thanks"}
    assert mem.get(fact.id) == fact


def test_a_message_of_nothing_but_context_stores_nothing(mem):
    mem.remember("I live in Lisbon.")
    receipt = say(mem, mem.context())
    assert (receipt.id, receipt.outcome, window(mem)) == ("", "duplicate", [])


def test_a_refused_message_stores_none_of_its_turns(mem):
    with pytest.raises(InvalidInput, match="NUL"):
        say(mem, [{"type": "tool_result", "content": "fine"}, {"type": "text", "text": "bad\0"}])
    with pytest.raises(InvalidInput, match="session"):
        say(mem, "Hello.", session=None)
    assert mem.list() == []


def test_turns_from_many_threads_are_stamped_in_their_order_of_arrival(mem):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda number: say(mem, f"Turn {number}."), range(12)))
    assert [turn.order for turn in mem.short_term.window("s")] == list(range(1, 13))
