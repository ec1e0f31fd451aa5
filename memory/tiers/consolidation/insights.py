"""Insights: what holds of an entity that ties several sessions together, and what has ended."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from graph.language.extraction import speaker_entity
from graph.records import Memory, MemoryType
from graph.summaries import HEADING, INSIGHT, is_named_in
from graph.summaries import extracts as stored_extracts
from graph.view import View
from memory.tiers.consolidation import extracts

FEWEST_SESSIONS = 3
TOPICS_A_BATCH = 8
STATEMENTS_READ = 30
LINES = 8


def recurring_topics(view: View, statements: Sequence[Memory]) -> list[str]:
    """The keys of the names in these statements that others hold too. A speaker is too wide a topic."""
    speakers = {view.index.identity(speaker_entity(each.speaker)) for each in statements}
    names = [m for each in statements for m in view.analysis(each.id).mentions if extracts.is_name(m)]
    entities = {view.index.identity(mention): mention for mention in names}
    recurring = [
        entities[key].key
        for key, _ in Counter(map(view.index.identity, names)).most_common()
        if key not in speakers and view.index.mention_count(key, extracts.TOLD_TYPES) >= FEWEST_SESSIONS
    ]
    return recurring[:TOPICS_A_BATCH]


def insight_on(view: View, key: str) -> Memory | None:
    """It takes its name from its own lines, so that the name is forgotten with them."""
    about = view.many(view.index.mentioning(key, STATEMENTS_READ, extracts.TOLD_TYPES))
    lines = extracts.lines_of(view, about)
    if len({each.source.session or each.source.at.date() for each in lines}) < FEWEST_SESSIONS:
        return None
    lines, keys = extracts.best(lines, LINES), {key, *view.index.names(key)}
    names = Counter(
        (mention.key, name)
        for each in lines
        for mention in view.analysis(each.source.id).mentions
        if mention.key in keys and is_named_in(name := " ".join(mention.name.split()), [each.text])
    )
    if not names:
        return None
    [((key, name), _)] = names.most_common(1)
    return extracts.extract(
        name + HEADING,
        lines,
        {"kind": "topic", "topic": key},
        reason="Its subject came up in several sessions.",
    )


def earlier_insights(view: View, key: str) -> list[Memory]:
    """Those on this entity, under any of its names."""
    names = {key, *view.index.names(key)}
    about = set(view.index.mentioning(key, None, extracts.TOLD_TYPES))
    ids = {each for each, sources in stored_extracts(view).items() if not about.isdisjoint(sources)}
    ids.update(view.index.mentioning(key, None, [MemoryType.INSIGHT]))
    return [each for each in view.many(sorted(ids)) if each.details.get(INSIGHT, {}).get("topic") in names]
