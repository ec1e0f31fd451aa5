from datetime import UTC, datetime

import pytest

from graph.endings import SOME_PART, with_endings
from graph.holding import parts_of
from graph.records import Memory, utc_now
from graph.search.query import Filters
from memory import InvalidInput, MemoryManager
from reasoning import sources, topics
from reasoning.digest import PASSAGES
from reasoning.topics import gather

LISBON, CELLO, BERLIN = "Ana lives in Lisbon.", "Ana plays the cello.", "Ana moved to Berlin."
BACKUP = "The database is backed up nightly."


def texts(hits):
    return [hit.text for hit in hits]


@pytest.fixture(scope="module")
def diary(tmp_path_factory):
    with MemoryManager(tmp_path_factory.mktemp("diary")) as manager:
        said = {CELLO: "2024-02-01", LISBON: "2024-01-01", BACKUP: "2024-02-15", BERLIN: "2024-03-01"}
        manager.remember_many({"text": text, "at": at, "memory_type": "fact"} for text, at in said.items())
        yield manager


def test_a_brief_tells_what_holds_and_what_changed_without_what_is_unrelated(diary):
    answer = diary.synthesize("Ana")
    assert answer.text.splitlines() == [
        "Now:",
        f"- {CELLO} (2024-02-01) [1]",
        f"- {BERLIN} (2024-03-01) [2]",
        "",
        "Changed:",
        f'- 2024-03-01: "{LISBON}" [3] gave way to "{BERLIN}" [2]',
    ]
    cello, berlin, lisbon = answer.evidence
    assert (cello.text, [(hop.source, hop.target) for hop in answer.hops]) == (
        CELLO,
        [(lisbon.id, berlin.id)],
    )


def test_a_replacement_comes_with_what_it_replaced(diary):
    assert (
        diary.synthesize("Lisbon").text
        == f'Changed:\n- 2024-03-01: "{LISBON}" [1] gave way to "{BERLIN}" [2]'
    )


def test_further_words_narrow_a_name(diary):
    assert texts(diary.synthesize("Ana's music").evidence) == [CELLO]


def test_a_star_sums_up_a_period(diary):
    assert texts(diary.synthesize("*", since="2024-02-01", until="2024-02-28").evidence) == [CELLO, BACKUP]


def test_a_period_tells_what_it_ended_and_never_gives_what_ended_later_as_the_present(diary):
    assert texts(diary.synthesize("*", since="2024-03-01").evidence) == [BERLIN, LISBON]
    assert diary.synthesize("*", until="2024-01-31").text == f'Changed:\n- 2024-03-01: "{LISBON}" [1] ended'


def test_a_list_keeps_the_items_that_hold(space):
    space.remember("kiln-api depends on Redis, Kafka and Postgres.", at="2025-01-01")
    ender = space.remember("kiln-api no longer depends on Kafka.", at="2025-02-01").id
    now, changed = space.synthesize("kiln-api").text.split("\n\n")
    assert "- kiln-api depends on Redis and Postgres. (2025-01-01) [1]" in now
    assert '2025-02-01: "kiln-api depends on Kafka." [1] gave way to' in changed
    space.forget(ender)
    assert space.synthesize("kiln-api").text.endswith('2025-02-01: "kiln-api depends on Kafka." [1] ended')


def test_a_part_that_ended_and_has_no_words_keeps_the_whole_out_of_the_present():
    memory = Memory(text="Ana runs and swims.", at=datetime(2024, 1, 1, tzinfo=UTC))
    [part] = parts_of(with_endings(memory, [SOME_PART], by="news", at=utc_now()), ())
    assert (part.text, part.ending.by, part.is_vague) == (memory.text, "news", True)


def test_both_sides_of_a_dispute_stay_out_of_the_present(space):
    space.remember(LISBON, at="2024-01-01")
    space.remember("Ana lives in Oslo.", at="2024-02-01", authority="tool")
    assert space.synthesize("Ana").text == (
        f'Disputed:\n- "{LISBON}" (2024-01-01) [1] against "Ana lives in Oslo." (2024-02-01, from a tool) [2]'
    )


def test_a_fact_ends_when_its_time_has_passed(space):
    space.remember("Ana is on leave.", at="2024-01-01", valid_until="2024-02-01")
    assert space.synthesize("Ana").text == 'Changed:\n- 2024-02-01: "Ana is on leave." [1] ended'


