"""Finding spaCy's English pipeline, and filling our cache with it. It is not on PyPI."""

from __future__ import annotations

import importlib.util
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from graph.errors import ModelUnavailable
from graph.language.loading import announce, cache_root

DEFAULT_PIPELINE = "en_core_web_sm"
VERSION = "3.8.0"
"""It suits the one minor version of spaCy that pyproject.toml allows."""
CONDA_CLIENTS = ("micromamba", "mamba", "conda")
DOWNLOAD_SECONDS = 300


def cache_folder() -> Path:
    """Where our copy of the pipeline goes. A pipeline suits one minor version of spaCy."""
    return cache_root() / f"{DEFAULT_PIPELINE}-{VERSION.rpartition('.')[0]}"


def find_pipeline(configured: str | None) -> Path | None:
    """The pipeline's folder: an installed package, the configured folder, then our cache. Loads nothing."""
    name = configured or DEFAULT_PIPELINE
    spec = importlib.util.find_spec(name) if name.isidentifier() else None
    places = [Path(spec.origin).parent] if spec and spec.origin else []
    places.append(cache_folder() if name == DEFAULT_PIPELINE else Path(name).expanduser())
    configs = (
        config
        for place in places
        for pattern in ("config.cfg", "*/config.cfg")
        for config in place.glob(pattern)
    )
    return next((config.parent for config in configs if (config.parent / "meta.json").is_file()), None)


def is_default(folder: Path) -> bool:
    return folder == find_pipeline(None)


def ensure_pipeline(configured: str | None) -> Path:
    """The pipeline's folder. The default pipeline is downloaded if it is missing."""
    if found := find_pipeline(configured):
        return found
    if configured and configured != DEFAULT_PIPELINE:
        raise ModelUnavailable("it is neither an installed pipeline nor a folder that holds one")
    from filelock import FileLock

    target = cache_folder()
    target.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{target}.lock"):
        if not (target / "config.cfg").is_file():  # another process may have filled it while we waited
            _download(target)
    return target


def _download(target: Path) -> None:
    """Install into a scratch folder and rename, so that the cache never holds half a pipeline."""
    failures = []
    with tempfile.TemporaryDirectory(dir=target.parent, prefix="download-") as scratch:
        for source, command, prefix in _installers(Path(scratch)):
            announce(f"Downloading the spaCy pipeline {DEFAULT_PIPELINE} (15 MB) with {source} ...")
            failure = _run(command)
            config = next(prefix.rglob(f"{DEFAULT_PIPELINE}-*/config.cfg"), None)
            if config and not failure:
                shutil.rmtree(target, ignore_errors=True)
                config.parent.rename(target)
                return
            failures.append(f"{source}: {failure or 'it installed no pipeline'}")
    raise ModelUnavailable(
        f"the download failed ({'; '.join(failures)}). "
        f"Run `python -m spacy download {DEFAULT_PIPELINE}`, or set MEMORY_SPACY_MODEL to a copy's folder."
    )


def _installers(scratch: Path) -> Iterator[tuple[str, list[str], Path]]:
    """Each way to get the pipeline, best first: its name, its command and the folder that it fills."""
    package = f"spacy-model-{DEFAULT_PIPELINE}=={VERSION}"
    for client in CONDA_CLIENTS:
        if program := shutil.which(client):
            prefix = scratch / client
            options = ["--yes", "--quiet", "--no-deps", "--override-channels", "--channel", "conda-forge"]
            yield client, [program, "create", *options, "--prefix", str(prefix), package], prefix
            break
    prefix = scratch / "spacy"
    download = [sys.executable, "-P", "-m", "spacy", "download", "--direct", f"{DEFAULT_PIPELINE}-{VERSION}"]
    yield "spaCy", [*download, "--no-deps", "--target", str(prefix)], prefix


def _run(command: list[str]) -> str | None:
    """Run an installer away from our stdin and stdout. Gives the reason if it failed."""
    try:
        done = subprocess.run(
            command, stdin=subprocess.DEVNULL, capture_output=True, timeout=DOWNLOAD_SECONDS
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        return str(error)
    if done.returncode == 0:
        return None
    lines = (done.stderr or done.stdout).decode(errors="replace").strip().splitlines()
    return lines[-1][:200] if lines else f"exit status {done.returncode}"
