"""Builds the parser, runs a command, and turns errors into messages and exit codes."""

from __future__ import annotations

import argparse
import io
import os
import sys
from collections.abc import Sequence

import memory
from graph.errors import Error, InvalidInput
from memory.interfaces.cli.commands import (
    agent,
    coherence,
    demo,
    goals,
    graph,
    hooks,
    importing,
    keys,
    mcp,
    memories,
    mirror,
    policy,
    portability,
    project,
    questions,
    reasoning,
    serve,
    studio,
    trust,
    upkeep,
)
from memory.interfaces.cli.parsing import Commands, add_common_options
from memory.interfaces.cli.terminal import say

FAMILIES = (
    memories,
    trust,
    coherence,
    policy,
    goals,
    agent,
    reasoning,
    questions,
    graph,
    serve,
    mcp,
    keys,
    mirror,
    project,
    hooks,
    studio,
    importing,
    portability,
    upkeep,
    demo,
)
FAILED = 1
BAD_INPUT = 2
INTERRUPTED = 130


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="memory", description="Long-term memory for AI agents.")
    parser.add_argument("--version", action="version", version=f"coherent-memory {memory.__version__}")
    add_common_options(parser)
    parser.set_defaults(store=None, namespace=None, json=False)
    commands = Commands(parser)
    for family in FAMILIES:
        family.add_commands(commands)
    return parser


def run(argv: Sequence[str]) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    arguments = build_parser().parse_args(argv)
    try:
        status = arguments.run(arguments) or 0
        sys.stdout.flush()
    except Error as error:
        say(f"memory: {error}", error=True)
        return BAD_INPUT if isinstance(error, InvalidInput) else FAILED
    except (MemoryError, ExceptionGroup) as error:  # a server's tasks fail as a group
        if isinstance(error, ExceptionGroup) and not error.subgroup(MemoryError):
            raise
        say("memory: out of memory. Raise the limit (`ulimit -v`), or give a smaller input.", error=True)
        return FAILED
    except KeyboardInterrupt:
        return INTERRUPTED
    except BrokenPipeError:  # the reader, such as `head`, has all that it wants
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    return int(status)
