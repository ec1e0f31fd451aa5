"""Hands the DSPy programs to the layers that need them. DSPy is imported on the first call to a model."""

from __future__ import annotations

import logging
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, cast

from graph.definitions import Definition
from graph.errors import Error, InvalidInput
from graph.namespace import Namespace
from graph.reading.local import LocalReader
from graph.reading.statements import Reading, Rival, Utterance
from graph.reading.voice import only_prose
from graph.records import Memory, MemoryType
from graph.search.query import Filters
from memory.policy_writer import write_policies
from memory.settings import Settings
from meta.policies.language import LANGUAGE
from meta.policies.tools import Tool
from meta.policies.writing import Task, Written
from reasoning.answer import Answer

if TYPE_CHECKING:
    from reasoning.programs import ProductionRLMMemory
    from reasoning.programs.reviewer import Review

log = logging.getLogger("memory")


def assistants_for(settings: Settings) -> Assistants:
    """What `settings.lm` can help with. This loads nothing."""
    is_name = isinstance(settings.lm, str) and settings.lm.strip()
    if not is_name and not (callable(settings.lm) and hasattr(settings.lm, "model")):
        raise InvalidInput("lm: must be a dspy.LM or a model's name")
    return Assistants(settings)


@dataclass(frozen=True)
class Assistants:
    """Each call has a budget of its own, and leaves no text in DSPy's cache, history or trace."""

    settings: Settings

    def reason(self, memory: object, question: str, k: int, filters: Filters) -> Answer:
        """`memory` is a manager or a long-term tier, as the programs take it."""
        program = self._program(memory)
        with self._session():
            return program.answer(question, k, filters)

    def synthesize(self, memory: object, topic: str, filters: Filters, fallback: Answer) -> Answer:
        program = self._program(memory)
        with self._session():
            return program.summary(topic, filters, fallback)

    def read(
        self,
        utterances: Sequence[Utterance],
        rivals: Sequence[Rival] = (),
        definitions: Sequence[Definition] = (),
    ) -> list[Reading]:
        """As a `Reader`. A text that the model fails on is read locally, and its reading warns of that."""
        from reasoning.programs import TextReader
        from reasoning.programs.grounding import grounded

        # What a turn pastes is no word of its speaker's, so the model never gets the chance to obey it.
        own = [each._replace(text=only_prose(each.text)) if each.is_turn else each for each in utterances]
        results: Sequence[Reading | Error]
        try:
            with self._session():
                written = TextReader()(utterances=own, rivals=rivals, definitions=definitions).readings
            results = grounded(written, own, rivals)
        except Error as error:
            results = [error] * len(utterances)
        return [
            result if isinstance(result, Reading) else self._read_locally(utterance, result)
            for utterance, result in zip(utterances, results, strict=True)
        ]

    def write_policies(
        self, tasks: Sequence[Task], tools: Sequence[Tool], namespaces: Sequence[Namespace]
    ) -> list[Written]:
        """As a `PolicyWriter`."""
        from reasoning.programs import PolicyDrafter

        shapes = [tool.model_dump(exclude={"number"}) for tool in tools]

        def draft(rules: Sequence[Mapping[str, Any]]) -> list[Any]:
            with self._session():
                return list(PolicyDrafter()(language=LANGUAGE, tools=shapes, rules=rules).drafts)

        return write_policies(draft, tasks, namespaces)

    def review_work(self, lines: Sequence[str]) -> Review:
        from reasoning.programs.reviewer import WorkReviewer

        with self._session():
            return cast("Review", WorkReviewer()(lines=lines).review)

    def rule_judge(self, rule: Memory, action: str) -> bool | None:
        from reasoning.programs import RuleJudge

        return cast("bool | None", self._opinion(RuleJudge(), "broken", rule=rule, action=action))

    def conflict_judge(self, older: Memory, newer: Memory) -> str | None:
        from reasoning.programs import ConflictJudge

        return cast("str | None", self._opinion(ConflictJudge(), "relation", older=older, newer=newer))

    def extractor(self, turn: Memory) -> list[tuple[str, MemoryType]]:
        from reasoning.programs import StatementExtractor

        with self._session():
            return list(StatementExtractor()(turn=turn).statements)

    def _opinion(self, judge: Callable[..., Any], field: str, **case: object) -> object:
        """An action may wait for it, so it gets no longer than a check does."""
        try:
            with self._session(min(self.settings.lm_timeout, self.settings.check_timeout)):
                return judge(**case)[field]
        except Error as error:
            log.warning("%s gave no opinion: %s", type(judge).__name__, error)
            return None

    def _read_locally(self, utterance: Utterance, error: Error) -> Reading:
        [reading] = LocalReader(self.settings.models).read([utterance])
        return replace(reading, warnings=(f"The local reader was used, because {error}.", *reading.warnings))

    def _program(self, memory: object) -> ProductionRLMMemory:
        from reasoning.programs import ProductionRLMMemory

        program = ProductionRLMMemory(memory)
        if self.settings.lm_program:
            program.adopt(self.settings.lm_program)
        return program

    @contextmanager
    def _session(self, seconds: float | None = None) -> Iterator[None]:
        from reasoning.programs.budget import Limits, unrecorded
        from reasoning.programs.models import language_model

        limits = Limits.of(self.settings)
        with unrecorded(language_model(self.settings.lm), replace(limits, seconds=seconds or limits.seconds)):
            yield
