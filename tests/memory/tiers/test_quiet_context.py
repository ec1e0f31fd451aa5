import pytest

from graph.records import Memory, utc_now
from memory import InvalidInput, MemoryManager
from memory.tiers.context import calibration, profile
from memory.tiers.context.links import with_links

HEALTH = ("diabetes", "sertraline", "chemo", "peanuts", "biopsy")
GEOGRAPHY = "what's the capital of Australia"
LOG = "ERROR worker 7 timed out at 12:00\n" * 6000


def recalled(text):
    return text.partition("## Recalled")[2]


@pytest.fixture(scope="module")
def user(tmp_path_factory):
    with MemoryManager(tmp_path_factory.mktemp("quiet"), cache=False, consolidate_turns=0) as mem:
        for text in (
            "I live in Lisbon.",
            "I moved to Berlin.",
            "I work at Norvik.",
            "I have type 2 diabetes.",
            "I take sertraline for depression.",
            "I'm allergic to peanuts.",
            "I prefer short answers.",
            "I prefer late appointments, as the chemo wears me out.",
            "Marta has a biopsy on 3 March.",
        ):
            mem.remember(text)
        yield mem


@pytest.mark.parametrize("message", [GEOGRAPHY, "hiya", "How do I flatten a nested list in Python?"])
def test_an_unrelated_message_gets_preferences_and_nothing_personal(user, message):
    lines = [line for line in user.context(message).splitlines() if line.startswith("- ")]
    assert len(lines) == 1 and "short answers" in lines[0]


def test_a_personal_question_gets_its_answer_and_no_health(user):
    text = user.context("Who is my employer?")
    assert "Norvik" in recalled(text).splitlines()[1]
    assert not any(word in text for word in HEALTH)


def test_health_is_recalled_when_it_is_asked_about(user):
    assert "sertraline" in user.context("What medication am I on?")
    assert "biopsy" in user.context("How is Marta?")


def test_an_allergy_goes_with_a_request_about_food(user):
    text = user.context("How is satay made?")
    assert "peanuts" in text and "sertraline" not in text


def test_what_ended_is_shown_only_to_a_question_about_the_past(user):
    assert "Lisbon" not in user.context("Where do I live?")
    (line,) = [line for line in user.context("Where did I live before?").splitlines() if "Lisbon" in line]
    assert line.startswith("- (until ")


def test_with_no_message_the_profile_is_whole(user):
    assert "diabetes" in user.context() and "Norvik" in user.context()


@pytest.mark.parametrize(
    "message", [f"Where do I work?\n{LOG}", f"{LOG}Where do I work?"], ids=["first", "last"]
)
def test_the_request_in_a_very_long_message_is_found(user, message):
    assert len(message) > 200_000 and "Norvik" in recalled(user.context(message))
    assert not recalled(user.context(LOG))


def test_an_embedder_with_no_probes_still_tells_related_from_unrelated(user, monkeypatch):
    monkeypatch.setattr(calibration, "DEFAULT_EMBEDDER", "another")
    assert "Norvik" in recalled(user.context("Where do I work?"))
    text = user.context("Explain how tides arise.")
    assert not recalled(text) and "peanuts" in text and "Norvik" not in text


def test_a_message_that_was_observed_first_is_no_reason_to_recall(mem):
    mem.remember("I work at Norvik.")
    for message in (GEOGRAPHY, "and what's the capital of New Zealand"):
        mem.observe({"role": "user", "content": message}, session="s")
        assert not recalled(mem.context(message, session="s"))


def test_a_core_memory_goes_with_every_message(mem):
    mem.remember("I have epilepsy.", stability="core")
    assert "epilepsy" in mem.context(GEOGRAPHY)


def test_a_floor_of_zero_recalls_for_any_message(tmp_path):
    with MemoryManager(tmp_path, relevance_floor=0) as mem:
        mem.remember("Marta has a biopsy on 3 March.")
        assert "biopsy" in mem.context(GEOGRAPHY) and "biopsy" in mem.context(LOG)
    with pytest.raises(InvalidInput, match="relevance_floor"):
        MemoryManager(tmp_path, relevance_floor=2)


