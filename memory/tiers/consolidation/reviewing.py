"""When an agent's work is learned from: at the end of each task, and in a full run."""

from __future__ import annotations

from graph.namespace import Namespace
from memory.tiers.consolidation.progress import Reviewed, arrivals
from memory.tiers.consolidation.report import ConsolidationReport
from memory.tiers.long_term import LongTermMemory
from memory.tiers.messages import DETAILS, role_of
from memory.work.learning import learn
from memory.work.review import Stretch, is_report

BATCH = 2000
TURNS_BACK = 30


def ends_a_task(namespace: Namespace, session: str) -> bool:
    """Whether its last turn is a final answer after some work, or a prompt that cut the work short."""
    with namespace.read() as view:
        last = view.many(view.index.session(session, 2))
        if (
            not last
            or role_of(last[-1]) not in ("user", "assistant")
            or last[-1].details[DETAILS].get("calls")
        ):
            return False
        if not (is_report(last[-1]) or role_of(last[0]) == "tool"):
            return False
        turns = view.many(view.index.session(session, TURNS_BACK))
    return Stretch.of(namespace, turns).holds_work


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
