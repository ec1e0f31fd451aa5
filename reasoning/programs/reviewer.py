"""Reviewing a log of an agent's work. The model only points at numbered lines, so it can invent nothing."""

from __future__ import annotations

from collections.abc import Sequence

import dspy
from pydantic import BaseModel, Field, ValidationError

from reasoning.programs.evidence import DATA_ONLY, as_data
from reasoning.programs.failures import ProgramFailure


class Linked(BaseModel):
    seen: int | None = None
    error: str | None = None
    fix: list[int]
    failed: list[int] = Field(default_factory=list)
    proof: int
    symptom: int | None = None
    cause: int | None = None


class Review(BaseModel):
    lessons: list[Linked] = Field(default_factory=list)
    decisions: list[int] = Field(default_factory=list)
    done: list[int] = Field(default_factory=list)
    left: list[int] = Field(default_factory=list)
    checks: dict[str, list[int]] = Field(default_factory=dict)


class ReviewWork(dspy.Signature):
    """Pick from a coding agent's log what its next session should know. Answer with the lines' numbers.

    lessons: each problem that went away and could come back, whether or not anything printed an error.
    `seen` is the command that first showed it, and `error` the one line of its output, copied exactly, that
    names it best. `fix` has only the commands and edits that cured it, and `failed` those that were tried in
    vain. `proof` is the command or sentence that showed it gone. `symptom` and `cause` are the sentences that
    best say what was wrong, and why. Give null for what the log lacks. No lesson comes from a flaky run, an
    expected error, a test written to fail first, or a problem that is still there.
    decisions: the agent's sentences that state a lasting choice of design or tools. Not options or reports.
    done: those that best say what each task achieved, three at most. left: those that say what remains.
    checks: the commands that ran the project's tests, build or lint, and succeeded.
    """

    log: str = dspy.InputField(desc=DATA_ONLY)
    # Text, not a typed value: DSPy would repair JSON that was cut off.
    review: str = dspy.OutputField(
        desc='JSON: {"lessons": [{"seen": 4, "error": "...", "fix": [9], "failed": [6], "proof": 10, '
        '"symptom": null, "cause": 8}], "decisions": [], "done": [], "left": [], '
        '"checks": {"test": [], "build": [], "lint": []}}'
    )


class WorkReviewer(dspy.Module):
    """Gives a `review`, whose numbers count the lines from 1."""

    def __init__(self) -> None:
        super().__init__()
        self.read = dspy.Predict(ReviewWork)

    def forward(self, lines: Sequence[str]) -> dspy.Prediction:
        reply = self.read(log="\n".join(f"{number}. {as_data(line)}" for number, line in enumerate(lines, 1)))
        try:
            review = Review.model_validate_json(reply.review.strip().strip("`").removeprefix("json"))
        except ValidationError:
            raise ProgramFailure("the language model's JSON was malformed or cut off") from None
        return dspy.Prediction(review=review)
