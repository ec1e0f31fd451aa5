"""What a process of our own does to start and end sooner. A library may do none of it to its host."""

from __future__ import annotations

import atexit
import gc
import importlib
import os
import sys
import threading
from collections.abc import Callable
from types import ModuleType

STARTING_SECONDS = 3.0
"""No garbage is collected for this long. It would walk what imports make again and again, and free little."""
LAST_LOAD_SECONDS = 1.0


def make_lean() -> None:
    """Call before the imports."""
    gc.disable()
    started = threading.Timer(STARTING_SECONDS, gc.enable)
    started.daemon = True
    try:
        started.start()
    except RuntimeError:  # a limit leaves no room for a thread
        gc.enable()
    # Each of these libraries imports its own command line, which takes a tenth of a second.
    _put_off("cel.cli")
    _put_off("spacy.cli.info", "info")
    atexit.register(gc.freeze)  # the last collections would walk every object, for a seventh of a short run


def leave_loading(status: int) -> None:
    """End the process if a stopped server's model is still loading, since a download may take minutes."""
    from graph.language.background import WARMING

    for thread in threading.enumerate():
        if thread.name.startswith(WARMING):
            thread.join(LAST_LOAD_SECONDS)
            if thread.is_alive():
                os._exit(status)  # the store is closed, and the output flushed


def _put_off(name: str, *functions: str) -> None:
    """Have a module imported only when one of its functions is called, or something else is asked of it."""

    def real(attribute: str) -> Callable[..., object]:
        if attribute.startswith("__"):  # `inspect` asks every module for its file
            raise AttributeError(attribute)
        if sys.modules.get(name) is stand_in:
            del sys.modules[name]
        found: Callable[..., object] = getattr(importlib.import_module(name), attribute)
        return found

    stand_in = ModuleType(name)
    vars(stand_in)["__getattr__"] = real
    for each in functions:
        vars(stand_in)[each] = lambda *given, _name=each, **named: real(_name)(*given, **named)
    sys.modules.setdefault(name, stand_in)
