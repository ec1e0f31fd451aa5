"""The long-term tier of one namespace."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import replace
from datetime import datetime
from typing import Any, Literal

from graph.analysis import Embedding
from graph.errors import InvalidInput
from graph.namespace import Namespace, Progress
from graph.records import Authority, Hit, Memory, Receipt
from graph.validation import Name, checked, time_or_now
from memory.assistants import assistants_for
from memory.requests import Edit, NewMemory, Recall
from memory.settings import Settings
from memory.tiers.long_term import editing, reading, vouching
from memory.tiers.long_term.writing import Writer
from meta.authority import Caller
from meta.coherence import Checker, Rule, Verdict, list_rules
from meta.narrative import NarrativeState, rules_in
from meta.policies.writing import RuleWriter


class LongTermMemory:
    """The graph behind a manager, with no cache in front of it. Get one as `manager.long_term`."""

    def __init__(self, namespace: Namespace, settings: Settings) -> None:
        self.namespace = namespace
        self.settings = settings
        self.shared = [
            replace(namespace, name=name)
            for name in dict.fromkeys(settings.shared_namespaces)
            if name != namespace.name
        ]
        self._assistants = None if settings.lm is None else assistants_for(settings)
        rules = RuleWriter(namespace, self._assistants, self.shared)
        self.writer = Writer(rules, may_lift_rules=settings.agents_may_lift_rules, reader=self._assistants)

    def moved_to(self, namespace: Namespace, settings: Settings) -> LongTermMemory:
        """The tier of a `scope`. One that adds rules of its own keeps them there."""
        return LongTermMemory(namespace, settings)

    def remember(self, text: str, **arguments: Any) -> Receipt:
        """As `MemoryManager.remember`."""
        return self.writer.write([self.writer.prepare(NewMemory.of(text=text, **arguments))])[0]

    def remember_many(
        self, items: Iterable[Mapping[str, Any] | NewMemory], progress: Progress | None = None
    ) -> list[Receipt]:
        """As `MemoryManager.remember_many`."""
        if isinstance(items, str | bytes | Mapping) or not isinstance(items, Iterable):
            raise InvalidInput("items: must be a list of dicts, each with the arguments of remember")
        requests = [_request(position, item) for position, item in enumerate(items)]
        return self.writer.write([self.writer.prepare(request) for request in requests], progress)

    def update(
        self, /, id: str, text: str | None = None, *, authority: Authority | str = "user", **fields: Any
    ) -> editing.Revision:
        """As `MemoryManager.update`, and with a receipt for what else the edit did."""
        edit = Edit.of(text=text, **fields)
        return editing.update(self.writer.rules, checked("id", id, Name), edit, self.caller(authority))

    def recall(self, query: str, k: int = 5, **arguments: Any) -> list[Hit]:
        """As `MemoryManager.recall`."""
        request = Recall.of(query=query, k=k, **arguments)
        hits = self.search(request)
        self.reinforce(hits, request)
        return hits

    def search(self, request: Recall, embedding: Embedding | None = None) -> list[Hit]:
        """Rank this namespace and the shared ones, and reinforce nothing. `embedding` is the query's."""
        namespaces = [self.namespace, *self.shared]
        return reading.recall(namespaces, request, embedding, graph_signals=self.settings.graph_signals)

    def reinforce(self, hits: list[Hit], request: Recall) -> None:
        if request.reinforce:
            reading.reinforce(self.namespace, hits, request)

    def check(
        self,
        action: str | Mapping[str, Any],
        narrative_state: NarrativeState | Mapping[str, Any] | None = None,
        *,
        now: datetime | str | None = None,
        session: str | None = None,
    ) -> Verdict:
        """As `MemoryManager.check_coherence`."""
        return self.checker().check(
            action,
            now=time_or_now("now", now),
            extra_rules=() if narrative_state is None else rules_in(narrative_state),
            session=checked("session", session, Name | None),
        )

    def shared_rules(self, *, now: datetime | str | None = None) -> dict[str, list[Rule]]:
        """For each shared namespace, the rules that it has in force. They bind here too."""
        moment, rules = time_or_now("now", now), {}
        for namespace in self.shared:
            with namespace.read() as view:
                rules[namespace.name] = list_rules(view, moment)
        return rules

    def untrusted_rules(self) -> list[Memory]:
        """The rules that are not enforced because a tool or an untrusted file said them."""
        return vouching.untrusted_rules(self.namespace)

    def checker(self) -> Checker:
        return Checker(
            self.namespace,
            on_unchecked=self.settings.on_unchecked,
            timeout=self.settings.check_timeout,
            judge=self._assistants.rule_judge if self._assistants else None,
            shared=self.shared,
        )

    @property
    def reviewer(self) -> Any:
        """What reads an agent's work with the language model, or None when none is set."""
        return self._assistants and self._assistants.review_work

    def assistant(self, role: Literal["conflict_judge", "rule_judge", "extractor"]) -> Any:
        """The language model in one of these roles, or None when none is set."""
        return getattr(self._assistants, role) if self._assistants else None

    def get(self, id: str) -> Memory:
        with self.namespace.read() as view:
            return view.get(checked("id", id, Name)).detached()

    def caller(self, authority: Authority | str) -> Caller:
        return Caller(checked("authority", authority, Authority), self.settings.agents_may_lift_rules)


def _request(position: int, item: object) -> NewMemory:
    if isinstance(item, NewMemory):
        return item
    if not isinstance(item, Mapping):
        raise InvalidInput(
            f"item {position}: must be a dict of remember's arguments, not {type(item).__name__}"
        )
    try:
        return NewMemory.of(**{str(name): value for name, value in item.items()})
    except InvalidInput as error:
        raise InvalidInput(f"item {position}: {error}") from None
