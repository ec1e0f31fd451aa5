"""Every setting, with its default. An argument wins over its `MEMORY_*` variable."""

from __future__ import annotations

import os
from typing import Annotated, Any, Literal, Self
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from pydantic import BeforeValidator, Field, NonNegativeInt, PositiveFloat, PositiveInt, field_validator

from graph.address_space import graphs_that_fit
from graph.language.models import DEFAULT_EMBEDDER, DEFAULT_ENTAILMENT, DEFAULT_RERANKER, Models
from graph.store.engine import EngineName, default_engine
from graph.validation import Location, Name, Request, Share
from memory.locations import default_store


def _comma_separated(value: object) -> object:
    return [name.strip() for name in value.split(",")] if isinstance(value, str) else value


class Settings(Request):
    store: Location = Field(default_factory=default_store)
    """The store's folder."""
    namespace: Name = "default"
    """Whose memories these are."""
    shared_namespaces: Annotated[tuple[Name, ...], BeforeValidator(_comma_separated)] = ()
    """Namespaces that are read beside one's own, and never written. Commas separate them in a variable."""
    postgres_url: str | None = Field(default=None, repr=False)
    """Keep the journal in PostgreSQL, so that several machines can share it."""
    redis_url: str | None = Field(default=None, repr=False)
    """Keep the cache and the session locks in Redis."""
    engine: EngineName = Field(default_factory=default_engine)
    """The graph engine. The default is `kuzu` where it is installed."""
    max_open_graphs: PositiveInt = Field(default_factory=graphs_that_fit)
    """How many namespaces stay open at once: 16, or under `ulimit -v` one for each 2 GB."""

    embedder: str = DEFAULT_EMBEDDER
    """Any sentence-transformers model, by name or folder."""
    entailment: str = DEFAULT_ENTAILMENT
    """The model that weighs an action against a goal."""
    reranker: str = DEFAULT_RERANKER
    """The cross-encoder behind `rerank=True`."""
    spacy_model: str | None = None
    """An installed spaCy pipeline or a folder, in place of `en_core_web_sm`."""
    threads: PositiveInt | None = None
    """Threads for the models. The default is the number of cores, up to four."""
    graph_signals: bool = True
    """False ranks each memory on its own text alone, to measure what the graph adds."""
    relevance_floor: Share = 0.3
    """How likely a message must be to call for memories before `context` recalls any. 0 always recalls."""

    on_unchecked: Literal["warn", "block"] = "warn"
    """The decision when a rule could not be judged."""
    check_timeout: PositiveFloat = 10.0
    """Seconds that one check may spend on models."""
    timezone: str = "UTC"
    """The zone in which words such as "tomorrow", and rules about hours and weekdays, are read."""
    agents_may_lift_rules: bool = False
    """Let `agent` authority edit, retire or forget rules."""

    cache: bool = True
    """Cache recall results and contexts."""
    redis_timeout: PositiveFloat = 0.25
    """Seconds to wait for Redis before going on without it."""
    buffer_turns: PositiveInt = 20
    """The size of each session's short-term window."""
    consolidate_turns: NonNegativeInt = 10
    """Consolidate after this many observed turns. 0 turns this trigger off."""
    consolidate_seconds: Annotated[float, Field(ge=0)] = 300.0
    """Consolidate when an observed turn has waited this long. 0 turns this trigger off."""
    max_memories: PositiveInt | None = None
    """A budget of current memories. Consolidation archives the weakest beyond it."""
    mirror_notes: bool = True
    """Let the hooks keep the agent's own MEMORY.md in step."""
    event_retention_days: PositiveFloat = 90.0
    """How long events are kept."""

    lm: Any = Field(default=None, repr=False)
    """A `dspy.LM` or a model name. Nothing needs one."""
    lm_timeout: PositiveFloat = 60.0
    """Seconds that one answer may spend on the language model."""
    lm_max_calls: PositiveInt = 12
    """Calls to the language model for one answer."""
    lm_max_tokens: PositiveInt = 50_000
    """Tokens, sent and received, for one answer."""
    lm_program: Location | None = None
    """A saved, optimised DSPy program for `reason` and `synthesize` to use."""
    lm_explore: bool = False
    """Let the language model explore with sandboxed code when the reasoner finds no answer."""
    max_hops: NonNegativeInt = 4
    """How far `reason` follows the graph. 0 turns hops off."""

    @classmethod
    def load(cls, **arguments: Any) -> Self:
        """Settings from the arguments that aren't None, then from the environment."""
        variables = {name: os.environ.get(f"MEMORY_{name.upper()}") for name in cls.model_fields}
        given = {name: value for name, value in arguments.items() if value is not None}
        return cls.of(**{name: value for name, value in variables.items() if value} | given)

    @property
    def models(self) -> Models:
        return Models(self.embedder, self.entailment, self.reranker, self.spacy_model, self.threads)

    @field_validator("timezone")
    @classmethod
    def _is_known(cls, timezone: str) -> str:
        try:
            ZoneInfo(timezone)
        except (ZoneInfoNotFoundError, OSError):
            raise ValueError("must be an IANA time zone, such as Europe/Berlin") from None
        return timezone
