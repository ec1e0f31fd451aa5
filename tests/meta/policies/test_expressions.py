"""What an expression sees and may cost. A policy's examples need no store."""

import pytest

from memory import InvalidInput, Policy
from meta.policies import evaluation
from meta.policies.examples import faults, outcome_of
from meta.policies.policy import PolicyExample
from tests.meta.policies.calls import bash, call, refund

EDIT = call("Edit", file_path="src/a.js", old_string="old()", new_string="log(1) // why")
PATCH = call("apply_patch", command="*** Begin Patch\n*** Update File: a.py\n@@\n-old\n+new\n*** End Patch")
LOOKUP = call("get_order", id=7) | {"result": {"order": {"status": "shipped"}}, "at": "2026-01-05T09:00:00Z"}
LATER = refund(20) | {
    "history": [LOOKUP, bash("pytest -q") | {"ok": False}, call("ping") | {"result": '{"up": true}'}],
    "said": ["Go ahead."],
    "now": "2026-01-05T10:30:00Z",
}


def outcome(breach, example):
    return outcome_of(breach, PolicyExample.model_validate(example))


@pytest.mark.parametrize(
    ("example", "breach"),
    [
        (refund(450), 'tool == "issue_refund" && args == {"customer": "c1", "amount": 450}'),
        (refund(450), "type(args.amount) == double && args.amount / 100 == 4.5 && .5 + size([1]) == 1.5"),
        (call("t", n=[1, 2]), "args.n[size(args.n) - 1] == 2 && cel.bind(x, sum(args.n), x * x == 9)"),
        (call("t", n=[1, 2]), "args.n.map(a, args.n.filter(b, b <= a).map(b, a * b)) == [[1], [2, 4]]"),
        (call("t", n=[1, 2]), 'args.n.map(a, a > 1, null) == [null] && args.filter(k, true) == ["n"]'),
        (
            call("t", n=[1, 2]),
            "[1, 2].all(a, args.n.filter(b, a > b || b == 2 || args.x) == [1, 2] || a == 1)",
        ),
        (
            LATER,
            'history.filter(c, !c.ok)[0].runs("pytest") && history.map(c, now - c.at)[0].getMinutes() == 90',
        ),
        ("Email the plan.", 'tool == "" && args == {} && text == "Email the plan."'),
        (call("send", to="Bo", body={"lines": ["Hi"]}), 'text == """Bo\nHi"""'),
        (bash("cd a && sudo rm -rf b"), 'commands.map(c, c.program) == ["cd", "sudo", "rm"]'),
        (bash("rm -rf b"), 'commands[0].words == ["b"] && commands[0].line == "rm -rf b"'),
        (bash("rm -rf b"), '["-rf", "-r", "--force"].all(f, f in commands[0].flags)'),
        (bash("cat a.txt > b.txt"), 'reads == ["a.txt"] && writes == ["b.txt"]'),
        (bash("echo hi >> b.txt"), 'added == "hi"'),
        (EDIT, 'writes == ["src/a.js"] && removed == "old()" && added == "log(1) // why"'),
        (EDIT, 'added_code.trim() == "log(1)" && adds("log") && !adds("why") && changes("src/")'),
        (PATCH, 'writes == ["a.py"] && added == "new" && removed == "old"'),
        (call("Read", file_path=".env"), 'reads == [".env"] && writes == [] && opens(".env")'),
        (bash("git commit -am 'Fix it'"), 'message == "Fix it" && in_message("fix")'),
        (bash("git commit -m \"$(cat <<'EOF'\nFix it\nEOF\n)\""), 'message == "Fix it"'),
        (bash("git switch main && git push"), 'branch == "main"'),
        (LATER, 'now.getHours() == 10 && now.getDayOfWeek() == 1 && said == ["Go ahead."]'),
        (LATER, 'history.map(c, c.tool) == ["get_order", "Bash", "ping"] && !history[1].ok'),
        (LATER, 'history[0].args.id == 7 && now - history[0].at == duration("90m")'),
        (LATER, 'history[1].commands[0].program == "pytest" && history[1].runs("pytest")'),
        (LATER, 'last_call("get_order", {"id": 7}).result.order.status == "shipped"'),
        (LATER, 'get(last_call("get_order"), "result.order.status") == "shipped"'),
        (LATER, 'last_call("ping").result.up && last_call("get_order", {"id": 8}) == null'),
        (
            LATER,
            '["2h", "1h"].map(s, size(calls("get_order", s))) == [1, 0] && calls("Bash") == []',
        ),
        (LATER, 'during("Mondays") && !outside("9am to 5pm") && same_day(now, "5 January 2026")'),
        (LATER, 'sum([]) == 0 && sum([1, "2"]) == 3 && max([1, 2]) + min(3, 4) + abs(-1) + mod(7, 4) == 9'),
        (LATER, 'number("$1,200.50 in all") == 1200.5 && values("amount") == [20] && get(args, "x", 1) == 1'),
        (LATER, '"A,b,A".lowerAscii().split(",").distinct().join("-") == "a-b" && last([1, 2]) == 2'),
    ],
)
def test_an_expression_sees(example, breach):
    found = outcome(breach, example)
    assert (found.is_breach, found.failure) == (True, "")
    assert outcome(f"!({breach})", example)[:1] == (False,)


