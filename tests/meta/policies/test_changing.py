"""Correcting, watching, replaying and moving a rule, and what an agent may do to one."""

import pytest

from memory import InvalidInput, MemoryManager, PermissionDenied
from tests.meta.policies.calls import TOTAL, bash, call, decisions, ran, refund, rule

CAP = 'tool == "issue_refund" && args.amount > 200'


def test_a_correction_settles_that_action_in_any_shape_for_that_rule(space):
    id = rule(space, CAP)
    space.correct(refund(450), id, breaks=False)
    space.correct(refund(45), id, breaks=True)
    again = 'issue_refund(amount=450.0, customer="c1")'
    assert decisions(space, again, refund(451), refund(45), refund(46)) == "allow block block allow"
    assert len(space.correct(refund(45), id, breaks=False).corrections) == 2
    assert decisions(space, refund(45)) == "allow"
    rule(space, "args.amount > 400", "Mind the budget.")
    assert decisions(space, refund(450)) == "block"


def test_a_corrected_command_is_settled_whatever_its_description(space):
    id = rule(space, 'runs("rm")')
    space.correct(call("Bash", command="rm a.tmp", description="Tidy"), id, breaks=False)
    assert decisions(space, bash("rm a.tmp"), "rm a.tmp", "rm a.py") == "allow allow block"


def test_only_a_rule_can_be_corrected_or_replayed(space):
    fact = space.remember("Ana lives in Lisbon.")
    for attempt in (lambda: space.correct("ls", fact.id, breaks=True), lambda: space.replay(fact.id)):
        with pytest.raises(InvalidInput, match="not a rule"):
            attempt()


def test_a_watched_rule_only_records_what_it_would_have_done(space):
    id = rule(space, CAP)
    space.update(id, watch=True)
    assert decisions(space, refund(450), refund(45), refund(None)) == "allow allow allow"
    [event] = space.events.list()
    assert (event.kind, event.memory_ids, event.data["decision"]) == ("watch", [id], "block")
    assert space.rules()[0].watched
    space.update(id, watch=False)
    assert decisions(space, refund(450)) == "block"


def test_a_replay_gives_each_call_the_history_and_the_words_that_it_had(space):
    for hour, amount in ((9, 600), (10, 600), (12, 600)):
        ran(space, refund(amount), at=f"2026-01-05T{hour:02}:00:00Z")
    space.observe({"role": "user", "content": "Go on."}, session="s", at="2026-01-05T11:00:00Z")
    id = rule(space, f"{TOTAL} && said == []")
    space.update(id, watch=True)
    events = space.events.list()
    assert [each.decision for each in space.replay(id)] == ["allow", "block", "allow"]
    assert [each.decision for each in space.replay(id, limit=2)] == ["block", "allow"]
    assert space.events.list() == events


def test_a_policy_outlives_new_words_and_can_be_replaced(space):
    id = rule(space, CAP)
    space.update(id, "Keep to the new handbook.")
    assert decisions(space, refund(450)) == "block"
    space.update(id, matcher={"tool": "issue_refund", "at_most": {"amount": 500}})
    assert decisions(space, refund(450), refund(501)) == "allow block"
    space.update(id, policy={"breach": "args.amount > 600"})
    assert decisions(space, refund(501), refund(601)) == "allow block"


@pytest.mark.parametrize("breach", ["false", "unsure()", "args.missing > 1"])
def test_an_agents_policy_cannot_weaken_a_rule(space, breach):
    id, policy = rule(space, CAP), {"breach": breach, "author": "person"}
    space.update(id, policy=policy, authority="agent")
    space.remember("Keep to the handbook.", policy=policy, authority="agent")
    assert space.check_coherence(refund(450)).decision == "block"
    listed = next(each for each in space.rules() if each.id == id)
    assert (listed.policy.breach, [each.author for each in listed.added_policies]) == (CAP, ["agent"])


def test_an_agent_can_tighten_a_rule_and_nothing_else(space):
    id = rule(space, CAP)
    space.update(id, policy={"breach": 'tool == "give_credit"'}, authority="agent")
    space.correct(refund(45), id, breaks=True, authority="agent")
    for change in ({"policy": None}, {"watch": True}, {"matcher": {"tool": "x"}}, {"memory_type": "fact"}):
        with pytest.raises(PermissionDenied):
            space.update(id, authority="agent", **change)
    with pytest.raises(PermissionDenied):
        space.correct(refund(450), id, breaks=False, authority="agent")
    with pytest.raises(PermissionDenied):
        space.update(id, policy={"breach": "true"}, authority="tool")
    assert decisions(space, refund(450), call("give_credit"), refund(45)) == "block block block"


@pytest.mark.parametrize("way", ["export", "backup"])
def test_policies_corrections_and_calls_move_with_a_store(mem, tmp_path, way):
    id = mem.remember("Mind the total.", policy={"breach": TOTAL, "blocks": [refund(1200)]}).id
    mem.update(id, policy={"breach": 'tool == "give_credit"'}, authority="agent")
    mem.correct(refund(777), id, breaks=False)
    ran(mem, refund(600))
    with MemoryManager(tmp_path / "other") as other:
        if way == "backup":
            other.restore(mem.backup(tmp_path / "backups").path)
        else:
            (file := tmp_path / "all.jsonl").write_text(
                "".join(f"{line.rstrip()}\n" for line in mem.export())
            )
            other.import_files(file)
        assert (other.rules(), other.replay(id)) == (mem.rules(), mem.replay(id))
        assert decisions(other, refund(400), refund(401), refund(777), call("give_credit")) == (
            "allow block allow block"
        )
