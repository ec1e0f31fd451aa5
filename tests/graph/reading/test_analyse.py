from datetime import UTC, date, datetime

import numpy as np
import pytest

from graph.analysis import ALIAS, Claim, Period
from graph.language.models import Models
from graph.reading.analyse import analyse
from graph.records import Memory
from tests.talk import assert_mostly_right

AT = datetime(2021, 9, 10, tzinfo=UTC)


def read(text, speaker=None, kind="fact", **settings):
    # Not validated, so that odd texts get as far as the models.
    memory = Memory(text="-", speaker=speaker, at=AT, memory_type=kind).model_copy(update={"text": text})
    return analyse(Models(**settings), [memory], UTC)[0]


def links(analysis):
    """The edges that it stands behind, without their wording."""
    return [Claim(*claim[:4]) for claim in analysis.claims if claim.object and claim.mood.is_firm]


def keys(analysis):
    return [mention.key for mention in analysis.mentions]


LINKS = [
    ("Ana lives in Lisbon.", Claim("ana", "live in", "lisbon")),
    ("The capital of Peru is Lima.", Claim("peru", "capital", "lima")),
    ("Ana's manager is Bo.", Claim("ana", "manager", "bo")),
    ("Noor is Brightco's accountant", Claim("brightco", "accountant", "noor")),
    ("My sister Ana adopted two cats and a dog.", Claim("user", "sister", "ana")),
    ("My sister Ana adopted two cats and a dog.", Claim("ana", "adopt", "dog")),
    ("My sister lives in Porto and works at Acme Corp.", Claim("sister", "work at", "acme corp")),
    ("The bridge was designed by Émile Roux.", Claim("emile roux", "design", "bridge")),
    ("Marie was born in Warsaw. She studied physics.", Claim("marie", "study", "physics")),
    ("Ana is allergic to peanuts.", Claim("ana", "allergic to", "peanuts")),
    ("I don't eat meat or fish.", Claim("user", "eat", "fish", negated=True)),
    ("I no longer work at Google.", Claim("user", "work at", "google", negated=True)),
    ("Ana has no car.", Claim("ana", "have", "car", negated=True)),
    ("PostgreSQL (PG) is our database.", Claim("postgresql", ALIAS, "pg")),
    ("Robert Vane (born 1950), also known as Bob, sings.", Claim("robert vane", ALIAS, "bob")),
    ("The billing service, aka ledger, is slow.", Claim("billing service", ALIAS, "ledger")),
    ("Katherine goes by Kate.", Claim("katherine", ALIAS, "kate")),
]


@pytest.mark.parametrize(("text", "link"), LINKS)
def test_a_sentence_of_a_document_gives_its_link(text, link):
    analysis = read(text, kind="reference")
    assert link in links(analysis)
    assert {link.subject, link.object} <= set(keys(analysis))


def test_a_statement_gives_its_link_between_entities_that_it_mentions():
    analyses = [(text, link, read(text)) for text, link in LINKS]
    assert_mostly_right(
        [(text, links(each)) for text, link, each in analyses if link not in links(each)], LINKS
    )
    for *_, each in analyses:
        assert {key for link in links(each) for key in (link.subject, link.object)} <= set(keys(each))


@pytest.mark.parametrize(
    "text",
    [
        "Does Ana live in Rome?",
        "where does Ana keep the keys",
        "I wish I lived in Paris.",
        "If Bo moves to Oslo, he will buy a bike.",
        "Ana might move to Oslo.",
        "Is Katherine also known as Kate?",
    ],
)
@pytest.mark.parametrize("kind", ["fact", "reference"])
def test_questions_wishes_and_conditions_give_no_firm_links(text, kind):
    assert links(read(text, kind=kind)) == []


@pytest.mark.parametrize("text", ["I go by train.", "Call me later.", "We saw Lyon (France)."])
def test_lookalikes_of_an_alias_are_not_one(text):
    assert all(fact.relation != ALIAS for fact in read(text).claims)


