"""The tour: learn from a chat, recall a conversation, keep a fact current, and stop an action."""

from __future__ import annotations

import statistics
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from graph.namespace import Progress
from graph.records import Hit, Memory, Record
from memory.demo.chat import ChatReport, observe_chat
from memory.demo.locomo import Conversation, LocomoQuestion
from memory.manager import MemoryManager
from meta.coherence import Verdict

SHOWN_QUESTIONS = 4
TOP = 5


class RecalledAnswer(Record):
    question: str
    hit: Hit
    """The best hit that is evidence, or else the first."""
    place: int | None
    """Its place among the hits, if it is evidence."""


class RecallReport(Record):
    turns: int
    questions: int
    examples: list[RecalledAnswer]
    first_right: dict[str, float]
    """For each ranking, the share of questions whose first hit is evidence."""
    evidence_found: dict[str, float]
    """For each ranking, the share of a question's evidence among the first `TOP` hits."""
    median_ms: float


class Update(Record):
    question: str
    versions: list[Memory]
    today: str
    as_of: str
    back_then: str


class CheckedAction(Record):
    rule: str
    action: str
    verdict: Verdict


def learn_from_a_chat(folder: Path, progress: Progress) -> ChatReport:
    with scratch_manager(folder) as root:
        return observe_chat(root.scope("chat"), progress)


def recall_conversation(folder: Path, conversation: Conversation, progress: Progress) -> RecallReport:
    """Store the turns, then ask every question with and without the edges between turns and sessions."""
    questions = conversation.questions
    with scratch_manager(folder) as mem:
        mem.remember_many(conversation.turns, progress=progress)
        with_graph, seconds = _ask(mem, conversation)
    with scratch_manager(folder, graph_signals=False) as mem:
        without_graph, _ = _ask(mem, conversation)
    rankings = {"with turn and session edges": with_graph, "keywords and vectors alone": without_graph}
    return RecallReport(
        turns=len(conversation.turns),
        questions=len(questions),
        examples=list(map(_recalled, questions[:SHOWN_QUESTIONS], with_graph)),
        first_right={
            name: statistics.mean(bool(_found(q, hits[:1])) for q, hits in zip(questions, found, strict=True))
            for name, found in rankings.items()
        },
        evidence_found={
            name: statistics.mean(map(_found, questions, found)) for name, found in rankings.items()
        },
        median_ms=statistics.median(seconds) * 1000,
    )


def update_a_fact(folder: Path) -> Update:
    question, as_of = "Where does Ana live?", "2025-03-01"
    with scratch_manager(folder) as root:
        mem = root.scope("facts")
        mem.remember("Ana lives in Lisbon.", at="2025-01-10")
        receipt = mem.remember("Ana moved to Berlin.", at="2025-06-02")
        return Update(
            question=question,
            versions=mem.history(receipt.id),
            today=mem.recall(question)[0].text,
            as_of=as_of,
            back_then=mem.recall(question, as_of=as_of)[0].text,
        )


def check_actions(folder: Path) -> list[CheckedAction]:
    rule = "Never force-push to main."
    actions = ("git push --force origin fix-typo", "make test && git push -f origin main")
    with scratch_manager(folder) as root:
        mem = root.scope("rules")
        mem.remember(rule, memory_type="constraint")
        return [
            CheckedAction(rule=rule, action=action, verdict=mem.check_coherence(action)) for action in actions
        ]


def scratch_manager(folder: Path, **settings: Any) -> MemoryManager:
    """A manager that leaves alone whatever servers the environment names."""
    return MemoryManager(folder, postgres_url="", redis_url="", shared_namespaces=(), **settings)


def _ask(mem: MemoryManager, conversation: Conversation) -> tuple[list[list[Hit]], list[float]]:
    found, seconds, now = [], [], conversation.now
    for question in conversation.questions:
        started = time.perf_counter()
        found.append(mem.recall(question.text, TOP, now=now, reinforce=False))
        seconds.append(time.perf_counter() - started)
    return found, seconds


def _recalled(question: LocomoQuestion, hits: Sequence[Hit]) -> RecalledAnswer:
    place = next((n for n, hit in enumerate(hits, start=1) if _found(question, [hit])), None)
    return RecalledAnswer(question=question.text, hit=hits[(place or 1) - 1], place=place)


def _found(question: LocomoQuestion, hits: Sequence[Hit]) -> float:
    return len(question.evidence & {hit.metadata["key"] for hit in hits}) / len(question.evidence)
