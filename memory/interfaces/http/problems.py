"""Errors as responses. They name fields and never repeat values, since a value may be a secret."""

from __future__ import annotations

import json
import logging
from collections.abc import Mapping, Sequence
from http import HTTPStatus
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from pydantic import Field
from starlette.exceptions import HTTPException

from graph import errors
from graph.records import Record

log = logging.getLogger("memory")

FIELDS_NAMED = 5
_KINDS: tuple[tuple[type[errors.Error], int, str], ...] = (
    (errors.InvalidInput, 422, "invalid_input"),
    (errors.NotFound, 404, "not_found"),
    (errors.PermissionDenied, 403, "permission_denied"),
    (errors.EmbedderMismatch, 409, "embedder_mismatch"),
    (errors.ModelUnavailable, 503, "model_unavailable"),
)
# The store's own message may hold a path, a database's address or another namespace's name.
_STORE_FAILED = "The store could not be read or written. The server's log says why."
_STORE_FAULTS: tuple[tuple[type[errors.Error], str], ...] = (
    (errors.DamagedStore, "The store's journal is damaged. `memory doctor` names the damage."),
    (
        errors.IncompatibleStore,
        "The store's journal was deleted, emptied or replaced. The server's log says which.",
    ),
)


class Problem(Record):
    """Why a request was refused."""

    error: str
    """A fixed name for the kind of error, such as `invalid_input`."""
    detail: str
    fields: list[str] = Field(default_factory=list)
    """The fields that don't fit the schema."""


RESPONSES: dict[int | str, dict[str, Any]] = {
    status: {"model": Problem, "description": description}
    for status, description in {
        400: "The body can't be read.",
        401: "The key is missing or unknown.",
        403: "The key's role, namespaces or authority don't allow this.",
        404: "The namespace holds no such thing.",
        409: "The stored vectors come from another embedder.",
        422: "An argument was refused. Nothing was changed.",
        429: "The key has sent too many requests. See Retry-After.",
        503: "The store or a model is unavailable.",
    }.items()
}
RESPONSES[413] = {"description": "The body is too large."}


def problem(
    status: int, error: str, detail: str, fields: Sequence[str] = (), headers: Mapping[str, str] | None = None
) -> Response:
    # Escaping to ASCII also carries a field's name that is not valid Unicode.
    body = json.dumps({"error": error, "detail": detail, "fields": list(fields)})
    return Response(body, status, headers, media_type="application/json")


def told(error: Exception) -> tuple[int, str, str]:
    """One of the library's errors as a status, a name and a message that a client may see."""
    for kind, status, name in _KINDS:
        if isinstance(error, kind):
            return status, name, str(error)
    log.error("A request failed: %s", error)
    causes = (cause for kind, cause in _STORE_FAULTS if isinstance(error, kind))
    return 503, "store_unavailable", next(causes, _STORE_FAILED)


def handle_errors(app: FastAPI) -> None:
    @app.exception_handler(errors.Error)
    async def refused(request: Request, error: errors.Error) -> Response:
        return problem(*told(error))

    @app.exception_handler(RequestValidationError)
    async def invalid(request: Request, error: RequestValidationError) -> Response:
        found = [_complaint(each) for each in error.errors()[:FIELDS_NAMED]]
        detail = "; ".join(f"{field}: {message}" for field, message in found)
        return problem(422, "invalid_input", detail, [field for field, _ in found])

    @app.exception_handler(HTTPException)
    async def failed(request: Request, error: HTTPException) -> Response:
        name = "too_large" if error.status_code == 413 else HTTPStatus(error.status_code).name.lower()
        headers = {**(error.headers or {}), **(_allowed(request) if error.status_code == 405 else {})}
        return problem(error.status_code, name, str(error.detail), headers=headers)

    @app.exception_handler(Exception)
    async def crashed(request: Request, error: Exception) -> Response:
        return problem(500, "internal_error", "The server failed. Its log says why.")


def _allowed(request: Request) -> dict[str, str]:
    """The router names only the methods of a path's first route."""
    methods = request.app.openapi()["paths"].get(getattr(request.scope.get("route"), "path", None))
    return {"Allow": ", ".join(sorted(methods)).upper()} if methods else {}


def _complaint(error: Mapping[str, Any]) -> tuple[str, str]:
    place, *path = error["loc"]
    if error["type"] == "json_invalid":
        return "body", f"is not valid JSON, at character {path[0] if path else 0}"
    if not path and isinstance(error.get("input"), bytes):
        return "body", "must be sent with Content-Type: application/json"
    message = error["msg"].removeprefix("Value error, ").replace("Input should", "must")
    if not path and error["type"] == "value_error" and ": " in message:
        *path, message = message.split(": ", 1)  # a check across fields names the one at fault itself
    known = {"extra_forbidden": "is not a known argument", "missing": "is required"}
    return ".".join(map(str, path)) or place, known.get(error["type"], message)
