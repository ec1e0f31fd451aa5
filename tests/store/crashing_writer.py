"""Forks a writer for each line on standard input. It prints its pid, then each id that was acknowledged.

Writers close and reopen all the time, so that a kill can land in a checkpoint, a seal or a replay.
"""

import importlib
import os
import sys
import traceback

import numpy as np

from graph import replica
from graph.analysis import Analysis, Mention, Span
from graph.records import Memory, MemoryType
from memory import MemoryManager, Settings


def write_for_ever(store):
    rng = np.random.default_rng()
    while True:
        with MemoryManager(store) as mem:
            for _ in range(rng.integers(1, 12)):
                # The models would take seconds to load in each writer, and play no part in durability.
                memory = Memory(text="A note.", memory_type=MemoryType.EPISODE, session="crash")
                vector = np.full((1, 384), 384**-0.5, dtype=np.float32)
                analysis = Analysis((Span(0, 7),), vector, (Mention("note", "note", "concept"),))
                mem.long_term.namespace.write(lambda draft, m=memory, a=analysis: draft.put(m, a))
                os.write(1, f"{memory.id}\n".encode())


if __name__ == "__main__":
    importlib.import_module(Settings.load().engine)
    replica.FILE_FROM_BYTES, replica.FLUSH_CHANGES = 1, 3
    for _ in sys.stdin:
        if os.fork() == 0:
            os.write(1, f"{os.getpid()}\n".encode())
            try:
                write_for_ever(sys.argv[1])
            finally:
                traceback.print_exc()
                os._exit(1)
        _, status = os.wait()
        os.write(1, f"ended {os.waitstatus_to_exitcode(status)}\n".encode())
