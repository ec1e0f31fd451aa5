"""Forgetting, where memories were derived from one another."""

import pytest

from graph.records import Event, Memory
from graph.summaries import without_quotes
from memory import NotFound


def test_forgetting_a_turn_removes_what_came_only_from_it(mem, say, claims):
    first, second = say(mem, "I live in Porto. I prefer window seats."), say(mem, "I live in Porto.")
    mem.forget(first)
    assert [(claim.text, claim.derived_from) for claim in claims(mem)] == [("I live in Porto.", [second])]
    mem.forget(second)
    assert claims(mem) == []


@pytest.mark.parametrize("remembered_first", [True, False])
def test_a_fact_that_was_also_stored_directly_outlives_the_turn(mem, say, claims, remembered_first):
    if remembered_first:
        mem.remember("I live in Porto.")
    turn = say(mem, "I live in Porto.")
    if not remembered_first:
        mem.remember("I live in Porto.")
    mem.forget(turn)
    assert [(claim.text, claim.derived_from) for claim in claims(mem)] == [("I live in Porto.", [])]


def test_a_fact_in_a_forgotten_turns_words_takes_those_of_its_other_source(mem, say, claims):
    first, second = say(mem, "I live in Porto."), say(mem, "I am living in Porto.", session="later")
    assert claims(mem)[0].derived_from == [first, second]
    mem.forget(first)
    assert [claim.text for claim in claims(mem)] == ["I am living in Porto."]


def test_a_forgotten_fact_is_not_promoted_from_a_turn_that_was_still_waiting(manual, say, claims):
    fact = manual.remember("I live in Porto.").id
    say(manual, "I live in Porto. I prefer window seats.")
    manual.forget(fact)
    manual.consolidate()
    assert [claim.text for claim in claims(manual)] == ["I prefer window seats."]


def test_a_forgotten_fact_is_learned_when_the_user_says_it_anew(mem, say, claims):
    turn = say(mem, "I live in Porto.")
    mem.forget(claims(mem)[0].id)
    mem.consolidate()
    assert (claims(mem), mem.get(turn).text) == ([], "[forgotten]")
    say(mem, "I live in Porto.")
    assert len(claims(mem)) == 1


@pytest.mark.parametrize("forgotten_first", [False, True])
def test_purging_a_fact_takes_its_words_out_of_turns_summaries_and_events(
    mem, store, say, claims, trip, files_holding, forgotten_first
):
    turn = say(mem, "Hello again. Last month I moved to Zarnovia with my dog. What a view!")
    echo = say(mem, "Noted: last month I moved to Zarnovia with my dog.", "assistant")
    for text in trip[:6]:
        say(mem, text)
    [summary] = mem.consolidate().summaries
    assert "Zarnovia" in mem.get(summary).text
    mem.long_term.namespace.record(Event(kind="note", text="Moved to Zarnovia.", memory_ids=[turn]))

    [fact] = [claim for claim in claims(mem) if "Zarnovia" in claim.text]
    if forgotten_first:
        mem.forget(fact.id)
    mem.forget(fact.id, purge=True)
    mem.consolidate()
    assert mem.get(turn).text == "Hello again. [forgotten] What a view!"
    assert mem.get(echo).text == "[forgotten]"
    assert "Gulbenkian" in mem.get(summary).text
    mem.close()
    assert files_holding(store, "Zarnovia") == []


@pytest.mark.parametrize("forgotten_first", [False, True])
def test_purging_a_turn_takes_its_line_out_of_a_summary(
    mem, store, say, trip, files_holding, forgotten_first
):
    turns = [say(mem, text) for text in trip]
    [summary] = mem.consolidate().summaries
    if forgotten_first:
        mem.forget(turns[5])
        assert "Quixwold" not in mem.get(summary).text
    mem.forget(turns[5], purge=True)
    assert [mem.get(key).derived_from[0] for key in mem.get(summary).derived_from] == [
        turns[n] for n in (1, 3, 7)
    ]
    mem.close()
    assert files_holding(store, "Quixwold") == []


