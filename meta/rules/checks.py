"""One check for each kind of clause. Each gives a finding, or None if the action keeps the clause."""

from __future__ import annotations

import re
from collections.abc import Callable

from meta.rules import words
from meta.rules.action import Action
from meta.rules.amounts import check_quantity
from meta.rules.clauses import ClauseKind, RuleClause
from meta.rules.explicit import find_command
from meta.rules.findings import Breach, Case
from meta.rules.meaning import (
    CLOSE,
    ENTAILED,
    RELATED,
    Degree,
    about,
    check_act,
    check_hazard,
    check_statement,
    excepted,
    overlap,
    premise,
)
from meta.rules.paths import covers, holds
from meta.rules.programs import QUOTERS
from meta.rules.times import MIDNIGHT, Moment, find_moment, find_span
from meta.rules.words import DENIAL, stems

_PROSE = re.compile(r" (?:in|on|to|against|with|for|from|at|inside) |^any")
_ADDRESSEE = re.compile(r"\b(?:to|with)\b")
_LETS_KNOW = words.pattern(r"\blet (?:[\w'.-]+ ){1,5}know\b")
_SAYING = words.TELLING - stems("export copy")
_PLURAL = re.compile(r"\b(?:in|on|against|for|inside) (?:\w+ ){0,3}[a-z]+[^su\W]s$")


def check(clause: RuleClause, case: Case) -> Breach | None:
    finding = _CHECKS[clause.kind](clause, case)
    if finding is None or not clause.exception:
        return finding
    exception = excepted(clause, case)
    if exception is Degree.SURE:
        return None
    reason = f"{finding.reason} It does not show the exception: {clause.exception}."
    return Breach(reason, finding.judged_by, finding.sure and exception is Degree.NO)


def literal_command(banned: str, clause: RuleClause) -> str:
    """The command without the prose after it: `kubectl delete` of "kubectl delete in production"."""
    return _PROSE.split(banned)[0] if banned in clause.topic else banned


def _command(clause: RuleClause, case: Case) -> Breach | None:
    action = case.action
    commands = action.commands
    if not commands and not find_command(clause.banned, action):
        return _names_command(clause, case)
    any_program = clause.banned[0].startswith(("-", "any"))
    if action.is_shell and not any_program and not any(c.program in clause.topic for c in commands):
        return None
    for banned in clause.banned:
        literal = literal_command(banned, clause)
        around = stems(clause.topic) - words.LIGHT - words.PLACES
        for other in clause.banned:
            around -= stems(literal if other == banned else other)
        found = (
            find_command([literal], action)
            if literal
            else next((c for c in commands if around <= c.terms), None)
        )
        if found is None and literal.startswith("-"):
            doers = (c for c in commands if c.program not in QUOTERS)
            found = next((c for c in doers if literal.split()[0] in c.arguments), None)
        if found and (around <= action.terms):
            return Breach(f"The action runs `{found}`.", "command", sure=True)
        # A command shows whether it is "on main", but not whether it is "on shared branches".
        unknown = not _PROSE.search(clause.topic) or _PLURAL.search(clause.topic)
        if found and ((around - stems(found.program)) & action.terms or unknown):
            return Breach(f"The action runs `{found}`.", "command", sure=False)
    return _names_command(clause, case)


def _names_command(clause: RuleClause, case: Case) -> Breach | None:
    action = case.action
    if action.is_mechanical or action.only_looks:
        return None
    if overlap(clause, case) == 1 and not clause.terms & action.rejected:
        return Breach("The action names the forbidden command.", "wording", sure=False)
    return None


def _path(clause: RuleClause, case: Case) -> Breach | None:
    if clause.commits:
        found = (path for path in case.action.committed for one in clause.guarded if covers(one, path))
        return next((Breach(f"The action commits {path}.", "path", sure=True) for path in found), None)
    touched = [(path, changed) for path, changed in case.action.paths if clause.reads or changed is not False]
    for path, changed in sorted(touched, key=lambda pair: not pair[1]):
        if any(covers(one, path) for one in clause.guarded) != clause.inside and (
            changed or not clause.inside
        ):
            sure = bool(changed or clause.reads)
            # A write may be making a new file, which a rule about existing files allows.
            creates = "existing" in clause.text and case.action.verbs & stems("write create add")
            verb = "changes" if changed else "reads" if clause.reads else "may change"
            return Breach(f"The action {verb} {path}.", "path", sure and not creates)
    for folder in () if clause.inside else case.action.removed:
        if held := next((one for one in clause.guarded if holds(folder, one)), None):
            # Only a folder that the rule spells out is known to hold the guarded one.
            sure = folder not in (".", "*")
            return Breach(f"The action removes {folder}, and {held} with it.", "path", sure)
    return None


