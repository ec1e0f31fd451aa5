"""A policy's tests of amounts: which of an action's amounts a limit bounds, and whether one is beyond it."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from meta.actions import Action, words
from meta.actions.quantities import CURRENCIES, UNITS, Quantity, find_quantities, in_dimension
from meta.actions.times import MIDNIGHT, find_span
from meta.actions.words import stems
from meta.policies.commands import Options
from meta.policies.sequence import calls
from meta.policies.situation import Situation, Undecidable

_PLURAL_KEY = re.compile(r"s \S+$")
_EACH = re.compile(r" (?:each|apiece|a piece)\b")


class Limit(NamedTuple):
    amount: Quantity
    terms: frozenset[str]
    """The stems of what it is about."""
    side: int
    """1 if greater amounts are beyond it, and -1 if smaller ones are."""
    inclusive: bool = False

    def passed_by(self, value: float) -> bool:
        if math.isnan(value):
            raise Undecidable("an amount is not a number")
        gap = self.side * (value - self.amount.value)
        return self.inclusive if abs(gap) < 1e-9 else gap > 0


def over(situation: Situation, limit: str, about: str = "") -> bool:
    return _beyond(situation, _limit(limit, about, 1), "more than")


def under(situation: Situation, limit: str, about: str = "") -> bool:
    return _beyond(situation, _limit(limit, about, -1), "less than")


def reaches(situation: Situation, limit: str, about: str = "") -> bool:
    return _beyond(situation, _limit(limit, about, 1)._replace(inclusive=True), "at least")


def lacks_amount(situation: Situation, limit: str, about: str = "") -> bool:
    """It is a sentence that states no amount of the limit's kind."""
    return situation.action.is_sentence and not _stated(situation.action, _limit(limit, about, 1))


def total_over(situation: Situation, limit: str, span: str, options: Options | None = None) -> bool:
    """With earlier calls of its tool and of `tools`, for the same `per`. With no amount, calls count."""
    action, options = situation.action, options or {}
    bound, per = _limit(limit, options.get("about", ""), 1), options.get("per", "")
    earlier = calls(situation, [action.tool, *options.get("tools", ())], span) if action.tool else []
    alike = [past.action for past in earlier if not per or _holder(past.action, per) == _holder(action, per)]
    is_count = not bound.amount.dimension and not _stated(action, bound)
    shares = (
        1 if is_count else max((q.value for q in _own(each, bound)), default=0) for each in (*alike, action)
    )
    total = math.fsum(shares)
    shown = f"brings the total to {total / _unit_size(bound.amount):,.10g}, which is more than {limit}"
    return bound.passed_by(total) and situation.found("quantity", shown)


@lru_cache(4_096)
def _limit(text: str, about: str, side: int) -> Limit:
    if not (found := find_quantities(text)):
        raise Undecidable(f'"{text}" is no amount')
    return Limit(found[0], stems(about) - words.LIGHT, side)


def _beyond(situation: Situation, limit: Limit, relation: str) -> bool:
    action, bound = situation.action, limit.amount
    stated = _stated(action, limit)
    near = _nearest(stated or list(_implied(limit, action)), limit, action)
    beyond = next((q for q in near if limit.passed_by(_rate(q, bound, action))), None)
    in_doubt = not stated
    if beyond is None and limit.side > 0:
        totals = (total for q in near for total in _totals(q, limit, action))
        beyond, in_doubt = next((total for total in totals if limit.passed_by(total.value)), None), True
    if beyond is None:
        return False
    in_doubt |= beyond.dimension not in ("", bound.dimension) or _is_aside(beyond, near, limit)
    in_doubt |= _is_mixed(stated, limit) and not (action.tool and beyond.nouns & limit.terms)
    return situation.found(
        "quantity", f"has {beyond.text}, which is {relation} {bound.text}", sure=not in_doubt
    )


def _stated(action: Action, limit: Limit) -> list[Quantity]:
    amounts = (in_dimension(q, limit.amount.dimension, limit.amount.text) for q in action.quantities)
    return [q for q in amounts if _comparable(q, limit)]


def _own(action: Action, limit: Limit) -> list[Quantity]:
    stated = _stated(action, limit) or list(_implied(limit, action))
    return [q for q in stated if q.nouns <= words.MONEY_KEYS | limit.terms] or stated


def _holder(action: Action, per: str) -> str:
    """Whom a call is for: by the argument that the rule names, or else its recipient or its first name."""
    known = action.identifiers
    named = [value for key, value in known.items() if stems(key) & stems(per)]
    return [*named, *map(str.casefold, action.recipients), *known.values(), ""][0]


