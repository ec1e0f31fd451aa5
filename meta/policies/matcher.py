"""An explicit description of forbidden calls, for rules that must not depend on how words are read."""

from __future__ import annotations

from typing import Annotated, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, FiniteFloat, model_validator

from meta.policies.policy import Policy, any_of, call

Pattern = Annotated[str, Field(min_length=1, max_length=1_000)]
Patterns = Annotated[
    list[Pattern], BeforeValidator(lambda value: [value] if isinstance(value, str) else value)
]


class Matcher(BaseModel):
    """The actions that break a rule. Every field that is set must match.

    Patterns are shell-style (`*`, `?`), and one may stand in place of a list. An argument is found by its
    name at any depth. The four argument fields are alternatives: a call breaks the rule if it fails any.

    >>> refunds = Matcher(tool="issue_refund", at_most={"amount": 200})
    >>> pushes = Matcher(command="git push --force")
    """

    model_config = ConfigDict(frozen=True, extra="forbid", use_attribute_docstrings=True)

    tool: Patterns = Field(default_factory=list)
    """Names of tools. An MCP tool also matches without its `mcp__server__` prefix."""
    command: Patterns = Field(default_factory=list)
    """A program, then words and flags that its arguments must include."""
    path: Patterns = Field(default_factory=list)
    """Files or folders that must not be changed."""
    reads: bool = False
    """Whether reading a `path` is a breach too."""
    at_most: dict[str, FiniteFloat] = Field(default_factory=dict)
    """The highest value that each argument may have."""
    at_least: dict[str, FiniteFloat] = Field(default_factory=dict)
    """The lowest value that each argument may have."""
    forbidden: dict[str, Patterns] = Field(default_factory=dict)
    """Values that each argument must not have."""
    allowed: dict[str, Patterns] = Field(default_factory=dict)
    """The only values that each argument may have."""

    def as_policy(self) -> Policy:
        """The same test in CEL."""
        guarded = ("opens",) if self.reads else ("changes", "may_change")
        arguments = [
            *(call("out_of_range", name, None, most) for name, most in self.at_most.items()),
            *(call("out_of_range", name, least, None) for name, least in self.at_least.items()),
            *(call("any_fits", *each) for each in self.forbidden.items()),
            *(call("any_misfits", *each) for each in self.allowed.items()),
        ]
        groups = (
            [call("is_tool", each) for each in self.tool],
            [call("runs", each) for each in self.command],
            [call(function, each) for each in self.path for function in guarded],
            arguments,
        )
        return Policy(breach=" && ".join(any_of(tests) for tests in groups if tests))

    @property
    def tests_arguments(self) -> bool:
        return bool(self.at_most or self.at_least or self.forbidden or self.allowed)

    @model_validator(mode="after")
    def _not_empty(self) -> Self:
        if not (self.tool or self.command or self.path or self.tests_arguments):
            raise ValueError("a matcher needs a tool, a command, a path or a test of an argument")
        return self
