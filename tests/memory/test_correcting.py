"""What a correction says beforehand and afterwards, and how each is undone."""

from datetime import UTC, datetime

import pytest

from memory import InvalidInput, NotFound, PermissionDenied
from memory.tiers.long_term import sessions
from meta.conflicts.timeline import open_conflict
from meta.goals.changes import CLOSED_FROM_ABOVE
from tests.talk import say

REFUND = {"tool": "issue_refund", "args": {"amount": 450}}
CAP = "Never issue a refund over $200."


def everything(mem):
    return {memory.id: memory for memory in mem.list(include_history=True)}


def disputing(mem, *texts):
    """The first in conflict with each of the others, whatever the judge would say."""
    first, *others = ids = [mem.remember(text, memory_type="insight").id for text in texts]
    mem.long_term.namespace.write(lambda draft: [open_conflict(draft, first, other) for other in others])
    return ids


def pairs(mem):
    return {(each.older.id, each.newer.id) for each in mem.conflicts()}


def assert_forget_does_what_its_preview_says(mem, id, **options):
    before, head = everything(mem), mem.audit(limit=1)
    told = mem.scope(mem.namespace, read_only=True).preview_forget(id, **options)
    assert (everything(mem), mem.audit(limit=1)) == (before, head)
    mem.forget(id, **options)
    after = everything(mem)
    assert {each.memory.id for each in told if each.change == "forgotten"} == before.keys() - after.keys() - {
        id
    }
    assert {each.memory.id: each.text for each in told if each.change == "reworded"} == {
        key: memory.text for key, memory in after.items() if memory.text != before[key].text
    }
    return {each.memory.id: each.change for each in told}


def test_forgetting_a_turn_is_previewed_with_what_was_drawn_from_it(space):
    turn = say(space, CAP)
    [rule] = space.rules()
    assert assert_forget_does_what_its_preview_says(space, turn) == {rule.id: "forgotten"}


def test_forgetting_a_rule_is_previewed_with_the_turn_that_loses_its_words(space):
    turn = say(space, f"Good morning. {CAP}")
    assert assert_forget_does_what_its_preview_says(space, space.rules()[0].id) == {turn: "reworded"}


def test_a_purge_is_previewed_with_the_retired_copies_that_it_takes(space):
    first, other = (
        space.remember(text, memory_type="insight").id for text in ("Tea sells.", "Coffee sells.")
    )
    space.resolve(keep=other, retire=first)
    again = space.remember("Tea sells.", memory_type="insight").id
    assert space.preview_forget(again) == []
    assert assert_forget_does_what_its_preview_says(space, again, purge=True) == {first: "forgotten"}


def test_forgetting_a_goal_is_previewed_with_the_subgoal_that_it_orphans(space):
    top = space.goals.add("Open a cafe").id
    step = space.goals.add("Buy cups", parent=top).id
    assert assert_forget_does_what_its_preview_says(space, top) == {step: "unlinked"}


def test_a_preview_refuses_what_the_call_would(space):
    with pytest.raises(PermissionDenied):
        space.preview_forget(space.remember(CAP, memory_type="constraint").id, authority="agent")


@pytest.fixture
def cafe(space):
    top = space.goals.add("Open a cafe").id
    cups, staff = (space.goals.add(text, parent=top).id for text in ("Buy cups", "Hire a barista"))
    advert = space.goals.add("Write the advert", parent=staff, progress=0.4).id
    space.goals.complete(cups)
    return top, cups, staff, advert


@pytest.mark.parametrize("verb", ["complete", "abandon"])
def test_reopening_restores_the_subgoals_that_closed_with_a_goal(space, cafe, verb):
    before = space.goals.tree(include_closed=True)
    getattr(space.goals, verb)(cafe[0])
    assert space.goals.reopen(cafe[0]).progress == pytest.approx(0.7)
    assert space.goals.tree(include_closed=True) == before


def test_reopening_restores_subgoals_that_an_earlier_release_closed(space, cafe):
    def unmark(draft):
        for goal in draft.many(cafe):
            draft.put(goal.replace(details={k: v for k, v in goal.details.items() if k != CLOSED_FROM_ABOVE}))

    before = space.goals.tree(include_closed=True)
    space.goals.complete(cafe[0])
    space.long_term.namespace.write(unmark)
    space.goals.reopen(cafe[0])
    assert space.goals.tree(include_closed=True) == before


def test_a_goals_preview_names_what_closes_opens_and_stops_waiting(space, cafe):
    top, _, staff, advert = cafe
    party = space.goals.add("Hold a party", depends_on=top).id
    for status, move in (("completed", space.goals.complete), ("active", space.goals.reopen)):
        told = space.goals.preview(top, status)
        assert [each.before for each in told] == list(map(space.goals.get, (staff, advert, party)))
        move(top)
        assert [each.after for each in told] == list(map(space.goals.get, (staff, advert, party)))