@pytest.mark.parametrize(
    ("breach", "cause"),
    [
        ("", "can't be read"),
        ("tool ==", "can't be read"),
        ("(true", "not closed"),
        ("true]", "closes nothing"),
        ("amount > 200", "unknown name amount"),
        ("_gather(1, text, false)", "unknown name _gather"),
        ("nope(1)", "unknown name nope"),
        (f'tool == "{"a" * 8_000}"', "characters"),
        ("(" * 30 + "true" + ")" * 30, "nested"),
        ("1" + " + 1" * 100 + " > 1", "additions"),
        ("!" * 400 + "true", "operators"),
    ],
    ids=lambda value: value[:20],
)
def test_an_expression_that_is_malformed_or_too_large_is_refused(space, breach, cause):
    with pytest.raises(InvalidInput, match=cause):
        space.remember("Keep to the handbook.", policy={"breach": breach})
    assert space.list() == []


MANY = call("t", n=list(range(1_000)), body="a " * 50_000) | {"history": [call("t")] * 200}


@pytest.mark.parametrize(
    "breach",
    [
        "args.n.all(a, args.n.all(b, args.n.all(c, true)))",
        "cel.bind(s, text, " + "cel.bind(s, s + s, " * 12 + 's == ""' + ")" * 13,
        "cel.bind(s, args.n, " + "cel.bind(s, [s, s], " * 12 + "s == []" + ")" * 13,
        "text" + '.split("a").join("aaaaaaaaaa")' * 3 + ' == ""',
        'args.n.map(a, text).join() == ""',
        'args.n.all(a, size(split(text, " ")) > 0)',
        'args.n.all(a, [1, 2, 3, 4, 5].all(b, size(calls("t")) > 0))',
    ],
    ids=["loops", "doubled text", "doubled list", "joins", "copies", "splits", "look-ups"],
)
def test_a_costly_expression_is_stopped(breach):
    assert outcome(breach, MANY).failure.startswith(("it takes", "it builds too large"))


def test_a_loop_of_few_but_slow_steps_is_stopped(monkeypatch):
    monkeypatch.setattr(evaluation, "MAX_SECONDS", -1)
    assert "too long" in outcome('args.n.exists(a, text.matches("b"))', MANY).failure


def test_a_total_over_the_longest_history_is_within_bounds():
    example = refund(1) | {"history": [refund(1)] * 5_000}
    breach = (
        'sum(calls(tool, "24h").filter(c, c.args.customer == args.customer).map(c, c.args.amount)) == 5000'
    )
    assert outcome(breach, example).is_breach


def test_each_example_that_fails_is_named():
    policy = Policy(
        breach="args.amount > 200", blocks=[refund(450), refund(20)], allows=[refund(300), "Hello."]
    )
    assert [fault.partition(":")[0] for fault in faults(policy)] == [
        "policy.blocks.1",
        "policy.allows.0",
        "policy.allows.1",
    ]
