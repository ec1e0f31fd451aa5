"""Compare a warm hook's whole process with `python -c pass`, when no entailment is needed.

    python benchmarks/hook_cost.py

It exits with 1 if the median of any event is more than 100 ms slower.
"""

from __future__ import annotations

import json
import os
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any, NamedTuple

from memory import MemoryManager
from memory.capturing import spool
from memory.interfaces.hooks import launcher
from memory.interfaces.hooks.places import Places

ROUNDS = 30
LIMIT_MS = 100
PATIENCE = 600
RULES = [
    "Never force-push to main.",
    "Don't modify anything in src/generated/.",
    *(f"Never run `job{number} purge`." for number in range(48)),
]
Case = tuple[str, dict[str, Any], str]
"""An event, its input, and text that the answer must hold. With none, the answer must be empty."""


class Cost(NamedTuple):
    """Milliseconds. `cpu` leaves out the server's share."""

    wall: float
    cpu: float


def cases(number: int) -> dict[str, Case]:
    """Each round's text differs, so that no answer comes from a cache."""
    tests = {
        "tool_name": "Bash",
        "tool_input": {"command": f"git status && pytest -q tests/test_{number}.py"},
    }
    push = {"tool_name": "Bash", "tool_input": {"command": f"git push --force remote{number} main"}}
    return {
        "allowed": ("PreToolUse", tests, ""),
        "denied": ("PreToolUse", push, '"deny"'),
        "outcome": ("PostToolUse", tests | {"tool_response": {"stdout": f"{number} passed"}}, ""),
        "prompt": ("UserPromptSubmit", {"prompt": f"Why does test {number} fail?"}, "additionalContext"),
        "start": ("SessionStart", {"source": "startup"}, "additionalContext"),
    }


def clocks() -> Cost:
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    return Cost(time.perf_counter() * 1000, (used.ru_utime + used.ru_stime) * 1000)


def timed(command: list[str], stdin: str = "", expected: str = "") -> Cost:
    before = clocks()
    out = subprocess.run(command, input=stdin, capture_output=True, text=True, check=True).stdout
    after = clocks()
    if expected not in out or (out and not expected):
        sys.exit(f"Unexpected answer: {out!r}")
    return Cost(after.wall - before.wall, after.cpu - before.cpu)


def one_round(store: Path, number: int) -> dict[str, Cost]:
    times = {"python": timed([sys.executable, "-c", "pass"])}
    for name, (event, payload, expected) in cases(number).items():
        command = [*launcher.python_running("memory"), "hook", event, "--store", str(store)]
        times[name] = timed(command, json.dumps(payload), expected)
        wait_until_stored(store)
    return times


def wait_until_stored(store: Path) -> None:
    """As between an agent's steps, where its model takes seconds."""
    deadline = time.monotonic() + PATIENCE
    while any(spool.waiting(store, kind) for kind in spool.KINDS):
        if time.monotonic() > deadline:
            sys.exit(f"The captures were not stored: {Places(store).log.read_text()}")
        time.sleep(0.02)


def median(costs: list[Cost]) -> Cost:
    return Cost(*map(statistics.median, zip(*costs, strict=True)))


def main() -> bool:
    os.environ.update(MEMORY_NAMESPACE="benchmark", MEMORY_HOOK_DEADLINE=str(PATIENCE))
    with tempfile.TemporaryDirectory() as folder:
        store = Path(folder, "store")
        with MemoryManager(store) as mem:
            mem.remember_many([{"text": text, "memory_type": "constraint"} for text in RULES])
        try:
            one_round(store, ROUNDS)
            # An installed package has its bytecode, and a checkout may have none.
            os.environ.update(PYTHONDONTWRITEBYTECODE="", PYTHONPYCACHEPREFIX=str(Path(folder, "bytecode")))
            rounds = [one_round(store, number) for number in range(ROUNDS)]
        finally:
            launcher.stop(Places(store))
    medians = {name: median([times[name] for times in rounds]) for name in rounds[0]}
    bare = medians.pop("python")
    print(f"rules={len(RULES)} rounds={ROUNDS} python_ms={bare.wall:.1f} python_cpu_ms={bare.cpu:.1f}")
    for name, cost in medians.items():
        print(f"{name}: extra_ms={cost.wall - bare.wall:.1f} extra_cpu_ms={cost.cpu - bare.cpu:.1f}")
    return max(cost.wall for cost in medians.values()) - bare.wall > LIMIT_MS


if __name__ == "__main__":
    sys.exit(main())
