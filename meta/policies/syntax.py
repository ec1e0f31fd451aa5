"""A CEL expression as nested tokens, and the rewriting that makes the library's dialect ours.

The library won't mix integers and doubles, has no local bindings, can't bound an evaluation's cost, and
takes quadratic time to build a list.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TypeAlias

from graph.errors import InvalidInput

MAX_CHARACTERS = 8_000
MAX_DEPTH = 24
MAX_ADDITIONS = 60
MAX_OPERATORS = 300
"""The library's parser and evaluator recurse once for each operator of a chain."""

_TOKEN = re.compile(
    r"""\s++|//.*+|(?P<token>[rR]?(?s:"{3}.*?"{3}|'{3}.*?'{3})"""
    r"""|[rR](?:"[^"\n]*+"|'[^'\n]*+')|"(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+'"""
    r"|\.?\d++(?:\.\d++)?(?:[eE][-+]?\d++)?\w*+|\w++|&&|\|\||[<>=!]=|.)"
)
_CLOSERS = {"(": ")", "[": "]", "{": "}"}
_MACROS = ("all", "exists", "exists_one", "existsOne")
_COLLECTING = ((".", "filter", 1), (".", "map", 1), (".", "map", 2))
"""Each with its number of commas."""
_GIVES_INTEGER = re.compile(r"size|int|get[A-Z]\w+")


@dataclass(frozen=True, slots=True)
class Group:
    opener: str
    nodes: list[Node]


Node: TypeAlias = str | Group


def parsed(source: str) -> list[Node]:
    if len(source) > MAX_CHARACTERS:
        raise InvalidInput(f"it has {len(source):,} characters, and may have {MAX_CHARACTERS:,}")
    tokens = [found["token"] for found in _TOKEN.finditer(source) if found["token"]]
    if tokens.count("+") > MAX_ADDITIONS or sum(token in "+-*/%?.!<>==" for token in tokens) > MAX_OPERATORS:
        raise InvalidInput(f"it may have {MAX_ADDITIONS} additions, and {MAX_OPERATORS} operators in all")
    open_groups = [Group("", [])]
    for token in tokens:
        if token in _CLOSERS:
            open_groups[-1].nodes.append(group := Group(token, []))
            open_groups.append(group)
        elif token not in _CLOSERS.values():
            open_groups[-1].nodes.append(token)
        elif _CLOSERS.get(open_groups.pop().opener) != token:
            raise InvalidInput(f"its {token} closes nothing")
        if len(open_groups) > MAX_DEPTH:
            raise InvalidInput(f"it is nested more than {MAX_DEPTH} levels deep")
    if len(open_groups) > 1:
        raise InvalidInput(f"its {open_groups[-1].opener} is not closed")
    return open_groups[0].nodes


def split(nodes: list[Node], separator: str) -> list[list[Node]]:
    """A conditional binds more loosely than `||` and `&&`, so it stays whole."""
    parts: list[list[Node]] = [[]]
    for node in nodes:
        if node == separator and (separator == "," or "?" not in nodes):
            parts.append([])
        else:
            parts[-1].append(node)
    return parts


def alternatives(nodes: list[Node]) -> list[list[Node]]:
    """The tests of which any one makes the whole true."""
    match nodes:
        case [Group("(", inner)]:
            return alternatives(inner)
    parts = split(nodes, "||")
    return parts if len(parts) == 1 else [each for part in parts for each in alternatives(part)]


def tokens_in(nodes: list[Node]) -> Iterator[str]:
    for node in nodes:
        if isinstance(node, Group):
            yield from (node.opener, *tokens_in(node.nodes), _CLOSERS[node.opener])
        else:
            yield node


def rewritten(nodes: list[Node]) -> str:
    """With every number a double, `cel.bind` as a macro of the library's, and each turn of a loop metered."""
    out: list[str] = []
    for place, node in enumerate(nodes):
        before = nodes[max(place - 3, 0) : place]
        if isinstance(node, str):
            out.append(f"{node}.0" if node.isdecimal() else node)
        elif before == ["cel", ".", "bind"] and len(parts := split(node.nodes, ",")) == 3:
            out[-3:] = [f"[{_bounded(parts[1])}].map({rewritten(parts[0])}, {_bounded(parts[2])})[0]"]
        elif node.opener == "(" and (*before[-2:], node.nodes.count(",")) in _COLLECTING:
            out[-1] = _collecting(node, is_map=before[-1] == "map")
        else:
            out.append(_group(node, before))
    return " ".join(out)


def _collecting(group: Group, *, is_map: bool) -> str:
    """The library's `filter` and `map` copy all that they have gathered at each turn, so ours gather it."""
    name, *tests = map(_bounded, split(group.nodes, ","))
    key = len(list(tokens_in(group.nodes)))  # a loop inside this one has fewer
    body = f"_gather({key}, {tests.pop()}, true)" if is_map else f"_gather({key}, {name}, false)"
    body = f"({tests[0]}) ? {body} : true" if tests else body
    return f"_begin({key}).all({name}, _step() ? ({body}) : _stopped)._gathered({key})"


def _group(group: Group, before: list[Node]) -> str:
    last = before[-1] if before else ""
    name = last if isinstance(last, str) and last.isidentifier() and last != "in" else ""
    if group.opener == "(" and name in _MACROS and len(parts := split(group.nodes, ",")) > 1:
        bodies = (f"_step() ? ({_bounded(part)}) : _stopped" for part in parts[1:])
        return f"({rewritten(parts[0])}, {', '.join(bodies)})"
    inner = rewritten(group.nodes)
    if group.opener == "(":
        return f"({inner})._double()" if _GIVES_INTEGER.fullmatch(name) else f"({inner})"
    if group.opener == "[" and (name or isinstance(last, Group)):
        return f"[_index({inner})]"
    whole = f"{group.opener}{inner}{_CLOSERS[group.opener]}"
    names = [token for token in tokens_in(group.nodes) if token.isidentifier() and token != "true"]
    return f"_sized({whole})" if len(names) > 1 else whole


def _bounded(nodes: list[Node]) -> str:
    """A sum of texts or lists may double in size each time that it is named again."""
    return f"_sized({rewritten(nodes)})" if "+" in tokens_in(nodes) else rewritten(nodes)
