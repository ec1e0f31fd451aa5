"""`memory doctor`'s checks: is each part that this manager relies on in working order?"""

from __future__ import annotations

import shutil
from collections.abc import Callable
from typing import TYPE_CHECKING, Literal, TypeAlias

from graph.errors import Error
from graph.journal.migrations import latest_format
from graph.language.fetch import model_status
from graph.records import Record

if TYPE_CHECKING:
    from memory.manager import MemoryManager

Level: TypeAlias = Literal["ok", "warning", "error"]
LOW_DISK_BYTES = 200 << 20
USES = {
    "embedder": "search",
    "spacy": "names and grammar",
    "reader": "statements, conflicts and compiling rules",
    "rule_judge": "judged rules, and binding rules to tools",
    "entailment": "goals only",
    "reranker": "recall with rerank",
}


class Finding(Record):
    part: str
    level: Level
    detail: str


def examine(mem: MemoryManager) -> list[Finding]:
    """One finding for each part. No model is loaded or downloaded."""
    checks: dict[str, Callable[[MemoryManager], tuple[Level, str]]] = {
        "journal": _journal,
        "graph": _graph,
        "disk": _disk,
        "cache": _cache,
    }
    findings = []
    for part, check in checks.items():
        try:
            level, detail = check(mem)
        except (Error, OSError) as error:
            level, detail = "error", str(error)
        findings.append(Finding(part=part, level=level, detail=detail))
    for role, status in model_status(mem.settings.models).items():
        detail = f"{status} (for {USES[role]})"
        if status.startswith("ready"):
            findings.append(Finding(part=role, level="ok", detail=detail))
        else:
            advice = f"{detail}. It is prepared on first use, or with `memory doctor --fetch`."
            findings.append(Finding(part=role, level="warning", detail=advice))
    return findings


def _journal(mem: MemoryManager) -> tuple[Level, str]:
    home = "PostgreSQL" if mem.settings.postgres_url else f"SQLite in {mem.settings.store}"
    return "ok", f"{home}; format {latest_format()}; namespaces: {len(mem.namespaces())}"


def _graph(mem: MemoryManager) -> tuple[Level, str]:
    with mem.long_term.namespace.read() as view:
        view.require_embedder()
    stats = mem.stats()
    if stats.reduced:
        return "warning", f"{stats.reduced} memories were extracted without spaCy. Run `memory reindex`."
    return "ok", f"{mem.settings.engine}; memories in {mem.namespace!r}: {stats.memories}"


def _disk(mem: MemoryManager) -> tuple[Level, str]:
    free = shutil.disk_usage(mem.settings.store).free
    return "warning" if free < LOW_DISK_BYTES else "ok", f"{free / 2**30:.1f} GiB free"


def _cache(mem: MemoryManager) -> tuple[Level, str]:
    status = mem.cached.status()
    return "ok" if status.ok else "warning", status.detail
