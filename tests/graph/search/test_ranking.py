from datetime import timedelta

import pytest

from graph.analysis import ALIAS, Claim
from graph.language.models import Models
from graph.records import Usage
from graph.search.query import Filters, Query

OTHERS = [
    "The office plants are watered on Fridays.",
    "Invoices go out at the end of each month.",
    "Ben plays the cello in a quartet.",
    "The staging cluster runs in Frankfurt.",
]


def test_an_empty_index_finds_nothing(shelf):
    assert shelf.search("anything") == []


@pytest.mark.parametrize("query", ["volcanoes", "the", " ", "???", "数据", "x " * 5000, "\ud800"])
def test_a_tiny_store_always_gives_what_it_has(shelf, query):
    ids = {shelf.add(text) for text in OTHERS[:2]}
    matches = shelf.search(query)
    assert {match.id for match in matches} == ids
    assert all(0 <= match.score <= 1 for match in matches)


@pytest.mark.parametrize(
    ("query", "wanted", "decoy"),
    [
        (r"D:\jobs\run.py", r"The nightly task is D:\jobs\run.py.", r"The nightly task is D:\run\jobs.py."),
        ("lib/net/io", "Sockets are in lib/net/io.", "Sockets are in lib/io/net."),
        ("6380", "The cache listens on 6380.", "The cache listens on 6379."),
        ("备份", "数据库每晚自动备份", "数据库每周重新启动"),
        ("The Who", "Their favourite band is The Who.", "Their favourite band is Queen."),
        ("🎉", "Releases are announced with 🎉", "Releases are announced with 🚀"),
        ("C++", "The engine is written in C++.", "The engine is written in C."),
        ("config", "The configuration is in one file.", "The schedule is in one file."),
    ],
)
def test_exact_tokens_are_found(shelf, query, wanted, decoy):
    id = shelf.add(wanted)
    for text in (decoy, *OTHERS):
        shelf.add(text)
    assert shelf.find(query, 1) == [id]


def test_a_paraphrase_is_found_without_a_shared_word(shelf):
    ids = [shelf.add(text) for text in OTHERS]
    assert shelf.find("musical instrument", 1) == [ids[2]]


def test_min_score_tells_an_answerable_query_from_an_unrelated_one(shelf):
    ids = [shelf.add(text) for text in OTHERS]
    assert shelf.find("When do invoices go out?", min_score=0.3) == [ids[1]]
    assert shelf.find("How deep is the Mariana Trench?", min_score=0.3) == []


def test_scores_fall_and_why_adds_up_to_them(shelf):
    shelf.talk("s", "Ana: Do you play anything?", "Ben: The cello, since school.", "Ana: Lovely!")
    shelf.add(OTHERS[0])
    matches = shelf.search("What does Ben play?")
    assert [match.score for match in matches] == sorted((match.score for match in matches), reverse=True)
    assert all(sum(match.why.values()) == pytest.approx(match.score, abs=1e-4) for match in matches)


def test_a_long_text_gives_one_hit_with_its_best_passage(shelf):
    text = (
        "The committee met and adjourned. " * 900 + "The vault code is kept by Ingrid. " + "It rained. " * 200
    )
    long, short = shelf.add(text), shelf.add(OTHERS[0])
    first, second = shelf.search("Who keeps the vault code?")
    assert (first.id, second.id) == (long, short)
    assert "Ingrid" in text[first.passage.start : first.passage.end]


def test_an_answer_is_found_through_its_question(shelf):
    shelf.talk("a", "Ana: The train was late again.", "Ben: That line is hopeless.")
    _, answer, _ = shelf.talk(
        "b", "Ana: What did you name your puppy?", "Ben: We settled on Biscuit in the end.", "Ana: Sweet."
    )
    query = "What is the name of Ben's puppy?"
    assert shelf.find(query, 1) == [answer]
    assert shelf.find(query, 1, graph_signals=False) != [answer]


def test_the_named_speaker_wins_between_like_statements(shelf):
    (ana,) = shelf.talk("a", "Ana Silva: I am allergic to peanuts.")
    (ben,) = shelf.talk("b", "Ben: I am allergic to shellfish.")
    assert shelf.find("What is Ana allergic to?", 1) == [ana]
    assert shelf.find("What is Ben allergic to?", 1) == [ben]


def test_a_date_in_the_query_picks_what_was_said_or_happened_then(shelf):
    march = shelf.add("I went hiking in the hills.", at=shelf.now.replace(month=3, day=10))
    told_later = shelf.add("I went hiking by the coast in January 2025.")
    shelf.add("I went hiking in a forest.")
    assert shelf.find("Where did I hike in March 2025?", 1) == [march]
    assert shelf.find("Where did I hike in January 2025?", 1) == [told_later]


def test_a_fact_does_not_lose_to_turns_for_lacking_neighbours(shelf):
    fact = shelf.add("Ana works at a bakery.")
    shelf.talk(
        "s",
        "Ben: How was your day, Ana?",
        "Ana: Long. I had so much work that I skipped lunch.",
        "Ben: You work too hard.",
        "Ana: I know, I need a holiday.",
    )
    assert shelf.find("Where does Ana work?", 1) == [fact]


def test_an_alias_finds_what_was_said_under_the_other_name(shelf):
    shelf.add("Robert goes by Bob.", mentions=["robert", "bob"], claims=(Claim("robert", ALIAS, "bob"),))
    wanted = shelf.add("Robert drives a van.", mentions=["robert"])
    shelf.add("Bill drives a van.", mentions=["bill"])
    assert shelf.find("What does Bob drive?", 1) == [wanted]