def test_a_settled_pair_is_refused_with_what_became_of_it(space):
    older, newer = disputing(space, "Tea sells.", "Coffee sells.")
    space.resolve(keep=newer, retire=older, if_open=True)
    with pytest.raises(InvalidInput, match="already settled, and the older was retired"):
        space.resolve(keep=older, retire=newer, if_open=True)
    with pytest.raises(InvalidInput, match="already settled"):
        space.dismiss_conflict(older, newer)
    space.reinstate(older)
    space.dismiss_conflict(older, newer)
    with pytest.raises(InvalidInput, match="already dismissed"):
        space.resolve(keep=older, retire=newer, if_open=True)


def test_a_dismissal_is_undone_until_one_side_changes(space):
    older, newer = disputing(space, "Tea sells.", "Coffee sells.")
    before = everything(space)
    space.dismiss_conflict(older, newer)
    space.reopen_conflict(newer, older)
    assert everything(space) == before
    space.dismiss_conflict(older, newer)
    space.update(older, "Cake sells.")
    with pytest.raises(InvalidInput, match="present words"):
        space.reopen_conflict(older, newer)


def test_reinstating_a_loser_opens_all_the_conflicts_that_it_had(space):
    first, second, _ = disputing(space, "Tea sells.", "Coffee sells.", "Cake sells.")
    before = pairs(space)
    space.resolve(keep=second, retire=first)
    assert (len(before), pairs(space)) == (2, set())
    space.reinstate(first)
    assert pairs(space) == before


def test_a_tools_rule_binds_once_the_user_trusts_it_and_until_that_is_taken_back(space):
    rule = space.remember(CAP, memory_type="constraint", authority="tool").id
    before = space.get(rule)
    assert space.long_term.untrusted_rules() == [before]
    for caller in ("tool", "agent"):
        with pytest.raises(PermissionDenied):
            space.trust(rule, authority=caller)
    assert space.check_coherence(REFUND).decision == "allow"
    space.trust(rule)
    assert (space.check_coherence(REFUND).decision, space.long_term.untrusted_rules()) == ("block", [])
    assert space.trust(rule, False) == before
    assert space.check_coherence(REFUND).decision == "allow"


def test_a_turn_cannot_be_trusted_nor_the_users_own_words_distrusted(space):
    with pytest.raises(InvalidInput, match="records who spoke"):
        space.trust(space.remember("Done.", memory_type="episode", authority="tool").id)
    with pytest.raises(InvalidInput, match="user's own"):
        space.trust(space.goals.add("Open a cafe").id, False)


def test_moments_hold_each_start_and_end(space):
    space.graph.relate("Ana", "visits", "Oslo", at="2024-03-01T09:00Z", valid_until="2024-03-01T09:05Z")
    space.graph.relate("Bo", "owns", "Fernwood", at="2020-01-01")
    start, end = (datetime(2024, 3, 1, 9, minute, tzinfo=UTC) for minute in (0, 5))
    assert space.moments() == [datetime(2020, 1, 1, tzinfo=UTC), start, end]
    assert space.moments(since=end, until=end) == [end]


def test_entities_are_found_closest_match_first_and_past_ones_on_request(space):
    for name in ("Canada", "Anatolia", "Santa Ana Airport"):
        space.graph.relate(name, "is near", "Canada Water")
    space.graph.relate("Ana", "visits", "Oslo", at="2024-03-01", valid_until="2024-03-02")
    names = [each.name for each in space.graph.entities("ana", include_history=True)]
    assert names[:3] == ["Ana", "Santa Ana Airport", "Anatolia"] and "Canada" in names
    assert [each.name for each in space.graph.entities("ana", limit=1)] == ["Santa Ana Airport"]


def test_a_tag_matches_in_any_case_and_with_or_without_its_hash(space):
    ids = [space.remember("A note.", memory_type="episode", tags=[tag]).id for tag in ("#Café", "café", "c#")]
    for asked in ("CAFÉ", "#café", "cafe\u0301"):
        assert {each.id for each in space.list(tags=[asked])} == set(ids[:2])
    assert space.list(tags=["c"]) == []


def test_sessions_come_by_date_with_titles_and_a_turn_finds_its_page(space):
    def turn(session, at, **more):
        return space.remember("Hello.", memory_type="episode", session=session, at=at, **more).id

    turn("b", "2025-02-01", metadata={"title": "Bergen"})
    late = [turn("a", f"2024-01-0{day}", metadata={"title": 7}) for day in range(1, 6)][3]
    namespace = space.long_term.namespace
    listed = sessions.sessions(namespace, limit=5, offset=0).items
    assert [(each.name, each.title) for each in listed] == [("b", "Bergen"), ("a", None)]
    page = sessions.turns(namespace, "a", limit=2, offset=0, holding=late)
    assert (page.offset, page.items[1].id, page.next_offset) == (2, late, 4)
    with pytest.raises(NotFound):
        sessions.turns(namespace, "b", limit=2, offset=0, holding=late)
