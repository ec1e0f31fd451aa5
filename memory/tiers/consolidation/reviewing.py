"""When an agent's work is learned from: at the end of each task, and in a full run."""

from __future__ import annotations

from graph.view import View
from memory.tiers.consolidation.progress import Reviewed, arrivals
from memory.tiers.consolidation.report import ConsolidationReport
from memory.tiers.long_term import LongTermMemory
from memory.tiers.messages import DETAILS, role_of
from memory.work.learning import is_report, learn

BATCH = 2000
TURNS_BACK = 3


def ends_a_task(view: View, session: str) -> bool:
    """Whether its last turn is a final answer, or a prompt that cut the work short."""
    turns = view.many(view.index.session(session, TURNS_BACK))
    if (
        not turns
        or role_of(turns[-1]) not in ("user", "assistant")
        or turns[-1].details[DETAILS].get("calls")
    ):
        return False
    return is_report(turns[-1]) or any(role_of(turn) == "tool" for turn in turns)


def review(long_term: LongTermMemory, report: ConsolidationReport) -> bool:
    """Learn from the sessions of one batch of episodes, and say whether more are left."""
    namespace = long_term.namespace
    with namespace.read() as view:
        mark = Reviewed.of(view)
        waiting = arrivals(view, mark.through)
        fresh = view.many(waiting[:BATCH])
    sessions = {
        turn.session: None for turn in fresh if turn.session and (role_of(turn) == "tool" or is_report(turn))
    }
    for session in sessions:
        report.learned.extend(each.id for each in learn(namespace, session, long_term.reviewer))
    if sessions or len(fresh) == BATCH:
        namespace.write(lambda draft: mark.save(draft, through=fresh[-1].order))
    return len(waiting) > BATCH
