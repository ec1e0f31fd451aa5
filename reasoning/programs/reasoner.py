"""Answering a question from the memories that bear on it, with the graph's queries for what those lack."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Any, Self

import dspy

from graph.errors import InvalidInput
from graph.records import Hit
from graph.search.query import Filters
from graph.validation import Count, checked
from reasoning.answer import UNSUPPORTED, Answer, Hop
from reasoning.marks import with_marks_disarmed, without_marks
from reasoning.programs import tools
from reasoning.programs.briefing import briefing
from reasoning.programs.budget import CHARACTERS_PER_TOKEN, BoundedLM
from reasoning.programs.citations import is_unknown, opening
from reasoning.programs.evidence import DATA_ONLY, as_data
from reasoning.programs.inquiry import Inquiry, in_time_order
from reasoning.programs.program import MemoryProgram, When, as_prediction, checked_question
from reasoning.programs.reader import LONGEST_QUERY

METHOD = "reasoner"
MOST_STEPS = 4
FOUND_PER_STEP = 3
MOST_ROUNDS = 2
"""How often the model may ask for queries, `MOST_STEPS` at a time."""
SHOWN_SHARE = 0.1
"""The share of an answer's tokens that each round may add, since later calls send it all again."""
SHRINKING = 5
"""A model that finds the prompt too long is shown this many times less."""

WHOLE = "There is nothing more to find: make no query."
PARTIAL = "Only the memories that seem closest are shown."
LAST = "No more queries can be made."

ANSWER_FIRST = (
    "Open with the answer alone and a full stop: a name or value in the memories' own words, every item of "
    "a list, a count in digits, or a date as YYYY-MM-DD (YYYY-MM if no day is known). Then give one short "
    "sentence of support. Asked about the present, name nothing that has ended or was replaced. "
    "Asked what held before, name only that.\n\n"
    'A memory starts with the day it was said. Work out "today" or "last Friday" from that day. '
    '"I" is its speaker, or else the user who asks. The notes on what ended can be wrong or missing: judge '
    "by the texts and their dates. Never guess: if the memories don't tell, answer: unknown"
)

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


class AnswerOrQuery(dspy.Signature):
    __doc__ = f"Answer from the numbered memories alone.\n\n{ANSWER_FIRST}"

    memories: list[str] = dspy.InputField(desc=f"Oldest first. {DATA_ONLY}")
    question: str = dspy.InputField()
    answer: str = dspy.OutputField()
    citations: list[int] = dspy.OutputField(
        desc="The numbers of the memories that give the answer, each of its items and each step to it."
    )
    queries: str = dspy.OutputField(
        default="",
        desc="Usually empty. If the answer or part of a list may be in memories that are not shown, "
        "up to four of these calls, one to a line. You will be asked again with what they find.\n"
        + tools.manual(),
    )


class Conclude(dspy.Predict):
    def load_state(self, state: dict[str, Any], **options: Any) -> Self:
        """A program saved before there were queries was never told of dates or of what ended."""
        saved = state["signature"]
        if len(saved["fields"]) < len(AnswerOrQuery.fields):
            state = state | {
                "signature": saved | {"instructions": f"{saved['instructions']}\n\n{ANSWER_FIRST}"}
            }
        super().load_state(state, **options)
        return self


