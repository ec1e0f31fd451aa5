"""The tools. A model reads each docstring and description, so they also say when to call."""

from collections.abc import Callable
from typing import Annotated, Any, Literal, NamedTuple

from pydantic import Field

from graph.records import MemoryType, Receipt
from graph.validation import Count, Name, Note, QueryText, Share, Tags, Text, Time
from memory.interfaces.calls import ActionInput, PromptContext, Removed
from memory.interfaces.mcp import entities
from memory.interfaces.mcp.arguments import SOURCE, AsOf, Few
from memory.interfaces.mcp.caller import authority, reader, writer
from memory.interfaces.mcp.policies import add_policy, rules_to_enforce
from memory.interfaces.mcp.questions import pin_question, pinned_questions, unpin_question
from memory.interfaces.mcp.results import (
    Brief,
    Disagreement,
    Disagreements,
    GoalsResult,
    Provenance,
    Reasoned,
    RecallResult,
)
from memory.interfaces.views import forget_as
from meta.coherence import Verdict
from meta.goals.records import HierarchicalGoal

Id = Annotated[Name, Field(description="A memory's id, as another tool gave it.")]
Due = Annotated[Time | None, Field(description="An ISO 8601 date or time.")]
Priority = Annotated[Share | None, Field(description="From 0 to 1. Higher goes first.")]


def remember(
    text: Annotated[
        Text, Field(description="One statement that makes sense alone. Use names, not pronouns.")
    ],
    memory_type: Annotated[
        MemoryType | None, Field(description="`constraint` for a rule to enforce. Inferred when left out.")
    ] = None,
    tags: Annotated[Tags | None, Field(description="Labels to filter by later.")] = None,
    reason: Annotated[Note | None, Field(description="Why it is worth keeping.")] = None,
    at: Annotated[Time | None, Field(description="When it became true, if not now (ISO 8601).")] = None,
    valid_until: Annotated[Time | None, Field(description="When it stops being true (ISO 8601).")] = None,
) -> Receipt:
    """Store a fact, preference, decision or rule for later sessions.

    When something has changed, state the new truth: what it replaces is listed in `superseded`. What the user
    stored is never replaced this way, and is listed in `conflicts` instead. For a rule, `understood` says how
    it will be checked. Secrets are removed before anything is stored.
    """
    return writer().remember(
        text,
        memory_type=memory_type,
        tags=tags or (),
        reason=reason,
        at=at,
        valid_until=valid_until,
        source=SOURCE,
        authority=authority(),
    )


def recall(
    query: Annotated[QueryText, Field(description="A question or a few words. Names and dates help.")],
    k: Few = 5,
    memory_types: Annotated[list[MemoryType] | None, Field(description="Only these types.")] = None,
    tags: Annotated[Tags | None, Field(description="Only memories with all of these tags.")] = None,
    as_of: AsOf = None,
    include_history: Annotated[bool, Field(description="Also give what is no longer true.")] = False,
) -> RecallResult:
    """Search memory. Call it before you answer anything that may depend on earlier sessions."""
    hits = reader().recall(
        query, k, memory_types=memory_types, tags=tags, as_of=as_of, include_history=include_history
    )
    return RecallResult(hits=[Brief.of(hit) for hit in hits])


def context(
    query: Annotated[Text | None, Field(description="The task at hand, to recall memories for.")] = None,
    budget: Annotated[Count, Field(description="The most tokens to give.")] = 2000,
    session: Annotated[Name | None, Field(description="A conversation whose last turns to show.")] = None,
) -> PromptContext:
    """Get a briefing: the rules, goals, user profile and what bears on a task. Call it first."""
    return PromptContext(text=reader().context(query, budget=budget, session=session))


def check_action(
    action: Annotated[
        ActionInput, Field(description='A sentence, a shell command, or {"tool": name, "args": {...}}.')
    ],
    session: Annotated[
        Name | None, Field(description="The conversation whose earlier calls count, if they are recorded.")
    ] = None,
) -> Verdict:
    """Check what you are about to do against remembered rules, commitments, preferences and goals.

    Call it before anything costly or hard to undo. On `block`, don't do it, and tell the user the reason.
    On `warn`, ask the user. `reminders` are advice to keep in mind, and stop nothing. This runs nothing.
    """
    return reader().check_coherence(action, session=session)


def reason(
    question: Annotated[QueryText, Field(description="The whole question.")], k: Few = 5, as_of: AsOf = None
) -> Reasoned:
    """Answer a question from memory, such as "Where does Ana's manager live?". Check it by its evidence."""
    return Reasoned.of(reader().reason(question, k, as_of=as_of))


def explain(id: Id) -> Provenance:
    """Show why a memory is held, who said it, and its earlier and later versions."""
    mem = reader()
    found = mem.explain(id)
    return Provenance(
        summary=found.summary,
        versions=[Brief.of(version) for version in mem.history(id)],
        sources=[Brief.of(source) for source in found.sources],
    )


