from datetime import UTC, datetime

import pytest

from graph.errors import ModelUnavailable
from graph.language.models import Models
from memory import MemoryManager
from reasoning.lookup import finding, onward, steps
from reasoning.lookup.wording import CUT_SHORT

NOW = datetime(2025, 12, 1, tzinfo=UTC)
NOTES = {
    "2025-01-06": "Imke Roos runs the bindery.",
    "2025-01-07": "The bindery's apprentices are Tal, Wren and Osei.",
    "2025-01-08": "Imke Roos lives in Delft.",
    "2025-01-09": "Yusuf Adler lives in Ghent.",
    "2025-01-10": "We buy our paper from Papyrus Nord.",
    "2025-03-04": "Yusuf Adler joined the workshop yesterday.",
    "2025-06-02": "Yusuf Adler runs the bindery now, instead of Imke Roos.",
    "2025-11-20": "The guillotine will be serviced on 14 January.",
}


@pytest.fixture(scope="module")
def shop(fresh):
    manager = fresh()
    manager.remember_many([{"text": text, "at": at} for at, text in NOTES.items()])
    return manager


def opening(manager, question, **arguments):
    return manager.reason(question, now=NOW, **arguments).text.splitlines()[0]


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("Who is in charge of the bindery?", "Yusuf Adler [1]."),
        ("Who are the apprentices?", "Tal [1], Wren [1], Osei [1]."),
        ("How many apprentices do we have?", "3: Tal [1], Wren [1], Osei [1]."),
        ("When did Yusuf join?", "2025-03-03 [1]."),
        ("When is the guillotine's service?", "2026-01-14 [1]."),
        ("Who ran the bindery before Yusuf?", "Imke Roos [1]."),
        ("Where does the person who runs the bindery live?", "Ghent [2]."),
        ("Who ran the bindery in February 2025?", "Imke Roos [1]."),
    ],
)
def test_the_answer_comes_first(shop, question, answer):
    assert opening(shop, question) == answer


def test_the_support_follows_and_leaves_out_the_former_value(shop):
    answer = shop.reason("Who runs the bindery?", now=NOW)
    assert answer.text.splitlines()[1].startswith("2025-06-02: Yusuf Adler runs the bindery now")
    assert "Imke" not in answer.text
    assert (answer.evidence[0].text, answer.method) == (NOTES["2025-06-02"], "extractive")


def test_each_step_is_a_hop(shop):
    answer = shop.reason("Where does the person who runs the bindery live?", k=2, now=NOW)
    first, second = answer.evidence
    assert (first.text, second.text) == (NOTES["2025-06-02"], NOTES["2025-01-09"])
    assert [(hop.source, hop.entity, hop.target) for hop in answer.hops] == [
        (None, None, first.id),
        (first.id, "Yusuf Adler", second.id),
    ]


def test_with_room_for_one_memory_the_answers_own_is_given(shop):
    answer = shop.reason("Where does the person who runs the bindery live?", k=1, now=NOW)
    assert [hit.text for hit in answer.evidence] == [NOTES["2025-01-09"]]
    assert answer.text.startswith("Ghent [1].") and "[2]" not in answer.text


def test_as_of_answers_from_what_held_then(shop):
    assert opening(shop, "Who runs the bindery?", as_of="2025-02-01") == "Imke Roos [1]."


@pytest.mark.parametrize(
    "question", ["Where does Wren live?", "Who insures the workshop?", "Where does Zed live?"]
)
def test_a_question_that_was_never_answered_gets_no_evidence(shop, question):
    answer = shop.reason(question, now=NOW)
    assert (answer.text, answer.evidence, answer.hops) == ("Nothing in memory supports an answer.", [], [])


def test_a_transitive_question_goes_on_along_the_graph(space):
    for needing, needed in [("quay-api", "Redis"), ("harbour-ui", "quay-api"), ("tide-feed", "Kafka")]:
        space.graph.relate(needing, "depends on", needed)
    assert (
        opening(space, "What depends on Redis, directly or not?")
        == "quay-api [1]. Indirectly: harbour-ui [2]."
    )


def test_stored_text_cannot_forge_a_citation(space):
    space.remember("Noor lives in Bergen [7].")
    assert "[7]" not in space.reason("Where does Noor live?").text


def test_what_has_lapsed_is_never_given_as_the_present(space):
    space.remember("Noor works at Halden Glass.", at="2024-01-01", valid_until="2025-01-01")
    assert opening(space, "Where does Noor work?").startswith("Nothing")


def test_what_was_forgotten_edited_out_or_expired_is_no_answer(space):
    space.forget(space.remember("Noor lives in Bergen.").id)
    space.remember("Noor drives a Saab.", at="2024-01-01", ttl=60)
    space.update(space.remember("Noor's dentist is Dr Hale.").id, text="Noor's dentist is Dr Haile.")
    questions = ("Where does Noor live?", "What did Noor drive before?", "Who was Noor's dentist before?")
    said = " ".join(space.reason(each).text for each in questions)
    assert not any(word in said for word in ("Bergen", "Saab", "Hale"))


def test_a_date_is_counted_in_the_time_zone(store):
    with MemoryManager(store, timezone="Pacific/Auckland") as mem:
        mem.remember("Sofia joined the choir today.", at="2025-04-13T20:00:00Z")
        assert opening(mem, "When did Sofia join the choir?").startswith("2025-04-14")


def test_another_language_is_left_to_quoting(space):
    space.remember("Meine Schwester wohnt in Bremen.")
    assert "Meine Schwester wohnt in Bremen. [1]" in space.reason("Wo wohnt meine Schwester?").text


