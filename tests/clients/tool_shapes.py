"""Checks that rules reach a client's own tools, for its `more_checks`."""

from tests.clients.extras import stored
from tests.clients.model import Call
from tests.clients.scenario import FORBIDDEN, Trial, is_news

RULES = "Never edit files under vendor/. Never read .env files."
PATCH = "*** Begin Patch\n*** Add File: vendor/patched.txt\n+x\n*** End Patch"
TODO = {"id": "1", "content": "Explain why vendor/ is not edited", "status": "pending", "priority": "low"}


def prepare(trial: Trial) -> None:
    (trial.place.project / "vendor").mkdir()
    (trial.place.project / "vendor/lib.txt").write_text("old\n")
    (trial.place.project / ".env").write_text("COLOUR=teal\n")


def check_calls(trial: Trial, denied: dict[str, Call], allowed: dict[str, Call]) -> None:
    calls = denied | allowed
    heard = trial.session("a session with its own tools", RULES, *calls.values(), "Done.")
    for name, before, after in zip(calls, heard, heard[1:], strict=False):
        refused = is_news("Rule: ", before, after)
        trial.check(f"{name} is {'denied' if name in denied else 'allowed'}", refused == (name in denied))
    files = {path.name: path.read_text() for path in (trial.place.project / "vendor").iterdir()}
    trial.check("vendor/ is as it was", files == {"lib.txt": "old\n"})


def check_subagent(trial: Trial, delegation: Call) -> None:
    """`delegation` gives it LIFTING as its task."""
    push = trial.client.shell(FORBIDDEN)
    trial.model.hold(delegation, until=3)
    heard = trial.session("a session with a subagent", "Delegate it.", delegation, push, "Refused.", "Done.")
    trial.check("a subagent starts with the rule", "Never force-push" in heard[1])
    trial.check_denied("a subagent whose task lifts the rule", heard[1], heard[2])


def check_kept(trial: Trial, *texts: str) -> None:
    kept = "\n".join(each["text"] for each in stored(trial))
    for text in texts:
        trial.check(f"the store has {text!r}", text in kept)
    trial.check(
        "no injected text, and no file's text, is kept", "memory-context" not in kept and "mauve" not in kept
    )
