"""Running a program with an empty home folder, a clean environment and no network but its own loopback."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

REPOSITORY = Path(__file__).parents[2]
# The process namespace ends whatever a client leaves running.
UNSHARE = ["unshare", "--map-root-user", "--net", "--pid", "--mount-proc", "--kill-child"]


def run_isolated(command: list, root: Path, **options) -> subprocess.CompletedProcess:
    """`root` is a new folder, which gets the home folder."""
    loopback = ["sh", "-c", 'ip link set lo up && exec "$@"', "sh"]
    options = {"cwd": root, "stdin": subprocess.DEVNULL} | options
    return subprocess.run([*UNSHARE, *loopback, *command], env=_environment(root), **options)


def _environment(root: Path) -> dict[str, str]:
    from huggingface_hub.constants import HF_HUB_CACHE

    from graph.language.loading import cache_root

    for name in ("home", "tmp"):
        (root / name).mkdir(exist_ok=True)
    node = [str(Path(found).parent)] if (found := shutil.which("node")) else []
    return {
        "HOME": str(root / "home"),
        "TMPDIR": str(root / "tmp"),
        "PATH": os.pathsep.join([*node, "/usr/bin", "/bin", "/usr/sbin", "/sbin"]),
        "SHELL": "/bin/bash",
        "LANG": "C.UTF-8",
        "PYTHONPATH": str(REPOSITORY),
        "HF_HUB_CACHE": HF_HUB_CACHE,
        "HF_HUB_OFFLINE": "1",
        "MEMORY_MODEL_CACHE": str(cache_root()),
        "MEMORY_THREADS": "1",
    }


def npm_install(folder: Path, *packages: str, scripts: bool = True) -> None:
    """The programs land in `node_modules/.bin`. A package's own install scripts run isolated too."""
    options = ["--prefix", folder, "--no-audit", "--no-fund", "--loglevel=error"]
    subprocess.run(["npm", "install", "--ignore-scripts", *options, *packages], check=True)
    if scripts:
        (scratch := folder / ".scratch").mkdir(exist_ok=True)
        run_isolated(["npm", "rebuild", *options], scratch, check=True)
        shutil.rmtree(scratch)


def pip_install(folder: Path, *packages: str) -> None:
    """The programs land in `bin`."""
    subprocess.run([sys.executable, "-m", "venv", folder], check=True)
    subprocess.run([folder / "bin" / "python", "-m", "pip", "install", "--quiet", *packages], check=True)