def test_i_is_the_speaker_and_yesterday_is_the_day_before():
    analysis = read("I sold my bike yesterday", "Ana")
    assert Claim("ana", "sell", "bike") in links(analysis)
    assert analysis.dates == (Period(date(2021, 9, 9), date(2021, 9, 9)),)


@pytest.mark.parametrize(
    "text", ["Paul I of Russia was the son of Catherine.", "World War I ended in 1918.", "Edit /etc/my.cnf."]
)
def test_a_first_person_word_inside_a_name_is_not_the_speaker(text):
    assert "ana" not in keys(read(text, "Ana"))


@pytest.mark.parametrize("text", ["In Lisbon I met Bo.", "I read about Paul I of Russia.", "Bo called me."])
def test_a_first_person_word_beside_a_name_is_the_speaker(text):
    assert "ana" in keys(read(text, "Ana"))


def test_numbered_things_share_no_entity():
    first, second = keys(read("Locker 41 holds cables")), keys(read("Locker 42 holds paint"))
    assert "locker 41" in first
    assert set(first).isdisjoint(second)


def test_technical_names_are_found_whole():
    analysis = read(r"billing-api needs postgres, v2.1.0 of `make_report`, /etc/app.yaml and D:\jobs\run.py.")
    names = {mention.name for mention in analysis.mentions if mention.kind == "technical"}
    assert names == {"billing-api", "postgres", "v2.1.0", "make_report", "/etc/app.yaml", r"D:\jobs\run.py"}


def test_names_are_found_whole_and_without_the_words_around_them():
    text = 'Met Ana at the University of Lisbon. Yesterday Vasco da Silva read "A Map of the Tides" to us.'
    found = set(keys(read(text)))
    assert {"ana", "university of lisbon", "lisbon", "vasco da silva", "map of the tides"} <= found
    assert not any(key.startswith(("met", "yesterday")) for key in found)


def test_a_title_line_is_the_first_mention_and_what_it_refers_to():
    analysis = read("Low Tide (1995 film)\nIt stars Mara Quill.", kind="reference")
    assert keys(analysis)[:2] == ["low tide", "low tide 1995 film"]
    assert Claim("low tide", "star", "mara quill") in links(analysis)


def test_a_greeting_is_not_a_title():
    assert "hi ana" not in keys(read("Hi Ana\nThe report is late."))


def test_a_redaction_mark_is_not_an_entity():
    assert not any("redacted" in key for key in keys(read("Deploy with [REDACTED:api_key] today.")))


def test_without_a_pipeline_patterns_still_run(tmp_path):
    analysis = read("Ana Reis, aka Nita, runs postgres in Porto.", spacy_model=str(tmp_path))
    assert analysis.reduced
    assert keys(analysis) == ["ana reis", "nita", "postgres", "porto"]
    assert links(analysis) == [Claim("ana reis", ALIAS, "nita")]


def test_a_long_text_has_a_vector_a_passage_and_names_to_its_end():
    analysis = read("The kettle is on the top shelf. " * 200 + "It belongs to Mara Quill.")
    assert len(analysis.vectors) == len(analysis.passages) > 1
    assert "mara quill" in keys(analysis)
    assert not analysis.reduced


@pytest.mark.parametrize(
    "text", ["", " \n ", "a\0b", "Ana \ud800 Bo", "[SEP]", "数据库每晚自动备份", "🙂", "-"]
)
@pytest.mark.parametrize("kind", ["fact", "episode"])
def test_odd_text_is_analysed(text, kind):
    assert np.linalg.norm(read(text, kind=kind).vectors) == pytest.approx(1, abs=1e-5)


def test_a_batch_gives_what_single_calls_do_and_reports_progress():
    texts = [f"Ana keeps {count} bikes in Porto." for count in range(10)]
    steps = []
    memories = [Memory(text=text, at=AT) for text in texts]
    batch = analyse(Models(threads=2), memories, UTC, progress=lambda *step: steps.append(step))
    assert steps[-1] == (10, 10)
    for text, together in zip(texts, batch, strict=True):
        alone = read(text)
        assert np.array_equal(alone.vectors, together.vectors)
        assert (alone.mentions, alone.claims) == (together.mentions, together.claims)
