from datetime import timedelta

from graph.records import Memory, utc_now
from memory.tiers.consolidation import summaries


def test_a_summary_quotes_the_telling_sentences_of_plain_episodes_and_names_them(mem, trip):
    episode = {"memory_type": "episode", "session": "trip", "speaker": "Rui", "at": "2024-05-01"}
    ids = [receipt.id for receipt in mem.remember_many([episode | {"text": text} for text in trip])]
    report = mem.consolidate()
    summary = mem.get(report.summaries[0])
    assert summary.text.splitlines()[1:] == [f"- 2024-05-01, Rui: {text}" for text in trip[1::2]]
    assert (summary.memory_type, summary.session, summary.derived_from) == ("insight", "trip", ids[1::2])
    assert report.promoted == []


def test_chatter_and_tool_output_are_never_summarised(mem, say, trip):
    for text in trip:
        say(mem, "Thanks, that sounds really good to me!")
        say(mem, text, "tool")
    mem.consolidate()
    assert {memory.memory_type for memory in mem.list()} == {"episode"}


def test_a_summary_drops_a_line_that_is_no_longer_true(mem, say, claims, trip):
    for text in ("I live in Lisbon, near the old botanical garden.", *trip[:6]):
        say(mem, text)
    assert "Lisbon" in mem.get(mem.consolidate().summaries[0]).text
    [old] = [claim for claim in claims(mem) if "Lisbon" in claim.text]
    mem.resolve(keep=mem.remember("I moved to Berlin.").id, retire=old.id)
    mem.consolidate()
    [summary] = mem.list(memory_types=["insight"])
    assert "Lisbon" not in summary.text
    assert "Gulbenkian" in summary.text


def test_an_entity_that_spans_sessions_has_one_insight_which_is_renewed_as_it_grows(mem):
    def tell(*events):
        for day, event in events:
            session = {"memory_type": "episode", "session": f"day {day}", "at": f"2024-05-{day:02}"}
            mem.remember_many([session | {"text": text} for text in ("Hi.", event, "Nice.", "Bye.")])
        return mem.consolidate().insights

    [first] = tell(
        (1, "I booked a small cabin in Norway for the summer."),
        (2, "My ferry to Norway was cancelled by a storm."),
        (3, "We finally reached Norway and hiked a glacier."),
    )
    assert len(mem.get(first).derived_from) == 3
    assert tell((4, "I bought wool socks and brown cheese in Norway.")) == []
    [second] = tell((5, "I lost my camera somewhere in northern Norway."), (6, "I miss the light of Norway."))
    assert [memory.id for memory in mem.list(memory_types=["insight"])] == [second]


def test_a_session_is_summed_up_when_it_is_long_or_quiet_and_otherwise_waits():
    now = utc_now()
    said = [("quiet", now - timedelta(hours=1))] * 5 + [("long", now)] * 43 + [("live", now)] * 6
    turns = [Memory(text="x", session=name, learned_at=at, order=n) for n, (name, at) in enumerate(said)]
    ripe, waiting = summaries.stretches(turns, now, finish=False)
    assert [(stretch[0].session, len(stretch)) for stretch in ripe] == [("quiet", 5), ("long", 40)]
    assert waiting == turns[45:]