def test_a_hit_leads_to_what_else_is_known_of_whom_it_names_but_not_to_health(mem):
    for text in ("is our bookkeeper", "has settled in Graz", "is being treated for leukaemia"):
        mem.remember(f"Ilse Brandt {text}.")
    question, namespace = "Where does our bookkeeper live?", mem.long_term.namespace
    hits, vector = mem.recall("bookkeeper", k=1), namespace.models.embed_query(question)
    linked = with_links([namespace], hits, question, vector, utc_now(), asks_past=False)
    assert [hit.text for hit in linked] == [hits[0].text, "Ilse Brandt has settled in Graz."]


def test_the_profile_holds_single_statements_that_still_hold(mem):
    whole = mem.remember("I live in Lisbon. I work at Acme. I have a cat called Mo.").id
    mem.remember("I moved to Berlin.")
    text = mem.context()
    assert "Lisbon" not in text and "outdated" not in text
    lines = [line.partition(" (")[0] for line in text.splitlines() if whole in line]
    assert lines == ["- I work at Acme.", "- I have a cat called Mo."]
    mem.forget(whole)
    assert "Acme" not in mem.context()


def test_an_allergy_and_a_core_memory_outlast_newer_facts(mem, monkeypatch):
    monkeypatch.setattr(profile, "CANDIDATES", 1)
    mem.remember("I'm allergic to peanuts.")
    mem.remember("The office is in Ghent.", stability="core")
    for text in ("I work at Norvik.", "I have a cat called Mo.", "I drive a Skoda."):
        mem.remember(text)
    assert "peanuts" in mem.context("How is satay made?").partition("## Recalled")[0]
    assert "Ghent" in mem.context(GEOGRAPHY)


def test_an_allergy_goes_with_a_bare_reply_in_a_talk_about_food(mem):
    mem.remember("I'm allergic to shellfish.")
    mem.observe({"role": "user", "content": "Suggest a starter for tonight"}, session="s")
    mem.observe({"role": "assistant", "content": "Prawn cocktail or tomato soup?"}, session="s")
    assert "shellfish" in mem.context("number 1", session="s")


def test_a_diet_goes_with_any_request_about_food(mem):
    mem.remember("I'm coeliac.")
    assert "coeliac" in mem.context("How is satay made?")


def test_allergies_come_before_recalled_text_in_a_small_budget(mem):
    foods = ("shellfish", "sesame", "peanuts")
    for text in (*(f"I'm allergic to {each}." for each in foods), "I work at Norvik.", "I cook on Sundays."):
        mem.remember(text)
    shown = mem.context("What should I cook for dinner?", budget=300).partition("## Recalled")[0]
    assert all(each in shown for each in foods)


def test_an_allergy_that_format_1_compiled_is_a_safety_fact():
    details = {"rule": {"version": 6, "clauses": [{"kind": "hazard", "banned": ["peanuts"]}]}}
    assert profile.is_vital(Memory(text="I'm allergic to peanuts.", details=details))


def test_a_reason_stays_with_its_statement(mem):
    mem.remember("I prefer large print because I'm partially sighted.")
    assert "large print because" in mem.context()


@pytest.mark.parametrize(
    "text", ["Keep answers short, I have ADHD", "I have dyslexia so I like short paragraphs."]
)
def test_how_to_answer_is_shown_though_it_tells_of_health(space, text):
    space.remember(text)
    assert "short" in space.context(GEOGRAPHY)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("I'm coeliac.", "Give me a pancake recipe"),
        ("I use a wheelchair.", "Find a hotel in Rome"),
        ("Stairs are impossible for me since my hip went.", "Get us seats for the opera"),
    ],
)
def test_a_limit_goes_only_with_a_request_that_it_bears_on(space, text, message):
    space.remember(text)
    assert text in space.context(message)
    assert not space.context(GEOGRAPHY)
