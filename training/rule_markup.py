"""Reads the examples of rules, actions and tools. examples/rules/README.md gives their format."""

from __future__ import annotations

import json
import re
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from graph.language.fitted.roles import KINDS, ROLES

_MARK = re.compile(r"«(\w+) ([^«»]+)»|¦ ?")
_SIGNATURE = re.compile(r"([\w.-]+)\(([\w, ]*)\)")
_EDIT = re.compile(r"(edit|write) (\S+)(?: ?⊖(.*?))?(?: ?⊕(.*))?")
_CALL = re.compile(r"([\w.-]+) (\{.*\})")


class Part(NamedTuple):
    role: str
    start: int
    end: int
    opens_clause: bool


class MarkedRule(NamedTuple):
    kind: str
    marked: str
    texts: tuple[str, ...]
    """Its place, if it has one, and its text."""
    parts: tuple[list[Part], ...]


class Case(NamedTuple):
    group: str
    rule: str
    """Or, for a tool, the act. It is empty for a call that bears on no rule."""
    action: str | dict[str, Any]
    breaks: bool


def read_rules(path: Path) -> Iterator[MarkedRule]:
    for where, line in _lines(path):
        if not line.startswith("# "):
            kind, _, marked = line.partition(" | ")
            yield marked_rule(kind, marked, where)


def marked_rule(kind: str, marked: str, where: str = "") -> MarkedRule:
    texts, parts = zip(*(_unmarked(each, where) for each in marked.split(" >> ", 1)), strict=True)
    if kind not in KINDS or not texts[-1]:
        raise ValueError(f"{where}: a line is `kind | text`")
    if any(parts) and kind not in ("rule", "soft", "safety"):
        raise ValueError(f"{where}: a line of the kind {kind} has no marks")
    return MarkedRule(kind, marked, texts, parts)


def read_cases(path: Path) -> Iterator[Case]:
    group = rule = ""
    for where, line in _lines(path):
        sign, _, text = line.partition(" ")
        if sign == "#":
            group = where
        elif sign in ("R:", "A:"):
            rule = text
        elif sign in ("x:", "o:") and rule and text:
            yield Case(group, rule, _action(text, where), sign == "x:")
        elif sign == "n:" and text:
            yield Case(group, "", _action(text, where), breaks=False)
        else:
            raise ValueError(f"{where}: a line starts with #, R:, A:, x:, o: or n:")


def _lines(path: Path) -> Iterator[tuple[str, str]]:
    for number, line in enumerate(path.read_text("utf-8").splitlines(), 1):
        if line.strip():
            yield f"{path.name}:{number}", line.strip()


def _action(text: str, where: str) -> str | dict[str, Any]:
    if text.startswith("$ "):
        return {"tool": "Bash", "args": {"command": _unfolded(text[2:])}}
    if ("⊕" in text or "⊖" in text) and (edit := _EDIT.fullmatch(text)):
        old, new = (_unfolded(each or "") for each in edit.groups()[2:])
        return {"tool": edit[1].title(), "args": {"file_path": edit[2], "old_string": old, "new_string": new}}
    if signature := _SIGNATURE.fullmatch(text):
        return {"tool": signature[1], "args": dict.fromkeys(filter(None, signature[2].split(", ")), True)}
    if not (call := _CALL.fullmatch(text)):
        return text
    try:
        return {"tool": call[1], "args": json.loads(call[2])}
    except ValueError as error:
        raise ValueError(f"{where}: the arguments are no JSON: {error}") from None


def _unfolded(text: str) -> str:
    return re.sub(" ?⏎ ?", "\n", text).strip()


def _unmarked(marked: str, where: str) -> tuple[str, list[Part]]:
    text, parts, position, opens = "", [], 0, False
    for mark in _MARK.finditer(marked):
        text, position = text + marked[position : mark.start()], mark.end()
        if mark[1] is None:
            opens = True
        elif mark[1] in ROLES:
            parts.append(Part(mark[1], len(text), len(text) + len(mark[2]), opens))
            text, opens = text + mark[2], False
        else:
            raise ValueError(f"{where}: {mark[1]} is no role")
    text += marked[position:]
    if parts and {*text} & {*"«»"}:
        raise ValueError(f"{where}: a mark is «role words», and marks don't nest")
    return text, parts


if __name__ == "__main__":
    for file in map(Path, sys.argv[1:]):
        counts: Counter[str] = Counter()
        if file.parent.name == "rules":
            for each in read_rules(file):
                counts.update([each.kind.upper(), *(part.role for parts in each.parts for part in parts)])
        else:
            counts.update("x" if case.breaks else "o" for case in read_cases(file))
        print(file.name, dict(counts.most_common()))
