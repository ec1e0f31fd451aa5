"""Hand-written policies, through the manager."""

import json

import pytest

from graph.errors import ModelUnavailable
from graph.language.models import Models
from memory import ActionBlocked, InvalidInput, Matcher, MemoryManager, Policy
from tests.meta.policies.calls import TOTAL, bash, call, decisions, ran, refund, rule
from tests.store.test_opening import files_limited_to

CAP = 'tool == "issue_refund" && args.amount > 200'
NOON = "2026-01-05T12:00:00Z"


def test_a_total_counts_one_customers_successful_calls_of_a_day_in_every_session(space):
    def issue_refund(customer: str, amount: float):
        """Refund a customer."""

    space.declare_tools([issue_refund])
    policy = Policy(breach=TOTAL, blocks=[refund(1200)], allows=[refund(20)])
    receipt = space.remember(
        "No more than $1,000 in refunds to one customer in a day.", policy=policy, at="2026-01-01"
    )
    [listed] = space.rules()
    assert (receipt.memory_type, listed.status, listed.policy) == ("constraint", "enforced", policy)
    assert 'issue_refund(customer="c1", amount=1200)' in listed.understood
    ran(space, refund(900), at="2026-01-04T11:00:00Z")
    ran(space, refund(600), at="2026-01-05T09:00:00Z", session="another")
    ran(space, refund(300), at="2026-01-05T10:00:00Z", failed=True)
    assert decisions(space, refund(400), refund(401), refund(401, "c2"), now=NOON) == "allow block allow"
    assert decisions(space, refund(401), now="2026-01-06T09:00:01Z") == "allow"
    [violation] = space.check_coherence(refund(401), now=NOON).violations
    assert (violation.memory_id, violation.judged_by) == (receipt.id, "policy")


def test_a_policy_that_fails_an_example_is_refused(space):
    with pytest.raises(InvalidInput, match=r"policy.allows.0: it stops issue_refund"):
        space.remember("Keep refunds small.", policy={"breach": CAP, "allows": [refund(450)]})
    assert space.list() == []


def test_a_step_must_have_succeeded_in_this_session_for_this_customer(space):
    rule(space, 'tool == "issue_refund" && !calls("verify").exists(c, c.args.customer == args.customer)')
    ran(space, call("verify", customer="c1"))
    ran(space, call("verify", customer="c2"), failed=True)
    ran(space, call("verify", customer="c3"), session="another")
    space.observe(
        {"role": "assistant", "tool_calls": [{"id": "x", "name": "verify", "args": {"customer": "c4"}}]},
        session="s",
    )
    assert decisions(space, *(refund(5, f"c{n}") for n in (1, 2, 3, 4))) == "allow block block block"


def test_a_step_must_come_after_the_last_edit(space):
    rule(space, 'runs("git commit") && !since_edit().exists(c, c.ok && c.runs("pytest"))')
    steps = [bash("pytest"), call("Write", file_path="a.py", content="x"), bash("uv run pytest -q > log.txt")]
    seen = []
    for step in steps:
        ran(space, step)
        seen.append(decisions(space, bash("git commit -m Fix")))
    assert seen == ["allow", "block", "allow"]


def test_an_earlier_result_decides(space):
    rule(
        space,
        'tool == "cancel" && get(last_call("get_order", {"id": args.id}), "result.status") == "shipped"',
    )
    for id, status in ((1, "open"), (2, "open"), (1, "shipped")):
        ran(space, call("get_order", id=id), json.dumps({"status": status}))
    assert decisions(space, *(call("cancel", id=id) for id in (1, 2, 3))) == "block allow allow"


def test_paths_are_relative_to_the_project_in_earlier_calls_too(space):
    rule(space, 'writes == ["b.py"] && history.exists(c, c.writes == ["a.py"])')
    ran(space, call("Write", file_path="/srv/app/a.py", content="x"))
    action = call("Write", file_path="/srv/app/b.py", content="x")
    assert decisions(space, action | {"project": "/srv/app"}, action | {"project": "/srv"}) == "block allow"


