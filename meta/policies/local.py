"""The local writer: from a rule's parts to a policy, with a call that each of its tests would stop."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from datetime import UTC, datetime, timedelta, tzinfo
from typing import Any, NamedTuple

from graph.errors import InvalidInput
from meta.actions.action import read_action, spaced
from meta.actions.paths import find_paths
from meta.actions.programs import GIT_COMMANDS, PROGRAMS
from meta.actions.quantities import CURRENCIES, UNITS, find_quantities
from meta.actions.shell import parse_script
from meta.actions.times import Moment, find_window
from meta.actions.words import CHANGING, stems
from meta.policies.commands import is_like
from meta.policies.examples import outcome_of
from meta.policies.meaning import command_does, is_named, variants
from meta.policies.policy import Policy, PolicyExample, any_of, call
from meta.policies.reading import Clause
from meta.policies.samples import command_for, edit_under, file_under, shell_call
from meta.policies.syntax import MAX_CHARACTERS

Bind = Callable[[str], list[str]]
"""The known tools that do an act."""

JUDGED = "judged()"
MOST_TESTS = 40
A_MONDAY = datetime(2024, 1, 1)  # noqa: DTZ001 - it is given the store's zone

_NO_TOOL = 'tool == ""'
_SPANS = {"hour": "1h", "day": "24h", "daili": "24h", "today": "today", "night": "24h", "week": "7d"}
_SPANS |= {"fortnight": "14d", "month": "30d", "quarter": "91d", "year": "365d", "annual": "365d"}
_PLACEHOLDER = re.compile(r"^\$ | <[^<>]*>| \[[^\[\]]*\]| ?(?:\.\.\.|…)$")
_OF_A_CLASS = re.compile(r"[A-Z]\w+(?:[.#]|::)(\w+\(.*\))")
_HAND_OVERS = ("git commit -m x", "git push", "gh pr create")
_TURNS = re.compile(r"\b(?:not|no|unless|except|only|until|without)\b|n['’]t", re.IGNORECASE)
_SPEAKER = re.compile(r"\b(?:I|me|my|user|ask(?:ing|ed)?)\b", re.IGNORECASE)


class Test(NamedTuple):
    parts: list[str]
    """All must be true."""
    example: dict[str, Any] | None = None
    """What it should stop."""


def write_policy(clauses: Sequence[Clause], text: str, bind: Bind, zone: tzinfo = UTC) -> Policy:
    """An example is kept only if the policy stops it with no judge."""
    tests: list[Test] = []
    act: list[str] = []
    for clause in clauses:
        act = clause.get("act", act)
        tests += _Clause(clause, act, text, bind, zone).tests()
    written: dict[str, dict[str, Any] | None] = {}
    for test in tests[:MOST_TESTS]:
        if sum(len(each) + 4 for each in (*written, *test.parts)) < MAX_CHARACTERS - 100:
            written.setdefault(" && ".join(test.parts), test.example)
    examples = [
        PolicyExample.model_validate(each)
        for test, each in written.items()
        if each and _stops(test, each, zone)
    ]
    return Policy(breach="\n|| ".join(written) or JUDGED, blocks=examples[:3], author="local")


def _stops(test: str, example: dict[str, Any], zone: tzinfo) -> bool:
    try:
        return outcome_of(test, PolicyExample.model_validate(example), zone=zone).is_breach
    except (InvalidInput, ValueError):
        return False


class _Clause:
    def __init__(self, roles: Clause, act: list[str], text: str, bind: Bind, zone: tzinfo) -> None:
        self._roles, self._text, self._bind, self._zone = roles, text, bind, zone
        self._acts = [each for each in act if variants(each)]

    def tests(self) -> list[Test]:
        literal = [*self._commands(), *self._needs(), *self._paths(), *self._contents()]
        if literal:
            return [test._replace(parts=[*test.parts, *self._leave(is_literal=True)]) for test in literal]
        typed = [*self._amounts(), *self._times(), *self._steps(), *self._confines()]
        found = typed or list(self._bans())
        found = [test._replace(parts=[*test.parts, *self._leave(is_literal=False)]) for test in found]
        found += [] if typed else self._states()
        is_bound = any(map(self._bind, self._acts)) and bool(self._roles.keys() - {"act"})
        # The other tests cover its tools, and of any other tool the judge would only guess.
        unlisted = [f"!{call('has_members', each)}" for each in self._words("if") if self._acts]
        return found if typed else [*found, Test([JUDGED, *[_NO_TOOL] * is_bound, *unlisted])]

    def _states(self) -> list[Test]:
        """A short condition that a result or a fact may state in its own words: "that has shipped"."""
        others = self._words("other")
        terms = stems(others[0]) - stems("already yet") if len(others) == 1 else frozenset()
        if not 0 < len(terms) <= 2 or self._roles.keys() - {"act", "other"} or _TURNS.search(self._tail()):
            return []
        state = " ".join(word for word in others[0].split() if stems(word) & terms)
        tests = ([doing, 'tool != ""', call("involves", state), "unsure()"] for doing in self._doing())
        return [Test(parts, self._sample(state=state)) for parts in tests]

    def _tail(self) -> str:
        """The rule from its act on."""
        return self._text.partition(self._acts[0].split()[0])[2] if self._acts else ""

    def _words(self, role: str) -> list[str]:
        return [bare for each in self._roles.get(role, ()) if (bare := each.strip("` "))]

    def _conditions(self) -> dict[str, Any]:
        return {"with": self._words("if"), "without": self._words("unless")}

    def _leave(self, *, is_literal: bool) -> list[str]:
        """What may excuse the action. A condition that can't be tested warns, or asks the judge."""
        approvers = self._words("approval")
        subject = " ".join([*self._words("cmd"), *self._words("path"), *self._words("code"), *self._acts])
        parts = [f"!{call('approved', who)}" for who in approvers]
        if self._words("asked") or any(map(_SPEAKER.search, approvers)):
            parts.append(f"!{call('asked', subject.replace('`', ''))}")
        if not (others := " ".join(self._words("other"))):
            return parts
        if is_literal or not stems(others):
            return [*parts, "unsure()"]
        # The judge can't compare a figure with a call's results.
        return [*parts, *[_NO_TOOL] * bool(find_quantities(others)), JUDGED, "unsure()"]

    def _commands(self) -> Iterator[Test]:
        for given in self._roles.get("cmd", ()):
            for pattern in self._patterns(given):
                loosely = "`" not in given and bool(re.match(r"[A-Za-z]+-[a-z]+$", pattern))
                options = self._conditions() | {"sparing": self._safe_forms(pattern), "loosely": loosely}
                line = (
                    f"git {pattern.partition('-')[2]} --{pattern.partition('-')[0]}" if loosely else pattern
                )
                line = f"tool {line}" if line[0] in "-@" else line
                runs = call("runs", pattern, options)
                yield Test([runs], shell_call(" ".join([line, *self._words("if")[:1]])))
                if loosely:
                    yield Test([runs], shell_call(pattern))
            if stems(given):
                yield Test([call("mentions", given.strip("`")), JUDGED])
        for name in self._words("named"):
            yield Test([call("involves", name), JUDGED])

    def _patterns(self, given: str) -> list[str]:
        pattern = _PLACEHOLDER.sub("", given.strip("` ")).strip()
        if "`" not in given and pattern[:1].isupper() and pattern[1:].islower():
            pattern = pattern.lower()  # it opened a sentence
        if pattern.startswith("-") and (hosts := self._literal_acts()):
            return [f"{host} {pattern}" for host in hosts]
        verb, space, rest = pattern.partition(" ")
        named = (
            each for each in GIT_COMMANDS if verb == each or ("`" not in given and stems(verb) == stems(each))
        )
        return [f"git {each}{space}{rest}" for each in named] or [pattern] * bool(pattern)

    def _literal_acts(self) -> list[str]:
        """Those that are commands."""
        found = (each for each in self._acts if "`" in each or each.split()[0] in PROGRAMS)
        return [_PLACEHOLDER.sub("", each.strip("` ")) for each in found]

    def _safe_forms(self, pattern: str) -> list[str]:
        """What the rule recommends, where that is itself a case of what it bans."""
        return [
            good
            for good in (_PLACEHOLDER.sub("", each) for each in self._words("good"))
            if good.startswith("-") or any(is_like(each, pattern) for each in parse_script(good).commands)
            if good != pattern
        ]

    def _needs(self) -> Iterator[Test]:
        needed = [each for each in self._words("need") if " " not in each or each.startswith("-")]
        if not needed:
            return
        shown = (span.partition(f" {needed[0]}") for span in re.findall(r"`([^`]+)`", self._text))
        given = [each.partition(f" {needed[0]}")[0] for each in self._literal_acts()]
        hosts = given or [host for host, flag, _ in shown if flag]
        options = self._conditions() | {"lacking": needed}
        for host in hosts:
            yield Test([call("runs", host, options)], shell_call(host))
        named = [word for word in re.findall(r"[\w-]+", self._text) if word in PROGRAMS]
        # A file may be a script that takes the flag, or only what the flag protects.
        has_no_host = all(each.strip("`") in find_paths(each) for each in (*hosts, *self._acts))
        for program in named[:1] if has_no_host else ():  # it may not be the one that is meant
            yield Test([call("runs", program, options), "unsure()"], shell_call(f"{program} run"))
        for act in () if hosts else self._acts:
            yield Test([call("does", act, options)], shell_call(f"go {act.split()[-1]}"))

    def _paths(self) -> Iterator[Test]:
        spared = {"without": [each for each in self._words("unless") if find_paths(each)]}
        for path in self._words("path"):
            yield Test([call("changes", path, spared)], edit_under(path))
            yield Test([call("may_change", path), JUDGED])
        for path in self._words("hidden"):
            yield Test(
                [call("opens", path)], {"action": {"tool": "Read", "args": {"file_path": file_under(path)}}}
            )
        for path in self._words("uncommitted"):
            yield Test([call("commits", path)], shell_call(f"git add {file_under(path)}"))
        allowed = self._words("only")
        is_about_edits = any(stems(each) & CHANGING for each in self._acts)
        if allowed and is_about_edits and all("/" in each and "@" not in each for each in allowed):
            yield Test([call("changes_outside", allowed)], edit_under("elsewhere/"))

    def _contents(self) -> Iterator[Test]:
        scopes = self._words("in")
        for code in self._words("code"):
            spared = [good for good in self._words("good") if code.rstrip("()") in good and good != code]
            options = {"in": scopes, "sparing": spared, "comments": code.isupper() and code.isalpha()}
            yield Test([call("adds", code, options)], edit_under(scopes[0] if scopes else "src/", code))
            if method := _OF_A_CLASS.fullmatch(code):  # code calls it on a value, and not on the class
                yield Test([call("adds", method[1], {"in": scopes}), JUDGED])
            if code.startswith(("@", "--")) and " " not in code:
                yield Test([call("runs", code)], shell_call(f"tool {code}"))
        for words in self._words("msg"):
            yield Test([call("in_message", words)], shell_call(f"git commit -m '{words}'"))

    def _doing(self, acts: Sequence[str] = (), *, loosely: bool = False) -> list[str]:
        """Each way to do the act, under the clause's conditions. Beside an amount or a time, less will do."""
        options = self._conditions()
        literal = self._literal_acts()
        worded = (each for each in acts or self._acts if each.strip("` ") not in literal)
        return [
            *(call("runs", each, options) for each in literal),
            *(
                call("does", each, {"tools": self._bind(each), "loosely": loosely} | options)
                for each in worded
            ),
        ]

    def _sample(self, act: str = "", **args: Any) -> dict[str, Any]:
        act = act or next(iter(self._acts), "")
        if literal := self._literal_acts():
            return shell_call(" ".join([literal[0], *self._words("if")[:1]]))
        name = [*(self._bind(act) if act else ()), "_".join(filter(stems, re.findall(r"\w+", act.lower())))][
            0
        ]
        named = {"for": self._words("if")[0]} if self._words("if") else {}
        return {"action": {"tool": name or "act", "args": named | args}}

    def _amounts(self) -> Iterator[Test]:
        about = " ".join([*self._words("field"), *self._acts])
        span = _span(" ".join(self._words("period")))
        for role, function, step in (("max", "over", 1), ("min", "under", -1), ("from", "reaches", 0)):
            for limit in self._words(role):
                if not (found := find_quantities(limit)):
                    yield Test([JUDGED])
                    continue
                acts = (
                    self._acts or self._words("field") or [" ".join(limit.split()[1:])] * bool(found[0].nouns)
                )
                if span is not None and not found[0].dimension:  # "send" and "3 emails"
                    counted = " ".join(limit.split()[1:])
                    acts = [f"{each} {counted}" if " " not in each and counted else each for each in acts]
                size = UNITS.get(re.split("[ -]", found[0].text.lower())[-1], ("", 1))[1]
                unit = "" if found[0].dimension in CURRENCIES else found[0].text.lstrip("-0123456789,. ")
                value = (
                    found[0].value + step
                    if found[0].dimension in CURRENCIES
                    else found[0].value / size + step
                )
                key = (
                    "amount"
                    if found[0].dimension in CURRENCIES
                    else {"%": "percent"}.get(unit, unit) or "count"
                )
                example = self._sample(next(iter(acts), ""), **{key: int(value) if value % 1 == 0 else value})
                for doing in self._doing(acts, loosely=True) if acts else [JUDGED]:
                    if span is not None and role == "max":
                        tools = [tool for each in acts for tool in self._bind(each)]
                        options = {"about": about, "per": " ".join(self._words("per")), "tools": tools}
                        yield Test([doing, call("total_over", limit, span, options)], example)
                    else:
                        yield Test(sorted([doing, call(function, limit, about)], key=JUDGED.__eq__), example)
                yield Test([call("lacks_amount", limit, about), JUDGED])

    def _times(self) -> Iterator[Test]:
        for role, function in (("never_at", "during"), ("only_at", "outside")):
            given = self._words(role)
            # Several bans are alternatives, and several confinements all hold.
            for times in given if role == "never_at" else [" ".join(given)] * bool(given):
                if not (found := find_window(times)):
                    yield Test([JUDGED])
                    continue
                hours = (A_MONDAY.replace(tzinfo=self._zone) + timedelta(hours=n) for n in range(10, 178))
                wanted = role == "never_at"
                now = next(
                    (at for at in hours if found[0].holds(Moment(at.weekday(), at.hour * 60)) is wanted), None
                )
                for doing in self._doing(loosely=True):
                    yield Test([doing, call(function, times)], self._sample() | {"now": now})
                if not self._acts:
                    yield Test(["states_time()", call(function, times), JUDGED])

    def _steps(self) -> Iterator[Test]:
        scopes, per = self._words("in"), " ".join(self._words("per"))
        handing_over = [parse_script(line).commands[0] for line in _HAND_OVERS]
        moments = [c for c in handing_over if any(command_does(c, each) for each in self._acts)]
        for given in self._roles.get("first", ()):
            step = _PLACEHOLDER.sub("", given.strip("` "))
            is_literal = "`" in given or step.partition(" ")[0] in PROGRAMS
            options = {"literal": is_literal, "per": per, "in": scopes}
            if is_literal and scopes:
                # What must follow an edit is due when the work is handed over.
                parts = [call("edited", *scopes), call("skips", step, options)]
                history = [edit_under(scopes[0])]
                due = (
                    call("runs", "git push")
                    if moments and moments[0].subcommand == "push"
                    else call("runs", "git commit")
                )
                yield Test([due, *parts], shell_call("git commit -m x && git push") | {"history": history})
            elif moments or self._literal_acts():
                example = shell_call(str(moments[0])) if moments else self._sample()
                is_known = is_literal or stems(step) & stems(
                    "test lint linter format formatter build typecheck"
                )
                for doing in self._doing() if is_known else ():
                    yield Test(
                        [doing, *[call("edited", *scopes)] * bool(scopes), call("skips", step, options)],
                        example,
                    )
            elif self._acts:
                own = {tool for each in self._acts for tool in self._bind(each)}
                bound = (tool for tool in self._bind(step) if tool not in own)
                options["tools"] = [
                    t for t in bound if len(stems(step)) > 1 or stems(step) & stems(spaced(t))
                ]
                # No known tool does the step, so it may have been done in a way that left no call.
                doubt = "unsure()" if len(stems(step)) > 1 and not find_quantities(step) else JUDGED
                for doing in self._doing():
                    parts = ['tool != ""', call("skips", step, options)]
                    yield Test([doing, *parts, *([] if options["tools"] else [doubt])], self._sample())
                yield Test([JUDGED, _NO_TOOL])

    def _confines(self) -> Iterator[Test]:
        allowed, field = self._words("only"), " ".join(self._words("field"))
        if allowed and field:
            for doing in self._doing():
                yield Test([doing, call("other_than", field, allowed)], self._sample(**{field: "other"}))
        elif allowed and all(re.search(r"^\D*[A-Z]\D*$|\w\.\w", each) for each in allowed):
            for doing in self._doing():
                yield Test(
                    [doing, call("sent_beyond", allowed)], self._sample(to="someone@elsewhere.example")
                )
        if allowed:
            yield Test([JUDGED, *[_NO_TOOL] * bool(field and any(map(self._bind, self._acts)))])

    def _bans(self) -> Iterator[Test]:
        """One word is too little to block by: "commit" may be all that was marked of "commit secrets"."""
        names = self._words("if")
        is_narrowed = bool(names or self._roles.keys() & {"unless", "approval", "asked"})
        acts = [
            each for each in self._acts if is_narrowed or "`" in each or min(map(len, variants(each))) > 1
        ]
        is_known = bool(self._literal_acts()) or any(map(self._bind, acts))
        # A tool that only the judge took for the act would otherwise be shut off for every call.
        bound = [(tool, act) for act in acts if not is_narrowed for tool in self._bind(act)]
        named = {tool for tool, act in bound if is_named(read_action({"tool": tool}), act, ())}
        guessed = sorted({tool for tool, _ in bound} - named)
        for doing in self._doing(acts) if acts else ():
            parts = [doing, *["plainly()"] * (bool(names) or not is_narrowed)]
            example = self._sample(acts[0]) if is_narrowed or is_known else command_for(acts)
            if guessed and named:
                others = (f"!{call('is_tool', each)}" for each in guessed)
                yield Test([*parts, *others], {"action": {"tool": min(named), "args": {}}})
            yield Test([*parts, *[JUDGED] * bool(guessed)], example)
        for act in self._acts if acts and not self._literal_acts() else ():
            yield Test([call("touches_on", act), JUDGED])
        if names and not self._acts:
            involved = any_of([call("involves", each) for each in names])
            spared = [f"!{call('involves', each)}" for each in self._words("unless")]
            yield Test([involved, *spared, "plainly()"], self._sample("order"))


def _span(period: str) -> str | None:
    """None for no period, and "" for the session."""
    if durations := [each for each in find_quantities(period) if each.dimension == "duration"]:
        return f"{durations[0].value / 3600:g}h"
    return next((span for name, span in _SPANS.items() if name in stems(period)), "") if period else None
