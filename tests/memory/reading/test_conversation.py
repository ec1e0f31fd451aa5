"""What the local reader makes of conversation and notes, and what that replaces."""

from datetime import date, timedelta

import pytest

from graph.records import utc_now
from memory import MemoryManager
from memory.tiers.long_term import writing
from tests.talk import believed, import_chat, say, statements

YARN = {"tool": "Bash", "args": {"command": "yarn install"}}


@pytest.fixture(params=["remember", "observe", "import"])
def tell(request, space, tmp_path):
    """Give texts to the memory by each door."""

    def by_door(*texts):
        if request.param == "import":
            return import_chat(space, tmp_path, *texts)
        return [space.remember(text) if request.param == "remember" else say(space, text) for text in texts]

    return by_door


def test_a_cap_is_a_rule_by_every_door(space, tell):
    tell("Refunds are capped at $200.")
    assert space.check_coherence({"tool": "issue_refund", "args": {"amount": 450}}).decision == "block"


@pytest.mark.parametrize(
    ("old", "new", "word"),
    [
        ("I take ramipril.", "I'm off ramipril. I'm on losartan now.", "losartan"),
        ("My manager is Tom.", "Tom left so I report to Mei now.", "Mei"),
    ],
)
def test_a_change_in_other_words_replaces_by_every_door(space, tell, old, new, word):
    tell(old, new)
    assert old in believed(space, include_history=True)
    assert old not in believed(space)
    assert word in " ".join(believed(space))


def test_a_move_does_not_end_a_job_that_was_told_with_the_old_address(space):
    space.remember("Ana works at Acme. Ana lives in Lisbon.")
    space.remember("Ana moved to Berlin.")
    assert {fact.object for fact in space.graph.facts("Ana")} == {"Acme", "Berlin"}


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("The team has twenty engineers.", "The team has thirty engineers."),
        ("My favourite painter is Klimt.", "My current favourite painter is Hopper."),
    ],
)
def test_a_number_in_words_or_a_current_value_replaces(space, old, new):
    space.remember(old)
    space.remember(new)
    assert believed(space) == [new]


def test_days_counted_in_words_give_a_date(space):
    receipt = space.remember("Ana sold the van fifteen days ago.", at="2025-03-20")
    assert space.explain(receipt.id).event_dates[0][0] == date(2025, 3, 5)


def test_tomorrow_is_the_speakers_next_day(store):
    with MemoryManager(store, timezone="Asia/Tokyo") as mem:
        receipt = mem.remember("My interview is tomorrow.", at="2026-03-11T07:00:00+09:00")
        assert mem.explain(receipt.id).event_dates[0][0] == date(2026, 3, 12)


def test_a_rumour_is_a_hedged_fact(space):
    space.remember("Ana allegedly works at Acme.")
    assert [(fact.object, fact.mood) for fact in space.graph.facts("Ana")] == [("Acme", "hedged")]


def test_a_guess_retires_nothing_and_opens_no_conflict(space):
    space.remember("Ana lives in Lisbon.")
    receipt = space.remember("I think Ana might have moved to Berlin.")
    assert (receipt.superseded, receipt.conflicts) == ([], [])
    assert [fact.object for fact in space.graph.facts("Ana") if fact.mood == "asserted"] == ["Lisbon"]


def test_a_short_answer_is_read_with_its_question(space):
    say(space, "Which seat do you prefer?", "assistant")
    say(space, "aisle, always")
    [text] = believed(space)
    assert "aisle" in text
    assert "seat" in text


def test_a_pronoun_is_read_with_the_turn_before(space):
    say(space, "My sister Nadia lives in Leeds.")
    say(space, "She's getting married in May.")
    [wedding] = [text for text in believed(space) if "married" in text]
    assert "Nadia" in wedding


@pytest.mark.parametrize("text", ["I'm allergic to Mondays", "my brain is mush", "that should never happen"])
def test_a_joke_or_a_mood_stays_a_turn(space, text):
    say(space, text)
    assert (believed(space), space.rules()) == ([], [])