@pytest.fixture
def moved(shelf):
    then = shelf.now - timedelta(days=60)
    (episode,) = shelf.talk("s", "Ana: I live in Lisbon.", at=then, outdated=True)
    new = shelf.add("Ana moved to Berlin.")
    old = shelf.add("Ana lives in Lisbon.", at=then, superseded_at=shelf.now, superseded_by=new)
    shelf.add("Ana likes live music.")
    return episode, old, new


def test_the_current_fact_answers_through_the_words_of_the_one_it_superseded(shelf, moved):
    episode, old, new = moved
    found = shelf.find("Where does Ana live?")
    assert found[0] == new
    assert episode in found
    assert old not in found


def test_history_puts_the_current_fact_before_the_superseded_one(shelf, moved):
    _, old, new = moved
    assert shelf.find("Ana lives in Lisbon.", 2, include_history=True) == [new, old]


def test_as_of_gives_what_was_true_then(shelf, moved):
    episode, old, _ = moved
    assert set(shelf.find("Where does Ana live?", as_of=shelf.now - timedelta(days=1))) == {episode, old}


def test_of_two_in_conflict_the_newer_ranks_first(shelf):
    newer = shelf.add("Stand-up is at ten.")
    older = shelf.add(
        "The daily meeting starts at nine.", at=shelf.now - timedelta(days=1), conflicts=[newer]
    )
    shelf.change(newer, conflicts=[older])
    assert shelf.find("When does the daily meeting start?") == [newer, older]


@pytest.mark.parametrize("fields", [{"importance": 0.9}, {"confidence": 1.0}])
def test_a_prior_breaks_a_tie(shelf, fields):
    favoured = shelf.add(OTHERS[0], **{"confidence": 0.8, **fields})
    shelf.add(OTHERS[0], confidence=0.8)
    assert shelf.find("plants", 1) == [favoured]


def test_feedback_breaks_a_tie(shelf):
    first, second = shelf.add(OTHERS[0]), shelf.add(OTHERS[0])
    assert shelf.find("plants") == [second, first]
    shelf.index.set_usage(first, Usage(useful=1))
    assert shelf.find("plants") == [first, second]


def test_priors_do_not_bury_an_old_exact_match(shelf):
    old = shelf.add("The boiler's serial is KX4471.", at=shelf.now - timedelta(days=3000), importance=0.0)
    new = shelf.add("The boiler was serviced.", importance=1.0)
    shelf.index.set_usage(new, Usage(recalls=500, useful=50))
    assert shelf.find("boiler serial", 1) == [old]


def test_removed_and_filtered_memories_do_not_use_up_k(shelf):
    kept = shelf.add(OTHERS[1], tags=["kept"])
    better = [shelf.add(f"Cello lesson {n}.") for n in range(80)]
    assert shelf.find("cello lesson", 1, tags=["kept"]) == [kept]
    assert len(shelf.find("cello lesson", 100)) == 81
    for id in better:
        shelf.index.remove(id)
    assert shelf.find("cello lesson", 1) == [kept]


def test_a_word_that_a_memory_lacks_is_matched_by_its_meaning(shelf):
    car = shelf.add("Ana bought a Toyota.")
    shelf.add("Ana bought a sofa.")
    for text in OTHERS:
        shelf.add(text)
    first, second = shelf.search("Which car has Ana bought?", 2)
    assert first.id == car
    assert first.why["other_words"] / first.score > second.why.get("other_words", 0) / second.score


def test_a_query_with_no_word_vectors_still_finds_a_paraphrase(shelf):
    ids = [shelf.add(text) for text in OTHERS]
    query = Query("musical instrument", Models().embed_query("musical instrument"), 1, Filters(shelf.now))
    assert [match.id for match in shelf.index.search(query)] == [ids[2]]


def test_what_a_speaker_says_of_themselves_beats_what_they_say_of_the_listener(shelf):
    (own,) = shelf.talk("a", "Ana: My garden is lovely. You look tired.")
    shelf.talk("b", "Ana: Your garden is lovely. I look tired.")
    first, second = shelf.search("How is Ana's garden?")
    assert first.id == own
    assert "own_words" in first.why.keys() - second.why.keys()


def test_a_turn_with_a_claim_about_the_person_asked_about_wins_a_tie(shelf):
    (own,) = shelf.talk("a", "Ana: Moved to Berlin.", claims=(Claim("ana", "move to", "berlin"),))
    shelf.talk("b", "Ana: Moved to Berlin.", claims=(Claim("ben", "move to", "berlin"),))
    assert shelf.find("Where did Ana move?", 1) == [own]


def test_a_turn_gains_from_its_speakers_last_turn_and_from_the_reply(shelf):
    shelf.talk("a", "Ben: Hello.", "Ana: Hi.", "Ben: Cold today.", "Ana: Very.")
    before, _, _, after = shelf.talk(
        "b", "Ben: Any news?", "Ana: I took up pottery.", "Ben: Nice.", "Ana: It calms me."
    )
    why = {match.id: match.why for match in shelf.search("Why does Ana do pottery?", 8)}
    assert max(why, key=lambda id: why[id].get("thread", 0)) == after
    assert "reaction" in why[before]
    alone = shelf.search("Why does Ana do pottery?", 8, graph_signals=False)
    assert not any({"thread", "reaction"} & match.why.keys() for match in alone)
