"""`MemoryManager`: the table of contents. Each call checks its arguments and hands them on."""

from __future__ import annotations

import builtins
import copy
import functools
import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from datetime import datetime, timedelta
from typing import TYPE_CHECKING, Any, Literal, Self, TypeAlias
from zoneinfo import ZoneInfo

from graph.namespace import Namespace, Progress
from graph.records import Authority, Hit, Memory, MemoryStability, MemoryType, Receipt, Usage, utc_now
from graph.storage import Storage
from graph.validation import Count, Location, Name, Names, Position, checked, time_or_now
from memory import agent_state, answering
from memory.agent_state import AgentState
from memory.capturing.purges import sweep_spool
from memory.entity_graph import EntityGraph
from memory.events import Events
from memory.meta_memory import MetaMemory
from memory.narrative import Narrative
from memory.procedures import Procedures
from memory.projects import cache as project_cache
from memory.questions import Questions
from memory.requests import Listing, NewMemory, Recall
from memory.rulebook import Rulebook
from memory.settings import Settings
from memory.tiers.cache import CachedMemory
from memory.tiers.consolidation import Background, ConsolidationReport, Consolidator
from memory.tiers.context import ContextRequest, build_context
from memory.tiers.long_term import LongTermMemory, forgetting, provenance, reading, settling, upkeep, vouching
from memory.tiers.short_term import ShortTermMemory
from memory.work.facade import Work
from meta.coherence import Replayed, Rule, Verdict, guard, list_rules
from meta.conflicts import Conflict, open_conflicts
from meta.goals import Goals
from meta.narrative import NarrativeState
from meta.policies import Matcher, Policy
from reasoning.answer import Answer

# What reads and writes files is imported on first use, since it would take a fifth of every start.
if TYPE_CHECKING:
    from memory.importers import ImportReport
    from memory.mirror.rounds import Mirrored
    from memory.portability.backup import Backup, Transfer
    from memory.repository import Repository

When: TypeAlias = datetime | str
PathLike: TypeAlias = str | os.PathLike[str]


