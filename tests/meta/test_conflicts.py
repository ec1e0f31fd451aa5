"""Duplicates, replacements and open conflicts, through MemoryManager."""

from datetime import UTC, datetime, timedelta
from itertools import permutations

import pytest

from memory import InvalidInput, MemoryManager, NotFound
from tests.talk import say, statements

DUNMORE, KESTREL, ORLA = (f"Our main supplier is {name}." for name in ("Dunmore", "Kestrel", "Orla"))
FOUNDERS = "Brightco was founded by Ana Ruiz.", "Brightco was founded by Li Wu."


def month(number):
    return datetime(2025, number, 1, tzinfo=UTC)


def believed(mem, query="main supplier", **options):
    return sorted(hit.text for hit in mem.recall(query, k=10, min_score=0, reinforce=False, **options))


def test_a_replacement_closes_the_old_fact_and_links_the_two(mem):
    old = mem.remember("Ana lives in Lisbon.", at=month(1))
    new = mem.remember("Ana moved to Berlin.", at=month(2))
    assert new.superseded == [old.id]
    assert (mem.get(old.id).superseded_by, mem.get(old.id).superseded_at) == (new.id, month(2))
    assert believed(mem, "Where does Ana live?") == ["Ana moved to Berlin."]


def test_two_roles_of_one_person_both_stay_current(mem):
    texts = ["Noor is Brightco's accountant.", "Noor manages Brightco's wiki."]
    assert [mem.remember(text).conflicts for text in texts] == [[], []]
    assert believed(mem, "Noor") == texts


def test_an_opposite_is_a_replacement_and_not_a_duplicate(mem):
    always = mem.remember("Always squash commits before merging.")
    never = mem.remember("Never squash commits before merging.")
    assert (never.outcome, never.superseded) == ("stored", [always.id])


def test_at_the_instant_of_a_change_only_the_new_value_holds(mem):
    mem.remember(DUNMORE, at=month(1))
    mem.remember(KESTREL, at=month(3))
    assert believed(mem, as_of=month(3)) == [KESTREL]
    assert believed(mem, as_of=month(3) - timedelta(microseconds=1)) == [DUNMORE]


def test_an_older_fact_that_arrives_late_is_stored_already_superseded(mem):
    new = mem.remember(KESTREL, at=month(3))
    old = mem.remember(DUNMORE, at=month(1))
    assert (old.superseded, mem.get(old.id).superseded_by) == ([], new.id)
    assert believed(mem) == [KESTREL]


@pytest.mark.parametrize("history", [(DUNMORE, KESTREL, DUNMORE), (DUNMORE, KESTREL, DUNMORE, ORLA)])
def test_every_order_of_arrival_gives_the_same_history(mem, history):
    for number, arrivals in enumerate(permutations(enumerate(history, start=1))):
        scope = mem.scope(f"order-{number}")
        scope.remember_many([{"text": text, "at": month(n)} for n, text in arrivals])
        seen = [believed(scope, as_of=month(n)) for n in range(1, len(history) + 1)]
        assert (seen, believed(scope)) == ([[text] for text in history], [history[-1]]), arrivals


def test_a_repeat_reinforces_and_keeps_its_time_and_labels(mem):
    first = mem.remember(DUNMORE, at=month(1), tags=["buying"])
    again = mem.remember("our main supplier is Dunmore", at=month(2), tags=["q1"], metadata={"by": "mail"})
    kept = mem.get(first.id)
    assert (again.outcome, again.id) == ("duplicate", first.id)
    assert (kept.repeated_at, kept.tags, kept.metadata) == ([month(2)], ["buying", "q1"], {"by": "mail"})


@pytest.mark.parametrize(
    "difference", [{"metadata": {"site": 2}}, {"speaker": "Bo"}, {"memory_type": "preference"}]
)
def test_the_same_words_with_a_clashing_field_are_another_memory(mem, difference):
    mem.remember(DUNMORE, metadata={"site": 1})
    receipt = mem.remember(DUNMORE, **{"metadata": {"site": 1}} | difference)
    assert (receipt.outcome, receipt.superseded) == ("stored", [])