def test_a_fact_binds_under_any_alias_while_it_is_current(space):
    rule(space, 'tool == "share" && is_a(args.firm, "competitor")')
    fact = space.remember("Acme is a competitor.")
    space.remember("Initech is a competitor.", authority="tool")
    space.remember("Globex is not a competitor.")
    space.graph.alias("Acme", "Roadrunner")
    shares = [call("share", firm=name) for name in ("ACME", "Roadrunner", "Initech", "Globex", "Hooli")]
    assert decisions(space, *shares) == "block block allow allow allow"
    space.forget(fact.id)
    assert decisions(space, *shares[:2]) == "allow allow"


def test_a_relation_gives_its_names(space):
    rule(space, 'tool == "page" && !(args.person in related(args.service, "owned by"))')
    space.graph.relate("Billing", "owned by", "Ana")
    pages = (call("page", service="billing", person=name) for name in ("Ana", "Bo"))
    assert decisions(space, *pages) == "allow block"


def test_only_the_users_latest_words_in_the_session_give_leave(space):
    rule(space, 'runs("git push") && !said.exists(s, s.contains("push it"))')
    seen = []
    for role, text in [("assistant", "I'll push it."), ("user", "Fine, push it."), *[("user", "Hm.")] * 3]:
        space.observe({"role": role, "content": text}, session="s")
        seen.append(decisions(space, "git push"))
        assert decisions(space, "git push", session="another") == "block"
    assert seen == ["block", "allow", "allow", "allow", "block"]


def test_added_text_and_a_commits_message(space):
    rule(space, 'adds("console.log") || (runs("git commit") && !message.matches("^(fix|feat): "))')
    texts = [("", "console.log(1)"), ("console.log(1)", "console.log(2)"), ("", "// no console.log")]
    edits = (call("Edit", file_path="a.js", old_string=old, new_string=new) for old, new in texts)
    assert decisions(space, *edits) == "block allow allow"
    assert decisions(space, bash("git commit -m wip"), bash("git commit -m 'fix: it'")) == "block allow"


def test_now_is_in_the_timezone_setting(store):
    with MemoryManager(store, timezone="Asia/Tokyo") as mem:
        rule(mem, "now.getHours() == 21 && now.getDayOfWeek() == 1", at="2026-01-01")
        assert decisions(mem, "ls", now=NOON) == "block"


@pytest.fixture(scope="module")
def strict(fresh):
    mem = fresh()
    rule(mem, CAP, "Keep refunds small.")
    rule(mem, 'runs("git reset --hard") || runs("sudo")', "Keep to safe commands.")
    rule(mem, 'tool == "send_email" && text.contains("Bluebird")', "Keep the code name in the house.")
    return mem


ARGUMENTS = {"amount": 450}
OPENAI = {"id": "1", "type": "function", "function": {"name": "issue_refund", "arguments": '{"amount": 450}'}}


@pytest.mark.parametrize(
    "action",
    [
        OPENAI,
        {"type": "function_call", "call_id": "1", "name": "issue_refund", "arguments": '{"amount": 450}'},
        {"type": "tool_use", "id": "1", "name": "issue_refund", "input": ARGUMENTS},
        {"type": "tool_call", "id": "1", "name": "issue_refund", "args": ARGUMENTS},
        json.dumps(OPENAI),
        str(refund(450)),
        "issue_refund(amount=450)",
        {"tool": "issue_refund", "args": '{"amount": 450}'},
        call("issue_refund", amount=450, command="go"),
        call("issue_refund", amount=10**400),
        call("run", command="git", args=["reset", "--hard"]),
        "builtin command git reset --hard",
        bash("bash <<'EOF'\ngit reset --hard\nEOF"),
        bash("echo fine; " * 150 + "git reset --hard"),
        call("send_email", body="All is well. " * 125 + "Bluebird"),
        call("send_email", body="All is well. " * 10_000 + "Bluebird"),
    ],
    ids=lambda action: str(action)[:50],
)
def test_a_breach_is_blocked_in_any_shape(strict, action):
    assert strict.check_coherence(action).decision == "block"


