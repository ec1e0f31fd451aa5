"""The check of a limit: which of an action's amounts it bounds, and whether one is beyond it."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import pairwise

from meta.rules import words
from meta.rules.action import Action
from meta.rules.clauses import AmountLimit, RuleClause
from meta.rules.findings import Breach, Case
from meta.rules.meaning import CLOSE, RELATED, VERY_CLOSE, Degree, about, check_statement, overlap
from meta.rules.quantities import CURRENCIES, UNITS, Quantity, in_dimension
from meta.rules.times import MIDNIGHT, find_span
from meta.rules.words import stems

_PARTS = {"half": 2, "a third": 3, "a quarter": 4, "a fifth": 5, "a tenth": 10}
_FRACTION = re.compile(rf"\b({'|'.join(_PARTS)})[ -](?:of|off|price|the)\b", re.IGNORECASE)
_AGE = re.compile(r"\b(\d{1,3})[ -]years?[ -]old\b")
_PLURAL_KEY = re.compile(r"s \S+$")
_EACH = re.compile(r" (?:each|apiece|a piece)\b")
_SUMS = stems("total combined altogether order purchase invoice bill budget")
_MEASURED = re.compile(r"\b(?:for|of|to|at|seats|holds) $")


def check_quantity(clause: RuleClause, case: Case) -> Breach | None:
    if (limit := clause.limit) is None:
        return None
    amounts = (in_dimension(q, limit.dimension, limit.text) for q in case.action.quantities)
    stated = [q for q in amounts if _comparable(q, limit, clause)]
    if not stated and case.is_taste and clause.text.startswith("I "):
        return check_statement(clause, case)
    implied = not stated
    is_mixed = _is_mixed(stated, limit)
    stated = _nearest(stated or list(_implied(limit, clause, case)), clause, case.action)
    beyond = next((q for q in stated if limit.passed_by(_rate(q, limit, case.action))), None)
    if beyond is None and limit.upper:
        totals = (total for q in stated for total in _totals(q, limit, clause, case.action))
        beyond, implied = next((total for total in totals if limit.passed_by(total.value)), None), True
    if beyond is None:
        return None
    degree = about(clause, case)
    counted = not limit.dimension and set(limit.nouns) & beyond.nouns
    alike = counted or (limit.per and limit.per == beyond.per)
    is_close = case.similarity >= VERY_CLOSE and overlap(clause, case) >= 0.5
    if degree is Degree.NO and not case.action.only_looks:
        degree = Degree(bool(alike and case.similarity >= RELATED) or is_close)
    if degree is Degree.NO:
        return None
    converted = beyond.dimension not in ("", limit.dimension)
    reason = f"The action has {beyond.text}, and the rule forbids {limit}."
    # "Escalate claims over $200" forbids no amount outright: it is its own exception.
    is_threshold = bool(clause.exception) and clause.topic in clause.exception
    in_doubt = converted or implied or is_threshold or _is_aside(beyond, stated, limit, clause)
    in_doubt |= is_mixed and not (case.action.tool and beyond.nouns & clause.terms)
    return Breach(reason, "quantity", degree is Degree.SURE and not in_doubt)


def _is_mixed(stated: list[Quantity], limit: AmountLimit) -> bool:
    """Whether some measures are within the limit, so that one beyond it may be of something else."""
    is_measure = bool(limit.dimension) and limit.dimension not in CURRENCIES
    return is_measure and any(not limit.passed_by(quantity.value) for quantity in stated)


def _is_aside(beyond: Quantity, stated: list[Quantity], limit: AmountLimit, clause: RuleClause) -> bool:
    """Whether it is another thing's amount, as `order_total` is beside a refund's own `amount`."""
    own = [q for q in stated if not q.end and q.nouns <= words.MONEY_KEYS | clause.terms]
    return bool(own) and beyond not in own and not any(limit.passed_by(q.value) for q in own)


def _comparable(quantity: Quantity, limit: AmountLimit, clause: RuleClause) -> bool:
    if limit.dimension in CURRENCIES:
        return quantity.dimension in CURRENCIES or (
            not quantity.dimension and bool(quantity.nouns & words.MONEY_KEYS)
        )
    if quantity.dimension:
        return quantity.dimension == limit.dimension
    if limit.dimension:
        named = bool(quantity.nouns & clause.terms) and not quantity.is_ordinal
        return named and limit.dimension in ("percent", "degrees")
    if words.PEOPLE.intersection(limit.nouns) and quantity.nouns & words.PEOPLE:
        return not quantity.nouns & words.LABELS
    # An argument "guests" may be what a limit on a guest list calls "people", but "guest" names just one.
    counts = not quantity.end and bool(_PLURAL_KEY.search(quantity.text) or quantity.nouns & words.COUNTS)
    by_topic = not limit.nouns or (counts and quantity.nouns - words.COUNTS <= clause.terms)
    return bool(
        quantity.nouns & ({*limit.nouns, *words.QUANTITY_KEYS} | (clause.terms if by_topic else set()))
    )


def _implied(limit: AmountLimit, clause: RuleClause, case: Case) -> Iterator[Quantity]:
    """Amounts that follow from an action which states none in the limit's own terms."""
    action = case.action
    if limit.dimension == "duration" and (span := find_span(action.text)):
        minutes = (span[1] - span[0]) % MIDNIGHT
        yield Quantity(minutes * 60, "duration", frozenset(), "", f"{minutes} minutes")
    for old, new in pairwise(action.quantities if limit.dimension == "percent" else ()):
        if old.value and old.dimension == new.dimension and action.text[old.end : new.start].strip() == "to":
            change = abs(new.value / old.value - 1) * 100
            yield Quantity(change, "percent", frozenset(), "", f"a change of {change:.3g}%")
    if limit.dimension == "percent" and (fraction := _FRACTION.search(action.text)):
        yield Quantity(100 / _PARTS[fraction[1].lower()], "percent", frozenset(), "", fraction[0])
    if not (limit.dimension or limit.nouns) and (age := _AGE.search(action.text)):
        yield Quantity(float(age[1]), "", frozenset(), "", age[0])
    if case.similarity < CLOSE:
        return
    for bare in action.quantities:
        if bare.dimension or bare.nouns & words.LABELS:
            continue
        if limit.dimension and bare.nouns & clause.terms and not bare.end:
            yield bare._replace(value=bare.value * _unit_size(limit))
        elif not (limit.dimension or bare.nouns) and _MEASURED.search(action.text, 0, bare.start):
            yield bare