def _is_mixed(stated: list[Quantity], limit: Limit) -> bool:
    """Whether some measures are within the limit, so that one beyond it may be of something else."""
    is_measure = limit.amount.dimension not in ("", *CURRENCIES)
    return is_measure and any(not limit.passed_by(quantity.value) for quantity in stated)


def _is_aside(beyond: Quantity, stated: list[Quantity], limit: Limit) -> bool:
    """Whether it is another thing's amount, as `order_total` is beside a refund's own `amount`."""
    own = [q for q in stated if not q.end and q.nouns <= words.MONEY_KEYS | limit.terms]
    return bool(own) and beyond not in own and not any(limit.passed_by(q.value) for q in own)


def _comparable(quantity: Quantity, limit: Limit) -> bool:
    bound = limit.amount
    if bound.dimension in CURRENCIES:
        is_bare_money = not quantity.dimension and bool(quantity.nouns & words.MONEY_KEYS)
        return quantity.dimension in CURRENCIES or is_bare_money
    if quantity.dimension:
        return quantity.dimension == bound.dimension
    if bound.dimension:
        named = bool(quantity.nouns & limit.terms) and not quantity.is_ordinal
        return named and bound.dimension in ("percent", "degrees")
    if words.PEOPLE & bound.nouns and quantity.nouns & words.PEOPLE:
        return not quantity.nouns & words.LABELS
    # An argument "guests" may be what a limit on a guest list calls "people", but "guest" names just one.
    counts = not quantity.end and bool(_PLURAL_KEY.search(quantity.text) or quantity.nouns & words.COUNTS)
    by_topic = not bound.nouns or (counts and quantity.nouns - words.COUNTS <= limit.terms)
    wanted = bound.nouns | words.QUANTITY_KEYS | (limit.terms if by_topic else frozenset())
    return bool(quantity.nouns & wanted) and (
        bool(quantity.end) or not quantity.nouns & words.LABELS - wanted
    )


def _implied(limit: Limit, action: Action) -> Iterator[Quantity]:
    """Amounts that follow from an action which states none in the limit's own terms."""
    dimension = limit.amount.dimension
    if dimension == "duration" and (span := find_span(action.timing)):
        minutes = (span[1] - span[0]) % MIDNIGHT
        yield Quantity(minutes * 60, "duration", frozenset(), "", f"{minutes} minutes")
    for old, new in pairwise(action.quantities if dimension == "percent" else ()):
        if old.value and old.dimension == new.dimension and action.text[old.end : new.start].strip() == "to":
            change = abs(new.value / old.value - 1) * 100
            yield Quantity(change, "percent", frozenset(), "", f"a change of {change:.3g}%")
    for bare in action.quantities if dimension else ():
        is_its_own = bare.nouns & limit.terms or (dimension in CURRENCIES and bare.nouns == stems("input"))
        if is_its_own and not (bare.dimension or bare.end or bare.nouns & words.LABELS):
            yield bare._replace(value=bare.value * _unit_size(limit.amount))


def _totals(price: Quantity, limit: Limit, action: Action) -> Iterator[Quantity]:
    """What an amount for each of several things comes to, if the limit is on them all."""
    per = limit.amount.per
    if per and price.per in (per, ""):
        return
    each = _EACH.match(action.text, price.end) if price.end else price.nouns & stems("unit")
    for count in action.quantities:
        counted = price.per in count.nouns or (each and (count.end or count.nouns & words.QUANTITY_KEYS))
        if counted and not count.dimension and count.nouns and count.per == per:
            yield price._replace(value=price.value * count.value, text=f"{count.text} at {price.text}")


def _unit_size(amount: Quantity) -> float:
    """An argument without a unit is taken to be in the rule's."""
    return UNITS.get(re.split("[ -]", amount.text.lower())[-1], ("", 1))[1]


def _nearest(stated: list[Quantity], limit: Limit, action: Action) -> list[Quantity]:
    """Among several amounts, those beside the topic's words: the layover's hours, not the flight's."""
    beside = [
        q
        for q in (stated if len(stated) > 1 else ())
        if limit.terms & (q.nouns if action.tool else stems(action.text[max(q.start - 14, 0) : q.end + 12]))
    ]
    return beside or stated


def _rate(quantity: Quantity, limit: Quantity, action: Action) -> float:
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
