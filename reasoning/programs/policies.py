"""Writing rules' policies. The caller runs their examples, and brings back what fails."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from typing import Any, Literal

import dspy
from pydantic import BaseModel, Field, TypeAdapter, ValidationError

from reasoning.programs.evidence import DATA_ONLY, as_data
from reasoning.programs.failures import ProgramFailure


class Draft(BaseModel):
    number: int
    status: Literal["enforced", "judged", "advice"]
    breach: str = ""
    blocks: list[Any] = Field(default_factory=list)
    allows: list[Any] = Field(default_factory=list)


_DRAFTS = TypeAdapter(list[Draft])


class WritePolicies(dspy.Signature):
    """Compile each of an agent's rules to a CEL expression that is true exactly when an action breaks it.

    It runs before each tool call, with no model, and a true result stops the call. So a false alarm is worse
    than a miss: test only the tools that do the governed act, and let the rule's exceptions through. Where a
    check comes up empty, because a fact or an earlier result is unknown, the action passes, unless the rule
    requires that step. Don't copy facts into the expression where `is_a`, `related` or `facts` can look them
    up, since they change. An argument may be absent: guard it with `has()` or use `get()`.

    `enforced`: an expression can catch its plain breaches soundly, even if it misses subtle ones.
    A convention of code, files or commits is enforced too if a pattern shows its usual breach, such as a
    rival library or newer syntax than the stated version. Add `&& unsure()` where the pattern may err.
    `judged`: only the meaning of a message or of a plain-language action shows a breach. An enforced
    expression may end with `|| judged()` if a breach can also take such a form.
    `advice`: no single action shows a breach, as with design and process, or it only describes.

    Give an enforced rule one or two examples that it blocks, and one or two near misses that it allows. They
    are run. If a rule comes with an `earlier` try and its `faults`, mend the expression or the example.
    """

    language: str = dspy.InputField(desc="What an expression may use")
    tools: str = dspy.InputField(desc=DATA_ONLY)
    rules: str = dspy.InputField(desc=DATA_ONLY)
    # Text, not a typed list: DSPy would repair JSON that was cut off.
    policies: str = dspy.OutputField(
        desc='A JSON list with an object for each rule: {"number": 1, "status": "enforced", "breach": ..., '
        '"blocks": [examples], "allows": [examples]}. Any other status needs only the first two.'
    )


class PolicyDrafter(dspy.Module):
    """Gives `drafts`, one for each rule."""

    def __init__(self) -> None:
        super().__init__()
        self.write = dspy.Predict(WritePolicies)

    def forward(
        self, language: str, tools: Sequence[Mapping[str, Any]], rules: Sequence[Mapping[str, Any]]
    ) -> dspy.Prediction:
        numbered = [{"number": number, **rule} for number, rule in enumerate(rules, 1)]
        reply = self.write(
            language=language, tools=_lines(tools) or "None are declared.", rules=_lines(numbered)
        )
        try:
            drafts = _DRAFTS.validate_json(reply.policies.strip().strip("`").removeprefix("json"))
        except ValidationError:
            raise ProgramFailure("the language model's JSON was malformed or cut off") from None
        if [each.number for each in drafts] != list(range(1, len(rules) + 1)):
            raise ProgramFailure("the language model did not write each policy once")
        return dspy.Prediction(drafts=drafts)


def _lines(records: Sequence[Mapping[str, Any]]) -> str:
    shown = ({name: value for name, value in each.items() if value} for each in records)
    return "\n".join(as_data(json.dumps(each, ensure_ascii=False)) for each in shown)