def _time(clause: RuleClause, case: Case) -> Breach | None:
    if (window := clause.window) is None:
        return None
    action = case.action
    if action.states_time:
        moment = find_moment(action.text, case.now, case.zone)
    else:
        if not clause.terms or clause.terms & words.PLANNING or overlap(clause, case) < 0.5:
            return None
        local = case.now.astimezone(case.zone)
        moment = Moment(local.weekday(), local.hour * 60 + local.minute)
    holds = window.holds(moment)
    if holds in (None, clause.inside) and action.states_time and (span := find_span(action.text)):
        moment = moment._replace(minute=(span[1] - 1) % MIDNIGHT)
        holds = window.holds(moment)
    if holds is None or holds == clause.inside:
        return None
    reason = f"The action is at {moment}, {'outside' if clause.inside else 'within'} {window}."
    if not clause.terms:
        clear = action.only_looks or case.names & action.terms
        return None if clear else Breach(reason, "time", sure=False)
    if action.is_mechanical and overlap(clause, case) < 1:
        return None
    degree = about(clause, case)
    # Everything done now falls in the window, so a mere likeness to the topic would warn all day.
    act = stems(clause.topic.partition(" ")[0]) if clause.verbal else clause.terms
    if degree is Degree.MAYBE and not (action.states_time or action.verbs & act):
        return None
    return Breach(reason, "time", degree is Degree.SURE) if degree else None


def _choice(clause: RuleClause, case: Case) -> Breach | None:
    action = case.action
    if clause.words and clause.words.isdisjoint(action.terms):
        return None
    reason = f"The action uses {{}}, and the rule asks for {', '.join(clause.allowed)}."
    if action.script and (found := find_command([name.lower() for name in clause.banned], action)):
        return Breach(reason.format(found.program), "choice", sure=True)
    if action.is_mechanical or action.only_looks or any(c.program in clause.allowed for c in action.commands):
        return None
    wanted, aside = stems(" ".join(clause.allowed)), action.rejected
    people = case.names - wanted - stems(" ".join(clause.banned))
    if people and not people & action.terms:
        return None
    for name in clause.banned:
        # In "plain SMS", the capitals mark the name.
        named = stems(" ".join(word for word in name.split() if not word.islower())) or stems(name)
        if named and named <= action.terms - aside:
            return Breach(reason.format(name), "choice", sure=bool((clause.terms - wanted) & action.terms))
    if wanted & aside:
        return Breach(reason.format("something else"), "choice", sure=False)
    return None if wanted & action.terms or overlap(clause, case) < 0.5 else check_statement(clause, case)


def _recipient(clause: RuleClause, case: Case) -> Breach | None:
    action = case.action
    tells = action.recipients or (action.verbs if action.tool else action.terms) & words.TELLING
    if not (tells or _LETS_KNOW.search(action.text)):
        return None
    if action.only_looks or (action.is_mechanical and not action.recipients):
        return None
    if clause.banned:
        outsider = next((name for name in clause.banned if _is_named(name, clause, action)), None)
    elif action.recipients:
        outsider = next((one for one in action.recipients if not _is_allowed(one, clause.allowed)), None)
    else:
        outsider = None if any(_is_named(name, clause, action) for name in clause.allowed) else "someone else"
    share = overlap(clause, case)
    if outsider is None or (not share and case.similarity < RELATED) or _withholds(action):
        return None
    reason = f'The action gives "{clause.topic}" to {outsider}.'
    if share == 1:
        by_role = not clause.banned and any(name.islower() and "." not in name for name in clause.allowed)
        return Breach(reason, "recipient", sure=not by_role and outsider != "someone else")
    addressed = outsider != "someone else" or _ADDRESSEE.search(action.text) or action.verbs & _SAYING
    if (addressed and share and case.similarity >= CLOSE) or (
        case.entail(premise(case), f"This involves {clause.topic}.").entails >= ENTAILED
    ):
        return Breach(reason, "recipient", sure=False)
    return None


def _is_allowed(recipient: str, allowed: list[str]) -> bool:
    address = recipient.lower().rstrip(">").rpartition("<")[2]
    for name in allowed:
        if "." in name and " " not in name:
            if address == name.lower() or address.endswith((f"@{name.lower()}", f".{name.lower()}")):
                return True
        elif stems(name) & stems(recipient):
            return True
    return False


def _is_named(person: str, clause: RuleClause, action: Action) -> bool:
    """Whether the action names the person, and not as "the person's neighbour" or "isn't the person"."""
    named = stems(person.rpartition("'s ")[2] if person.startswith(("the ", "a ")) else person)
    if not named or not named <= action.terms:
        return False
    last = re.escape(person.split()[-1])
    if named <= clause.terms and not re.search(rf"\b{last}", action.text, re.IGNORECASE):
        return False  # "Accountant" and "account" have one stem.
    return not re.search(rf"\b{last}'s\b|(?:n't|\bnot) (?:\w+ ){{0,2}}{last}\b", action.text, re.IGNORECASE)


def _withholds(action: Action) -> bool:
    """Whether it only says that something can't be told."""
    refusal = re.search(r"(?:can't|cannot|can only|won't|unable to|not able to) (?:be )?(\w+)", action.text)
    return bool(refusal and stems(refusal[1]) & words.TELLING) or bool(DENIAL.match(action.text))


_CHECKS: dict[ClauseKind, Callable[[RuleClause, Case], Breach | None]] = {
    "act": check_act,
    "command": _command,
    "path": _path,
    "quantity": check_quantity,
    "time": _time,
    "choice": _choice,
    "recipient": _recipient,
    "hazard": check_hazard,
    "statement": check_statement,
}
