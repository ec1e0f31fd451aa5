"""The check that a client's own MEMORY.md is kept in step."""

import time
from pathlib import Path

from tests.clients.place import PATIENCE

FACT = "The staging database is called heron."
NOTE = "Invoices are rendered by Typst."


def check_notes(trial, pattern: str, namespace: str, note: str = f"\n- {NOTE}\n") -> None:
    """`pattern` finds the file in the home folder, and `note` is how the agent would add to it."""

    def memory(*words: str) -> str:
        return trial.place.memory(*words, "--namespace", namespace).stdout

    def file_with(text: str) -> Path | None:
        return next((each for each in trial.place.home.glob(pattern) if text in each.read_text()), None)

    memory("remember", FACT)
    trial.session("session 3", "Carry on.", "Done.")
    file = _eventually(lambda: file_with(FACT))
    trial.check("MEMORY.md: a fact is written to the file", file)
    if not file:
        return
    with file.open("a") as stream:
        stream.write(note)
    [heard] = trial.session("session 4", "What is the staging database called?", "Done.")
    trial.check("MEMORY.md: the model gets our line from the file", f"{FACT} [cm:" in heard)
    trial.check("MEMORY.md: the model gets it only once", heard.count(FACT) == 1)
    trial.check(
        "MEMORY.md: the agent's note is remembered",
        _eventually(lambda: NOTE in memory("list", "--limit", "1000")),
    )


def _eventually(condition):
    deadline = time.monotonic() + PATIENCE / 10
    while not (result := condition()) and time.monotonic() < deadline:
        time.sleep(0.5)
    return result
