"""Short ways to write a rule by hand, a tool call, and the turns in which an agent makes one."""

import json
from itertools import count

TOTAL = """tool == "issue_refund" && args.amount + sum(calls("issue_refund", "24h")
    .filter(c, c.args.customer == args.customer).map(c, c.args.amount)) > 1000"""

_ids = count()


def rule(mem, breach, text="Keep to the handbook.", **options):
    return mem.remember(text, policy={"breach": breach}, **options).id


def call(tool, **args):
    return {"tool": tool, "args": args}


def bash(command):
    return call("Bash", command=command)


def refund(amount, customer="c1"):
    return call("issue_refund", customer=customer, amount=amount)


def ran(mem, action, result="Done.", *, session="s", at=None, failed=False):
    """Observes a call and its result, as OpenAI shapes them. Gives the ids of both turns."""
    id, function = f"call-{next(_ids)}", {"name": action["tool"], "arguments": json.dumps(action["args"])}
    messages = (
        {"role": "assistant", "tool_calls": [{"id": id, "type": "function", "function": function}]},
        {"role": "tool", "tool_call_id": id, "content": result, "is_error": failed},
    )
    return [mem.observe(message, session=session, at=at).id for message in messages]


def decisions(mem, *actions, session="s", now=None):
    """One word for each action. A rule that could not be evaluated gives `unchecked`."""
    verdicts = (mem.check_coherence(action, session=session, now=now) for action in actions)
    return " ".join("unchecked" if each.unchecked else each.decision for each in verdicts)
