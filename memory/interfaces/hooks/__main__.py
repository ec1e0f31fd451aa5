"""The warm server's process. `launcher.start` gives it the store and the listening socket."""

import socket
import sys
from pathlib import Path

from graph.errors import Error
from memory.interfaces.hooks.places import Places
from memory.interfaces.process import leave_loading, make_lean

if __name__ == "__main__":
    make_lean()
    from memory.interfaces.hooks.server import run

    try:
        run(Places(Path(sys.argv[1])), socket.socket(fileno=int(sys.argv[2])))
    except Error as error:
        sys.exit(f"memory: {error}")
    leave_loading(0)
