"""LangGraph's key-value store on memories, with recall as its search."""

from __future__ import annotations

import asyncio
from collections.abc import Iterable, Iterator, Mapping
from datetime import timedelta
from typing import Any

from langgraph.store.base import (
    BaseStore,
    GetOp,
    Item,
    ListNamespacesOp,
    Op,
    PutOp,
    Result,
    SearchItem,
    SearchOp,
    get_text_at_path,
)

from graph.errors import InvalidInput
from graph.language.redaction import redact, redact_json
from graph.records import Memory, MemoryType, utc_now
from graph.validation import MAX_RESULTS, JsonObject, Position, checked
from graph.view import Draft
from memory.integrations.langgraph.filters import meets, passes
from memory.manager import MemoryManager
from memory.requests import Listing, NewMemory

Path = tuple[str, ...]

INDEXED = "indexed"


class MemoryStore(BaseStore):
    """The LangGraph namespace `("users", "42")` is the namespace `NAME/users.42`, under the manager's.

    Secrets are never stored, so a `put` whose key or value holds one raises `InvalidInput`. With `redact`,
    such a value is stored with a mark in the secret's place. Give it to a graph with
    `graph.compile(store=MemoryStore(mem))`.
    """

    supports_ttl = True

    def __init__(self, manager: MemoryManager, *, redact: bool = False) -> None:
        self._manager = manager
        self._prefix = f"{manager.namespace}/"
        self._redacts = redact

    def batch(self, ops: Iterable[Op]) -> list[Result]:
        """As in LangGraph's own stores, reads see none of the batch's writes. A bad `put` stops all."""
        ops = list(ops)
        puts = {(tuple(op.namespace), op.key): op for op in ops if isinstance(op, PutOp)}
        writes = [(self._scope(op.namespace), op.key, self._request(op)) for op in puts.values()]
        results = [None if isinstance(op, PutOp) else self._read(op) for op in ops]
        for mem, key, request in writes:
            if request:
                _put(mem, key, request)
            else:
                mem.forget([memory.id for memory in _under(mem, key) if _is_item(memory)])
        return results

    async def abatch(self, ops: Iterable[Op]) -> list[Result]:
        return await asyncio.to_thread(self.batch, list(ops))

    def _read(self, op: GetOp | SearchOp | ListNamespacesOp) -> Result:
        if isinstance(op, GetOp):
            found = next(filter(_is_live, _under(self._scope(op.namespace), op.key)), None)
            return Item(**_item_fields(op.namespace, found)) if found else None
        start = checked("offset", op.offset, Position)
        end = start + checked("limit", op.limit, Position)
        if isinstance(op, SearchOp):
            return self._search(op, min(max(end, 1), MAX_RESULTS))[start:end]
        paths = (p for p in self._paths() if all(meets(p, each) for each in op.match_conditions or ()))
        return sorted({p[: op.max_depth] for p in paths if _newest(self._scope(p), 1, {})})[start:end]

    def _search(self, op: SearchOp, count: int) -> list[SearchItem]:
        items = []
        for path in self._paths():
            if path[: len(op.namespace_prefix)] == tuple(op.namespace_prefix):
                mem, wanted = self._scope(path), op.filter or {}
                if op.query and not op.query.isspace():
                    found = _best(mem, op.query, count, wanted)
                else:
                    found = [(memory, None) for memory in _newest(mem, count, wanted)]
                items += [SearchItem(**_item_fields(path, memory), score=score) for memory, score in found]
        return sorted(items, key=lambda item: (item.score or 0, item.updated_at), reverse=True)

    def _request(self, op: PutOp) -> NewMemory | None:
        """None for a deletion."""
        if op.value is None:
            return None
        if kinds := redact(op.key)[1]:  # redacted, it would be another key
            raise InvalidInput(f"key: must not hold a secret, and seems to ({kinds[0]}). Use a hash of it.")
        value, kinds = redact_json(checked("value", op.value, JsonObject))
        if kinds and not self._redacts:
            raise InvalidInput(
                f"value: seems to hold a secret ({kinds[0]}), and secrets are never stored. "
                "Leave it out, or use MemoryStore(manager, redact=True) to store the rest."
            )
        chosen = [text for path in op.index or () for text in get_text_at_path(value, path)]
        return NewMemory.of(
            text="\n".join(chosen or _texts(value)).strip() or f"Item {op.key}",
            memory_type=MemoryType.REFERENCE,
            metadata={"key": op.key, "value": value},
            tags=[INDEXED] if chosen or op.index is None else [],
            ttl=op.ttl and timedelta(minutes=op.ttl),
            authority="agent",
        )

    def _scope(self, path: Path) -> MemoryManager:
        if not all(isinstance(label, str) and label and "." not in label for label in path):
            raise InvalidInput("namespace: each label must be text that is not empty and has no full stop")
        return self._manager.scope(self._prefix + ".".join(path), shared=())

    def _paths(self) -> list[Path]:
        names = (name for name in self._manager.namespaces() if name.startswith(self._prefix))
        paths = (tuple(name.removeprefix(self._prefix).split(".")) for name in names)
        return [path for path in paths if all(path)]