@pytest.mark.parametrize(
    "texts",
    [
        ("The user lent a kayak to Ivy.", "The user mentors Luis in Kotlin."),
        ("Never issue a refund over $200.", "The Q3 budget is 40,000 euros."),
    ],
)
def test_statements_about_different_things_do_not_conflict(space, texts):
    space.remember_many({"text": text} for text in texts)
    assert (believed(space), space.conflicts()) == (list(texts), [])
    assert space.recall(texts[1])[0].text == texts[1]


def test_a_conflict_does_not_lift_a_memory_that_is_beside_the_question(space):
    budget = space.remember("The Q3 budget is 40,000 euros.")
    space.remember("Our main supplier is Dunmore.")
    space.remember("Our main supplier is Kestrel.", authority="agent")
    assert space.conflicts()
    assert space.recall("What is the budget?")[0].id == budget.id


@pytest.mark.parametrize(
    "lines",
    [
        ["Use pnpm for the web app.", "Use npm for the docs site.", "Never commit to main."],
        ["Shared code repo: `example.com/ines/tools`", "Local clones directory: `/home/ines/src/`"],
    ],
)
def test_the_lines_of_one_file_all_stand(space, tmp_path, lines):
    (tmp_path / "AGENTS.md").write_text("## Setup\n" + "".join(f"- {line}\n" for line in lines))
    space.import_files([tmp_path / "AGENTS.md"], trust=True)
    assert (len(space.list()), space.conflicts()) == (len(lines), [])


def test_a_summary_adds_no_facts(space):
    for text in ("I live in Leeds.", "My uncle Bram works at Quixwold.", "I drive a Saab."):
        say(space, text)
        say(space, "Go on.", "assistant")
    facts, held = space.graph.facts(), believed(space)
    assert facts and space.consolidate().summaries
    assert (space.graph.facts(), believed(space)) == (facts, held)


def test_an_edited_turn_is_read_again(space):
    turn = say(space, "My manager is Tom Baker.")
    space.update(turn, "My manager is Sue Clark.")
    space.consolidate()
    assert (believed(space), space.get(turn).outdated) == (["My manager is Sue Clark."], False)


def test_the_later_write_wins_when_the_clock_goes_back(space, monkeypatch):
    space.remember("Ana lives in Lisbon.")
    monkeypatch.setattr(writing, "utc_now", lambda: utc_now() - timedelta(hours=1))
    space.remember("Ana lives in Berlin.")
    assert believed(space) == ["Ana lives in Berlin."]


def test_what_someone_else_wrote_is_not_about_the_user(space):
    say(space, "I live in Porto.")
    say(space, "Joel texted me: I moved to Leeds.")
    assert "I live in Porto." in believed(space)
    assert "I moved to Leeds." not in believed(space)


@pytest.mark.parametrize(
    "text",
    [
        "I get this error:\n```\nTypeError: x is undefined\n```\nNever use yarn.",
        "[Tue 2026-03-10 09:15 CET] Never use yarn.",
    ],
)
def test_a_rule_after_a_paste_or_a_timestamp_binds(space, text):
    say(space, text)
    assert space.check_coherence(YARN).decision == "block"


@pytest.mark.parametrize(
    "report", ["I used yarn yesterday.", "Bo ran yarn install this morning.", "Bo says we can use yarn now."]
)
def test_a_report_in_conversation_does_not_lift_a_rule(space, report):
    say(space, "Never use yarn.")
    say(space, report)
    assert space.check_coherence(YARN).decision == "block"


def test_a_restated_preference_is_shown_once(space):
    say(space, "I prefer short answers.", session="one")
    say(space, "As I said, I prefer short answers.", session="two")
    space.consolidate()
    assert len(statements(space)) == 1
    assert space.context(session="three").count("short answers") == 1
