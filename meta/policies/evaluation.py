"""Running a policy's tests on one action. No model runs here: a question for the judge is handed back."""

from __future__ import annotations

import time
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, NamedTuple

from graph.errors import Error
from meta.policies.expression import Branch
from meta.policies.functions import FUNCTIONS, OF_A_CALL
from meta.policies.history import Past
from meta.policies.situation import Question, Situation, Trace, Undecidable
from meta.policies.values import MAX_SIZE
from meta.policies.variables import CALL_ID, VARIABLES, for_cel, past_for_cel

MAX_STEPS = 50_000
"""Turns of all of one test's loops. Large values count as more."""
MAX_SECONDS = 5.0
"""Of its own thread's work, for the steps whose cost can't be counted, such as a regular expression's."""


class Outcome(NamedTuple):
    is_breach: bool = False
    evidence: tuple[tuple[str, str], ...] = ()
    is_unsure: bool = False
    open: tuple[Question, ...] = ()
    """If there are any, it is a breach or not by what the judge answers."""
    failure: str = ""


@dataclass
class _Run:
    """What the functions share. The library's context holds them, so they must not hold it."""

    situation: Situation
    fields: frozenset[str] = frozenset()
    steps: int = 0
    started: float = 0
    failure: str = ""
    pasts: dict[str, Past] = field(default_factory=dict)
    lists: dict[int, list[Any]] = field(default_factory=dict)
    """What each `filter` or `map` that is running has gathered."""

    def call(self, name: str, function: Callable[..., Any], *arguments: Any) -> Any:
        """The library would log an exception with its text, and might then go on as if it were false."""
        situation = self.situation
        if name in OF_A_CALL and arguments and isinstance(arguments[0], dict):
            past, arguments = self.pasts.get(arguments[0].get(CALL_ID, "")), arguments[1:]
            situation = replace(situation, action=past.action, trace=Trace()) if past else situation
        try:
            return None if self.failure else self.shown(function(situation, *arguments))
        except (Undecidable, Error) as error:
            self.failure = str(error)
        except (TypeError, ValueError, AttributeError, LookupError, ArithmeticError):
            self.failure = f"{name}() was given values of the wrong kind"
        return None

    def shown(self, value: Any) -> Any:
        if isinstance(value, Past):
            self.pasts[value.id] = value
            return past_for_cel(value, self.fields, self.situation)
        if isinstance(value, list):
            self.steps += len(value) // 4
            return list(map(self.shown, value))
        return for_cel(value)

    def step(self) -> bool:
        self.steps += 1
        if self.steps > MAX_STEPS:
            self.failure = f"it takes more than {MAX_STEPS:,} steps"
        elif time.thread_time() - self.started > MAX_SECONDS:
            self.failure = "it takes too long"
        return not self.failure

    def begin(self, items: Any, key: int) -> Any:
        self.lists[key] = []
        return items

    def gather(self, key: int, item: Any, is_new: bool) -> bool:
        self.lists[key].append(self.sized(item) if is_new else item)
        return True

    def gathered(self, _: bool, key: int) -> list[Any]:
        return self.lists.pop(key)

    def sized(self, value: Any) -> Any:
        size = len(value) if isinstance(value, str) else len(repr(value))
        self.steps += size // 1_000
        if size > MAX_SIZE:
            self.failure = "it builds too large a value"
        return None if self.failure else value


class Evaluator:
    """Serves one action."""

    def __init__(self, situation: Situation) -> None:
        import cel

        self._run = run = _Run(situation)
        functions: dict[str, Callable[..., Any]] = {
            name: partial(run.call, name, function) for name, function in FUNCTIONS.items()
        }
        functions |= {"_step": run.step, "_sized": run.sized, "_double": float, "_index": _index}
        functions |= {"_begin": run.begin, "_gather": run.gather, "_gathered": run.gathered}
        self._context = cel.Context({}, functions)
        self._loaded: set[str] = set()

    def outcome(self, branch: Branch, trace: Trace) -> Outcome:
        """An open question is first taken to speak for the action. Only if it matters is it handed back."""
        first = self._evaluated(branch, replace(trace, evidence=[], open=[]))
        if first.is_breach or first.failure or not first.open:
            return first._replace(open=())
        worst = self._evaluated(branch, replace(trace, evidence=[], open=[], fears_the_worst=True))
        return worst._replace(is_breach=False) if worst.is_breach or worst.failure else Outcome()

    def _evaluated(self, branch: Branch, trace: Trace) -> Outcome:
        run = self._run
        run.situation.trace, run.fields, run.steps, run.failure = trace, branch.fields, 0, ""
        run.started = time.thread_time()
        try:
            for name in VARIABLES.keys() & branch.words - self._loaded:
                self._context.add_variable(name, run.shown(VARIABLES[name](run.situation)))
                self._loaded |= {name} - {"history"}  # its fields depend on the expression
            result = branch.program.execute(self._context)
        except KeyError as error:
            return Outcome(failure=run.failure or f"it needs {error}, which the call lacks")
        except (Error, TypeError, ValueError, RuntimeError, LookupError, ArithmeticError) as error:
            return Outcome(failure=run.failure or str(error).partition(". ")[0][:200])
        if run.failure or not isinstance(result, bool):
            return Outcome(failure=run.failure or "it gives neither true nor false")
        return Outcome(result, tuple(dict.fromkeys(trace.evidence)), trace.is_unsure, tuple(trace.open))


def _index(key: object) -> object:
    return int(key) if isinstance(key, float) and key.is_integer() else key