def goals(
    include_closed: Annotated[bool, Field(description="Also give completed and abandoned goals.")] = False,
) -> GoalsResult:
    """See the tree of goals, their progress, and which one to work on next."""
    plan = reader().goals
    best = plan.next()
    return GoalsResult(goals=plan.tree(include_closed=include_closed), next=best.id if best else None)


def add_goal(
    text: Annotated[Note, Field(description="What is to be achieved.")],
    parent: Annotated[Name | None, Field(description="The id of the goal that this is a part of.")] = None,
    depends_on: Annotated[list[Name] | None, Field(description="Ids of goals that must close first.")] = None,
    priority: Priority = None,
    due: Due = None,
) -> HierarchicalGoal:
    """Add a goal, or a step of one, that should outlast this session."""
    return writer().goals.add(
        text, parent=parent, depends_on=depends_on, priority=priority, due=due, authority=authority()
    )


def update_goal(
    id: Annotated[Name, Field(description="The goal's id.")],
    status: Annotated[
        Literal["active", "completed", "abandoned"] | None,
        Field(description="Closing a goal closes its subgoals. `active` reopens it."),
    ] = None,
    progress: Annotated[Share | None, Field(description="From 0 to 1.")] = None,
    priority: Priority = None,
    due: Due = None,
) -> HierarchicalGoal:
    """Record progress on a goal, or complete, abandon or reopen it."""
    plan, who = writer().goals, authority()
    given = {"progress": progress, "priority": priority, "due": due}
    if status == "active":
        plan.reopen(id, authority=who)
    if changes := {name: value for name, value in given.items() if value is not None}:
        plan.update(id, authority=who, **changes)
    if status in ("completed", "abandoned"):
        (plan.complete if status == "completed" else plan.abandon)(id, authority=who)
    return plan.get(id)


def conflicts(limit: Few = 20) -> Disagreements:
    """List pairs of memories that contradict each other, newest first. Ask the user which one holds."""
    pairs = reader().conflicts()
    shown = [
        Disagreement(older=Brief.of(pair.older), newer=Brief.of(pair.newer), reason=pair.reason)
        for pair in pairs[:limit]
    ]
    return Disagreements(conflicts=shown, total=len(pairs))


def resolve_conflict(
    keep: Annotated[Name, Field(description="The id of the memory that is true.")],
    retire: Annotated[Name, Field(description="The id of the one that isn't. It stays in the history.")],
) -> Brief:
    """Settle a conflict, and give the memory that is kept. Only the user can retire a rule."""
    return Brief.of(writer().resolve(keep=keep, retire=retire, authority=authority()))


def forget(
    ids: Annotated[list[Name], Field(min_length=1, max_length=100, description="The memories' ids.")],
    purge: Annotated[bool, Field(description="Also wipe the text from the disk.")] = False,
) -> Removed:
    """Remove memories that the user wants gone. Only the user can remove a rule.

    For something that has merely changed, call `remember` instead, which keeps the history.
    """
    return Removed(removed=forget_as(writer(), authority(), ids, purge=purge))


class ToolSpec(NamedTuple):
    function: Callable[..., Any]
    title: str
    effect: Literal["reads", "adds", "changes"]


TOOLS = (
    ToolSpec(remember, "Remember", "adds"),
    ToolSpec(recall, "Search memory", "reads"),
    ToolSpec(context, "Get a briefing", "reads"),
    ToolSpec(check_action, "Check an action", "reads"),
    ToolSpec(rules_to_enforce, "List rules that need a policy", "reads"),
    ToolSpec(add_policy, "Add a policy to a rule", "adds"),
    ToolSpec(reason, "Reason over memory", "reads"),
    ToolSpec(pin_question, "Pin a question", "adds"),
    ToolSpec(pinned_questions, "See the pinned answers", "reads"),
    ToolSpec(unpin_question, "Unpin a question", "changes"),
    ToolSpec(explain, "Explain a memory", "reads"),
    ToolSpec(entities.graph, "Explore the graph", "reads"),
    ToolSpec(entities.facts, "List facts", "reads"),
    ToolSpec(entities.reach, "Follow a relation", "reads"),
    ToolSpec(entities.relate, "Store an edge", "adds"),
    ToolSpec(entities.set_kind, "Set an entity's kind", "changes"),
    ToolSpec(entities.define_relation, "Declare a relation", "changes"),
    ToolSpec(entities.undefine_relation, "Remove a declared relation", "changes"),
    ToolSpec(goals, "See the goals", "reads"),
    ToolSpec(add_goal, "Add a goal", "adds"),
    ToolSpec(update_goal, "Update a goal", "changes"),
    ToolSpec(conflicts, "List conflicts", "reads"),
    ToolSpec(resolve_conflict, "Settle a conflict", "changes"),
    ToolSpec(forget, "Forget", "changes"),
)
