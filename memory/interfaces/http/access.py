"""What a route asks for: `ReadAccess`, `WriteAccess` or `AdminAccess` is the caller's view of a namespace.

router = api_router("notes")

@router.get("/notes")
def list_notes(mem: ReadAccess) -> list[Memory]:
    return mem.list(tags=["note"])
"""

from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextlib import nullcontext
from inspect import iscoroutinefunction
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Query, Request
from fastapi.dependencies.models import Dependant
from fastapi.exceptions import RequestValidationError
from fastapi.security import HTTPBearer
from pydantic import BaseModel

from graph.errors import PermissionDenied
from graph.records import Authority
from graph.validation import Name
from memory.interfaces.http.problems import RESPONSES
from memory.interfaces.keys import Key, Role
from memory.interfaces.shared_rules import bound_view
from memory.manager import MemoryManager

_BEARER = HTTPBearer(auto_error=False, description="The store's token, or one from `memory keys create`.")


async def current_key(request: Request, _: Annotated[object, Depends(_BEARER)]) -> Key:
    """The key that the gate found. The bearer scheme is here for the OpenAPI document."""
    key: Key = request.state.key
    return key


CurrentKey = Annotated[Key, Depends(current_key)]
_NamespaceName = Annotated[Name | None, Query(description="Whose memories. The default is the server's.")]


def _view(role: Role) -> Callable[..., Awaitable[MemoryManager]]:
    async def open_view(request: Request, key: CurrentKey, namespace: _NamespaceName = None) -> MemoryManager:
        key.require(role)
        return bound_view(request.app.state.manager, key, namespace)

    return open_view


async def store_wide_key(key: CurrentKey) -> Key:
    """For routes that tell of the whole store."""
    if key.namespaces is not None:
        raise PermissionDenied("This tells of the whole store, so it needs a key for all namespaces.")
    return key


ReadAccess = Annotated[MemoryManager, Depends(_view(Role.READ))]
WriteAccess = Annotated[MemoryManager, Depends(_view(Role.WRITE))]
AdminAccess = Annotated[MemoryManager, Depends(_view(Role.ADMIN))]


async def _steward(mem: AdminAccess, _: Annotated[Key, Depends(store_wide_key)]) -> MemoryManager:
    return mem


StoreAccess = Annotated[MemoryManager, Depends(_steward)]
"""As `AdminAccess`, for a key that is not limited to some namespaces."""


async def _user(mem: WriteAccess, key: CurrentKey) -> MemoryManager:
    if key.authority is not Authority.USER:
        raise PermissionDenied(
            "This can loosen how rules are checked, so it needs a key with user authority."
        )
    return mem


UserAccess = Annotated[MemoryManager, Depends(_user)]
"""As `WriteAccess`, for a key that no model holds."""


def written_by(key: Key, body: BaseModel) -> dict[str, Any]:
    """The arguments that a body gives, with the authority that this key may write them with."""
    arguments = {name: getattr(body, name) for name in body.model_fields_set}
    asked: Authority | None = arguments.get("authority")
    return arguments | {"authority": key.writing_as(asked)}


def api_router(tag: str) -> APIRouter:
    """A router under /v1, whose routes document the key and the errors."""
    checks = [Depends(current_key), Depends(_no_unknown_parameters), Depends(_in_turn, scope="function")]
    return APIRouter(prefix="/v1", tags=[tag], responses=RESPONSES, dependencies=checks)


async def _in_turn(request: Request) -> AsyncIterator[None]:
    """Not middleware, so that a client that is slow to send or to read holds no turn.

    An `async` route, as an `urgent` one is, needs none of the shared threads, and takes no turn.
    """
    is_async = iscoroutinefunction(request.scope["route"].endpoint)
    async with nullcontext() if is_async else request.app.state.line.turn():
        yield


async def _no_unknown_parameters(request: Request) -> None:
    """A misspelt `namespace` would otherwise read, write or erase the default one."""
    unknown = request.query_params.keys() - set(_parameters(request.scope["route"].dependant))
    problems = [{"type": "extra_forbidden", "loc": ("query", name), "msg": ""} for name in sorted(unknown)]
    if len(request.query_params.getlist("namespace")) > 1:
        problems.append({"type": "value_error", "loc": ("query", "namespace"), "msg": "must be given once"})
    if problems:
        raise RequestValidationError(problems)


def _parameters(dependant: Dependant) -> Iterator[str]:
    yield from (field.alias for field in dependant.query_params)
    for dependency in dependant.dependencies:
        yield from _parameters(dependency)