@pytest.mark.parametrize("forgotten_first", [False, True])
def test_purging_a_turn_reaches_a_summary_whose_statement_stays_in_other_words(
    mem, store, say, trip, files_holding, forgotten_first
):
    turn = say(mem, "I am residing in Porto.")
    for text in trip[:4]:
        say(mem, text)
    say(mem, "I live in Porto.", session="later")
    [summary] = mem.consolidate().summaries
    assert "residing" in mem.get(summary).text
    if forgotten_first:
        mem.forget(turn)
    mem.forget(turn, purge=True)
    assert "I live in Porto." in mem.get(summary).text
    mem.close()
    assert files_holding(store, "residing") == []


def test_an_edited_summary_goes_with_any_of_its_sources(mem, say, trip):
    turns = [say(mem, text) for text in trip]
    [summary] = mem.consolidate().summaries
    mem.update(summary, "A trip: the museum, the Quixwold quilt and a late train.")
    mem.forget(turns[5])
    with pytest.raises(NotFound):
        mem.get(summary)


def test_a_forgotten_summary_leaves_its_turns_and_is_not_made_again(mem, say, trip):
    turns = [say(mem, text) for text in trip]
    mem.forget(mem.consolidate().summaries, purge=True)
    assert mem.consolidate().summaries == []
    assert [mem.get(turn).text for turn in turns] == trip


@pytest.mark.parametrize("forgotten_first", [False, True])
def test_purging_a_fact_that_was_true_twice_wipes_both_times(mem, store, say, files_holding, forgotten_first):
    for year, city in ((2021, "Zarnovia"), (2022, "Porto"), (2023, "Zarnovia")):
        say(mem, f"I live in {city}.", at=f"{year}-01-01")
    current, between, _ = mem.list(memory_types=["fact"], include_history=True)
    if forgotten_first:
        mem.forget(current.id)
    assert mem.forget(current.id, purge=True) == (0 if forgotten_first else 1)
    assert [fact.id for fact in mem.list(memory_types=["fact"], include_history=True)] == [between.id]
    mem.close()
    assert files_holding(store, "Zarnovia") == []


def test_a_purge_spares_the_same_words_from_another_speaker(mem):
    anas = mem.remember("I live in Porto.", speaker="Ana", at="2021-01-01").id
    assert mem.remember("I moved to Oslo.", speaker="Ana").superseded == [anas]
    mem.forget(mem.remember("I live in Porto.", speaker="Rui").id, purge=True)
    assert mem.get(anas).text == "I live in Porto."


def test_a_purged_name_does_not_stay_in_an_insights_heading(mem, store, say, files_holding):
    news = ["Marta Quixwold owes me 40 euros.", "Marta works at Brightco.", "Marta plays the oboe."]
    turns = []
    for day, text in enumerate(news, 1):
        said = ("Hi.", text, "Nice.", "Bye.")
        turns.append([say(mem, each, session=f"day {day}", at=f"2024-05-0{day}") for each in said][1])
    [insight] = mem.consolidate().insights
    assert mem.get(insight).text.startswith("Marta, over time:")
    mem.forget(turns[0], purge=True)
    assert files_holding(store, "Quixwold") == []


def test_an_insight_goes_with_the_last_line_that_has_its_name():
    text = "Quixwold, over time:\n- 2024-05-01: Quixwold is Bo.\n- 2024-05-02: Bo keeps bees."
    insight = Memory(text=text, derived_from=["a", "b"], details={"insight": {"topic": "quixwold"}})
    assert without_quotes(insight, ["b"]).derived_from == ["a"]
    assert without_quotes(insight, ["a"]) is None


def test_a_summary_whose_lines_were_reordered_keeps_no_purged_words(mem, store, say, trip, files_holding):
    for text in trip:
        say(mem, text)
    summary = mem.get(mem.consolidate().summaries[0])
    heading, *lines = summary.text.splitlines()
    edited = mem.update(summary.id, "\n".join([heading, *reversed(lines)])).text
    mem.update(summary.derived_from[-1], "I drive a 2020 Saab.")
    assert (mem.get(summary.id).text, mem.get(summary.id).outdated) == (edited, True)
    mem.forget(summary.derived_from[0], purge=True)
    assert files_holding(store, "Gulbenkian") == []