def test_the_same_words_with_an_end_date_replace_those_without(mem):
    first = mem.remember(DUNMORE, at=month(1))
    assert mem.remember(DUNMORE, at=month(2), valid_until=month(3)).superseded == [first.id]


def test_an_expired_fact_said_again_holds_from_then_on(mem):
    mem.remember(DUNMORE, at=month(1), valid_until=month(2))
    mem.remember(DUNMORE, at=month(4))
    assert (believed(mem, as_of=month(3)), believed(mem)) == ([], [DUNMORE])


def test_a_paraphrase_is_a_duplicate_and_a_refinement_is_kept_beside_it(mem):
    first = mem.remember("The club's treasurer is Milo.")
    assert mem.remember("The treasurer of the club is Milo.").id == first.id
    vague, exact = mem.remember("Pat is a teacher."), mem.remember("Pat is a maths teacher at Elmwood.")
    assert (mem.get(exact.id).refines, exact.superseded) == ([vague.id], [])


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("I quit smoking.", "I quit my job."),
        ("Priya manages Ana.", "Priya knows Mei."),
        ("Yesterday I planted a pear tree.", "Guess what - I planted a hedge last week!"),
        ("Don't modify anything in services/cart/generated/.", "Never restart cart on Fridays."),
    ],
)
def test_statements_that_add_up_open_no_conflict(mem, first, second):
    mem.remember(first)
    assert mem.remember(second).conflicts == []


def test_what_two_speakers_say_of_themselves_opens_no_conflict(mem):
    mem.remember("I swim at dawn and it's freezing.", speaker="Ana")
    assert mem.remember("It's hot, so I swim at night.", speaker="Bo").conflicts == []


def test_things_that_differ_by_their_number_never_replace_one_another(mem):
    texts = [f"Crate A{number} is in the warehouse." for number in range(13)]
    receipts = mem.remember_many([{"text": text} for text in texts])
    assert [each for each in receipts if each.superseded or each.conflicts] == []


def test_a_clause_is_never_judged_in_scraps(mem):
    people = ("Ilse Marrow", "Catherine II of Aragon", "Brian Tolhurst", "Oskar Venn")
    for person, city in zip(people, ("Ghent", "Paris", "Iran", "Tartu"), strict=True):
        text = f"{person} died in the city of {city}."
        receipt = mem.remember(text)
        assert (receipt.superseded, receipt.conflicts) == ([], [])


def test_episodes_are_neither_merged_nor_superseded(mem):
    receipts = [mem.remember(text, memory_type="episode") for text in (DUNMORE, DUNMORE, KESTREL)]
    assert len({receipt.id for receipt in receipts}) == 3
    assert mem.remember(ORLA).superseded == []


def test_a_sentence_with_two_facts_loses_only_the_one_that_changed(mem):
    mem.remember("Zoe reports to Malik and lives in Graz.")
    receipt = mem.remember("Zoe reports to Freya.")
    assert (receipt.superseded, receipt.conflicts) == ([], [])
    assert {fact.object for fact in mem.graph.facts("Zoe")} == {"Freya", "Graz"}


def test_a_move_dated_before_the_older_fact_does_not_retire_it(mem):
    mem.remember("I live in Perth.", at=month(1))
    assert mem.remember("I moved to Hobart in 2005.", at=month(2)).superseded == []


@pytest.mark.parametrize(
    ("older", "newer", "word"),
    [
        ({"stability": "core"}, {}, "core"),
        ({}, {"authority": "agent"}, "authority"),
        ({"authority": "agent"}, {"authority": "tool"}, "authority"),
        ({"authority": "agent", "memory_type": "constraint"}, {"authority": "agent"}, "rule"),
    ],
)
def test_a_protected_memory_gets_a_conflict_instead(mem, older, newer, word):
    old, new = mem.remember(DUNMORE, **older), mem.remember(KESTREL, **newer)
    [conflict] = mem.conflicts()
    assert (new.superseded, conflict.older.id, conflict.newer.id) == ([], old.id, new.id)
    assert word in conflict.reason


