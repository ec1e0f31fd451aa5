"""Choosing what a model is shown with a question, so that one call can usually answer it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice, zip_longest
from typing import NamedTuple

from graph.endings import enders
from graph.namespace import Namespace
from graph.records import Authority, Hit, Memory, MemoryType
from graph.search.query import Filters, Query
from reasoning.clues import Clues
from reasoning.programs.evidence import LONGEST_SHOWN
from reasoning.sources import Sources, is_tellable, reading

SEARCHED = 200
CLOSEST = 8
"""So many of the best matches are shown whoever said them, and lead on to the entities that they mention."""
LINE_CHARACTERS = 40
"""About what a line's number, date and notes add to its text."""


class Briefing(NamedTuple):
    hits: list[Hit]
    is_whole: bool
    """There was room for every statement, and for each turn of the user's that gave none."""


def briefing(
    namespaces: Sequence[Namespace], question: str, filters: Filters, first: Sequence[Hit], characters: int
) -> Briefing:
    """`first`, then what bears most on the question. A memory that has ended comes with what ended it."""
    filters = replace(filters, include_history=True)
    query = Query(question, namespaces[0].models.embed_query(question), SEARCHED, filters)
    given = {hit.id: hit for hit in first}
    hits: dict[str, Hit] = {}
    with reading(namespaces, filters) as sources:
        clues = Clues(sources, query)
        closest = [each for each in (*given, *islice(clues.matches, CLOSEST)) if each in sources]
        ranked = dict.fromkeys([*closest, *_related(sources, clues, question, closest)])
        ranked |= dict.fromkeys(islice(sources, SEARCHED))
        memories = [each for each in map(sources.memory, ranked) if is_tellable(each, filters)]
        drawn = {turn: each.text.rstrip(".") for each in memories for turn in each.derived_from}
        for memory in memories:
            is_repeat = drawn.get(memory.id) == memory.text.rstrip(".")
            if is_repeat or (memory.id not in closest and _adds_little(memory, drawn)):
                continue
            story = {
                each: given.get(each) or clues.hit(each)
                for each in _story(sources, memory)
                if each not in hits
            }
            characters -= sum(min(len(hit.text), LONGEST_SHOWN) + LINE_CHARACTERS for hit in story.values())
            if characters < 0 and hits:
                return Briefing([*hits.values()], is_whole=False)
            hits |= story
        return Briefing([*hits.values()], is_whole=all(each in ranked for each in sources))


def _related(sources: Sources, clues: Clues, question: str, closest: Sequence[str]) -> Iterator[str]:
    """In turn: a match, a memory of an entity that is asked about, and one that is a hop from the closest."""
    onward = dict.fromkeys(mention.key for each in closest for mention in sources.analysis(each).mentions)
    named, near = (
        islice(_in_turn([sources.mentioning(key).ids for key in keys]), SEARCHED)
        for keys in (sources.entities_in(question), islice(onward, SEARCHED))
    )
    return _in_turn([[*clues.matches], [*named], [*near]])


def _in_turn(lists: Sequence[Sequence[str]]) -> Iterator[str]:
    return (each for row in zip_longest(*lists) for each in row if each)


def _adds_little(memory: Memory, drawn: dict[str, str]) -> bool:
    """A turn that its statements stand for, or one of the assistant's or a tool's."""
    is_turn = memory.memory_type is MemoryType.EPISODE
    return is_turn and (memory.id in drawn or memory.authority is not Authority.USER)


def _story(sources: Sources, memory: Memory) -> list[str]:
    """A memory, what replaced or disputes it, and so on to the present."""
    story = [memory]
    for each in story:
        known = {one.id for one in story}
        later = dict.fromkeys([each.superseded_by, *enders(each), *each.conflicts])
        found = (sources.memory(key) for key in later if key and key in sources and key not in known)
        story += [one for one in found if is_tellable(one, sources.filters)]
    ids = [each.id for each in story]
    return ids if len(ids) <= CLOSEST else [ids[0], *ids[1 - CLOSEST :]]
