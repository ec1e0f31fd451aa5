"""What our own processes leave out at their start and end."""

import subprocess
import sys

LEAN = """
import sys
from memory.interfaces.process import make_lean

make_lean()
import cel
print(cel.evaluate("1 + 1"), "typer" in sys.modules)
from cel.cli import app
print(callable(app))
"""
HOST = """
import atexit, gc, sys
from memory.interfaces.main import main

atexit.register(print, "handler")
sys.argv[1:] = ["policy", "test", "missing.yaml"]
print(main(), gc.isenabled(), "spacy.cli.info" in sys.modules)
sys.exit(7)
"""


def test_a_lean_process_imports_a_librarys_command_line_only_when_asked_for_it():
    assert subprocess.check_output([sys.executable, "-c", LEAN], text=True).split() == ["2", "False", "True"]


def test_a_program_that_calls_main_keeps_its_collector_exit_handlers_and_status():
    done = subprocess.run([sys.executable, "-c", HOST], capture_output=True, text=True)
    assert (done.returncode, done.stdout.split()) == (7, ["2", "True", "False", "handler"])


def test_the_api_is_built_without_the_importers_or_the_mcp_sdk(store):
    program = (
        "import sys, memory; from memory.interfaces.http import create_app;"
        "create_app(memory.MemoryManager(sys.argv[1])); print(*sys.modules)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", program, store], text=True).split()
    assert not {"mcp", "markdown_it", "spacy", "onnxruntime", "dspy", "pyarrow"} & {*loaded}
