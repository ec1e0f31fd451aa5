"""The three programs together, with the model-free answer to fall back on."""

from __future__ import annotations

import json
import logging
from pathlib import Path
from typing import Any

import dspy

from graph.errors import InvalidInput
from graph.search.query import Filters
from graph.whole_input import read_whole_file
from reasoning.answer import Answer
from reasoning.programs.explorer import RLMMemoryExplorer
from reasoning.programs.failures import ProgramFailure
from reasoning.programs.program import MemoryProgram, When, as_prediction, checked_question, checked_topic
from reasoning.programs.reasoner import RLMMemoryReasoner
from reasoning.programs.sandbox import NoSandbox, Sandbox
from reasoning.programs.synthesizer import RLMMemorySynthesizer

log = logging.getLogger("memory")


class ProductionRLMMemory(MemoryProgram):
    """What a manager with a language model runs. When the model fails, the extractive answer is given.

    >>> program = ProductionRLMMemory(mem, explore=True)
    >>> program(question="Where does Ana's manager live?").method
    >>> program.synthesize("Ana").answer

    With `explore`, a question that the reasoner can't answer goes on to the explorer, on the same budget.
    """

    def __init__(
        self, memory: Any, *, lm: Any = None, explore: bool | None = None, sandbox: Sandbox | None = None
    ) -> None:
        super().__init__(memory, lm=lm)
        self.explores: bool = self.reader.settings.lm_explore if explore is None else explore
        self.reasoner = RLMMemoryReasoner(memory, lm=lm)
        self.synthesizer = RLMMemorySynthesizer(memory, lm=lm)
        self.explorer = RLMMemoryExplorer(memory, lm=lm, sandbox=sandbox)

    def forward(self, question: str, k: int = 5, *, now: When = None, as_of: When = None) -> dspy.Prediction:
        asked = checked_question(question, k, now, as_of)
        return as_prediction(self.answer(*asked))

    def synthesize(self, topic: str, *, since: When = None, until: When = None) -> dspy.Prediction:
        """Sum up a topic or a period."""
        asked = checked_topic(topic, since, until)
        return as_prediction(self.summary(*asked, self.reader.synthesize(*asked)))

    def answer(self, question: str, k: int, filters: Filters, fallback: Answer | None = None) -> Answer:
        """`fallback` is shown to the model first, and given if it fails. By default it is worked out here."""
        chain = fallback or self.reader.follow(question, k, filters)
        try:
            with self.budget():
                answer = self.reasoner.answer(question, k, filters, chain)
                if answer.evidence or not self.explores:
                    return answer
                try:
                    return self.explorer.answer(question, k, filters, chain)
                except NoSandbox as failure:
                    return _fallen_back(answer, failure)
        except ProgramFailure as failure:
            return _fallen_back(fallback or self.reader.reason(question, k, filters), failure)

    def summary(self, topic: str, filters: Filters, fallback: Answer) -> Answer:
        try:
            with self.budget():
                return self.synthesizer.answer(topic, filters)
        except ProgramFailure as failure:
            return _fallen_back(fallback, failure)

    def adopt(self, path: Path) -> None:
        """Load the JSON that this program, or any one of its parts, was saved as. Its model is ignored."""
        try:
            state = json.loads(read_whole_file(path.expanduser()))
            for part in (self, self.reasoner, self.synthesizer, self.explorer):
                names = [name for name, _ in part.named_parameters()]
                if all(name in state for name in names):
                    part.load_state({name: state[name] | {"lm": None} for name in names})
                    return
        except (OSError, ValueError, TypeError, KeyError) as error:
            raise InvalidInput(f"lm_program: {path} can't be loaded: {error}") from error
        raise InvalidInput(f"lm_program: {path} is not a saved memory program")


def _fallen_back(answer: Answer, failure: ProgramFailure) -> Answer:
    log.warning("Gave the %s answer: %s", answer.method, failure)
    return answer.replace(method=f"{answer.method} (fallback: {failure})")
