"""The arguments of the core calls. The library, the command line and the servers share these models."""

from __future__ import annotations

from typing import Annotated, Any, Self

from pydantic import model_validator

from graph.records import Authority, MemoryStability, MemoryType, utc_now
from graph.search.query import Filters
from graph.validation import (
    Count,
    Duration,
    JsonObject,
    Name,
    Note,
    OneOrMore,
    OptionalNote,
    Position,
    QueryText,
    Request,
    Share,
    Tags,
    Text,
    Time,
)
from meta.policies import Matcher, Policy


class NewMemory(Request):
    text: Text
    memory_type: MemoryType | None = None
    """Inferred when left out."""
    at: Time | None = None
    """When it was said. The default is now."""
    speaker: Name | None = None
    """Who "I" is."""
    session: Name | None = None
    tags: Tags | None = None
    metadata: JsonObject | None = None
    importance: Share | None = None
    confidence: Share | None = None
    stability: MemoryStability | None = None
    valid_until: Time | None = None
    """When it stops being true. It is kept, and `as_of` finds it."""
    ttl: Duration | None = None
    """How long after `at` it expires. Consolidation then purges it."""
    source: OptionalNote = None
    """Where it came from."""
    reason: OptionalNote = None
    """Why it is kept."""
    authority: Authority = Authority.USER
    idempotency_key: Note | None = None
    """A call repeated with the same key writes once."""
    matcher: Matcher | None = None
    """For a rule: exactly which actions break it."""
    policy: Policy | None = None
    """The same, as a CEL expression with examples."""

    @model_validator(mode="after")
    def _ends_after_it_starts(self) -> Self:
        if self.at and self.valid_until and self.valid_until <= self.at:
            raise ValueError("valid_until: must be later than at")
        if self.matcher and self.policy:
            raise ValueError("policy: give a policy or a matcher, and not both")
        return self


class Edit(Request):
    """The fields that `update` can change. Those left out stay as they are."""

    text: Text | None = None
    memory_type: MemoryType | None = None
    tags: Tags | None = None
    metadata: JsonObject | None = None
    importance: Share | None = None
    confidence: Share | None = None
    stability: MemoryStability | None = None
    valid_until: Time | None = None
    """Null removes the end date."""
    source: OptionalNote = None
    reason: OptionalNote = None
    policy: Policy | None = None
    """The user's replaces how the rule is checked, and an agent's adds to it. Null removes all of them."""
    matcher: Matcher | None = None
    """Null removes it."""
    watch: bool | None = None
    """Whether a breach is only recorded."""

    def fields(self) -> dict[str, Any]:
        clearable = {"valid_until", "source", "reason"}
        return {
            name: value
            for name, value in self.model_dump(
                exclude_unset=True, exclude={"policy", "matcher", "watch"}
            ).items()
            if value is not None or name in clearable
        }


class Selection(Request):
    """Which memories a read may return."""

    now: Time | None = None
    """Anchors relative dates, decay and expiry. It never hides a later memory."""
    as_of: Time | None = None
    """Ask what was true then."""
    memory_types: Annotated[list[MemoryType], OneOrMore] | None = None
    tags: Tags | None = None
    """All of them must be present. Letter case and a leading `#` don't count."""
    where: JsonObject | None = None
    """Values that the metadata must equal, key by key."""
    session: Name | None = None
    include_history: bool = False
    """Also give superseded, ended and archived memories."""

    def filters(self, **more: Any) -> Filters:
        return Filters(
            now=self.now or utc_now(),
            as_of=self.as_of,
            memory_types=self.memory_types or None,
            tags=self.tags or None,
            where=self.where or None,
            session=self.session,
            include_history=self.include_history,
            **more,
        )


class Recall(Selection):
    query: QueryText
    k: Count = 5
    min_score: Share | None = None
    rerank: bool = False
    """Reorder the best candidates with a cross-encoder: slower, and more exact."""
    reinforce: bool = True
    """Count this as a use of the memories that it gives."""


class Listing(Selection):
    speaker: Name | None = None
    since: Time | None = None
    until: Time | None = None
    limit: Count | None = None
    offset: Position = 0
