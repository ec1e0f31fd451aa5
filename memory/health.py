"""`memory doctor`'s checks: is each part that this manager relies on in working order?"""

from __future__ import annotations

import shutil
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Literal, TypeAlias

from graph.errors import Error
from graph.folder import raw_journal
from graph.journal.migrations import latest_format
from graph.journal.sqlite import FILE_NAME
from graph.language.fetch import model_status
from graph.language.fitted.sources import unused_folders
from graph.records import Record
from graph.survey import LOST_STATE, Survey

if TYPE_CHECKING:
    from memory.manager import MemoryManager

Level: TypeAlias = Literal["ok", "warning", "error"]
LOW_DISK_BYTES = 200 << 20
MOST_NAMED = 10
NETWORK_FILE_SYSTEMS = frozenset(
    {
        "nfs",
        "nfs4",
        "cifs",
        "smb3",
        "smbfs",
        "afpfs",
        "afs",
        "webdav",
        "davfs",
        "9p",
        "ceph",
        "lustre",
        "gpfs",
    }
    | {"vboxsf", "virtiofs", "drvfs", "sshfs", "glusterfs", "s3fs", "gcsfuse", "rclone", "grpcfuse"}
)
"""With the folders that a virtual machine shares with its host, which have two kernels too."""
UNBUILT = (
    ". A purge took the graph, which only Cypher needs. The next Cypher query builds it from the journal, "
    "and the namespace's other calls in that process wait meanwhile."
)
USES = {
    "embedder": "search",
    "spacy": "names and grammar",
    "reader": "statements, conflicts and compiling rules",
    "rule_judge": "judged rules, binding rules to tools, and short answers",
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
        "purges": _purges,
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
    try:
        return findings + _models(mem)
    except OSError as error:
        return [*findings, Finding(part="models", level="error", detail=f"Could not look for them: {error}")]


def _models(mem: MemoryManager) -> list[Finding]:
    findings = []
    for role, status in model_status(mem.settings.models).items():
        detail = f"{status} (for {USES[role]})"
        if status.startswith("ready"):
            findings.append(Finding(part=role, level="ok", detail=detail))
        else:
            advice = f"{detail}. It is prepared on first use, or with `memory doctor --fetch`."
            findings.append(Finding(part=role, level="warning", detail=advice))
    if unused := unused_folders():
        detail = f"This version doesn't use {', '.join(map(str, unused))}. Delete them unless another does."
        findings.append(Finding(part="old models", level="ok", detail=detail))
    return findings


def _journal(mem: MemoryManager) -> tuple[Level, str]:
    with raw_journal(mem.settings.store, mem.settings.postgres_url) as raw:
        survey = Survey(raw)
    if survey.damage:
        more = len(survey.damage) - MOST_NAMED
        named = "; ".join(map(str, survey.damage[:MOST_NAMED])) + (f"; and {more} more" if more > 0 else "")
        return "error", f"Damaged: {named}. Restore a backup, or save the rest with `memory repair FOLDER`."
    home = "PostgreSQL" if mem.settings.postgres_url else f"SQLite in {mem.settings.store}"
    home += ", read-only" if mem.long_term.namespace.storage.journal.database.read_only else ""
    counts = f"namespaces: {len(mem.namespaces())}; entries verified: {survey.entries}"
    return "ok", f"{home}; format {latest_format()}; {counts}"


def _purges(mem: MemoryManager) -> tuple[Level, str]:
    storage = mem.long_term.namespace.storage
    storage.scrubber.finish()
    if mem.settings.postgres_url and (left := storage.path / FILE_NAME).exists():
        return "warning", f"{left} is from before the move to PostgreSQL, and no purge reaches it. Delete it."
    return "ok", "None is unfinished."


def _graph(mem: MemoryManager) -> tuple[Level, str]:
    with mem.long_term.namespace.read() as view:
        view.require_embedder()
        unbuilt = "" if view.has_graph else UNBUILT
        if lost := view.state(LOST_STATE):
            return "warning", (
                f"A repair lost {', '.join(lost[:MOST_NAMED])} of {mem.namespace!r}, so no check there gives "
                "`allow`. State any lost rule again, then run `memory repair --accept`."
            )
    stats = mem.stats()
    if stats.reduced:
        return "warning", f"{stats.reduced} memories were extracted without spaCy. Run `memory reindex`."
    return "ok", f"{mem.settings.engine}; memories in {mem.namespace!r}: {stats.memories}{unbuilt}"


def _disk(mem: MemoryManager) -> tuple[Level, str]:
    free = shutil.disk_usage(mem.settings.store).free
    detail = f"{free / 2**30:.1f} GiB free"
    if not mem.settings.postgres_url and (kind := network_disk(mem.settings.store)):
        return "warning", (
            f"{detail}, on a network disk ({kind}). SQLite loses writes if two machines open it. "
            "Move the store to a local disk, or use PostgreSQL."
        )
    return "warning" if free < LOW_DISK_BYTES else "ok", detail


def network_disk(folder: Path) -> str | None:
    """The kind of the folder's file system, if other machines may share it."""
    import psutil

    folder = folder.resolve()
    if folder.drive.startswith("\\\\"):
        return "a Windows share"
    above = [each for each in psutil.disk_partitions(all=True) if folder.is_relative_to(each.mountpoint)]
    for mount in sorted(above, key=lambda each: len(each.mountpoint))[-1:]:
        if mount.fstype.removeprefix("fuse.") in NETWORK_FILE_SYSTEMS or "remote" in mount.opts.split(","):
            return str(mount.fstype)
    return None


def _cache(mem: MemoryManager) -> tuple[Level, str]:
    status = mem.cached.status()
    return "ok" if status.ok else "warning", status.detail
