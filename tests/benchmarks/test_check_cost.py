"""What the check benchmark fills its stores with. Nothing here is timed."""

from itertools import islice

import pytest

from benchmarks import check_cost, made_up_rules
from memory import MemoryManager


def test_no_rule_or_preference_is_made_twice():
    assert len(set(islice(made_up_rules.rules(), 2_000))) == 2_000
    assert len(set(made_up_rules.preferences())) == made_up_rules.MOST_PREFERENCES == 100


def test_the_instruction_file_has_the_size_asked_for_to_within_a_line():
    assert 10_000 <= len(made_up_rules.instruction_file(10_000).encode()) < 10_120


def test_the_hand_written_policies_see_the_recorded_calls(tmp_path):
    actions = [
        check_cost.call("issue_refund", customer="c3", amount=990),
        check_cost.call("issue_refund", customer="c4", amount=990),
        check_cost.call("cancel_order", order_id="o9"),
        check_cost.call("cancel_order", order_id="o4"),
    ]
    with MemoryManager(tmp_path) as mem:
        for text, breach in made_up_rules.POLICIES.items():
            mem.remember(text, policy={"breach": breach})
        check_cost.record_calls(mem, 10, per_session=5)
        decisions = [mem.check_coherence(each, session=check_cost.SESSION).decision for each in actions]
    assert decisions == ["block", "allow", "block", "allow"]


@pytest.mark.parametrize("option", ["--rules=7", "--session-calls=0", "--preferences=101"])
def test_a_size_that_cannot_be_measured_is_refused(option, capsys):
    with pytest.raises(SystemExit):
        check_cost.main([option])
    assert f"{option.partition('=')[0]} must be at" in capsys.readouterr().err
