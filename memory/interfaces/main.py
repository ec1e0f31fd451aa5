"""The `memory` command's entry point."""

import sys


def main() -> int:
    """Run the command in `sys.argv`, and give its exit status. Another program may call this."""
    # A hook runs before each of an agent's tool calls, so it skips building the whole parser.
    if _is_hook():
        from memory.interfaces.hooks.client import main as run_hook

        return run_hook(sys.argv[2:])

    from memory.interfaces.cli.app import run

    return run(sys.argv[1:])


def as_process() -> int:
    """`main`, in a process that does nothing else."""
    if _is_hook():
        return main()

    from memory.interfaces.process import leave_loading, make_lean

    make_lean()
    leave_loading(status := main())
    return status


def _is_hook() -> bool:
    return sys.argv[1:2] == ["hook"] and not {"-h", "--help"} & set(sys.argv)
