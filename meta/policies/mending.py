"""Making a reading safe to act on. Where the tagger's parts don't fit together, the rule bans less."""

from __future__ import annotations

import re
from collections.abc import Sequence

from graph.errors import ModelUnavailable
from graph.language.fitted.layout import is_everyday_word
from graph.language.models import Models
from graph.language.passages import split_sentences
from meta.actions.paths import find_paths
from meta.actions.programs import GIT_COMMANDS, PROGRAMS
from meta.actions.quantities import find_quantities
from meta.actions.words import LIGHT, stems
from meta.policies.reading import Clause

CONFIRMED = 0.02
"""Below this the judge finds that a literal's use keeps the rule."""
MOST_CONFIRMED = 12
SHORT_LINE = 70

_USES = {
    "cmd": "Run `{}`.",
    "code": "Add `{}` to the code.",
    "path": "Edit {}.",
    "msg": 'Commit with "{}" in the message.',
}
_CONDITIONS = frozenset({"if", "unless"})


def mended(clauses: Sequence[Clause], text: str, kind: str) -> list[Clause]:
    found: list[Clause] = []
    for given in _with_conditions_attached(clauses):
        clause = _with_sound_literals(given)
        acts = [each for each in _as_acts(clause.pop("act", []), text) if stems(each) - LIGHT]
        acts = [each for each in acts if _bare(each) not in map(_bare, clause.get("good", ()))]
        clause = _with_roles_fitted(_without_lead_ins(clause | {"act": acts}, text))
        if found and clause.keys() <= _CONDITIONS:
            continue
        if clause.keys() - {"other", "in"} == {"if"} and kind == "rule" and not found:
            clause["named"] = clause.pop("if")  # with no act, it may as well be what is wanted
        if found and "max" in clause and "max" in found[-1] and "act" not in clause:
            found[-1], clause = _as_tiers(found[-1], clause)
        found.append(clause)
    return list(filter(None, found))


def with_relative_clauses(models: Models, clauses: Sequence[Clause], text: str) -> list[Clause]:
    """ "Flights that leave the EU" are not all flights, even if the tagger marked no condition."""
    is_bare = len(clauses) == 1 and "act" in clauses[0] and clauses[0].keys() <= {"act", "first", "per"}
    try:
        words = models.parse([text])[0] if is_bare else ()
    except ModelUnavailable:  # the receipt says so
        words = ()
    marked = " ".join(each for parts in clauses[0].values() for each in parts) if is_bare else ""
    found = [word for word in words if word.dep_ == "relcl" and word.text not in marked]
    narrowing = [" ".join(word.text for word in each.subtree) for each in found]
    return [clauses[0] | {"other": narrowing}] if narrowing else list(clauses)


def confirmed(models: Models, clauses: Sequence[Clause], text: str, place: str) -> list[Clause]:
    """A document names many things that it doesn't ban, so the judge is asked about each literal."""
    uses = [(role, each) for clause in clauses for role in _USES for each in clause.get(role, ())]
    # Under a choice, a line may as well show how to use what was chosen.
    choices = (each for each in clauses if each.keys() == {"good", "cmd"} and each["good"][0] not in place)
    is_plain_choice = len(text) <= SHORT_LINE and any(choices)
    uses = [] if is_plain_choice else list(dict.fromkeys(uses))[:MOST_CONFIRMED]
    sentences = [text[start:end] for start, end in split_sentences(text)]
    pairs = []
    for role, literal in uses:
        told = next((each for each in sentences if literal in each), text)
        told = f"{place}: {told}" if place and (literal in place or told.startswith(literal)) else told
        pairs.append((_USES[role].format(literal.strip("`")), told))
    shares = models.judge_actions(pairs)
    cleared = {use for use, (breaks, _) in zip(uses, shares, strict=True) if breaks < CONFIRMED}
    kept = (
        {role: [each for each in words if (role, each) not in cleared] for role, words in clause.items()}
        for clause in clauses
    )
    return [
        {role: words for role, words in new.items() if words}
        for old, new in zip(clauses, kept, strict=True)
        if any(new.get(role) for role in _USES) or not old.keys() & _USES.keys()
    ]


def _with_conditions_attached(clauses: Sequence[Clause]) -> list[Clause]:
    """A later clause of nothing but names belongs to the one that follows it."""
    found: list[Clause] = []
    for clause in clauses:
        if len(found) > 1 and found[-1].keys() <= _CONDITIONS:
            names = found.pop()
            clause = clause | {role: [*words, *clause.get(role, ())] for role, words in names.items()}
        found.append(clause)
    return found


