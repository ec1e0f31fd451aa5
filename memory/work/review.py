"""What there is to learn from a stretch of a session, as found with no language model."""

from __future__ import annotations

import json
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

from graph.namespace import Namespace
from graph.records import Memory
from memory.tiers.messages import DETAILS, role_of
from memory.work.fitted import Label
from memory.work.lessons import Trouble, troubles_in
from memory.work.remarks import Remark, labelled, sentences_in
from memory.work.steps import Step, steps_in, words_of

LABELLED = "remarks"
"""In the details of an agent's answer, once a language model has read it: its sentences' labels, in order."""
REMARKS_BEFORE = 3
"""A cause is looked for in this many of the agent's turns before a fix."""


@dataclass
class Task:
    """From one prompt of the user's to the next."""

    turns: list[Memory] = field(default_factory=list)
    steps: list[Step] = field(default_factory=list)

    @property
    def prompt(self) -> Memory | None:
        return self.turns[0] if is_prompt(self.turns[0]) else None

    @property
    def answer(self) -> Memory | None:
        """The agent's last words, if no step follows them."""
        last = next((t for t in reversed(self.turns) if role_of(t) in ("assistant", "tool")), None)
        return (
            last if last and role_of(last) == "assistant" and not last.details[DETAILS].get("calls") else None
        )


@dataclass
class Stretch:
    """Turns of one session, in the order said."""

    turns: list[Memory]
    steps: list[Step]
    _remarks: dict[str, list[Remark]] = field(default_factory=dict)

    @classmethod
    def of(cls, namespace: Namespace, turns: list[Memory]) -> Self:
        results = [
            turn for turn in turns if role_of(turn) == "tool" and "call_id" not in turn.details[DETAILS]
        ]
        calls = namespace.storage.journal.calls
        rows = (
            calls.between(namespace.name, turns[0].session or "", turns[0].at, turns[-1].at)
            if results
            else []
        )
        recorded = {row.answered_in: json.loads(row.payload)["args"] for row in rows if row.answered_in}
        return cls(turns, steps_in(turns, recorded))

    @property
    def holds_work(self) -> bool:
        return bool(self.steps) or any(map(is_report, self.turns))

    @cached_property
    def tasks(self) -> list[Task]:
        tasks: list[Task] = []
        ending_in = {step.result.id: step for step in self.steps}
        for turn in self.turns:
            if not tasks or is_prompt(turn):
                tasks.append(Task())
            tasks[-1].turns.append(turn)
            tasks[-1].steps += [ending_in[turn.id]] if turn.id in ending_in else []
        return tasks

    @cached_property
    def troubles(self) -> list[Trouble]:
        return troubles_in(self.steps)

    def remarks(self, turn: Memory | None, *labels: Label) -> list[Remark]:
        if turn is None:
            return []
        if turn.id not in self._remarks:
            sentences = sentences_in(words_of(turn))
            given = turn.details[DETAILS].get(LABELLED, ())
            known = given if len(given) == len(sentences) else map(labelled, sentences)
            self._remarks[turn.id] = [
                Remark(turn, sentence.text, label) for sentence, label in zip(sentences, known, strict=True)
            ]
        return [each for each in self._remarks[turn.id] if not labels or each.label in labels]

    def task_of(self, turn: Memory | None) -> Task:
        return next(task for task in self.tasks if any(each is turn for each in task.turns))

    def explained(self, trouble: Trouble) -> Trouble:
        """With the last cause that the agent gave before its fix, or in its answer if nothing else broke."""
        start, end = (
            trouble.seen.result.at if trouble.seen else trouble.fix[0].call.at,
            trouble.fix[-1].call.at,
        )
        said = [turn for turn in self.turns if start <= turn.at <= end and role_of(turn) == "assistant"]
        causes = [each for turn in said[-REMARKS_BEFORE:] for each in self.remarks(turn, "cause")][-1:]
        task = self.task_of(trouble.proof)
        if (
            not causes
            and sum(each.is_lesson and self.task_of(each.proof) is task for each in self.troubles) == 1
        ):
            causes = self.remarks(task.answer, "cause")[:1]
        return replace(trouble, remarks=causes)


def is_report(turn: Memory) -> bool:
    """A final answer that a coding agent's hook captured."""
    return bool(turn.details.get(DETAILS, {}).get("final"))


def is_prompt(turn: Memory) -> bool:
    """A transcript that was imported without trust has prompts too."""
    return "user" in (role_of(turn), turn.details.get(DETAILS, {}).get("untrusted_role"))
