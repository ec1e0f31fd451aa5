"""What Git says of a repository's origin and commits.

The repository may be a stranger's. These commands read no index or working tree, so they start no hook,
filter or monitor, and with every transport forbidden a partial clone fetches nothing.
"""

from __future__ import annotations

import os
import re
import shutil
import subprocess
from collections.abc import Collection
from pathlib import Path
from urllib.parse import unquote

from graph.errors import Error
from memory.projects.checkout import Checkout

PATIENCE = 20.0
DEPTH = 1000
"""How far back the old commit is taken. Walking a long history to its root takes seconds."""

_REMOTE = re.compile(r"^(\S+)\t(.+) \(fetch\)", re.MULTILINE)
_URL = re.compile(r"[a-z][a-z0-9+.-]*://(?:[^/]*@)?(\[[^]]*]|[^/:]*)(?::\d*)?([^?#]*)", re.IGNORECASE)
_SCP = re.compile(r"(?:[^/]*@)?(\[[^]]*]|[^/:]{2,}):(.*)")


def origin_of(checkout: Checkout) -> str | Path | None:
    """Where it was cloned from: the remote `origin`, or else its only one. A fork's `upstream` is not."""
    remotes = dict(_REMOTE.findall(_git(checkout, "remote", "-v")))
    url = next(iter(remotes.values())) if len(remotes) == 1 else remotes.get("origin")
    return address_of(url, checkout.root) if url else None


def address_of(url: str, base: Path) -> str | Path:
    """One spelling for all of a repository's: no scheme, credentials, port, case or `.git`."""
    if url.startswith("file://"):
        url = unquote(url.removeprefix("file://"))
    elif remote := _URL.match(url) or _SCP.fullmatch(url):
        return f"{remote[1]}/{unquote(remote[2]).strip('/').removesuffix('.git')}".casefold()
    path = Path(os.path.realpath(base / os.path.expanduser(url)))  # noqa: PTH111 - `Path` raises for ~nobody
    return path.parent if path.name == ".git" else path


def commits_of(checkout: Checkout) -> list[str]:
    """Its newest commit and an old one. A clone that is ahead, behind or shallow is likely to hold either."""
    commits = _git(checkout, "rev-list", "--first-parent", f"--max-count={DEPTH}", "HEAD", "--").split()
    return sorted({*commits[:1], *commits[-1:]})


def holds_any(checkout: Checkout, commits: Collection[str]) -> bool:
    given = "".join(f"{each}\n" for each in commits)
    return "commit" in _git(checkout, "cat-file", "--batch-check=%(objecttype)", given=given).split()


def program() -> str | None:
    """A relative entry of PATH could find the repository's own file."""
    found = shutil.which("git")
    return found if found and Path(found).is_absolute() else None


def _git(checkout: Checkout, *words: str, given: str = "") -> str:
    """Empty where Git has no answer, as before the first commit, and where there is no Git."""
    if checkout.git is None or not (git := program()):
        return ""
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    try:
        done = subprocess.run(
            [git, "--no-pager", "--no-replace-objects", f"--git-dir={checkout.git}", *words],
            input=given.encode(),
            capture_output=True,
            check=False,
            timeout=PATIENCE,
            env=inherited | {"GIT_ALLOW_PROTOCOL": "", "GIT_NO_LAZY_FETCH": "1", "LC_ALL": "C"},
        )
    except (subprocess.TimeoutExpired, OSError) as error:
        raise Error(f"Git could not read the repository in {checkout.root}: {error}") from error
    return os.fsdecode(done.stdout)
