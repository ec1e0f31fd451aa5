"""How rules are checked: testing a policy, correcting a verdict, replaying, compiling, and the tools."""

from pydantic import Field, StrictBool

from graph.records import Authority, Record
from graph.validation import JsonObject, Name, Request
from memory.interfaces.calls import MAX_PAGE, ActionInput, Limit
from memory.interfaces.http.access import (
    CurrentKey,
    ReadAccess,
    UserAccess,
    WriteAccess,
    api_router,
    written_by,
)
from memory.interfaces.http.paging import Page
from memory.interfaces.views import faults_in
from meta.coherence import Replayed, Rule
from meta.policies import Policy
from meta.policies.tools import MOST_TOOLS, Tool

router = api_router("policies")


class PolicyTest(Request):
    policy: Policy


class PolicyFaults(Record):
    faults: list[str]
    """That it doesn't parse, or each example that it fails. With none, it passes."""


class NewCorrection(Request):
    action: ActionInput
    breaks: StrictBool
    """Whether the action breaks the rule. Only the user can say that it doesn't."""
    authority: Authority | None = None
    """The default is the key's."""


class Compilation(Request):
    ids: list[Name] | None = Field(None, max_length=MAX_PAGE)
    """The default is all the rules in force."""


class Declaration(Request):
    tools: list[JsonObject] = Field(max_length=MOST_TOOLS)
    """OpenAI, Anthropic or MCP definitions."""


class Compiled(Record):
    warnings: list[str]


@router.post("/policies/test")
def try_policy(body: PolicyTest, mem: ReadAccess) -> PolicyFaults:
    """Run a policy on its own examples, with this namespace's facts. Nothing is stored."""
    return PolicyFaults(faults=faults_in(mem, body.policy))


@router.post("/rules/{id}/correct")
def correct_rule(id: Name, body: NewCorrection, mem: WriteAccess, key: CurrentKey) -> Rule:
    """Say whether an action breaks a rule. That action gets that verdict from then on."""
    return mem.correct(rule_id=id, **written_by(key, body))


@router.get("/rules/{id}/replay")
def replay_rule(id: Name, mem: ReadAccess, limit: Limit = MAX_PAGE) -> list[Replayed]:
    """What a rule would have said of the latest recorded calls, oldest first."""
    return mem.replay(id, limit=limit)


@router.post("/rules/compile")
def compile_rules(body: Compilation, mem: UserAccess) -> Compiled:
    """Compile rules afresh from their words, with the server's language model if it has one."""
    return Compiled(warnings=mem.compile_rules(body.ids))


@router.get("/tools")
def list_tools(mem: ReadAccess, page: Page) -> list[Tool]:
    """The tools that were declared, or seen in recorded calls."""
    return mem.rulebook.tools()[page]


@router.post("/tools")
def declare_tools(body: Declaration, mem: UserAccess) -> Compiled:
    """Say which tools the agent has, and bind the rules to them."""
    return Compiled(warnings=mem.declare_tools(body.tools))
