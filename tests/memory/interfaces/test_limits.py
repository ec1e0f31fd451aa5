"""Under `ulimit -v`: what fits works, and what doesn't is refused in words."""

import subprocess
import sys

import pytest

from memory.interfaces.cli.app import run

MANY_GRAPHS = """
import sys
from memory import MemoryManager

with MemoryManager(sys.argv[1]) as root:
    for number in range(18):
        mem = root.scope(f"user:{number}")
        mem.remember("The gate is green.", memory_type="reference")
        print(mem.graph.query("MATCH (m:Memory) RETURN count(m)").rows[0][0], end="")
"""


def python_within(megabytes, *arguments, **options):
    command = ["sh", "-c", f'ulimit -v {megabytes << 10} && exec "$@"', "sh", sys.executable, *arguments]
    return subprocess.run(command, capture_output=True, text=True, timeout=300, **options)


def test_many_graphs_fit_in_8_gb_of_address_space(store):
    done = python_within(8192, "-c", MANY_GRAPHS, store)
    assert (done.stdout, done.stderr) == ("1" * 18, "")


@pytest.fixture
def huge(tmp_path):
    """300 MB that take no room on disk."""
    path = tmp_path / "huge.json"
    with path.open("wb") as file:
        file.truncate(300_000_000)
    return path


def test_300_mb_of_input_is_refused_within_512_mb(store, huge):
    with huge.open("rb") as stdin:
        done = python_within(512, "-m", "memory", "remember", "-", "--store", store, stdin=stdin)
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert "Standard input is too large" in done.stderr
    assert not store.exists()


@pytest.mark.parametrize(
    "command", ["check -", "observe - --session s", "context -", "graph query -", "demo --locomo FILE"]
)
def test_no_command_reads_a_huge_input_to_its_end(command, huge, monkeypatch, capsys):
    with huge.open() as stdin:
        monkeypatch.setattr(sys, "stdin", stdin)
        assert run([str(huge) if word == "FILE" else word for word in command.split()]) == 2
        assert stdin.buffer.tell() < 100_000_000
    assert "too large" in capsys.readouterr().err
