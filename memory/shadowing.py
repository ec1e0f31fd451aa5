"""In a checkout our internal packages have common names, so a user's own `graph.py` can hide one."""

import importlib.util
import os
import sys

INTERNAL_PACKAGES = ("graph", "meta", "reasoning")


def refuse_shadowed_packages() -> None:
    # os.path, since importing pathlib would be most of a hook's start-up time.
    package = os.path.dirname(os.path.realpath(__file__))  # noqa: PTH120
    if os.path.isdir(os.path.join(package, "_graph")):  # noqa: PTH112, PTH118
        return  # a wheel, which keeps them inside `memory`
    root = os.path.dirname(package)  # noqa: PTH120
    for name in INTERNAL_PACKAGES:
        if name in sys.modules:
            found = getattr(sys.modules[name], "__file__", None)
        else:
            spec = importlib.util.find_spec(name)
            found = spec and spec.origin
        if found and not os.path.realpath(found).startswith(os.path.join(root, name, "")):  # noqa: PTH118
            raise ImportError(
                f"{found} hides the package {name!r}, which a checkout of Coherent Memory needs. "
                f"Install it without -e, so that it claims only `memory`: pip install {root}"
            )
