"""The arguments of an import."""

from __future__ import annotations

import io
from typing import Literal

from pydantic import field_validator

from graph.validation import Name, Names, Request, Tags

Format = Literal[
    "text",
    "markdown",
    "csv",
    "json",
    "chat",
    "chatgpt",
    "claude-code",
    "codex",
    "slack",
    "telegram",
    "whatsapp",
    "mcp-memory",
    "mem0",
    "pdf",
    "export",
]
DateOrder = Literal["dmy", "mdy"]


class ImportOptions(Request):
    format: Format | None = None
    """Detected for each file when left out."""
    trust: bool = False
    """Take the files as the user's own words, and enforce their rules. An export needs no trust."""
    dry_run: bool = False
    """Read and check everything, and store nothing."""
    encoding: Name | None = None
    """Such as cp1252. Detected when left out."""
    date_order: DateOrder | None = None
    """How to read 01/02/2024. Without it, such a date is a problem."""
    text_column: Name | None = None
    """The column or JSON field that holds the text, when it has no usual name."""
    tags: Tags | None = None
    """Added to each memory."""
    me: Names | None = None
    """The user's names or ids in a chat between people. Nobody else's words are taken for the user's."""

    @field_validator("encoding")
    @classmethod
    def _is_known(cls, encoding: str | None) -> str | None:
        try:
            io.TextIOWrapper(io.BytesIO(), encoding or "utf-8")
        except LookupError:
            raise ValueError("must be a text encoding, such as utf-8 or cp1252") from None
        return encoding
