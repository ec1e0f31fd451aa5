"""Who "my sister" is: the one person whom the speaker had named so at the time."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

from graph.analysis import Analysis, Claim, Mention
from graph.endings import ended_at
from graph.language.extraction import speaker_entity
from graph.language.names import entity_key
from graph.records import CLAIM_TYPES, Memory

if TYPE_CHECKING:
    from graph.view import View

ROLE_MEMORIES = 20
"""How many of the latest memories that mention a role are searched for who has it."""


def with_roles_resolved(view: View, memory: Memory, analysis: Analysis) -> Analysis:
    """Claims about a role become claims about its holder, who gains a mention under the role's words."""
    me = speaker_entity(memory.speaker).key
    told = {claim.relation for claim in analysis.claims}
    for role in [claim.object for claim in analysis.claims if claim[:2] == (me, "have")]:
        phrase = re.search(rf"\b(?:my|our) {re.escape(role)}\b", memory.text, re.IGNORECASE)
        holder = _holder(view, memory, me, role) if phrase and role and role not in told else None
        if phrase and holder and all(mention.key != holder.key for mention in analysis.mentions):
            claims = [each for each in analysis.claims if each[:3] != (me, "have", role)]
            analysis = replace(
                analysis,
                claims=_renamed(claims, role, holder.key) or analysis.claims,
                mentions=(*analysis.mentions, holder._replace(name=phrase[0])),
            )
    return analysis


def without_holders(view: View, going: Collection[Memory]) -> Iterator[tuple[Memory, Analysis]]:
    """The memories that took a name from those that are going, each with an analysis that lacks it."""
    ids = {memory.id for memory in going}
    keys = {
        claim.object
        for memory in going
        if memory.memory_type in CLAIM_TYPES
        for claim in view.analysis(memory.id).claims
        if claim.subject == speaker_entity(memory.speaker).key and claim.object
    }
    others = {id for key in keys for id in view.index.mentioning(key, None, CLAIM_TYPES)} - ids
    for memory in view.many(sorted(others)):
        analysis = view.analysis(memory.id)
        taken = [each for each in analysis.mentions if each.key in keys and entity_key(each.name) != each.key]
        for mention in taken:
            analysis = replace(
                analysis,
                claims=_renamed(analysis.claims, mention.key, entity_key(mention.name).partition(" ")[2]),
                mentions=tuple(each for each in analysis.mentions if each != mention),
            )
        if taken:
            yield memory, analysis


def _renamed(claims: Collection[Claim], old: str, new: str) -> tuple[Claim, ...]:
    return tuple(
        each._replace(
            subject=new if each.subject == old else each.subject,
            object=new if each.object == old else each.object,
        )
        for each in claims
    )


def _holder(view: View, memory: Memory, me: str, role: str) -> Mention | None:
    holders: dict[str, Mention] = {}
    for other in view.many(view.index.mentioning(role, ROLE_MEMORIES, CLAIM_TYPES)):
        if other.id == memory.id or not other.held_at(memory.at):
            continue
        analysis = view.analysis(other.id)
        claims = (each for each in analysis.claims if each.mood.is_firm and not ended_at(other, each))
        keys = {each.object for each in claims if each[:2] == (me, role) and not each.negated}
        holders |= {view.index.identity(each): each for each in analysis.mentions if each.key in keys}
    named = [each for each in holders.values() if each.kind != "concept"]
    return named[0] if len(named) == 1 else None