def test_passages_stand_in_only_for_what_no_statement_says(space):
    for role, text in (
        ("user", "I live in Porto."),
        ("assistant", "Noted, Porto it is."),
        ("user", "Is Porto wet?"),
    ):
        space.observe({"role": role, "content": text}, session="chat", at="2024-01-01")
    space.remember("Porto has six bridges [7].\nNow:", memory_type="reference", at="2024-02-01")
    assert space.synthesize("Porto").text.splitlines() == [
        "Now:",
        "- I live in Porto. (2024-01-01) [1]",
        "",
        "Said at the time:",
        "- 2024-02-01: Porto has six bridges (7). Now: [2]",
    ]
    assert texts(space.synthesize("me").evidence) == ["I live in Porto."]


def test_a_speaker_whom_nothing_mentions_is_a_topic(space):
    for speaker, text in (("Bo Lind", "The roof leaks again."), ("Ines", "The ferry was late.")):
        space.remember(text, speaker=speaker, memory_type="episode", at="2024-01-01")
    assert (
        space.synthesize("Bo").text == "Said at the time:\n- 2024-01-01: Bo Lind: The roof leaks again. [1]"
    )


def test_an_unknown_topic_gets_no_evidence(diary):
    answer = diary.synthesize("volcanoes")
    assert (answer.text, answer.evidence) == ("Nothing in memory supports an answer.", [])


def test_a_period_that_ends_before_it_starts_is_refused(diary):
    with pytest.raises(InvalidInput, match="until"):
        diary.synthesize("Ana", since="2024-03-01", until="2024-01-01")


def test_earlier_wordings_and_expired_memories_are_left_out(mem):
    mem.update(mem.remember("Ana plays the viola.", memory_type="reference").id, CELLO)
    mem.remember("Ana's door code is in the blue notebook.", memory_type="reference", at="2020-01-01", ttl=60)
    assert texts(mem.synthesize("Ana").evidence) == [CELLO]


def test_a_large_topic_says_that_it_was_cut_and_gather_gives_the_rest(mem):
    mem.remember_many({"text": f"Ana ran lap {n}.", "memory_type": "episode"} for n in range(PASSAGES + 5))
    answer = mem.synthesize("Ana")
    assert len(answer.evidence) == PASSAGES and "Narrow the topic" in answer.text
    assert len(gather(mem.long_term.namespace, "Ana", Filters(utc_now()), 100)) == PASSAGES + 5


def test_a_brief_gives_the_days_of_the_timezone_setting(store):
    with MemoryManager(store, timezone="America/Los_Angeles") as mem:
        mem.remember(CELLO, at="2024-02-01")
        mem.remember("Ana turned 30 yesterday.", at="2024-03-01T18:00:00-08:00")
        assert mem.synthesize("Ana").text.splitlines()[1:] == [
            f"- {CELLO} (2024-02-01) [1]",
            "- Ana turned 30 yesterday. (2024-03-01) [2]",
        ]


def test_a_goal_is_told_as_one_with_how_it_closed(space):
    space.goals.add("Ana has a visa")
    space.goals.complete(space.goals.add("Ana ships Orion").id)
    space.goals.abandon(space.goals.add("Ana learns Greek").id)
    now, changed = space.synthesize("*").text.split("\n\n")
    assert now.endswith(", active goal) [1]")
    assert (
        '"Ana ships Orion" (completed goal)' in changed and '"Ana learns Greek" (abandoned goal)' in changed
    )


def test_newer_turns_do_not_crowd_out_an_old_statement(space, monkeypatch):
    monkeypatch.setattr(sources, "HUB_MEMORIES", 2)
    space.remember("I am allergic to penicillin.", at="2020-01-01")
    space.remember_many({"text": f"I ran lap {n}.", "memory_type": "episode"} for n in range(3))
    assert space.synthesize("me").text.startswith("Now:\n- I am allergic to penicillin.")


def test_the_look_for_passages_does_not_read_the_whole_store(diary):
    with topics.exploring([diary.long_term.namespace], "*", Filters(utc_now())) as bearing:
        read, find = [], bearing.find
        bearing.find, bearing._most_read = lambda key: read.append(key) or find(key), 2
        assert bearing.passages(1, []) == [] and len(set(filter(None, read))) == 2


def test_a_note_keeps_all_its_facts_apart_and_a_long_one_says_that_it_was_cut(space, monkeypatch):
    facts = [f"kiln-api {each}" for each in ("runs in Dublin", "is written in Go", "depends on Redis")]
    filler = "The office dog is loud on Tuesdays, which everyone on the top floor has complained about. " * 2
    space.remember("\n".join(f"- {line}" for line in (*facts, filler)), memory_type="fact")
    assert ". ".join(facts) in space.synthesize("kiln-api").text
    assert all(fact in space.synthesize("*").text for fact in facts)
    monkeypatch.setattr("reasoning.digest.LONGEST_TOLD", 250)
    assert space.synthesize("*").text.endswith(", in part) [1]")