class MemoryManager:
    """An agent's long-term memory. It is a context manager, and safe to share between threads.

    >>> with MemoryManager("./agent-memory") as mem:
    ...     mem.remember("Ana lives in Lisbon.")
    ...     mem.recall("Where does Ana live?")[0].text

    `path` is a new or empty folder, or a store. Further keyword arguments are the fields of `Settings`.
    """

    def __init__(
        self,
        path: PathLike | None = None,
        *,
        namespace: str | None = None,
        redis_url: str | None = None,
        postgres_url: str | None = None,
        lm: Any = None,
        **settings: Any,
    ) -> None:
        given = {"store": path, "namespace": namespace, "redis_url": redis_url, "postgres_url": postgres_url}
        self.settings = Settings.load(**given | settings, lm=lm)
        self._storage = Storage(
            self.settings.store,
            postgres_url=self.settings.postgres_url,
            engine=self.settings.engine,
            max_open=self.settings.max_open_graphs,
        )
        try:
            self.cached = CachedMemory(self._storage, self.settings)
        except BaseException:
            self._storage.close()
            raise
        self._storage.sweepers.append(functools.partial(sweep_spool, self._storage))
        self._storage.sweepers.append(lambda _: project_cache.clear(self.settings.store))
        self._background = Background()
        self._owns_store = True
        self._enter(self.settings.namespace, read_only=False)
        self.long_term = LongTermMemory(self._space, self.settings)

    def _enter(self, namespace: str, *, read_only: bool) -> None:
        self.namespace = namespace
        zone = ZoneInfo(self.settings.timezone)
        self._space = Namespace(self._storage, namespace, self.settings.models, read_only, zone)

    def scope(self, namespace: str, *, read_only: bool = False, shared: Iterable[str] | None = None) -> Self:
        """A cheap view of another namespace, with the same calls. Closing it leaves the store open.

        `shared` replaces the setting `shared_namespaces` in the view.
        """
        view = copy.copy(self)
        view._owns_store = False
        if shared is not None:
            view.settings = self.settings.model_copy(
                update={"shared_namespaces": tuple(checked("shared", shared, Names))}
            )
        view._enter(checked("namespace", namespace, Name), read_only=read_only or self._space.read_only)
        view.long_term = self.long_term.moved_to(view._space, view.settings)
        return view

    def namespaces(self) -> builtins.list[str]:
        """The names of the store's namespaces."""
        return self._storage.journal.namespaces()

    def close(self) -> None:
        if self._owns_store:
            self._background.wait()
            self.cached.close()
            self._storage.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    # Remembering and recalling

    def remember(
        self,
        text: str,
        *,
        memory_type: MemoryType | str | None = None,
        at: When | None = None,
        speaker: str | None = None,
        session: str | None = None,
        tags: Iterable[str] = (),
        metadata: Mapping[str, Any] | None = None,
        importance: float | None = None,
        confidence: float | None = None,
        stability: MemoryStability | str | None = None,
        valid_until: When | None = None,
        ttl: timedelta | float | None = None,
        source: str | None = None,
        reason: str | None = None,
        authority: Authority | str = "user",
        idempotency_key: str | None = None,
        matcher: Matcher | Mapping[str, Any] | None = None,
        policy: Policy | Mapping[str, Any] | None = None,
    ) -> Receipt:
        """Store a statement, and retire or flag what it contradicts. It is on disk when this returns."""
        return self.long_term.remember(
            text,
            memory_type=memory_type,
            at=at,
            speaker=speaker,
            session=session,
            tags=tags,
            metadata=metadata,
            importance=importance,
            confidence=confidence,
            stability=stability,
            valid_until=valid_until,
            ttl=ttl,
            source=source,
            reason=reason,
            authority=authority,
            idempotency_key=idempotency_key,
            matcher=matcher,
            policy=policy,
        )

    def remember_many(
        self, items: Iterable[Mapping[str, Any] | NewMemory], *, progress: Progress | None = None
    ) -> builtins.list[Receipt]:
        """Store dicts of `remember`'s arguments, all or none, with the same result as one by one."""
        return self.long_term.remember_many(items, progress)

    def recall(
        self,
        query: str,
        k: int = 5,
        *,
        now: When | None = None,
        as_of: When | None = None,
        memory_types: Iterable[MemoryType | str] | None = None,
        tags: Iterable[str] | None = None,
        where: Mapping[str, Any] | None = None,
        session: str | None = None,
        include_history: bool = False,
        min_score: float | None = None,
        rerank: bool = False,
        reinforce: bool = True,
    ) -> builtins.list[Hit]:
        """The `k` current memories that best answer the query, best first."""
        request = Recall.of(
            query=query,
            k=k,
            now=now,
            as_of=as_of,
            memory_types=memory_types,
            tags=tags,
            where=where,
            session=session,
            include_history=include_history,
            min_score=min_score,
            rerank=rerank,
            reinforce=reinforce,
        )
        hits = self.cached.recall(self.long_term, request)
        self.long_term.reinforce(hits, request)
        return hits

    def feedback(self, id: str, useful: bool) -> None:
        """Say whether a recalled memory helped. That strengthens or weakens it."""
        helped = checked("useful", useful, bool)
        increment = Usage(useful=1, last_used=utc_now()) if helped else Usage(not_useful=1)
        self._space.reinforce([self.get(id).id], increment)
        self.cached.clear(self.namespace)  # usage doesn't move the head, which keys the cache

    # Records

    def get(self, id: str) -> Memory:
        """One memory, current or not. Raises `NotFound`."""
        return self.long_term.get(id)

    def list(
        self,
        *,
        memory_types: Iterable[MemoryType | str] | None = None,
        tags: Iterable[str] | None = None,
        where: Mapping[str, Any] | None = None,
        session: str | None = None,
        speaker: str | None = None,
        since: When | None = None,
        until: When | None = None,
        now: When | None = None,
        as_of: When | None = None,
        include_history: bool = False,
        limit: int | None = None,
        offset: int = 0,
    ) -> builtins.list[Memory]:
        """Current memories, newest first. With no `limit`, all of them."""
        request = Listing.of(
            memory_types=memory_types,
            tags=tags,
            where=where,
            session=session,
            speaker=speaker,
            since=since,
            until=until,
            now=now,
            as_of=as_of,
            include_history=include_history,
            limit=limit,
            offset=offset,
        )
        return reading.listed(self._space, request)

    def moments(self, *, since: When | None = None, until: When | None = None) -> builtins.list[datetime]:
        """Each time at which a memory began or ceased to hold, in order: where `as_of` sees a change."""
        return reading.moments(self._space, Listing.of(since=since, until=until))

    def history(self, id: str) -> builtins.list[Memory]:
        """Every version of a memory, oldest first: what it replaced, itself, and what replaced it."""
        return provenance.history(self._space, checked("id", id, Name))

    def explain(self, id: str) -> provenance.Explanation:
        """Why a memory is held, who said it, and how it is linked to others."""
        return provenance.explain(self._space, checked("id", id, Name))

    def audit(
        self, *, id: str | None = None, before: int | None = None, limit: int = 100
    ) -> builtins.list[provenance.AuditEntry]:
        """The journal's latest entries, newest first. To page, pass the last one's `seq` as `before`."""
        return provenance.audit(
            self._space,
            subject=checked("id", id, Name | None),
            before=None if before is None else checked("before", before, Position),
            limit=checked("limit", limit, Count),
        )

    def update(
        self, /, id: str, text: str | None = None, *, authority: Authority | str = "user", **fields: Any
    ) -> Memory:
        """Change a memory's text or other fields of `Edit`. It keeps its id, and `history` its old text."""
        return self.long_term.update(id, text, authority=authority, **fields).memory

    def trust(self, id: str, trusted: bool = True, *, authority: Authority | str = "user") -> Memory:
        """Give your authority to what a tool or an agent said, so that a rule binds. False takes it back."""
        id, trusted = checked("id", id, Name), checked("trusted", trusted, bool)
        return vouching.set_trust(self._space, id, self.long_term.caller(authority), trusted=trusted)

    def forget(
        self, ids: str | Iterable[str], *, purge: bool = False, authority: Authority | str = "user"
    ) -> int:
        """Remove memories, and give how many there were. `purge` also wipes their bytes from the store."""
        return forgetting.forget(
            self._space,
            checked("ids", ids, Names),
            purge=checked("purge", purge, bool),
            caller=self.long_term.caller(authority),
        )

    def preview_forget(
        self, ids: str | Iterable[str], *, purge: bool = False, authority: Authority | str = "user"
    ) -> builtins.list[forgetting.Consequence]:
        """The other memories that this `forget` would remove, reword or unlink. It changes nothing."""
        ids, purge = checked("ids", ids, Names), checked("purge", purge, bool)
        return forgetting.consequences(self._space, ids, purge=purge, caller=self.long_term.caller(authority))

    def erase(self) -> int:
        """Purge this whole namespace, and give the number of memories that it held."""
        return self._space.erase()

    def stats(self) -> upkeep.Stats:
        """What this namespace holds."""
        return upkeep.stats(self._space)

    def reindex(self, *, progress: Progress | None = None) -> int:
        """Embed and extract every memory of this namespace again with the present models."""
        return upkeep.reindex(self._space, progress)

    # Taking data out and bringing it back

    def import_files(
        self, /, paths: PathLike | Iterable[PathLike], *, progress: Progress | None = None, **options: Any
    ) -> ImportReport:
        """Import files and folders, as `memory import` does. `options` are the fields of `ImportOptions`."""
        from memory.importers import import_paths

        return import_paths(self.long_term, paths, progress=progress, **options)

    def mirror(
        self, path: PathLike | None = None, *, agent: str | None = None, withdraw: bool = False
    ) -> builtins.list[Mirrored]:
        """Bring an agent's MEMORY.md and this namespace into step. With no path, each that was before.

        `agent` is claude-code, openclaw or hermes, if the file's place doesn't tell. `withdraw` takes our
        lines out.

        >>> mem.mirror("workspace/MEMORY.md")[0].remembered
        """
        from memory.mirror.facade import mirror

        return mirror(self.long_term, path, agent, withdraw=checked("withdraw", withdraw, bool))

    def export(self, format: Literal["jsonl", "markdown"] = "jsonl") -> Iterator[str]:
        """This namespace, line by line: lossless JSON Lines, or its current truth as a MEMORY.md."""
        from memory.portability.export import export_lines
        from memory.portability.markdown import markdown_lines

        is_markdown = checked("format", format, Literal["jsonl", "markdown"]) == "markdown"
        return markdown_lines(self._space) if is_markdown else export_lines(self._space)

    def backup(
        self, folder: PathLike, *, keep: int | None = None, progress: Progress | None = None
    ) -> Backup:
        """Write a verified copy of the whole store into a folder, and keep only the newest `keep`."""
        from memory.portability.backup import back_up

        return back_up(
            self._storage, checked("folder", folder, Location), checked("keep", keep, Count | None), progress
        )

    def restore(
        self, file: PathLike, *, overwrite: bool = False, progress: Progress | None = None
    ) -> Transfer:
        """Make the whole store what a backup holds. One with memories in it needs `overwrite`."""
        from memory.portability.backup import restore

        self._space.require_writable()
        return restore(
            self._storage,
            checked("file", file, Location),
            overwrite=checked("overwrite", overwrite, bool),
            progress=progress,
        )

    # Keeping the truth current

    def conflicts(self, *, now: When | None = None) -> builtins.list[Conflict]:
        """Pairs of current memories that contradict each other."""
        with self._space.read() as view:
            return [pair.detached() for pair in open_conflicts(view, time_or_now("now", now))]

    def resolve(
        self, *, keep: str, retire: str, if_open: bool = False, authority: Authority | str = "user"
    ) -> Memory:
        """Settle a conflict: `keep` supersedes `retire`. With `if_open`, a settled pair is refused."""
        keep, retire = checked("keep", keep, Name), checked("retire", retire, Name)
        if_open, caller = checked("if_open", if_open, bool), self.long_term.caller(authority)
        return settling.resolve(self._space, keep, retire, caller, if_open=if_open)

    def dismiss_conflict(self, first: str, second: str, *, authority: Authority | str = "user") -> None:
        """Close a conflict between two memories that are both true."""
        first, second = checked("first", first, Name), checked("second", second, Name)
        settling.dismiss(self._space, first, second, self.long_term.caller(authority))

    def reopen_conflict(self, first: str, second: str, *, authority: Authority | str = "user") -> None:
        """Undo `dismiss_conflict`."""
        first, second = checked("first", first, Name), checked("second", second, Name)
        settling.reopen(self._space, first, second, self.long_term.caller(authority))

    def reinstate(self, id: str, *, authority: Authority | str = "user") -> Memory:
        """Make a superseded or archived memory current again."""
        return settling.reinstate(self._space, checked("id", id, Name), self.long_term.caller(authority))

    # Checking actions

    def check_coherence(
        self,
        action: str | Mapping[str, Any],
        narrative_state: NarrativeState | Mapping[str, Any] | None = None,
        *,
        now: When | None = None,
        session: str | None = None,
    ) -> Verdict:
        """Check a sentence, a shell command or a tool call against remembered rules and goals."""
        return self.long_term.check(action, narrative_state, now=now, session=session)

    def guard(self, function: Callable[..., Any] | None = None, /, **options: Any) -> Any:
        """Decorate a tool function, so that a call that breaks a rule raises `ActionBlocked`."""
        decorate = guard(self.rulebook.admit, **options)
        return decorate if function is None else decorate(function)

    def rules(self, *, now: When | None = None) -> builtins.list[Rule]:
        """The rules in force, each with how it is checked."""
        with self._space.read() as view:
            return list_rules(view, time_or_now("now", now))

    def declare_tools(self, tools: Iterable[object]) -> builtins.list[str]:
        """Say which tools the agent has, and bind the rules to them. It gives any warnings.

        Each is an OpenAI, Anthropic or MCP definition, a LangChain tool or a Python function.

        >>> mem.declare_tools([issue_refund, {"name": "send_email", "parameters": {...}}])
        """
        return self.rulebook.declare(tools)

    def compile_rules(self, ids: str | Iterable[str] | None = None) -> builtins.list[str]:
        """Compile some rules or all afresh, with `lm` if it is set. It gives any warnings."""
        return self.rulebook.compile(checked("ids", ids, Names | None))

    def correct(
        self,
        action: str | Mapping[str, Any],
        rule_id: str,
        *,
        breaks: bool,
        authority: Authority | str = "user",
    ) -> Rule:
        """Say whether an action breaks a rule. That action gets that verdict from then on.

        >>> mem.correct(action, verdict.violations[0].memory_id, breaks=False)
        """
        return self.rulebook.correct(action, rule_id, breaks, authority)

    def replay(self, rule_id: str, *, limit: int = 1000) -> builtins.list[Replayed]:
        """What a rule would have said of the latest `limit` recorded calls, oldest first.

        >>> [each.action for each in mem.replay(rule.id) if each.decision != "allow"]
        """
        return self.rulebook.replay(rule_id, limit)

    @property
    def rulebook(self) -> Rulebook:
        """The known tools, and the calls behind `guard` and the framework nodes."""
        return Rulebook(self.long_term)

    @property
    def repository(self) -> Repository:
        """A repository's AGENTS.md, CLAUDE.md and policy file, as `memory trust` puts them into force."""
        from memory.repository import Repository

        return Repository(self.long_term)

    @property
    def goals(self) -> Goals:
        """The hierarchy of life, session and tactical goals."""
        return Goals(self._space)

    @property
    def narrative(self) -> Narrative:
        """Identity, commitments and each session's arc."""
        return Narrative(self.long_term)

    @property
    def meta_memory(self) -> MetaMemory:
        """The agent-state interface to this namespace's rules."""
        return MetaMemory.of(self)

    # The agent loop

    def observe(
        self,
        message: Mapping[str, Any],
        *,
        session: str,
        at: When | None = None,
        idempotency_key: str | None = None,
    ) -> Receipt:
        """Take in one turn. It is searchable at once, and consolidation promotes what matters in it."""
        receipt = self.short_term.observe(message, session=session, at=at, idempotency_key=idempotency_key)
        self._consolidator().after_turn(session)
        return receipt

    def context(
        self,
        query: str | None = None,
        *,
        session: str | None = None,
        budget: int = 2000,
        format: Literal["markdown", "xml"] = "markdown",
        now: When | None = None,
        count_tokens: Callable[[str], int] | None = None,
        leave_out: Iterable[str] = (),
    ) -> str:
        """Prompt-ready text within `budget` tokens: rules, goals, the profile, recent turns and recall.

        `leave_out` has the ids of memories that the prompt holds already. Their rules are still enforced.
        """
        request = ContextRequest.of(query=query, session=session, budget=budget, format=format, now=now)
        ids = frozenset(checked("leave_out", leave_out, Names))
        return build_context(
            self.long_term, self.short_term, self.cached, request, count_tokens, leave_out=ids
        )

    def consolidate(self, *, now: When | None = None) -> ConsolidationReport:
        """Promote, summarise, merge and archive now, without waiting for a trigger."""
        self._background.wait(f"{self.namespace}\0rules")
        return self._consolidator().run(time_or_now("now", now))

    @property
    def background(self) -> Background:
        """Work that no caller waits for. `close` does."""
        return self._background

    def _consolidator(self) -> Consolidator:
        return Consolidator(self.long_term, self._background)

    @property
    def short_term(self) -> ShortTermMemory:
        """Each session's window of recent turns."""
        bind = functools.partial(
            self._background.start, f"{self.namespace}\0rules", self.rulebook.bind_quietly
        )
        return ShortTermMemory(self.long_term, self.cached, on_new_tool=bind)

    @property
    def procedures(self) -> Procedures:
        """Named sequences of steps, and how well each has worked."""
        return Procedures(self.long_term)

    @property
    def work(self) -> Work:
        """Lessons, decisions, commands and the hand-off, as learned from an agent's work."""
        return Work(self.long_term)

    @property
    def events(self) -> Events:
        """The timeline of tool outcomes, blocks and milestones."""
        return Events(self.long_term)

    def get_context_for_agent(self, state: AgentState, include_historical: bool = True) -> str:
        """`context` for a LangGraph state, whose `user_id` picks the namespace."""
        return agent_state.context_for(self, state, include_historical)

    def save_interaction(
        self,
        state: AgentState,
        user_message: Mapping[str, Any],
        agent_result: object = None,
    ) -> None:
        """`observe` a user's message and the agent's reply, for a LangGraph state."""
        agent_state.save_interaction(self, state, user_message, agent_result)

    # Reasoning

    @property
    def graph(self) -> EntityGraph:
        """Queries about entities and the facts between them."""
        return EntityGraph(self.long_term)

    def reason(
        self, question: str, k: int = 5, *, now: When | None = None, as_of: When | None = None
    ) -> Answer:
        """Answer a question, and then give its support. What nothing supports has no evidence."""
        return answering.reason(
            self.long_term, answering.Question.of(question=question, k=k, now=now, as_of=as_of)
        )

    @property
    def questions(self) -> Questions:
        """Pinned questions, whose answers are kept current."""
        return Questions(self.long_term, self.cached)

    def synthesize(self, topic: str, *, since: When | None = None, until: When | None = None) -> Answer:
        """A brief on a topic or a period: what holds now, what changed and when, and what is disputed."""
        return answering.synthesize(self.long_term, answering.Topic.of(topic=topic, since=since, until=until))
