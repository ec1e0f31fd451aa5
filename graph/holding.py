"""Which parts of a memory still hold and which have ended, each in words that make sense alone."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from graph.analysis import Claim
from graph.endings import Ending, ending_of, unplaced_endings
from graph.records import Memory


class Part(NamedTuple):
    """A statement of a memory, or those items of its list that share a fate."""

    text: str
    claims: tuple[Claim, ...]
    ending: Ending | None = None
    is_vague: bool = False
    """Only some of it has ended, and it is not known which."""


def parts_of(memory: Memory, claims: Sequence[Claim], now: datetime | None = None) -> list[Part]:
    """In the order said. With no `now`, a `valid_until` ends nothing."""
    whole = _ending_of_whole(memory, now)
    vague = min(unplaced_endings(memory, claims), default=None)
    fates: dict[str, dict[Ending | None, list[Claim]]] = {}
    for claim in claims:
        if claim.text:
            fates.setdefault(claim.text, {}).setdefault(ending_of(memory, claim), []).append(claim)
    found = []
    for text, groups in fates.items():
        for ending, own in groups.items():
            items = list(dict.fromkeys(claim.alone for claim in own if claim.alone))
            if len(groups) == 1:
                found.append(Part(text, tuple(own), ending))
            elif items:
                found.append(Part(_as_one_list(items), tuple(own), ending))
    if len(found) <= 1:
        found = [Part(memory.text, tuple(claims), found[0].ending if found else None)]
    is_vague = bool(vague and not whole)
    return [part if part.ending else Part(part.text, part.claims, whole or vague, is_vague) for part in found]


def worded(memory: Memory, parts: Sequence[Part], among: Sequence[Part]) -> str:
    """Some of a memory's parts on one line. All of them are its own text, which no reader has reworded."""
    text = memory.text if len(parts) == len(among) else " ".join(_closed(part.text) for part in parts)
    return " ".join(text.split())


def was_merged(memory: Memory, successor: Memory | None) -> bool:
    """Whether it was only folded into a duplicate, which changed nothing."""
    return successor is not None and memory.superseded_at == memory.at in successor.repeated_at


def _closed(statement: str) -> str:
    """A note's lines often have no stop, and would run into each other."""
    return f"{statement}." if statement[-1:].isalnum() else statement


def _ending_of_whole(memory: Memory, now: datetime | None) -> Ending | None:
    lapsed = memory.valid_until if now and memory.valid_until and memory.valid_until <= now else None
    if memory.superseded_at and not (lapsed and lapsed < memory.superseded_at):
        return Ending(memory.superseded_at, memory.superseded_by or "")
    return Ending(lapsed, "") if lapsed else None


def _as_one_list(items: Sequence[str]) -> str:
    """From "A uses B." and "A uses C.", the one sentence "A uses B and C."."""
    if len(items) == 1:
        return items[0]
    words = [item.removesuffix(".").split() for item in items]
    room = min(map(len, words)) - 1
    start = _shared_length(words, room)
    end = _shared_length([each[::-1] for each in words], room - start)
    *others, last = (" ".join(each[start : len(each) - end]) for each in words)
    head, tail = words[0][:start], words[0][len(words[0]) - end :]
    return " ".join([*head, ", ".join(others), "and", last, *tail]) + "."


def _shared_length(runs: Sequence[Sequence[str]], most: int) -> int:
    return next((place for place in range(most) if len({run[place] for run in runs}) > 1), most)
