"""When an agent's work is learned from: at the end of each task, and in a full run."""

from __future__ import annotations

from collections.abc import Sequence

from graph.namespace import Namespace
from graph.records import Memory
from memory.tiers.consolidation.progress import Reviewed, arrivals
from memory.tiers.consolidation.report import ConsolidationReport
from memory.tiers.long_term import LongTermMemory
from memory.tiers.messages import DETAILS, role_of
from memory.work.learning import learn
from memory.work.review import Stretch, is_report

BATCH = 2000
TURNS_BACK = 30
SESSIONS_BACK = 2


def with_ended_tasks(namespace: Namespace, session: str) -> list[str]:
    """After a turn of `session`. Its first also ends what others left unfinished, as killed ones do."""
    with namespace.read() as view:
        last = view.many(view.index.session(session, 2))
        ended = [session] if _ends_a_task(last) else []
        if len(last) == 1:
            others = (name for name in view.index.latest_sessions()[: SESSIONS_BACK + 1] if name != session)
            ended += [name for name in others if role_of(view.get(view.index.session(name, 1)[0])) == "tool"]
        turns = {name: view.many(view.index.session(name, TURNS_BACK)) for name in ended}
    return [name for name in ended if Stretch.of(namespace, turns[name]).holds_work]


def _ends_a_task(last: Sequence[Memory]) -> bool:
    """With a final answer, or with a prompt that cut the work short."""
    if not last or role_of(last[-1]) not in ("user", "assistant") or last[-1].details[DETAILS].get("calls"):
        return False
    return is_report(last[-1]) or role_of(last[0]) == "tool"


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
