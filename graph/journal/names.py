"""What stands for a namespace where its name must not be kept. Light enough for the hook to import."""

from __future__ import annotations

import hashlib

# Longer than any name may be, so that no namespace can pose as an erased one.
_ERASED = "erased".ljust(256, "-")


def is_alias(name: str) -> bool:
    return len(name) > len(_ERASED) and name.startswith(_ERASED)


def digest(namespace: str) -> str:
    """It names the namespace's folders. An alias has the digest of the name that it stands for."""
    if is_alias(namespace):
        return namespace.removeprefix(_ERASED)
    return hashlib.sha256(namespace.encode()).hexdigest()[:32]


def alias(namespace: str) -> str:
    """An erased namespace's tombstone is kept under this, until it is written to again."""
    return _ERASED + digest(namespace)
