"""What our own processes leave out at their start and end."""

import subprocess
import sys

PROGRAM = """
import atexit, sys, threading
from memory.interfaces.process import run_lean

def program():
    import cel
    print(cel.evaluate("1 + 1"), "typer" in sys.modules)
    from cel.cli import app
    print(callable(app))
    atexit.register(print, "handler")
    threading.Thread(target=lambda: (threading.main_thread().join(), print("thread"))).start()
    return 3

sys.exit(run_lean(program))
"""


def test_a_lean_process_keeps_its_status_output_threads_and_exit_handlers(monkeypatch):
    monkeypatch.delenv("PYTHONUNBUFFERED", raising=False)
    done = subprocess.run([sys.executable, "-c", PROGRAM], capture_output=True, text=True)
    assert (done.returncode, done.stdout.split()) == (3, ["2", "False", "True", "thread", "handler"])


def test_the_api_is_built_without_the_importers_or_the_mcp_sdk(store):
    program = (
        "import sys, memory; from memory.interfaces.http import create_app;"
        "create_app(memory.MemoryManager(sys.argv[1])); print(*sys.modules)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", program, store], text=True).split()
    assert not {"mcp", "markdown_it", "spacy", "onnxruntime", "dspy", "pyarrow"} & {*loaded}