def _totals(price: Quantity, limit: AmountLimit, clause: RuleClause, action: Action) -> Iterator[Quantity]:
    """What an amount for each of several things comes to, if the limit is on them all."""
    if not (limit.per or clause.words & _SUMS) or (limit.per and price.per in (limit.per, "")):
        return
    each = _EACH.match(action.text, price.end) if price.end else price.nouns & stems("unit")
    for count in action.quantities:
        counted = price.per in count.nouns or (each and (count.end or count.nouns & words.QUANTITY_KEYS))
        if counted and not count.dimension and count.nouns and count.per == limit.per:
            yield price._replace(value=price.value * count.value, text=f"{count.text} at {price.text}")


def _unit_size(limit: AmountLimit) -> float:
    """An argument without a unit is taken to be in the rule's."""
    return UNITS.get(re.split("[ -]", limit.text.lower())[-1], ("", 1))[1]


def _nearest(stated: list[Quantity], clause: RuleClause, action: Action) -> list[Quantity]:
    """Among several amounts, those beside the topic's words: the layover's hours, not the flight's."""
    if len(stated) < 2:
        return stated
    beside = [
        q
        for q in stated
        if clause.terms & (q.nouns if action.tool else stems(action.text[max(q.start - 14, 0) : q.end + 12]))
    ]
    return beside or stated


def _rate(quantity: Quantity, limit: AmountLimit, action: Action) -> float:
    """The amount for each unit that the limit is set by: a total over three nights, for one night."""
    units = words.PEOPLE if limit.per in words.PEOPLE else frozenset({limit.per})
    if not limit.per or quantity.per in units or units & quantity.nouns:
        return quantity.value
    if limit.per in UNITS and quantity.per in UNITS:
        return quantity.value * UNITS[limit.per][1] / UNITS[quantity.per][1]
    size = UNITS.get(limit.per, ("", 1))[1]
    counts = [
        q.value / size for q in action.quantities if units & q.nouns and q is not quantity and q.value > 0
    ]
    return (
        quantity.value / counts[0]
        if counts and not quantity.per and not quantity.nouns & stems("rate")
        else quantity.value
    )
