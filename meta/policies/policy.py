"""What a rule compiles to."""

from __future__ import annotations

import json
from typing import Annotated, Any, Literal, TypeAlias

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from graph.validation import Time
from meta.actions import read_action
from meta.actions.shapes import plain

MOST_EXAMPLES = 50

Author: TypeAlias = Literal["person", "agent", "lm", "local"]


def _in_own_shape(action: object) -> str | dict[str, Any]:
    return action if isinstance(action, str) and action.strip() else read_action(action).given


StoredAction = Annotated[str | dict[str, Any], BeforeValidator(_in_own_shape)]


class _Model(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", use_attribute_docstrings=True)


class _AboutAnAction(_Model):
    action: StoredAction

    @model_validator(mode="before")
    @classmethod
    def _from_bare_action(cls, given: object) -> object:
        """The action may stand alone, or a call's own keys beside the others."""
        if isinstance(given, cls) or (isinstance(given, dict) and "action" in given):
            return given
        if not isinstance(given, dict):
            return {"action": given}
        own = {key: value for key, value in given.items() if key in cls.model_fields}
        return own | {"action": {key: value for key, value in given.items() if key not in own}}


class EarlierCall(_AboutAnAction):
    result: Annotated[Any, BeforeValidator(lambda value: plain(value))] = None
    ok: bool = True
    at: Time | None = None
    """The default is the example's `now`."""


class PolicyExample(_AboutAnAction):
    """An action, and what a check would know besides."""

    history: list[EarlierCall] = Field(default_factory=list)
    said: list[str] = Field(default_factory=list)
    """The user's latest turns."""
    facts: list[tuple[str, str, str]] = Field(default_factory=list)
    """Each a subject, a relation and an object. They count beside those of the graph."""
    now: Time | None = None

    def __str__(self) -> str:
        shown = self.action
        if not isinstance(shown, str):
            values = (
                f"{key}={json.dumps(value, ensure_ascii=False)}" for key, value in shown["args"].items()
            )
            shown = f"{shown['tool']}({', '.join(values)})"
        after = f" after {len(self.history)} earlier call{'s' * (len(self.history) > 1)}" * bool(self.history)
        return shown + after + (f" at {self.now:%a %H:%M} UTC" if self.now else "")


class Policy(_Model):
    """A CEL expression that is true when an action breaks a rule, with examples that test it.

    >>> refunds = Policy(
    ...     breach='tool == "issue_refund" && args.amount > 200',
    ...     blocks=[{"tool": "issue_refund", "args": {"amount": 450}}],
    ... )
    """

    breach: str
    blocks: list[PolicyExample] = Field(default_factory=list, max_length=MOST_EXAMPLES)
    """Actions that break the rule."""
    allows: list[PolicyExample] = Field(default_factory=list, max_length=MOST_EXAMPLES)
    """Actions that keep it."""
    author: Author = "person"
    """The store sets it."""

    def stored(self) -> dict[str, Any]:
        return self.model_dump(mode="json", exclude_defaults=True)


def literal(value: object) -> str:
    """A value as CEL. Whatever a text holds stays text."""
    return json.dumps(value, ensure_ascii=False)


def call(function: str, *arguments: object) -> str:
    """A function's call, without a last argument of options that is empty."""
    *first, last = arguments or ({},)
    if isinstance(last, dict):
        last = {name: value for name, value in last.items() if value}
    return f"{function}({', '.join(map(literal, first if last == {} else [*first, last]))})"


def any_of(tests: list[str]) -> str:
    return tests[0] if len(tests) == 1 else f"({' || '.join(tests)})"