class RLMMemoryReasoner(MemoryProgram):
    """Answers a question that may take several memories, with citations that are checked.

    >>> RLMMemoryReasoner(mem)(question="Where does Ana's manager live?").answer

    `prompt_characters` is how much memory goes into the first call, and how much each round of queries adds.
    The prediction has `answer`, `evidence`, `hops` and `method`. A reply that can't be used raises
    `ModelUnavailable`, so that an optimiser never learns from one.
    """

    def __init__(self, memory: Any, *, lm: Any = None, prompt_characters: int = 10_000) -> None:
        super().__init__(memory, lm=lm)
        self.prompt_characters: int = checked("prompt_characters", prompt_characters, Count)
        self.decompose = dspy.Predict(Decompose)
        self.look_up = dspy.Predict(AnswerFromMemories)
        self.conclude = Conclude(AnswerOrQuery)

    def forward(self, question: str, k: int = 5, *, now: When = None, as_of: When = None) -> dspy.Prediction:
        asked = checked_question(question, k, now, as_of)
        return as_prediction(self.answer(*asked, self.reader.follow(*asked)))

    def answer(self, question: str, k: int, filters: Filters, chain: Answer) -> Answer:
        """`chain` is the model-free answer. Its evidence, if it has any, is sure to be shown."""
        passages = self.reader.follow(question, MOST_STEPS + 1, filters)
        first, hops = [*chain.evidence, *passages.evidence], [*chain.hops, *passages.hops]
        with self.budget() as lm:
            room = min(self.prompt_characters, int(lm.tokens_left * SHOWN_SHARE * CHARACTERS_PER_TOKEN))
            try:
                return self._answer(question, k, Inquiry(self.reader, filters), first, hops, room, lm)
            except dspy.ContextWindowExceededError:
                if not lm.calls_left:
                    raise
                return self._answer(
                    question, k, Inquiry(self.reader, filters), first, hops, room // SHRINKING, lm
                )

    def _answer(
        self,
        question: str,
        k: int,
        inquiry: Inquiry,
        first: list[Hit],
        hops: list[Hop],
        room: int,
        lm: BoundedLM,
    ) -> Answer:
        hits, is_whole = briefing(
            self.reader.namespaces, question[:LONGEST_QUERY], inquiry.filters, first, room
        )
        if not hits:
            return Answer(text=UNSUPPORTED)

        def ask(note: str, lines: list[str]) -> dspy.Prediction:
            return self.conclude(memories=[f"{inquiry.today} {note}", *lines], question=question)

        lines, made = inquiry.show(in_time_order(hits)), set[str]()
        reply = ask(WHOLE if is_whole else PARTIAL if lm.calls_left > 1 else LAST, lines)
        for rounds_left in reversed(range(min(MOST_ROUNDS, lm.calls_left))):
            calls = [call for call in tools.calls_in(reply.queries) if call not in made][:MOST_STEPS]
            if not calls:
                break
            made.update(calls)
            with tools.serving(inquiry):
                lines += [line for call in calls for line in _outcome(call, room // len(calls))]
            reply = ask(PARTIAL if rounds_left and not is_whole else LAST, lines)
        if is_unknown(opening(reply.answer)) and not (is_whole or made) and lm.calls_left > MOST_STEPS:
            # A small model asks for nothing, but can still take a question one step at a time.
            steps = [step for step in self.decompose(question=question).steps if step.strip()]
            hops = [*self._follow(steps[:MOST_STEPS], inquiry), *hops]
            if len(inquiry) > len(hits):
                reply = ask(LAST, inquiry.lines())
        return concluded(reply, question, k, inquiry, hops, METHOD)

    def _follow(self, steps: list[str], inquiry: Inquiry) -> list[Hop]:
        """Search for each step. Only a step that a later one refers to costs a call."""
        needed = {int(number) for step in steps for number in _EARLIER_ANSWER.findall(step)}
        leads: dict[int, Hop] = {}
        hops = []
        for position, step in enumerate(steps, 1):
            query, lead = _filled(step, leads)
            hits = self.reader.search(query, FOUND_PER_STEP, inquiry.filters) if query else []
            hops += [lead.replace(target=hit.id, question=query) for hit in hits if hit.id != lead.source]
            lines = inquiry.show(hits)
            is_needed = position in needed and position < len(steps)
            if hits and is_needed and (found := self._lead(query, lines, inquiry)):
                leads[position] = found
        return hops

    def _lead(self, query: str, lines: list[str], inquiry: Inquiry) -> Hop | None:
        """The start of the next hop: a step's answer, and the memory that gave it."""
        reply = self.look_up(memories=lines, question=query)
        if is_unknown(reply.answer):
            return None
        source = inquiry.cited(reply.answer, query, reply.citations)[0]
        return Hop(source=source.id, target="", entity=as_data(without_marks(reply.answer)).rstrip("."))


def concluded(
    reply: dspy.Prediction, question: str, k: int, inquiry: Inquiry, hops: Sequence[Hop], method: str
) -> Answer:
    """A model's last reply as an `Answer`. All its citations are checked, and the first `k` are kept."""
    if is_unknown(opening(reply.answer)):
        return Answer(text=UNSUPPORTED, method=method)
    cited = inquiry.supporting(reply.answer, question, reply.citations)[:k]
    linked = [hop for hop in hops if hop.source]
    sources = {hop.source for hop in linked}
    inferred = [hop for hop in inquiry.links(cited) if hop.target not in sources]
    ways = [*linked, *inferred, *hops, *(Hop(target=hit.id) for hit in cited)]
    return inquiry.answer(reply.answer, cited, ways, method)


def _outcome(call: str, characters: int) -> list[str]:
    """What a call found, as far as there is room, or why it could not be made."""
    heading = with_marks_disarmed(as_data(call[:LONGEST_QUERY]))
    try:
        lines = tools.run(call)
    except InvalidInput as error:
        return [f"{heading} failed: {as_data(str(error))}"]
    kept = [line for line in lines if (characters := characters - len(line)) >= 0] or lines[:1]
    cut = f", and there is room for {len(kept)}" if len(kept) < len(lines) else ""
    return [f"{heading} found {len(lines)}{cut}:", *kept]


def _filled(step: str, leads: dict[int, Hop]) -> tuple[str, Hop]:
    """The step with earlier answers in place of their numbers, and the hop that it continues."""
    names = {str(position): lead.entity or "" for position, lead in leads.items()}
    used = [leads[int(number)] for number in _EARLIER_ANSWER.findall(step) if number in names]
    query = _EARLIER_ANSWER.sub(lambda reference: names.get(reference[1], ""), step)
    return query.strip(), used[-1] if used else Hop(target="")
