"""The published models that are converted before use, and where the results are kept."""

from __future__ import annotations

import hashlib
import os
import shutil
import subprocess
import sys
import tempfile
from functools import cache
from pathlib import Path
from typing import Literal, NamedTuple, TypeAlias

from graph.errors import ModelUnavailable
from graph.language.loading import announce, cache_root, hub_file

CONVERSION = 3
"""Raise it with any change to what conversion.py writes, so that cached files are made again."""

Task: TypeAlias = Literal["tagger", "judge", "rule_tagger", "rule_judge", "answerer", "entailment"]
"""Entailment is the large base as it was published, with no adapter."""


class Source(NamedTuple):
    """Files of a published model, and the tasks that have an adapter on it."""

    label: str
    name: str
    revision: str
    files: tuple[str, ...]
    tasks: tuple[Task, ...] = ()

    def file(self, name: str) -> Path:
        return hub_file(self.name, name, self.revision)


_NETWORK = ("config.json", "model.safetensors")
SMALL = Source(
    "small",
    "cross-encoder/nli-deberta-v3-xsmall",
    "a150876415327c80daeff35ca6f68f5ed8cf5c24",
    _NETWORK,
    ("tagger", "judge", "rule_tagger"),
)
LARGE = Source(
    "large",
    "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli",
    "6f5cf0a2b59cabb106aca4c287eed12e357e90eb",
    _NETWORK,
    ("rule_judge", "answerer"),
)
VOCABULARY = Source("vocabulary", SMALL.name, SMALL.revision, ("tokenizer.json",))
"""Both bases have it."""
RERANKER = Source(
    "reranker",
    "cross-encoder/ms-marco-MiniLM-L6-v2",
    "233902d25c440f23af6f7d6e94d2946bac0bee0a",
    (*_NETWORK, "tokenizer.json"),
)
SOURCES = {source.label: source for source in (SMALL, LARGE, VOCABULARY, RERANKER)}
BASES: dict[Task, Source] = {task: base for base in (SMALL, LARGE) for task in base.tasks}
BASES["entailment"] = LARGE


def adapter_path(task: Task) -> Path:
    return Path(__file__).with_name(f"{task}.safetensors")


def converted_folder(source: Source) -> Path:
    return cache_root() / f"fitted-{source.label}-{_fingerprint(source)}"


def ensure_converted(source: Source) -> Path:
    target = converted_folder(source)
    if not target.is_dir():
        from filelock import FileLock

        target.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{target}.lock"):
            if not target.is_dir():  # another process may have made it while we waited
                _convert(source, target)
    return target


def damaged(file: Path, reason: str) -> ModelUnavailable:
    advice = "Delete its folder, and run `memory doctor --fetch` to make it again."
    return ModelUnavailable(f"Could not read {file}: {reason}. {advice}")


def unused_folders() -> list[Path]:
    """They are never deleted unasked: another installed version may share the cache."""
    try:
        found = {folder for folder in cache_root().glob("fitted-*") if folder.is_dir()}
    except PermissionError:  # another user's cache is not this one's to clear
        return []
    return sorted(found - set(map(converted_folder, SOURCES.values())))


@cache
def _fingerprint(source: Source) -> str:
    digest = hashlib.sha256(f"{CONVERSION} {source.revision}".encode())
    for task in source.tasks:
        digest.update(adapter_path(task).read_bytes())
    return digest.hexdigest()[:16]


def _convert(source: Source, target: Path) -> None:
    """Into a scratch folder that is then renamed, so that the cache never holds half a model."""
    for name in source.files:
        source.file(name)
    announce(f"Preparing {source.name} ({source.label}). This happens once, and takes a few seconds ...")
    prefix = f"convert-{target.name}-"
    for abandoned in target.parent.glob(f"{prefix}*"):  # by a process that was killed, since we hold the lock
        shutil.rmtree(abandoned, ignore_errors=True)
    with tempfile.TemporaryDirectory(dir=target.parent, prefix=prefix) as scratch:
        made = Path(scratch) / "fitted"
        made.mkdir()
        done = subprocess.run(
            [sys.executable, "-P", "-m", f"{__package__}.conversion", source.label, str(made)],
            env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
            stdin=subprocess.DEVNULL,
            capture_output=True,
        )
        if done.returncode:
            last_line = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
            raise ModelUnavailable(f"its conversion ended with status {done.returncode}: {last_line}")
        for path in made.iterdir():  # or a power cut could leave the name without the contents
            with path.open("r+b") as file:
                os.fsync(file.fileno())
        made.rename(target)
