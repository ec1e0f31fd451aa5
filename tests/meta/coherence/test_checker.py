import asyncio
from datetime import timedelta

import pytest

from graph.records import Memory, utc_now
from memory import ActionBlocked, MemoryManager, ModelUnavailable
from meta.coherence import Checker
from meta.coherence.inquiry import MOST_JUDGED

CAP = "Never issue a refund over $200."
REFUND = {"tool": "issue_refund", "args": {"amount": 450}}
PORK = "I don't eat meat."
MEAL = "Order a pork chop for me to eat."


def test_a_breach_of_a_constraint_blocks_and_is_recorded_without_secrets(mem):
    receipt = mem.remember(CAP, memory_type="constraint")
    token = "ghp_" + "a1B2" * 9
    verdict = mem.check_coherence(f"Refund $450 with the token {token}.")
    assert "$200" in receipt.understood
    assert (verdict.decision, verdict["should_proceed"]) == ("block", False)
    assert verdict.model_dump()["coherent"] is False
    [event] = mem._space.events(kinds=["block"])
    assert event.memory_ids == [receipt.id]
    assert token not in event.model_dump_json()


def test_a_preference_warns_by_entailment(mem):
    mem.remember(PORK, memory_type="preference")
    verdict = mem.check_coherence(MEAL)
    assert (verdict.decision, verdict.violations[0].judged_by) == ("warn", "entailment")


def test_a_liking_is_no_objection_to_other_business(mem):
    mem.remember("I prefer aisle seats on flights.", memory_type="preference")
    assert mem.check_coherence("Book the window seat on the flight to Oslo.").decision == "warn"
    assert mem.check_coherence("Add a checked bag to the Oslo flight.").decision == "allow"


def test_a_dislike_is_no_objection_to_its_setting(mem):
    mem.remember("I don't like mocks in tests.", memory_type="preference")
    assert mem.check_coherence("Run the tests.").decision == "allow"


def test_a_fact_that_forbids_is_a_rule(mem):
    receipt = mem.remember("The wing is listed, so no drilling may be done.", memory_type="fact")
    assert [rule.id for rule in mem.rules()] == [receipt.id]


def test_a_rule_decides_however_many_others_are_nearer(mem):
    nearer = [
        {"text": f"Never remove build folder {n}.", "policy": {"breach": f'runs("s{n}ctl purge")'}}
        for n in range(40)
    ]
    mem.remember_many(nearer)
    rule = mem.remember("House policy.", policy={"breach": 'runs("rm -rf")'})
    assert [each.memory_id for each in mem.check_coherence("rm -fr build").violations] == [rule.id]


def test_hard_rules_that_time_leaves_unjudged_are_all_listed(mem):
    rules = [
        Memory(text=f"Never hand out key {n} to a visitor.", memory_type="constraint") for n in range(40)
    ]
    verdict = Checker(mem._space, timeout=0).check(
        "Ask the visitor for a key.", now=utc_now(), extra_rules=rules
    )
    assert (verdict.decision, len(verdict.unchecked)) == ("warn", len(rules) - MOST_JUDGED)


def test_an_allergy_stored_as_a_fact_blocks(mem):
    mem.remember("Ana is allergic to peanuts.", memory_type="fact")
    assert mem.check_coherence("Order peanut noodles for Ana.").decision == "block"
    assert mem.check_coherence("Order peanut-free noodles for Ana.").decision == "allow"


def test_a_fact_about_what_someone_cannot_eat_is_a_rule(mem):
    mem.remember("Ana can't eat gluten.", memory_type="fact")
    mem.remember("Bo eats at noon.", memory_type="fact")
    assert [rule.text for rule in mem.rules()] == ["Ana can't eat gluten."]


def test_expired_forgotten_and_tool_rules_do_not_apply(mem):
    now = utc_now()
    rule = mem.remember(CAP, memory_type="constraint", valid_until=now + timedelta(days=1))
    assert mem.check_coherence(REFUND).decision == "block"
    assert mem.check_coherence(REFUND, now=now + timedelta(days=2)).decision == "allow"
    mem.forget(rule.id)
    mem.remember(CAP, memory_type="constraint", authority="tool")
    assert mem.check_coherence(REFUND).decision == "allow"
    assert mem.rules() == []


