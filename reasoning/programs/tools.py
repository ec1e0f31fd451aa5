"""The read-only tools that a model may use. Whatever they find can be cited."""

from __future__ import annotations

import ast
import inspect
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from graph.errors import InvalidInput
from graph.validation import Count, QueryText, checked
from reasoning.graph_queries import Finding, GraphQueries
from reasoning.marks import with_marks_disarmed
from reasoning.programs.evidence import as_data
from reasoning.programs.inquiry import Inquiry
from reasoning.programs.reader import LONGEST_QUERY

MOST_RESULTS = 200

# An RLM's tools are fixed when it is made, and one program may serve several threads.
_inquiry: ContextVar[Inquiry] = ContextVar("inquiry")


@contextmanager
def serving(inquiry: Inquiry) -> Iterator[None]:
    token = _inquiry.set(inquiry)
    try:
        yield
    finally:
        _inquiry.reset(token)


def search(query: str, k: int = 5) -> list[str]:
    """The current memories that best match a query. Each is a line that starts with its [number]."""
    inquiry = _inquiry.get()
    return inquiry.show(inquiry.reader.search(_text("query", query), _count(k), inquiry.filters))


def follow(question: str, k: int = 5) -> list[str]:
    """A chain of memories, linked by the names in them, that may answer a question of several hops."""
    inquiry = _inquiry.get()
    return inquiry.show(
        inquiry.reader.follow(_text("question", question), _count(k), inquiry.filters).evidence
    )


def timeline(topic: str, k: int = 50) -> list[str]:
    """Memories about a name or a topic, oldest first, with those that are no longer true. * is everything."""
    inquiry = _inquiry.get()
    return inquiry.show(inquiry.reader.gather(_text("topic", topic), _count(k), inquiry.filters))


def facts(
    subject: str = "", relation: str = "", object: str = "", history: bool = False, k: int = 50
) -> list[str]:
    """The graph's links between names, under any wording of the relation. history adds those that ended."""
    parts = {"subject": subject, "relation": relation, "object": object}
    subject, relation, object = (_text(name, part) if part else "" for name, part in parts.items())
    return _lines(
        _graph().facts(subject, relation, object, _count(k), history=checked("history", history, bool))
    )


def reach(relation: str, subject: str = "", object: str = "", k: int = 50) -> list[str]:
    """All that a relation links to one end, directly or not, as in reach("depends on", object="Redis")."""
    if bool(subject) == bool(object):
        raise InvalidInput("Give a subject or an object to start from, and not both.")
    start = _text("subject" if subject else "object", subject or object)
    return _lines(_graph().reach(start, _text("relation", relation), _count(k), backwards=not subject))


TOOLS: tuple[Callable[..., list[str]], ...] = (search, follow, timeline, facts, reach)


def manual() -> str:
    """Each tool's call and what it gives, for a model that writes no code."""
    lines = []
    for tool in TOOLS:
        given = [each.replace(annotation=each.empty) for each in inspect.signature(tool).parameters.values()]
        lines.append(f"{tool.__name__}{inspect.Signature(given)}: {tool.__doc__}")
    return "\n".join(lines)


def calls_in(text: str) -> list[str]:
    """The lines of a reply that call a tool."""
    lines = dict.fromkeys(line.strip("`-*, \t") for line in text.splitlines())
    return [line for line in lines if line.startswith(tuple(f"{tool.__name__}(" for tool in TOOLS))]


def run(call: str) -> list[str]:
    """Make one of `calls_in`'s calls. It is parsed and never evaluated, so its arguments must be literals."""
    tools = {tool.__name__: tool for tool in TOOLS}
    try:
        match ast.parse(call[:LONGEST_QUERY], mode="eval").body:
            case ast.Call(ast.Name(name), arguments, keywords):
                given = inspect.signature(tools[name]).bind(
                    *map(ast.literal_eval, arguments),
                    **{str(each.arg): ast.literal_eval(each.value) for each in keywords},
                )
            case _:
                raise SyntaxError("not one call")
    except (SyntaxError, ValueError, TypeError, RecursionError, MemoryError) as error:
        raise InvalidInput("Write one call, with plain values for the tool's own arguments.") from error
    return tools[name](*given.args, **given.kwargs)


def _graph() -> GraphQueries:
    inquiry = _inquiry.get()
    return GraphQueries(inquiry.reader.namespaces, inquiry.filters)


def _lines(findings: Iterable[Finding]) -> list[str]:
    """The memory that states each, then the finding itself, and the earlier steps of its chain."""
    inquiry, lines = _inquiry.get(), []
    for words, hits in findings:
        if not hits:  # only an edited-out wording states it, so nothing could be cited
            continue
        inquiry.findings.append(words)
        line = inquiry.show(hits)[-1]
        way = "".join(f"[{inquiry.number(hit)}]" for hit in hits[:-1])
        lines.append(f"{line} => {with_marks_disarmed(as_data(words))}{way and f', by way of {way}'}")
    inquiry.counts.add(len(lines))
    return lines


def _text(name: str, text: str) -> str:
    return str(checked(name, text, QueryText))[:LONGEST_QUERY]


def _count(k: int) -> int:
    return min(int(checked("k", k, Count)), MOST_RESULTS)
