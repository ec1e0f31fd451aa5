"""The view of a store that a key gets. Its limits hold below the routes, so no route can forget them."""

from __future__ import annotations

from graph.errors import PermissionDenied
from graph.records import Authority
from memory.capturing.purges import require_right_to_purge
from memory.interfaces.keys import Key, Role
from memory.manager import MemoryManager
from meta.policies import Policy
from meta.policies.examples import faults


def default_namespace(manager: MemoryManager, key: Key) -> str:
    """The server's own namespace, or the key's first if it doesn't reach that one."""
    return key.namespaces[0] if key.namespaces and not key.reaches(manager.namespace) else manager.namespace


def reachable(manager: MemoryManager, key: Key, namespace: str | None) -> str:
    """The namespace that a request means, or `PermissionDenied`."""
    name = default_namespace(manager, key) if namespace is None else namespace
    if not key.reaches(name):
        raise PermissionDenied("namespace: this key doesn't reach that namespace.")
    return name


def view_for(manager: MemoryManager, key: Key, namespace: str | None = None) -> MemoryManager:
    """One namespace as this key may see it. Of the shared namespaces, it reads only those that it reaches."""
    return manager.scope(
        reachable(manager, key, namespace),
        read_only=key.role is Role.READ,
        shared=[name for name in manager.settings.shared_namespaces if key.reaches(name)],
    )


def faults_in(mem: MemoryManager, policy: Policy) -> list[str]:
    """What is wrong with a policy, given the facts that this view may read."""
    own = mem.long_term.namespace
    return list(faults(policy, [own, *mem.long_term.shared], own.zone))


def forget_as(mem: MemoryManager, authority: Authority, ids: list[str], *, purge: bool) -> int:
    """`forget`, for a caller who may be an agent."""
    if purge:
        require_right_to_purge(mem.settings.store, mem.namespace, authority)
    return mem.forget(ids, purge=purge, authority=authority)
