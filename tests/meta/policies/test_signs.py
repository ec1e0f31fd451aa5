"""The index only saves time: a test that it skips would not have found a breach."""

from datetime import UTC

from hypothesis import given, settings
from hypothesis import strategies as st

from graph.records import utc_now
from meta.actions import read_action
from meta.policies.evaluation import Evaluator
from meta.policies.expression import compiled
from meta.policies.facts import Facts
from meta.policies.history import GivenHistory
from meta.policies.meaning import all_involved
from meta.policies.signs import signs_shown
from meta.policies.situation import Situation, Trace
from tests.meta.policies.calls import bash, call, refund

TESTS = r"""
tool == "issue_refund"
tool == 'Bash'
tool == ""
tool != "Bash"
tool in ["", "Read"]
tool in ["Edit", "issue_refund"]
args.amount > 200
is_tool("ISSUE_refund")
is_tool("issue_*")
runs("git push --force")
runs("sudo rm")
runs("--force")
runs("make deploy")
runs("python3 -m pip install")
runs("delete", {"loosely": true})
changes("vendor/")
changes("*.lock")
changes("vendor/**/a.c")
changes(".")
changes("app/vendor/x/a.c")
changes("/app/vendor/")
changes("app/*/x/a.c")
changes("~/.ssh")
may_change("vendor")
opens(".env")
commits(".env")
adds("console.log")
mentions("roadmap")
does("issue a refund")
does("push")
mentions("share roadmap")
does("refund", {"with": ["Acme", "VIP customers"]})
does("pay", {"tools": ["issue_refund"]})
""".strip().splitlines()
ACTIONS = [
    *(refund(450), refund(45), call("mcp__shop__issue_refund", amount=450), call("Read", file_path=".env")),
    call("Edit", file_path="/app/vendor/x/a.c", old_string="", new_string="console.log(1)"),
    *(call("refund", customer="acme"), call("refund", vip_customer=True), call("refund", customer="b")),
    call("delete_folder", path="vendor"),
    *map(
        bash, ("git push -f", "sudo rm -rf .", "rm -rf *", "mytool vendor", "git add .env", "touch uv.lock")
    ),
    *map(bash, ("python -m pip install x", "cd ~ && rm -r .ssh", "echo 'console.log(1)' > a.js", "ls")),
    *("make deploy", "Share the roadmap.", "Issue a refund of $450.", "Run `git push --force`."),
]
JOINS = (
    "{} && {}",
    "{} || {}",
    "({} || {})",
    "({} && {})",
    "!({}) && {}",
    "({} ? {} : true)",
    "({}) == ({})",
)
BREACHES = st.recursive(
    st.sampled_from(TESTS),
    lambda inner: st.builds(str.format, st.sampled_from(JOINS), inner, inner),
    max_leaves=5,
)
READ = [(action, signs_shown(action)) for action in map(read_action, ACTIONS)]


def assert_skips_only_what_is_false(breach):
    for action, shown in READ:
        situation = Situation(action, utc_now(), UTC, GivenHistory(), Facts([], utc_now()))
        evaluator = Evaluator(situation)
        for branch in compiled(breach):
            outcome = evaluator.outcome(branch, Trace())
            if outcome.is_breach or outcome.failure:
                assert branch.signs & shown, f"{breach} is skipped for {action.given}"
                assert not branch.names or action.commands or branch.names & all_involved(situation)


def test_each_test_alone_is_run_whenever_it_would_be_true():
    for test in TESTS:
        assert_skips_only_what_is_false(test)
    assert not compiled(TESTS[0])[0].signs & signs_shown(read_action("ls"))


def test_a_map_of_tools_is_run_whenever_it_would_be_true():
    assert_skips_only_what_is_false('tool in {"Edit": true}')


@settings(max_examples=300)
@given(BREACHES)
def test_joined_tests_are_run_whenever_they_would_be_true_or_fail(breach):
    assert_skips_only_what_is_false(breach)
