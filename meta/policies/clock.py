"""A policy's tests of when an action happens: at the time that it states, or else now."""

from __future__ import annotations

from meta.actions import words
from meta.actions.times import MIDNIGHT, Moment, find_moment, find_span, find_window
from meta.policies.situation import Situation, Undecidable


def during(situation: Situation, times: str) -> bool:
    return _at(situation, times, wanted=True)


def outside(situation: Situation, times: str) -> bool:
    return _at(situation, times, wanted=False)


def states_time(situation: Situation) -> bool:
    return situation.action.states_time


def _at(situation: Situation, times: str, *, wanted: bool) -> bool:
    action = situation.action
    if not (found := find_window(times)):
        raise Undecidable(f'"{times}" names no days or hours')
    if action.states_time:
        moments = [find_moment(action.timing, situation.now, situation.zone)]
        if span := find_span(action.timing):
            moments.append(moments[0]._replace(minute=(span[1] - 1) % MIDNIGHT))
    elif action.verbs & words.PLANNING:
        return False  # what it books is at another time than now
    else:
        local = situation.now.astimezone(situation.zone)
        moments = [Moment(local.weekday(), local.hour * 60 + local.minute)]
    moment = next((each for each in moments if found[0].holds(each) is wanted), None)
    side = "within" if wanted else "outside"
    return moment is not None and situation.found("time", f"is at {moment}, {side} {found[0]}")
