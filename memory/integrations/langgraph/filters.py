"""LangGraph's filters on an item's value, and its conditions on a namespace."""

from __future__ import annotations

import operator
from collections.abc import Mapping
from typing import Any

from langgraph.store.base import MatchCondition

from graph.errors import InvalidInput

_ORDERINGS = {"$gt": operator.gt, "$gte": operator.ge, "$lt": operator.lt, "$lte": operator.le}


def meets(path: tuple[str, ...], condition: MatchCondition) -> bool:
    step = 1 if condition.match_type == "prefix" else -1
    labels = zip(condition.path[::step], path[::step], strict=False)
    return len(path) >= len(condition.path) and all(wanted in ("*", label) for wanted, label in labels)


def passes(value: Mapping[str, Any], wanted: Mapping[str, Any]) -> bool:
    """At the top of a filter every key is a field's name, even `$schema`."""
    return all(_matches(value.get(field), each) for field, each in wanted.items())


def _matches(value: Any, wanted: Any) -> bool:
    if isinstance(wanted, Mapping):
        if any(str(key).startswith("$") for key in wanted):
            return all(_compares(value, name, bound) for name, bound in wanted.items())
        return isinstance(value, dict) and passes(value, wanted)
    if isinstance(wanted, list | tuple):
        return isinstance(value, list) and len(value) == len(wanted) and all(map(_matches, value, wanted))
    return bool(value == wanted)


def _compares(value: Any, name: str, bound: Any) -> bool:
    if name in ("$eq", "$ne"):
        return bool(value == bound) == (name == "$eq")
    if name not in _ORDERINGS:
        raise InvalidInput(f"filter: {name} is not one of $eq, $ne, {', '.join(_ORDERINGS)}")
    try:
        return bool(_ORDERINGS[name](float(value), float(bound)))
    except (TypeError, ValueError):
        # Other texts, such as ISO dates, have their own order. A missing field is neither above nor below.
        return isinstance(value, str) and isinstance(bound, str) and bool(_ORDERINGS[name](value, bound))
