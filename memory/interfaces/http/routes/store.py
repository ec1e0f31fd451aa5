"""The store and its namespaces as wholes."""

import fastapi

from graph.errors import InvalidInput
from graph.records import Record
from graph.validation import Name, Request
from memory.health import Finding, examine
from memory.interfaces.calls import Removed
from memory.interfaces.http.access import AdminAccess, CurrentKey, ReadAccess, StoreAccess, api_router
from memory.interfaces.keys import Key
from memory.interfaces.views import default_namespace
from memory.tiers.cache.tier import CacheStatus
from memory.tiers.long_term.upkeep import Stats

router = api_router("store")


class Namespaces(Record):
    items: list[str]
    default: str
    """The one that a request gets when it names none."""


class NamespaceHead(Record):
    """Where a namespace stands. When any of these differs, there is something new to show."""

    seq: int
    entry_id: str
    last_event: str | None
    """The newest event's id. Events don't move the journal's head."""
    shared: list[str]
    """The `entry_id` of each shared namespace, whose memories and rules count here too."""
    has_unread_shared: bool
    """Whether the server shares a namespace that the key doesn't reach. Its rules bind all the same."""


class Erasure(Request):
    confirm: Name
    """The namespace's name, again."""


@router.get("/key")
async def get_key(key: CurrentKey) -> Key:
    """What the caller's key allows."""
    return key


@router.get("/namespaces")
def list_namespaces(request: fastapi.Request, key: CurrentKey) -> Namespaces:
    """The namespaces that hold something, of those that the key reaches."""
    manager = request.app.state.manager
    names = list(filter(key.reaches, manager.namespaces()))
    return Namespaces(items=names, default=default_namespace(manager, key))


@router.get("/head")
def get_head(mem: ReadAccess, request: fastapi.Request, key: CurrentKey) -> NamespaceHead:
    """Cheap enough to poll: it opens no graph and loads no model."""
    journal = mem.long_term.namespace.storage.journal
    head, shared = journal.head(mem.namespace), [journal.head(each.name) for each in mem.long_term.shared]
    newest = next((event.id for event in mem.events.list(limit=1)), None)
    return NamespaceHead(
        seq=head.seq,
        entry_id=head.entry_id,
        last_event=newest,
        shared=[each.entry_id for each in shared],
        has_unread_shared=not all(map(key.reaches, request.app.state.manager.settings.shared_namespaces)),
    )


@router.get("/stats")
def get_stats(mem: ReadAccess) -> Stats:
    """What a namespace holds."""
    return mem.stats()


@router.get("/doctor")
def get_findings(mem: StoreAccess) -> list[Finding]:
    """The state of the journal, the graph, the disk, the cache and the models."""
    return examine(mem)


@router.get("/cache")
def get_cache_status(mem: StoreAccess) -> CacheStatus:
    """The cache tier's back end, and this process's hits and misses."""
    return mem.cached.status()


@router.post("/erase")
def erase_namespace(body: Erasure, mem: AdminAccess) -> Removed:
    """Purge a whole namespace. It can't be undone."""
    if body.confirm != mem.namespace:
        raise InvalidInput(f"confirm: must be {mem.namespace!r}, the namespace that would be erased")
    return Removed(removed=mem.erase())
