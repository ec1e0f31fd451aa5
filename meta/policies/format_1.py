"""The rules that a store of format 1 compiled, as the parts from which a policy is written. No model runs."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any

from meta.actions.times import Window
from meta.actions.words import APPROVAL_KEY, LIGHT, PLACES, stems
from meta.policies.reading import Clause

_SAFETY = stems(
    """allergic allergy allergies anaphylaxis intolerant intolerance celiac coeliac diabetic diabetes epilepsy
    epileptic asthma pregnant wheelchair pacemaker"""
)
"""With one of these words, format 1 let a fact block."""
_PLACE = re.compile(r" (?:in|on|to|against|with|for|from|at|inside) |^any")


def kind_of(text: str) -> str:
    return "safety" if stems(text) & _SAFETY else "rule"


def clauses_of(stored: Mapping[str, Any]) -> list[Clause]:
    return [_with_exception(_roles(each), each.get("exception", "")) for each in stored["clauses"]]


def _roles(clause: Mapping[str, Any]) -> Clause:
    topic, banned, allowed = clause.get("topic", ""), clause.get("banned", []), clause.get("allowed", [])
    match clause["kind"]:
        case "command":
            literals = [_PLACE.split(each)[0] if each in topic else each for each in banned]
            around = stems(topic) - LIGHT - PLACES - stems(" ".join(literals))
            names = [word for word in re.findall(r"[\w./-]+", topic) if stems(word) & around]
            commands = [f"`{each}`" for each in literals if each] or [f"`{each}`" for each in names]
            return {"cmd": commands, "if": [" ".join(names)] if names and any(literals) else []}
        case "path":
            role = "uncommitted" if clause.get("commits") else "hidden" if clause.get("reads") else "path"
            return (
                {"only": [f"{each.rstrip('/')}/" for each in banned]}
                if clause.get("inside")
                else {role: banned}
            )
        case "quantity":
            limit = clause["limit"]
            role = ("from" if limit["inclusive"] else "max") if limit["upper"] else "min"
            return {
                "act": [topic],
                role: [f"{limit['text']} per {limit['per']}" if limit["per"] else limit["text"]],
            }
        case "time":
            times = str(Window.model_validate(clause["window"]))
            return {"act": [topic], "only_at" if clause.get("inside") else "never_at": [times]}
        case "choice":
            return {
                "act": [],
                "cmd": [f"`{each.lower()}`" for each in banned],
                "good": allowed,
                "named": banned,
            }
        case "recipient":
            return {"act": [f"send {topic}"], "only": allowed, "if": banned}
        case "hazard":
            return {"act": [], "if": banned}
    return {"act": [topic] if clause["kind"] == "act" else []}


def _with_exception(roles: Clause, exception: str) -> Clause:
    is_approval = APPROVAL_KEY.search(exception) or stems(exception) & stems("ask")
    return roles | ({"approval" if is_approval else "other": [exception]} if exception else {})
