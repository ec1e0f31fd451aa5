"""File paths in text, and whether one lies under another."""

from __future__ import annotations

import posixpath
import re
from fnmatch import fnmatchcase

_SHAPE = re.compile(
    r"(?:~|\.{1,2}|[A-Za-z]:)?[/\\][\w.*-].*|[\w.*-]+[/\\]|[\w.*-]+(?:[/\\][\w.*-]*){2,}|[\w.*-]+[/\\]\*+"
    r"|(?:[\w.*-]+[/\\])?[\w*-]*(?:\.[\w*-]+)*\.[a-z*][\w*]{1,9}|Makefile|Dockerfile"
)
_FOLDER = re.compile(r"\b(?:the|in|under) `?([\w./-]{1,100})`? (?:folder|directory)\b")
MAX_LENGTH = 300


def find_paths(text: str) -> list[str]:
    words = (word.lstrip("`'\"(").rstrip("`'\"),;:.") for word in text.split())
    shaped = [word for word in words if len(word) <= MAX_LENGTH and _SHAPE.fullmatch(word)]
    return list(dict.fromkeys(shaped + _FOLDER.findall(text)))


def normal(path: str, folder: str = "") -> str:
    """The path with `.` and `..` resolved by its spelling alone, and any home folder written as `~`."""
    path = re.sub(r"^(?:\$HOME|\$\{HOME\})(?=/|$)", "~", path.replace("\\", "/"))
    path = path if path.startswith("~") else posixpath.join(folder, path)
    return re.sub(
        r"^(?:/home/[^/]+|/Users/[^/]+|/root)(?=/|$)", "~", posixpath.normpath(re.sub("/+", "/", path))
    )


def holds(folder: str, guarded: str) -> bool:
    """Whether `guarded` lies under `folder` by their spelling. `folder` may be a pattern, such as `app/*`."""
    outer, inner = folder.rstrip("/").split("/"), guarded.split("/")
    if guarded.startswith(("/", "~")):
        return folder == "/" or _begins(inner, outer)
    if folder in (".", "*"):
        return True
    # A relative `guarded` may start at any folder, but a bare `*` further down says nothing of it.
    tails = (outer[start:] for start in range(max(len(outer) - len(inner), 0), len(outer)))
    return any(_begins(inner, tail) for tail in tails if tail[0] == inner[0] or len(tail) == len(outer))


def _begins(parts: list[str], patterns: list[str]) -> bool:
    return len(patterns) <= len(parts) and all(map(fnmatchcase, parts, patterns))


def covers(guarded: str, path: str) -> bool:
    """Whether `path` is `guarded` or lies under it. A relative `guarded` may start at any folder."""
    lead = "" if guarded.startswith(("/", "~")) else "*/"
    guarded, path = guarded.replace("**/", ""), f"/{path}" if lead else path
    if "*" not in guarded and "?" not in guarded:
        return f"/{guarded}/" in f"{path}/" if lead else f"{path}/".startswith(f"{guarded.rstrip('/')}/")
    return fnmatchcase(path, lead + guarded) or fnmatchcase(path, f"{lead}{guarded}/*")
