"""Runs `memory hook`, as `command.json` beside this file says."""

from __future__ import annotations

import json
import os
import subprocess
from pathlib import Path
from typing import Any

SETTINGS = json.loads(Path(__file__).with_name("command.json").read_bytes())


def hook(moment: str, fields: dict[str, Any]) -> dict[str, str]:
    """The reply to an event. A failure comes back as a notice for the user, or as a denial."""
    try:
        done = subprocess.run(
            [*SETTINGS["command"], moment],
            input=json.dumps(fields, default=str).encode(),
            capture_output=True,
            timeout=SETTINGS["timeout"],
            check=True,
        )
        return dict(json.loads(done.stdout or "{}"))
    except subprocess.CalledProcessError as error:
        complaint = error.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        return skipped(moment, complaint or f"it exited with {error.returncode}")
    except subprocess.TimeoutExpired:
        return skipped(moment, f"no answer in {SETTINGS['timeout']} s")
    except (OSError, ValueError) as error:
        return skipped(moment, str(error))


def skipped(moment: str, cause: str) -> dict[str, str]:
    if moment != "before_tool":
        return {"notice": f"Coherent Memory: the {moment} hook was skipped: {cause}"}
    if (SETTINGS["on_skip"] or os.environ.get("MEMORY_HOOK_ON_SKIP") or "continue") == "continue":
        return {"notice": f"Coherent Memory: the check of this tool call was skipped: {cause}"}
    reason = f"Coherent Memory: this call could not be checked, so it is denied: {cause}"
    return {"decision": "deny", "reason": reason}