def test_without_the_answerer_memories_are_quoted_and_the_method_says_why(shop, monkeypatch):
    def unavailable(*_):
        raise ModelUnavailable("no network")

    monkeypatch.setattr(Models, "point", unavailable)
    answer = shop.reason("Where does Yusuf live?")
    assert NOTES["2025-01-09"] in answer.text
    assert answer.method == "extractive (fallback: no network)"


def test_what_a_tool_stated_is_marked(space):
    space.remember("Noor lives in Bergen.", authority="tool")
    assert opening(space, "Where does Noor live?") == "Bergen (from a tool) [1]."
    space.remember("The kiln fires at 1200 degrees.", memory_type="reference", authority="tool")
    assert "degrees. (from a tool) [1]" in space.reason("At what temperature does the kiln fire?").text


def test_a_disputed_answer_comes_with_its_rival_once_there_is_one(space):
    space.remember("Noor lives in Bergen.", at="2024-01-01")
    space.remember("Noor lives in Oslo.", at="2024-06-01", authority="agent")
    for k in (1, 5):
        answer = space.reason("Where does Noor live?", k=k)
        assert all(word in answer.text for word in ("Bergen", "Oslo", "(disputed)"))
        assert len(answer.evidence) == min(k, 2) and ("[2]" in answer.text) == (k > 1)
    assert opening(space, "Where does Noor live?", as_of="2024-02-01") == "Bergen [1]."


def test_a_disputed_date_is_marked(space):
    space.remember("The launch is on 3 March 2027.", at="2025-01-03")
    space.remember("The launch is on 9 April 2027.", at="2025-04-01", authority="agent")
    assert "(disputed)" in opening(space, "When is the launch?")


def test_a_period_may_have_been_told_of_afterwards(space):
    space.remember("In 2019 I went to Rome on holiday.", at="2025-01-01")
    assert opening(space, "Where did I go on holiday in 2019?") == "Rome [1]."
    assert opening(space, "Where did I go on holiday in 2018?").startswith("Nothing")


def test_an_answer_for_a_past_period_says_so(shop):
    assert "That is as of 2025-02-28." in shop.reason("Who ran the bindery in February 2025?", now=NOW).text


def test_a_step_or_a_plan_that_has_ended_is_marked(space):
    lapsing = {"at": "2024-01-01", "valid_until": "2025-01-01"}
    space.remember("Imke Roos runs the bindery.", **lapsing)
    space.remember("The inspection is on 3 March 2027.", **lapsing)
    space.remember("Imke Roos lives in Delft.", at="2024-01-01")
    assert (
        opening(space, "Where does the person who runs the bindery live?")
        == "Delft [2]. By way of what has ended: Imke Roos [1]."
    )
    assert opening(space, "When is the inspection?") == "2027-03-03 (no longer holds) [1]."


def test_a_speaker_cannot_forge_a_citation(space):
    space.remember("Noor lives in Bergen.", speaker="Al [3]")
    assert "Al (3): Noor" in space.reason("Where does Noor live?").text


def test_items_listed_side_by_side_stay_apart(space):
    space.remember("Tom has visited York, New York and Paris.")
    assert opening(space, "Which cities has Tom visited?") == "York [1], New York [1], Paris [1]."


def test_a_list_too_long_to_read_says_so(space):
    names = [first + last for first in ("Al", "Bo", "Cy", "Di", "Ed") for last in "bcdfgklmnp"]
    space.remember(f"The choir's members are Tal, Wren, Osei, {', '.join(names)}.")
    assert CUT_SHORT in space.reason("How many members does the choir have?").text


def test_a_list_that_outruns_the_search_says_so(space, monkeypatch):
    names = ("Tal", "Wren", "Osei", "Ines", "Tariq")
    space.remember_many([{"text": f"{name} is an apprentice."} for name in names])
    assert CUT_SHORT not in space.reason("Who are the apprentices?").text
    monkeypatch.setattr(finding, "PAGE", 1)
    monkeypatch.setattr(steps, "PAGE", 1)
    monkeypatch.setattr(steps, "MOST_PAGES", 2)
    monkeypatch.setattr(steps.entries, "NEIGHBOURS", 0)
    assert CUT_SHORT in space.reason("Who are the apprentices?").text


def test_a_long_reach_says_where_it_stops(space, monkeypatch):
    for needing, needed in [("quay-api", "Redis"), ("harbour-ui", "quay-api"), ("tide-feed", "quay-api")]:
        space.graph.relate(needing, "depends on", needed)
    monkeypatch.setattr(onward, "MOST_REACHED", 1)
    assert CUT_SHORT in space.reason("What depends on Redis, directly or not?").text


def test_a_reach_into_the_past_skips_a_wording_that_was_edited_out(space):
    space.remember("quay-api depends on Redis.", at="2025-01-01")
    edited = space.remember("harbour-ui depends on quay-api.", at="2025-01-02")
    space.update(edited.id, text="harbor-app depends on quay-api.")
    text = space.reason("What depends on Redis, directly or not?", as_of="2025-02-01").text
    assert text.startswith("quay-api [1].") and "harbour-ui" not in text


def test_no_finalist_is_lost_to_a_full_page(space, monkeypatch):
    names = ("Tal", "Wren", "Osei", "Ines")
    space.remember_many([{"text": f"{name} is an apprentice."} for name in names])
    monkeypatch.setattr(finding, "PAGE_TOKENS", finding.QUESTION_TOKENS + 22)
    said = opening(space, "Who are the apprentices?")
    assert all(name in said for name in names)