def _put(mem: MemoryManager, key: str, request: NewMemory) -> None:
    memory, namespace = mem.long_term.writer.prepare(request).memory, mem.long_term.namespace
    (analysis,) = namespace.analyse([memory])
    same_key = Listing.of(where={"key": key}, include_history=True).filters()

    def upsert(draft: Draft) -> None:
        old = next(filter(_is_item, draft.many(draft.index.select(same_key))), memory)
        draft.put(
            memory.replace(id=old.id, learned_at=min(old.learned_at, memory.at)), analysis, action="put"
        )

    namespace.write(upsert)


# Each read includes history, since consolidation archives what is seldom recalled, and an item must stay.


def _under(mem: MemoryManager, key: str) -> list[Memory]:
    return mem.list(where={"key": key}, include_history=True)


def _newest(mem: MemoryManager, count: int, wanted: Mapping[str, Any], *tags: str) -> list[Memory]:
    """The first `count` that pass. The whole namespace is read only if its newest are not enough."""
    for limit in (count, None):
        listed = mem.list(tags=tags, limit=limit, include_history=True)
        found = [memory for memory in listed if _is_wanted(memory, wanted)]
        if len(found) >= count or len(listed) < count:
            break
    return found[:count]


def _best(
    mem: MemoryManager, query: str, count: int, wanted: Mapping[str, Any]
) -> list[tuple[Memory, float | None]]:
    """What recall leaves out follows with no score. A search is no use of an item, or pages would shift."""
    k = MAX_RESULTS if wanted else count
    hits = mem.recall(query, k, tags=[INDEXED], include_history=True, reinforce=False)
    scored = {hit.id: (hit, hit.score) for hit in hits if _is_wanted(hit, wanted)}
    others = _newest(mem, count, wanted, INDEXED) if len(scored) < count else []
    return [*scored.values(), *((memory, None) for memory in others if memory.id not in scored)][:count]


def _texts(value: Any) -> Iterator[str]:
    if isinstance(value, dict | list):
        for part in value.values() if isinstance(value, dict) else value:
            yield from _texts(part)
    elif value is not None:
        yield str(value)


def _is_item(memory: Memory) -> bool:
    """Other calls can store plain memories in the same namespace, and an edit leaves an earlier wording."""
    key, value = memory.metadata.get("key"), memory.metadata.get("value")
    return isinstance(key, str) and isinstance(value, dict) and not memory.revision_of


def _is_live(memory: Memory) -> bool:
    return _is_item(memory) and memory.replace(archived=False).is_current(utc_now())


def _is_wanted(memory: Memory, wanted: Mapping[str, Any]) -> bool:
    return _is_live(memory) and passes(memory.metadata["value"], wanted)


def _item_fields(path: Path, memory: Memory) -> dict[str, Any]:
    stored = {"key": memory.metadata["key"], "value": memory.metadata["value"]}
    return stored | {"namespace": path, "created_at": memory.learned_at, "updated_at": memory.at}