def _with_sound_literals(clause: Clause) -> Clause:
    """Prose is no command, code or path, and what a rule recommends is not what it bans."""
    recommended = {_bare(each) for each in clause.get("good", ())}
    tests = {"cmd": _is_command, "code": _is_code, "path": _is_path, "hidden": _is_path}
    found = {
        role: [
            each
            for each in words
            if role not in tests or (tests[role](each) and _bare(each) not in recommended)
        ]
        for role, words in clause.items()
    }
    return {role: words for role, words in found.items() if words}


def _without_lead_ins(clause: Clause, text: str) -> Clause:
    """In "flights that depart before 7am", the time is the whole condition."""
    tested = [each for role in ("never_at", "only_at", "max", "min") for each in clause.get(role, ())]
    others = [each for each in clause.get("other", ()) if all(f"{each} {one}" not in text for one in tested)]
    return {role: words for role, words in (clause | {"other": others}).items() if words}


def _with_roles_fitted(given: Clause) -> Clause:
    """The tagger can't know that "yarn" is a program or "/tmp" a folder, and the shell's reader can."""
    clause, acts = dict(given), given.get("act", [])
    names = [*clause.get("if", ()), *clause.get("code", ())]
    if names and not (acts or "cmd" in clause) and all(each.strip("`").lower() in PROGRAMS for each in names):
        clause.pop("if", None)
        clause["cmd"] = names
    if acts and all("`" in each for each in acts) and clause.keys() <= {"act", "good", "unless", "asked"}:
        clause["cmd"] = clause.pop("act")
    is_of_flags = "cmd" in clause and all(each.strip("`").startswith("-") for each in clause["cmd"])
    if is_of_flags and "if" not in clause and acts and all(map(_names_a_program, acts)):
        clause["if"] = acts
    others = clause.get("other", [])
    if others and "cmd" in clause and all(each.strip("`")[:1] in ("/", "~") for each in others):
        clause["unless"] = [*clause.get("unless", ()), *clause.pop("other")]
    if "max" in clause and "min" in clause and clause["min"][0].lstrip("-").isdigit():
        clause["min"] = [clause["min"][0] + clause["max"][0].lstrip("-0123456789,.")]  # "16 to 28 degrees"
    return clause


def _bare(literal: str) -> str:
    return re.sub(r" <[^<>]*>", "", literal.strip("`"))


def _names_a_program(act: str) -> bool:
    """One that the shell's reader doesn't know."""
    first = act.split()[0]
    return first.isalpha() and first.islower() and first not in PROGRAMS and not is_everyday_word(first)


def _is_command(words: str) -> bool:
    first, *rest = words.lower().split()
    is_known = first in PROGRAMS or bool({first, *rest[:1]} & GIT_COMMANDS)
    return "`" in words or not rest or is_known or words.islower() or " -" in words


def _is_code(words: str) -> bool:
    return "`" in words or not re.fullmatch(r"[A-Za-z-]+(?: [a-z-]+){2,}", words)


def _is_path(words: str) -> bool:
    bare = words.strip("`")
    return any(map(str.isalnum, bare)) and (" " not in bare or bare in find_paths(f'"{bare}"'))


def _as_acts(parts: list[str], text: str) -> list[str]:
    """Parts that no comma, "or" or "and" divides are one act. Taken apart, each would ban more."""
    acts: list[str] = []
    end = 0
    for part in parts:
        start = text.find(part, end)
        is_listed = (
            not acts or start < 0 or "`" in part or re.search(r"[,.;/]|\b(?:or|and|nor)\b", text[end:start])
        )
        acts.append(part if is_listed else f"{acts.pop()} {part}")
        end = max(start + len(part), end)
    return acts


def _as_tiers(usual: Clause, special: Clause) -> tuple[Clause, Clause]:
    """A second limit is for those whom it names, and is of the same rate and period as the first."""
    limits = [find_quantities(each["max"][0]) for each in (usual, special)]
    if not all(limits) or limits[0][0].dimension != limits[1][0].dimension or not limits[0][0].dimension:
        return usual, special
    if limits[0][0].per and not limits[1][0].per:
        special = special | {"max": [f"{special['max'][0]} per {limits[0][0].per}"]}
    if limits[1][0].value > limits[0][0].value and "if" in special:
        usual = usual | {"unless": list(dict.fromkeys([*usual.get("unless", ()), *special["if"]]))}
    return usual, special
