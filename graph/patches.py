"""The headers of a patch, in Git's format or in `apply_patch`'s. Light enough for a hook to import."""

from __future__ import annotations

import re

BEGIN_PATCH = "*** Begin Patch"
_PATCHED = re.compile(
    r"^(?:\*{3} (?:\w{1,10} File|Move to): |\+{3} b/|-{3} a/)([^\t\n]{1,300})", re.MULTILINE
)


def patched_paths(patch: str) -> list[str]:
    """The files that the headers of a patch name."""
    return list(dict.fromkeys(path.strip() for path in _PATCHED.findall(patch)))
