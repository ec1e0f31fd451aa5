"""What a client's module is given. It exists only inside the isolated process."""

import json
import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

KEY = "dummy-key"
PATIENCE = 600


@dataclass(frozen=True)
class Place:
    root: Path
    installed: Path
    url: str
    """The model server's, with no path."""

    @property
    def home(self) -> Path:
        return self.root / "home"

    @property
    def project(self) -> Path:
        return self.root / "project"

    @property
    def store(self) -> Path:
        return self.root / "store"

    def write(self, name: str, content: str | dict) -> None:
        """A file in the home folder."""
        path = self.home / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(content if isinstance(content, str) else json.dumps(content, indent=2) + "\n")

    def run(self, *command: object, **variables: str) -> subprocess.CompletedProcess:
        """Run a program in the project's folder. Its output is added to `output.log` too."""
        done = subprocess.run(
            list(map(str, command)),
            cwd=self.project,
            env=os.environ | {"PWD": str(self.project)} | variables,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=PATIENCE,
        )
        with (self.root / "output.log").open("a") as log:
            print("$", *command, f"\n{done.stdout}{done.stderr}[exit {done.returncode}]", file=log)
        return done

    def git(self, *words: object) -> str:
        done = self.run("git", *words)
        done.check_returncode()
        return done.stdout.strip()

    def memory(self, *words: object) -> subprocess.CompletedProcess:
        return self.run(sys.executable, "-m", "memory", *words, "--store", self.store)
