"""Import and export over HTTP. A file travels as the body: no route takes a path."""

from collections.abc import AsyncIterator, Iterator
from tempfile import SpooledTemporaryFile
from typing import IO, Annotated, Any, Literal, get_args

from fastapi import Depends, Query, Request
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import StreamingResponse

from graph.errors import StoreError
from graph.validation import Name
from memory.importers import ImportReport, import_stream
from memory.importers.options import DateOrder, Format
from memory.interfaces.http import AdminAccess, ReadAccess, api_router

IN_MEMORY_BYTES = 8 * 2**20
CHUNK_CHARACTERS = 2**16
EXPORTS = {"jsonl": ("application/x-ndjson", "memory.jsonl"), "markdown": ("text/markdown", "MEMORY.md")}

router = api_router("transfer")


async def _upload(request: Request, _: AdminAccess) -> AsyncIterator[IO[bytes]]:
    """The body as a file. It needs `AdminAccess` so that a lesser key is refused before a byte is kept."""
    with SpooledTemporaryFile(IN_MEMORY_BYTES) as file:
        try:
            async for chunk in request.stream():
                await run_in_threadpool(file.write, chunk)
        except OSError as error:
            raise StoreError(f"Can't keep the upload in a temporary file: {error}") from error
        file.seek(0)
        yield file


@router.post("/import")
def import_file(
    mem: AdminAccess,
    file: Annotated[IO[bytes], Depends(_upload)],
    name: Annotated[Name, Query(description="Kept as the source, and a hint at the format.")],
    trust: bool = False,
    dry_run: bool = False,
    format: Format | None = None,
    encoding: Name | None = None,
    date_order: DateOrder | None = None,
    text_column: Name | None = None,
    me: Annotated[list[Name] | None, Query(description="Your name or id in a chat between people.")] = None,
) -> ImportReport:
    """Import the body. A lossless export can hold rules of any authority, so this needs an admin key."""
    reading: dict[str, Any] = {
        "format": format,
        "encoding": encoding,
        "date_order": date_order,
        "text_column": text_column,
        "me": me,
    }
    return import_stream(mem.long_term, file, name, trust=trust, dry_run=dry_run, **reading)


@router.get("/import/formats")
def list_formats() -> list[str]:
    """What `format` may be."""
    return list(get_args(Format))


@router.get("/export", response_class=StreamingResponse)
def export_namespace(mem: ReadAccess, format: Literal["jsonl", "markdown"] = "jsonl") -> StreamingResponse:
    """The namespace as lossless JSON Lines, or its current truth as a MEMORY.md."""
    media_type, name = EXPORTS[format]
    lines = mem.export(format)
    first = next(lines, "")  # reads the store, while a failure can still be told as an error
    headers = {"Content-Disposition": f'attachment; filename="{name}"'}
    return StreamingResponse(_chunks(first, lines), headers=headers, media_type=media_type)


def _chunks(chunk: str, lines: Iterator[str]) -> Iterator[str]:
    """Each item costs a trip to a worker thread, so lines go in bulk."""
    for line in lines:
        chunk += line
        if len(chunk) >= CHUNK_CHARACTERS:
            yield chunk
            chunk = ""
    yield chunk