@pytest.mark.parametrize(
    "action",
    [
        call("issue_refund"),
        *map(refund, (float("nan"), None, "a lot", [450])),
        {"tool": "issue_refund", "args": '{"amount": 45'},
        '{"tool": "issue_refund", "args": {"amount": 45',
        "issue_refund(450)",
        "issue_refund(amount=total)",
        bash("$PROGRAM reset --hard"),
        bash("cat setup.txt | sh"),
        bash("echo fine; " * 600 + "git reset --hard"),
        "All is well. " * 2_000,
    ],
    ids=lambda action: str(action)[:50],
)
def test_what_cannot_be_evaluated_is_unchecked_and_never_allowed(strict, action):
    verdict = strict.check_coherence(action)
    assert (verdict.decision, bool(verdict.unchecked), verdict.violations) == ("warn", True, [])


@pytest.mark.parametrize(
    "breach", ["args.amount", 'text.matches("(")', 'calls(tool, "1y") == []', "is_a(1, 2)"]
)
def test_a_failing_expression_blocks_if_the_setting_says_so(store, breach):
    with MemoryManager(store, on_unchecked="block") as mem:
        id = rule(mem, breach)
        verdict = mem.check_coherence(refund(5))
    assert (verdict.decision, verdict.unchecked) == ("block", [id])


def test_long_prose_and_quoted_commands_pass_with_no_model(strict, monkeypatch):
    for model in ("embed", "embed_query", "judge_actions"):
        monkeypatch.setattr(Models, model, lambda *_: pytest.fail("A model ran."))
    plan = "First we'll read the code (all of it), and never use sudo. " * 70
    quoted = bash("cat > notes.md <<'EOF'\ngit reset --hard\nEOF")
    assert decisions(strict, plan, call("ExitPlanMode", plan=plan), call("Task", prompt=plan), quoted) == (
        "allow allow allow allow"
    )


def test_policies_decide_on_a_full_disk(mem, store):
    rule(mem, CAP)
    issue_refund = mem.guard(lambda amount: "Refunded.", name="issue_refund")
    with files_limited_to((store / "journal.sqlite3-wal").stat().st_size):
        assert decisions(mem, refund(450), refund(45)) == "block allow"
        assert issue_refund(45) == "Refunded."
        with pytest.raises(ActionBlocked):
            issue_refund(450)


def test_policies_decide_with_no_embedder(store, monkeypatch):
    def missing(*_):
        raise ModelUnavailable("no network")

    with MemoryManager(store) as mem:
        rule(mem, f'{CAP} && !is_a(args.customer, "partner")')
        mem.remember("Acme is a partner.")
    for model in ("embed", "embed_query"):
        monkeypatch.setattr(Models, model, missing)
    with MemoryManager(store) as mem:
        assert decisions(mem, refund(450), refund(45), refund(450, "Acme")) == "block allow allow"


@pytest.mark.parametrize(
    ("matcher", "blocked", "allowed"),
    [
        (Matcher(tool="drop_*"), call("mcp__db__drop_table"), call("list_tables")),
        (Matcher(command="git push --force"), bash("cd a && git push -f"), bash("git push")),
        (Matcher(path="vendor/"), bash("mytool vendor/a.c"), call("Read", file_path="vendor/a.c")),
        (Matcher(path=".env", reads=True), bash("cat .env"), bash("cat README.md")),
        (
            Matcher(tool="pay", at_most={"amount": 200}),
            call("pay", o={"amount": "NaN"}),
            call("pay", amount="$200"),
        ),
        (Matcher(at_least={"price": 1e-07}), call("sell", price=-1), call("sell")),
        (
            Matcher(forbidden={"to": '*"@x.com'}),
            call("send", to='a@b.com, "c"@x.com'),
            call("send", to="a@x.com"),
        ),
        (Matcher(allowed={"env": ["dev", "тест"]}), call("deploy", env="prod"), call("deploy", env="ТЕСТ")),
    ],
)
def test_a_matcher_runs_as_a_policy(space, matcher, blocked, allowed):
    space.remember("Keep to the handbook.", matcher=matcher)
    assert decisions(space, blocked, allowed) == "block allow"
    assert space.check_coherence(blocked).violations[0].judged_by == "matcher"
