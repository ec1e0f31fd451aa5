"""The ways out of a question or a memory: each is an entity, and the memories that it leads to."""

from __future__ import annotations

from math import log
from typing import NamedTuple

from graph.analysis import ALIAS, Analysis, Claim, Mention, Span
from graph.search.terms import MINOR, terms
from reasoning.clues import Clues, roots
from reasoning.sources import Mentioning, Sources
from reasoning.weights import WEIGHTS

MOST_BRIDGES = 60
WIDE = 30
"""An entity that leads to more memories than this only backs those that something else has found."""
CUE_WORDS = 4
"""The words just before a name say how it is related, where no fact was extracted."""


class Bridge(NamedTuple):
    source: str | None
    """The memory that it leaves, or None for the question."""
    key: str
    name: str
    strength: float
    mentioning: Mentioning

    def bonuses(self) -> list[tuple[str, float]]:
        """What it adds to each memory that it leads to. Few share the bonus for being about the entity."""
        ids, about = self.mentioning
        in_passing = self.strength + WEIGHTS.crowd * log(len(ids))
        subject = self.strength + WEIGHTS.crowd * log(len(about) or 1)
        bonuses = [(key, subject + WEIGHTS.about * surely) for key, surely in about.items()]
        return bonuses + [(key, in_passing) for key in ids] if in_passing > 0 else bonuses

    def nominees(self) -> list[str]:
        """The memories that are worth scoring on its word alone."""
        ids, about = self.mentioning
        return ids if len(ids) <= WIDE else list(about) if len(about) <= WIDE else []


class ChainMember(NamedTuple):
    """A memory as a member of a chain."""

    passage: Span
    words: frozenset[str]
    """The question's words that it holds."""
    bridges: list[Bridge]


def from_question(sources: Sources, clues: Clues) -> list[Bridge]:
    bridges = (
        Bridge(None, key, key, WEIGHTS.named + WEIGHTS.spent * clues.is_part(key), sources.mentioning(key))
        for key in clues.entities
    )
    return [bridge for bridge in bridges if bridge.mentioning.ids]


def chain_member(sources: Sources, clues: Clues, memory_id: str) -> ChainMember:
    memory, analysis = sources.memory(memory_id), sources.analysis(memory_id)
    passage = clues.best_passage(memory_id)
    text = memory.text[slice(*passage)]
    mentions = list(analysis.mentions)
    if len(mentions) > MOST_BRIDGES:
        mentions = [mentions[0], *(each for each in mentions[1:] if each.name in text)][:MOST_BRIDGES]
    # The words of its own name would seem to relate it to everything.
    own = roots(terms(mentions[0].key)) if mentions else set()
    asked = roots(term for word in clues.words for term in word.terms) - own
    bridges = []
    for mention in mentions:
        mentioning = sources.mentioning(mention.key)
        if len(mentioning.ids) > 1:
            strength = (
                WEIGHTS.bridge
                + WEIGHTS.asked_relation * bool(asked & _relating_roots(mention, analysis, text))
                + WEIGHTS.full_name * (" " in mention.key)
                + WEIGHTS.concept * (mention.kind == "concept")
                + WEIGHTS.spent * (mention.key in clues.entities)
            )
            bridges.append(Bridge(memory_id, mention.key, mention.name, strength, mentioning))
    return ChainMember(passage, clues.held_by(f"{memory.speaker or ''} {text}"), bridges)


def relation_of(key: str, analysis: Analysis) -> str | None:
    """What a text states about an entity: a fact with it as the subject, or else as the object."""
    facts = [each for each in _edges(analysis, key) if each.relation != ALIAS]
    fact = max(facts, key=lambda each: (each.subject == key, each.relation != "be"), default=None)
    return fact and f"{'not ' if fact.negated else ''}{fact.relation}"


def _edges(analysis: Analysis, key: str) -> list[Claim]:
    return [claim for claim in analysis.claims if claim.object and key in (claim.subject, claim.object)]


def _relating_roots(mention: Mention, analysis: Analysis, text: str) -> set[str]:
    relations = [claim.relation for claim in _edges(analysis, mention.key)]
    start = max(text.find(mention.name), 0)
    before = text[max(start - 100, 0) : start].split()[-CUE_WORDS:]
    return roots(term for term in terms(" ".join([*relations, *before])) if not term.startswith(MINOR))
