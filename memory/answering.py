"""`reason` and `synthesize`: a language model's answer if one is set, and else the extractive one."""

from __future__ import annotations

from typing import Self

from pydantic import model_validator

from graph.records import utc_now
from graph.search.query import Filters
from graph.validation import Count, QueryText, Request, Time
from memory.assistants import assistants_for
from memory.tiers.long_term import LongTermMemory
from reasoning import digest, extractive
from reasoning.answer import Answer


class Question(Request):
    question: QueryText
    k: Count = 5
    """The most memories to give as evidence."""
    now: Time | None = None
    """Anchors relative dates, decay and expiry."""
    as_of: Time | None = None
    """Answer from what was true then."""

    def filters(self) -> Filters:
        return Filters(now=self.now or utc_now(), as_of=self.as_of)


class Topic(Request):
    topic: QueryText
    """What to sum up. `*` is everything, which suits a period."""
    since: Time | None = None
    """Only what was said at this time or later."""
    until: Time | None = None
    """Only what was said at this time or earlier."""

    @model_validator(mode="after")
    def _ends_after_it_starts(self) -> Self:
        if self.since and self.until and self.until < self.since:
            raise ValueError("until: must not be earlier than since")
        return self

    def filters(self) -> Filters:
        return Filters(now=utc_now(), since=self.since, until=self.until)


def reason(long_term: LongTermMemory, request: Question) -> Answer:
    """Answer a question from this namespace and the shared ones. It reinforces nothing."""
    settings, asked = (
        long_term.settings,
        (long_term.namespace, request.question, request.k, request.filters()),
    )
    if settings.lm is None:
        return extractive.reason(*asked, max_hops=settings.max_hops, shared=long_term.shared)
    return assistants_for(settings).reason(long_term, *asked[1:])


def synthesize(long_term: LongTermMemory, request: Topic) -> Answer:
    """Sum up a topic from this namespace and the shared ones. It reinforces nothing."""
    settings, asked = long_term.settings, (long_term.namespace, request.topic, request.filters())
    answer = digest.synthesize(*asked, shared=long_term.shared)
    if settings.lm is None:
        return answer
    return assistants_for(settings).synthesize(long_term, *asked[1:], answer)
