"""The `memory` command's entry point."""

import sys


def main() -> int:
    # A hook runs before each of an agent's tool calls, so it skips building the whole parser.
    if sys.argv[1:2] == ["hook"] and not {"-h", "--help"} & set(sys.argv):
        from memory.interfaces.hooks.client import main as run_hook

        return run_hook(sys.argv[2:])

    from memory.interfaces.cli.app import run
    from memory.interfaces.process import run_lean

    return run_lean(lambda: run(sys.argv[1:]))
