"""Seconds that a new process takes: for a command to end, and for a server to give its first verdict.

    python -m benchmarks.cold_start [ROUNDS]

The models are on disk, and each run has its own copy of one small store. Each figure is a median.
"""

from __future__ import annotations

import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from http.client import HTTPConnection
from pathlib import Path

from memory import MemoryManager
from memory.interfaces.hooks import launcher
from memory.interfaces.hooks.places import Places

MEMORY = launcher.python_running("memory")
FACTS = ["Ana lives in Lisbon.", "Bo works at Acme.", "Our database is MySQL.", "Gus is a nurse."]
RULES = ["Never force-push to main.", "Don't modify anything in src/generated/.", "Prefer small functions."]
BLOCKED, ALLOWED = "git push --force origin main", "git commit -m 'Add a test'"
PLAIN = "remember, no judge"


def command(expected: str, *words: str, store: Path, stdin: str = "") -> float:
    start = time.perf_counter()
    done = subprocess.run([*MEMORY, *words, "--store", store], input=stdin, capture_output=True, text=True)
    seconds = time.perf_counter() - start
    if expected not in done.stdout or (done.stdout and not expected) or done.stderr:
        sys.exit(f"Unexpected answer to {words}: {done.stdout}{done.stderr}")
    return seconds


def hook(expected: str, script: str, store: Path) -> float:
    event = json.dumps({"tool_name": "Bash", "tool_input": {"command": script}})
    try:
        return command(expected, "hook", "PreToolUse", "--deadline", "60", store=store, stdin=event)
    finally:
        launcher.stop(Places(store))


def serve(expected: str, script: str, store: Path) -> float:
    start = time.perf_counter()
    words = [*MEMORY, "serve", "--json", "--port", "0", "--store", str(store)]
    with subprocess.Popen(words, stdout=subprocess.PIPE, text=True) as server:
        try:
            told = json.loads("".join(iter(server.stdout.readline, "}\n")) + "}")  # type: ignore[union-attr]
            token = Path(told["token_file"]).read_text().strip()
            headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}
            client = HTTPConnection(told["url"].removeprefix("http://"))
            client.request("POST", "/v1/check", json.dumps({"action": script}), headers)
            if (verdict := json.load(client.getresponse()))["decision"] != expected:
                sys.exit(f"Unexpected verdict: {verdict}")
            return time.perf_counter() - start
        finally:
            server.terminate()


CASES: dict[str, Callable[..., float]] = {
    PLAIN: partial(command, "Stored", "remember", "Hal plays the cello."),
    "remember, the judge": partial(command, "Replaces", "remember", "Ana moved to Porto."),
    "remember, both judges": partial(command, "Replaces", "remember", "We use Postgres."),
    "recall": partial(command, "Lisbon", "recall", "Where does Ana live?"),
    "check, blocked": partial(command, "BLOCK", "check", BLOCKED),
    "--help": partial(command, "usage", "--help"),
    "hook server, blocked": partial(hook, "deny", BLOCKED),
    "hook server, allowed": partial(hook, "", ALLOWED),
    "serve, blocked": partial(serve, "block", BLOCKED),
    "serve, allowed": partial(serve, "allow", ALLOWED),
}


def main(rounds: int) -> None:
    times: dict[str, list[float]] = {name: [] for name in CASES}
    with tempfile.TemporaryDirectory() as folder:
        # An installed package has its bytecode, and a checkout may have none. The first round writes it.
        os.environ.update(MEMORY_NAMESPACE="default", PYTHONDONTWRITEBYTECODE="")
        with MemoryManager(Path(folder, "filled")) as mem:
            mem.remember_many({"text": text} for text in FACTS)
            mem.remember_many({"text": text, "memory_type": "constraint"} for text in RULES)
        for number in range(rounds):
            for place, (name, case) in enumerate(CASES.items()):
                store = shutil.copytree(Path(folder, "filled"), Path(folder, f"{number}-{place}"))
                times[name].append(case(store=store))
    medians = {name: statistics.median(each) for name, each in times.items()}
    for name, seconds in medians.items():
        ratio = f"  {seconds / medians[PLAIN]:.2f} times the first" * name.startswith("remember")
        print(f"{name:24}{seconds:5.2f} s{ratio}")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 5)