@pytest.mark.parametrize("has_leave", [True, False])
def test_an_agent_lifts_its_rule_only_with_leave(store, has_leave):
    with MemoryManager(store, agents_may_lift_rules=has_leave) as mem:
        rule = mem.remember("Never squash commits before merging.", authority="agent")
        reversal = mem.remember("Always squash commits before merging.", authority="agent")
        assert reversal.superseded == [rule.id] * has_leave


def test_a_tool_cannot_revive_what_the_user_replaced(mem):
    mem.remember(DUNMORE, at=month(1))
    current = mem.remember(KESTREL, at=month(2))
    receipt = mem.remember(DUNMORE, at=month(3), authority="tool")
    assert (receipt.superseded, receipt.conflicts) == ([], [current.id])


def test_the_user_settles_a_conflict_by_repeating_the_agent(mem):
    old = mem.remember(DUNMORE)
    mem.remember(KESTREL, authority="agent")
    assert mem.remember(KESTREL).superseded == [old.id]
    assert (mem.conflicts(), believed(mem)) == ([], [KESTREL])


def test_resolve_settles_a_conflict_and_reinstate_undoes_it(mem):
    old, new = (mem.remember(text).id for text in FOUNDERS)
    assert mem.get(old).conflicts == [new]
    assert mem.resolve(keep=old, retire=new).conflicts == []
    assert (mem.conflicts(), believed(mem, "Brightco")) == ([], [FOUNDERS[0]])
    mem.reinstate(new)
    assert believed(mem, "Brightco") == list(FOUNDERS)
    assert [(each.older.id, each.newer.id) for each in mem.conflicts()] == [(old, new)]


def test_resolve_refuses_what_it_cannot_settle(mem):
    fact, turn = mem.remember(DUNMORE).id, mem.remember("Hello", memory_type="episode").id
    for retire, error in ((fact, InvalidInput), (turn, InvalidInput), ("unknown", NotFound)):
        with pytest.raises(error):
            mem.resolve(keep=fact, retire=retire)


def test_the_turn_behind_a_superseded_fact_is_outdated_until_it_is_reinstated(mem):
    turn = say(mem, DUNMORE)
    fact = statements(mem)[0].id
    mem.remember(KESTREL)
    assert mem.get(turn).outdated
    mem.reinstate(fact)
    assert not mem.get(turn).outdated


TLS = "kyc-api must always use TLS."


@pytest.mark.parametrize(
    ("rule", "report"),
    [
        (TLS, "kyc-api doesn't use TLS."),
        ("Backups must be encrypted.", "Backups aren't encrypted."),
        ("Never deploy on Fridays.", "The team deploys on Fridays."),
    ],
)
def test_a_report_of_a_breach_does_not_lift_a_rule(space, rule, report):
    id = space.remember(rule).id
    space.remember(report)
    assert [conflict.older.id for conflict in space.conflicts()] == [id]


@pytest.mark.parametrize(
    ("rule", "news"),
    [
        (TLS, "TLS is no longer required for kyc-api."),
        (TLS, "kyc-api doesn't have to use TLS any more."),
        ("Always use npm.", "We use pnpm now instead of npm."),
        ("Never refund more than $200.", "Actually, the refund limit is now $500."),
        ("Passwords must be at least 12 characters.", "Passwords must be at least 16 characters."),
    ],
)
def test_a_rule_can_be_lifted(space, rule, news):
    id = space.remember(rule).id
    assert space.remember(news).id == space.get(id).superseded_by


@pytest.mark.parametrize(
    "rules",
    [
        ("At most 4 meetings a day.", "No meetings after 5pm."),
        ("Don't run the heating before 6am.", "Run the heating at most 8 hours a day."),
        ("Passwords must have at least 12 characters.", "Passwords must have at most 64 characters."),
    ],
)
@pytest.mark.parametrize("kind", ["constraint", "preference"])
def test_a_second_limit_on_one_thing_leaves_the_first_in_force(space, rules, kind):
    first = space.remember(rules[0], memory_type=kind).id
    space.remember(rules[1], memory_type="constraint")
    assert space.get(first).superseded_by is None
