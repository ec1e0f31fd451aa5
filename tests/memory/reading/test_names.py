"""Short names, aliases and roles are resolved before anything is compared."""

import pytest

from tests.talk import believed


def test_a_first_name_stands_for_the_one_person_who_has_it(space):
    old = space.remember("Nadia Haddad lives in Porto.")
    assert space.remember("Nadia moved to Graz.").superseded == [old.id]
    assert space.graph.entity("Nadia").key == space.graph.entity("Nadia Haddad").key
    assert space.recall("Where does Nadia Haddad live?")[0].text == "Nadia moved to Graz."


def test_a_first_name_that_two_people_have_is_neither(space):
    names = ("Nadia Haddad", "Nadia Petrova")
    space.remember_many({"text": f"{name} lives in Porto."} for name in names)
    space.remember("Nadia moved to Graz.")
    assert len(believed(space)) == 3
    assert len({space.graph.entity(name).key for name in ("Nadia", *names)}) == 3


def test_a_short_name_can_be_parted_from_a_full_one(space):
    space.remember("Nadia Haddad lives in Porto.")
    space.remember("Nadia plays the cello.")
    assert space.graph.unmerge("Nadia", "Nadia Haddad") == 1
    assert space.graph.entity("Nadia").key != space.graph.entity("Nadia Haddad").key
    assert space.remember("Nadia moved to Graz.").superseded == []


@pytest.mark.parametrize(
    ("texts", "names"),
    [
        (("The Ledger service depends on Redis.", "Ana maintains Ledger."), ("Ledger service", "Ledger")),
        (("The Atlas team owns Beacon.", "Ana leads Atlas."), ("Atlas team", "Atlas")),
    ],
)
def test_a_service_or_a_team_goes_by_its_short_name(space, texts, names):
    space.remember_many({"text": text} for text in texts)
    assert len({space.graph.entity(name).key for name in names}) == 1


def test_a_change_under_one_alias_replaces_a_fact_under_another(space):
    space.remember("Robert is also known as Bob.")
    old = space.remember("Bob lives in Lisbon.")
    assert space.remember("Robert moved to Berlin.").superseded == [old.id]
    assert "Lisbon" not in str([hit.text for hit in space.recall("Where does Bob live?")])


def test_my_sister_is_the_one_who_was_named(space):
    space.remember("My sister is Nadia.")
    old = space.remember("Nadia lives in Porto.")
    assert space.remember("My sister moved to Graz.").superseded == [old.id]
    assert "Graz" in {fact.object for fact in space.graph.facts("Nadia")}


def test_a_second_sister_does_not_replace_the_first(space):
    space.remember("My sister Nadia lives in Porto.")
    assert space.remember("My sister Irina lives in Leeds.").superseded == []


def test_my_sister_is_not_guessed_when_there_are_two(space):
    space.remember("My sister Nadia lives in Porto.")
    space.remember("My sister Irina lives in Leeds.", authority="agent")  # which can retire nothing
    assert space.remember("My sister moved to Graz.").superseded == []
    assert "Graz" not in {fact.object for name in ("Nadia", "Irina") for fact in space.graph.facts(name)}
