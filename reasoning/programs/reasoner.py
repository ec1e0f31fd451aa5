"""Answering a question step by step: decompose it, retrieve hop by hop, and cite."""

from __future__ import annotations

import re
from typing import Any

import dspy

from graph.search.query import Filters
from reasoning.answer import UNSUPPORTED, Answer, Hop
from reasoning.marks import without_marks
from reasoning.programs.citations import is_unknown
from reasoning.programs.evidence import DATA_ONLY, CitableMemories, as_data
from reasoning.programs.failures import ProgramFailure
from reasoning.programs.program import MemoryProgram, When, as_prediction, checked_question

METHOD = "reasoner"
MOST_STEPS = 4
FOUND_PER_STEP = 3
MOST_FROM_GRAPH = 20

_EARLIER_ANSWER = re.compile(r"#(\d)\b")


class Decompose(dspy.Signature):
    """Split the question into at most four simple questions, in order, that one fact each can answer.

    Write #1 for the answer to the first, #2 for the second. Leave a simple question as it is.
    """

    question: str = dspy.InputField()
    steps: list[str] = dspy.OutputField()


class AnswerFromMemories(dspy.Signature):
    """Answer briefly, from the numbered memories alone. If they hold no answer, answer: unknown"""

    memories: list[str] = dspy.InputField(desc=DATA_ONLY)
    question: str = dspy.InputField()
    answer: str = dspy.OutputField()
    citations: list[int] = dspy.OutputField(desc="The numbers of the memories that the answer rests on.")


class RLMMemoryReasoner(MemoryProgram):
    """Answers a question that takes several memories, with citations that are checked.

    >>> RLMMemoryReasoner(mem)(question="Where does Ana's manager live?").answer

    The prediction has `answer`, `evidence`, `hops` and `method`. A reply that can't be used raises
    `ModelUnavailable`, so that an optimiser never learns from one.
    """

    def __init__(self, memory: Any, *, lm: Any = None) -> None:
        super().__init__(memory, lm=lm)
        self.decompose = dspy.Predict(Decompose)
        self.look_up = dspy.Predict(AnswerFromMemories)
        self.conclude = dspy.Predict(AnswerFromMemories)

    def forward(self, question: str, k: int = 5, *, now: When = None, as_of: When = None) -> dspy.Prediction:
        asked = checked_question(question, k, now, as_of)
        return as_prediction(self.answer(*asked, self.reader.reason(*asked)))

    def answer(self, question: str, k: int, filters: Filters, chain: Answer) -> Answer:
        """`chain` is the model-free answer. With it, a poor plan can't lose what the graph found."""
        if not chain.evidence and not self.reader.search(question, 1, filters):
            return Answer(text=UNSUPPORTED)
        evidence = CitableMemories()
        evidence.show(chain.evidence[:MOST_FROM_GRAPH])
        with self.budget():
            steps = [step for step in self.decompose(question=question).steps if step.strip()]
            hops = self._follow(steps[:MOST_STEPS] or [question], evidence, filters)
            reply = self.conclude(memories=evidence.lines(), question=question)
        linked = [hop for hop in chain.hops if hop.source]
        return concluded(reply, question, k, evidence, [*linked, *hops, *chain.hops], METHOD)

    def _follow(self, steps: list[str], evidence: CitableMemories, filters: Filters) -> list[Hop]:
        """Search for each step. Only a step that a later one refers to costs a call."""
        needed = {int(number) for step in steps for number in _EARLIER_ANSWER.findall(step)}
        leads: dict[int, Hop] = {}
        hops = []
        for position, step in enumerate(steps, 1):
            query, lead = _filled(step, leads)
            hits = self.reader.search(query, FOUND_PER_STEP, filters) if query else []
            hops += [lead.replace(target=hit.id, question=query) for hit in hits if hit.id != lead.source]
            lines = evidence.show(hits)
            if hits and position in needed and (found := self._lead(query, lines, evidence)):
                leads[position] = found
        return hops

    def _lead(self, query: str, lines: list[str], evidence: CitableMemories) -> Hop | None:
        """The start of the next hop: a step's answer, and the memory that gave it."""
        reply = self.look_up(memories=lines, question=query)
        if is_unknown(reply.answer):
            return None
        source = evidence.cited(reply.answer, query, reply.citations)[0]
        return Hop(source=source.id, target="", entity=as_data(without_marks(reply.answer)).rstrip("."))


def concluded(
    reply: dspy.Prediction, question: str, k: int, evidence: CitableMemories, hops: list[Hop], method: str
) -> Answer:
    """A model's last reply as an `Answer`, once its citations are checked."""
    if is_unknown(reply.answer):
        return Answer(text=UNSUPPORTED, method=method)
    cited = evidence.cited(reply.answer, question, reply.citations)
    if len(cited) > k:
        raise ProgramFailure(f"the language model cited more than k={k} memories")
    return evidence.answer(reply.answer, cited, hops, method)


def _filled(step: str, leads: dict[int, Hop]) -> tuple[str, Hop]:
    """The step with earlier answers in place of their numbers, and the hop that it continues."""
    names = {str(position): lead.entity or "" for position, lead in leads.items()}
    used = [leads[int(number)] for number in _EARLIER_ANSWER.findall(step) if number in names]
    query = _EARLIER_ANSWER.sub(lambda reference: names.get(reference[1], ""), step)
    return query.strip(), used[-1] if used else Hop(target="")
