"""Drawing lasting statements from one turn, for programs that call it. The manager uses `TextReader`."""

from __future__ import annotations

from typing import Literal

import dspy
from pydantic import BaseModel, TypeAdapter, ValidationError

from graph.records import Memory, MemoryType
from reasoning.programs.citations import require_support
from reasoning.programs.evidence import DATA_ONLY, as_data
from reasoning.programs.failures import ProgramFailure


class _Drawn(BaseModel):
    text: str
    kind: Literal["fact", "preference", "constraint", "identity", "correction"]


_STATEMENTS = TypeAdapter(list[_Drawn])


class ExtractStatements(dspy.Signature):
    """List what the speaker says in this turn that will still matter in a later conversation.

    Write each as one sentence that stands alone, in the speaker's own voice and words.
    Leave out questions, small talk and one-off requests. A constraint is a standing rule.
    """

    turn: str = dspy.InputField(desc=DATA_ONLY)
    # Text, not a typed list: DSPy would repair JSON that was cut off, and statements would vanish unseen.
    statements: str = dspy.OutputField(
        desc='A JSON list, which may be empty, of {"text": ..., "kind": ...}. '
        "The kind is fact, preference, constraint, identity or correction."
    )


class StatementExtractor(dspy.Module):
    """Gives a turn's `statements`, each a text and a type. It raises rather than give only some."""

    def __init__(self) -> None:
        super().__init__()
        self.extract = dspy.Predict(ExtractStatements)

    def forward(self, turn: Memory) -> dspy.Prediction:
        statements = _parsed(self.extract(turn=as_data(turn.text)).statements)
        for statement in statements:
            require_support(statement.text, "", [turn.text, turn.speaker or ""])
        return dspy.Prediction(statements=[(each.text, MemoryType(each.kind)) for each in statements])


def _parsed(reply: str) -> list[_Drawn]:
    try:
        return _STATEMENTS.validate_json(reply.strip().strip("`").removeprefix("json"))
    except ValidationError:
        raise ProgramFailure("the language model's JSON was malformed or cut off") from None