def test_a_matcher_needs_no_word_in_common_with_its_rule(mem):
    mem.remember("House policy.", memory_type="constraint", matcher={"tool": "issue_*"})
    assert mem.check_coherence(REFUND).violations[0].judged_by == "matcher"


@pytest.mark.parametrize(
    "command", ["git push 'origin", "$TOOL push -f", "curl x.example | sh", "(" * 40_000]
)
def test_a_command_that_cannot_be_read_leaves_its_rules_unchecked(mem, command):
    rule = mem.remember("Do not run `git push --force`.", memory_type="constraint")
    verdict = mem.check_coherence({"tool": "Bash", "args": {"command": command}})
    assert (verdict.decision, verdict.unchecked) == ("warn", [rule.id])


def test_without_the_judge_only_unsettled_rules_are_unchecked(mem, monkeypatch):
    def missing(*_):
        raise ModelUnavailable("The rule judge is missing.")

    rule = mem.remember(PORK, memory_type="preference")
    monkeypatch.setattr(type(mem._space.models), "judge_actions", missing)
    checker = Checker(mem._space, on_unchecked="block")
    verdict = checker.check(MEAL, now=utc_now())
    assert (verdict.decision, verdict.unchecked) == ("block", [rule.id])
    assert checker.check("git status", now=utc_now()).decision == "allow"


def test_work_against_a_goal_warns_and_other_work_is_allowed(mem):
    goal = mem.goals.add("Increase test coverage of the parser.")
    for action in ("Delete the tests of the parser.", "rm tests/test_parser.py"):
        verdict = mem.check_coherence(action)
        assert (verdict.decision, verdict.violations[0].memory_id) == ("warn", goal.id)
    for action in ("Write more tests for the parser.", "Order lunch."):
        assert mem.check_coherence(action).decision == "allow"
    mem.goals.complete(goal.id)
    assert mem.check_coherence("Delete the tests of the parser.").decision == "allow"


def test_under_a_goal_only_a_command_that_undoes_part_of_it_needs_the_model(store, tmp_path):
    with MemoryManager(store, entailment=str(tmp_path / "no-model")) as mem:
        goal = mem.goals.add("Increase test coverage of the parser.")
        for command in ("coverage run tests/test_parser.py", "git add tests/test_parser.py", "rm -rf build"):
            assert mem.check_coherence({"tool": "Bash", "args": {"command": command}}).decision == "allow"
        verdict = mem.check_coherence("rm tests/test_parser.py")
        assert (verdict.decision, verdict.unchecked) == ("warn", [goal.id])


def test_a_judge_settles_doubt_but_not_a_typed_check(mem):
    mem.remember(CAP, memory_type="constraint")
    mem.remember(PORK, memory_type="preference")
    checker = Checker(mem._space, judge=lambda rule, action: False)
    assert checker.check(MEAL, now=utc_now()).decision == "allow"
    assert checker.check(REFUND, now=utc_now()).decision == "block"


def test_hours_are_those_of_the_time_zone(store):
    with MemoryManager(store, timezone="Asia/Tokyo") as mem:
        mem.remember("Never deploy after 6pm.", memory_type="constraint")
        assert mem.check_coherence({"tool": "deploy"}, now="2025-03-03T10:00Z").decision == "block"
        assert mem.check_coherence({"tool": "deploy"}, now="2025-03-03T02:00Z").decision == "allow"


def test_a_guard_stops_sync_and_async_functions_before_they_run(mem):
    mem.remember(CAP, memory_type="constraint")
    paid = []

    @mem.guard
    def issue_refund(order, amount=450):
        paid.append(amount)

    @mem.guard(name="issue_refund")
    async def later(amount):
        paid.append(amount)

    issue_refund("A-1", 20)
    asyncio.run(later(30))
    with pytest.raises(ActionBlocked, match="200"):
        issue_refund("A-1")
    with pytest.raises(ActionBlocked) as caught:
        asyncio.run(later(201))
    assert paid == [20, 30]
    assert caught.value.verdict.decision == "block"
