from datetime import timedelta

import pytest

from graph.records import Memory, utc_now
from memory.tiers.consolidation import summaries
from memory.tiers.consolidation.sessions import Stretch


def lines(mem, key):
    return mem.get(key).text.splitlines()[1:]


@pytest.fixture
def summed_up(space, say):
    """A session's summary, and the ids of its statements."""
    for text in (
        "Hi!",
        "I live in Lisbon.",
        "Thanks, that's lovely.",
        "kiln-api depends on Redis, Kafka and Postgres.",
    ):
        say(space, text, at="2024-05-01")
    say(space, "I once lived in Narnia, as it happens.", "assistant", at="2024-05-01")
    [summary] = space.consolidate().summaries
    return summary, *space.get(summary).derived_from


def test_a_summary_tells_the_sessions_statements_and_follows_each_change_at_once(space, summed_up):
    summary, lisbon, kiln = summed_up
    said = ["- 2024-05-01: I live in Lisbon.", "- 2024-05-01: kiln-api depends on Redis, Kafka and Postgres."]
    assert lines(space, summary) == said
    space.remember("I moved to Berlin.", at="2024-06-01")
    space.remember("kiln-api no longer depends on Kafka.", at="2024-07-01")
    assert lines(space, summary) == [
        "- 2024-05-01 (ended 2024-06-01): I live in Lisbon.",
        "- 2024-05-01: kiln-api depends on Redis and Postgres.",
    ]
    space.reinstate(lisbon)
    space.reinstate(kiln)
    assert lines(space, summary) == said
    space.remember("kiln-api does not depend on Postgres.", authority="tool")
    assert "(disputed): kiln-api" in lines(space, summary)[1]


def test_a_summary_takes_an_edits_words_and_end_date(space, summed_up):
    summary, lisbon, _ = summed_up
    space.update(lisbon, "I live in Braga.", valid_until="2099-01-01")
    assert lines(space, summary)[0].endswith(" (until 2099-01-01): I live in Braga.")


def test_a_new_session_opens_with_what_still_holds_of_the_last(space, summed_up):
    space.remember("I moved to Berlin.")
    shown = space.context(session="next")
    assert "## Last session\n- 2024-05-01: kiln-api depends on Redis, Kafka and Postgres.\n" in shown
    assert (shown.count("kiln-api"), shown.count("Lisbon")) == (1, 0)
    assert "Last session" not in space.context("What is 2 + 2?", session="next")


def test_plain_episodes_are_read_for_their_summary_and_told_as_they_were_said(space, trip):
    episode = {"memory_type": "episode", "session": "trip", "speaker": "Rui", "at": "2024-05-01"}
    ids = [receipt.id for receipt in space.remember_many([episode | {"text": text} for text in trip])]
    report = space.consolidate()
    summary = space.get(report.summaries[0])
    assert lines(space, summary.id) == [f"- 2024-05-01, Rui (as said then): {text}" for text in trip[1::2]]
    assert (summary.memory_type, summary.session, summary.derived_from) == ("insight", "trip", ids[1::2])
    assert report.promoted == []


def test_chatter_errands_and_tool_output_are_never_summarised(space, say, trip):
    for text in (
        "Thanks, that sounds really good to me!",
        "Run the tests in src/app.py again.",
        "Why did 3 fail?",
    ):
        say(space, text)
        say(space, "I fixed 3 imports in src/app.py for Marta.", "assistant")
    for text in trip:
        say(space, text, "tool")
    space.consolidate()
    assert {memory.memory_type for memory in space.list()} == {"episode"}


def test_an_entity_that_spans_sessions_has_one_insight_which_takes_in_what_is_new(space, say):
    def tell(day, news):
        for text in ("Hi.", news, "Nice.", "Bye."):
            say(space, text, session=f"day {day}", at=f"2024-05-0{day}")
        return space.consolidate().insights

    assert tell(1, "Marta lives in Coimbra.") == tell(2, "Marta works at Brightco.") == []
    assert len(tell(3, "Marta plays the oboe.")) == 1
    [insight] = tell(4, "Marta moved to Faro.")
    assert [memory.id for memory in space.list(memory_types=["insight"])] == [insight]
    assert space.get(insight).text.splitlines() == [
        "Marta, over time:",
        "- 2024-05-01 (ended 2024-05-04): Marta lives in Coimbra.",
        "- 2024-05-02: Marta works at Brightco.",
        "- 2024-05-03: Marta plays the oboe.",
        "- 2024-05-04: Marta moved to Faro.",
    ]


def test_a_summary_of_an_earlier_release_is_made_again_from_claims(space, summed_up):
    summary, *statements = summed_up
    turns = space.list(memory_types=["episode"])[2:4]
    old = space.get(summary).replace(
        text="\n".join(["Session summary:", *(f"- 2024-05-01, user: {turn.text}" for turn in turns)]),
        derived_from=[turn.id for turn in turns],
        details={"insight": {"kind": "summary", "turns": 5}},
        id="earlier",
    )
    space.forget(summary)
    namespace = space.long_term.namespace
    [analysis] = namespace.analyse([old])
    namespace.write(lambda draft: draft.put(old, analysis))
    space.remember("I moved to Berlin.")
    assert "Lisbon" not in space.list(memory_types=["insight"])[0].text
    [renewed] = space.consolidate().summaries
    assert [(each.id, each.derived_from) for each in space.list(memory_types=["insight"])] == [
        (renewed, statements)
    ]
    assert space.consolidate().summaries == []


def test_a_session_is_summed_up_when_it_is_long_or_quiet_and_otherwise_waits():
    now = utc_now()
    said = [("quiet", now - timedelta(hours=1))] * 5 + [("long", now)] * 43 + [("live", now)] * 6
    turns = [Memory(text="x", session=name, learned_at=at, order=n) for n, (name, at) in enumerate(said)]
    ripe, waiting = summaries.stretches(turns, now, finish=False)
    assert [(stretch[0].session, len(stretch)) for stretch in ripe] == [("quiet", 5), ("long", 40)]
    assert waiting == turns[45:]


def test_a_stretch_reads_nothing_of_the_earlier_ones_of_its_session(space, say, summed_up, monkeypatch):
    turns = [say(space, text, at="2024-06-01") for text in ("Hello!", "I drive a 2014 Volvo.")]
    with space.long_term.namespace.read() as view:
        Stretch.of(view, view.many(turns))  # notes each summary's sources, once
        read, many = [], view.many
        monkeypatch.setattr(view, "many", lambda ids: read.extend(found := many(ids)) or found)
        [statement] = Stretch.of(view, view.many(turns)).statements
    assert statement.text == "I drive a 2014 Volvo."
    assert {each.id for each in read}.isdisjoint(summed_up)
