import dspy
import pytest
from dspy.primitives.local_interpreter import LocalInterpreter

from memory import InvalidInput, ProductionRLMMemory, RLMMemoryExplorer
from reasoning.programs.failures import ProgramFailure
from reasoning.programs.sandbox import running
from tests.servers.lm_server import answers, fields

QUESTION = "Where has Boris Keller lived?"
UNKNOWN = fields(answer="unknown", citations=[])


def code(*lines):
    """DSPy asks for a plan or for reasoning, depending on the versions that are installed."""
    return fields(plan="Look.", reasoning="Look.", code="```python\n" + "\n".join(lines) + "\n```")


def test_what_the_reasoner_cannot_answer_is_explored_in_the_sandbox(office, lm_server, sandbox, tmp_path):
    outside = tmp_path / "outside.txt"
    outside.write_text("not for the sandbox")
    lm_server.script(
        UNKNOWN,
        code(
            "import os, sys",
            f"print('on', sys.platform, 'sees', os.path.exists({str(outside)!r}))",
            "print(facts('Boris Keller'), reach('lives in', subject='Boris Keller'))",
            "print(search('bees', 1), follow(question))",
            "homes = [line for line in timeline('Boris Keller') if 'manager' not in line]",
        ),
        code("SUBMIT(answer=llm_query(str(homes)), citations=[int(line[1]) for line in homes])"),
        "Lisbon, then Tallinn",
    )
    program = ProductionRLMMemory(office, lm=lm_server.lm(), explore=True, sandbox=sandbox)
    with dspy.context(interpreter_factory=LocalInterpreter):
        result = program(question=QUESTION)
    assert (result.answer, result.method) == ("Lisbon, then Tallinn [1][2]", "explorer")
    assert [hit.superseded_at is None for hit in result.evidence] == [False, True]
    assert "on emscripten sees False" in str(lm_server.requests[2])
    assert "=> Boris Keller" in str(lm_server.requests[2])


def test_code_that_never_returns_is_stopped(sandbox):
    started = sandbox()
    started.start()
    process = started.deno_process
    with pytest.raises(ProgramFailure, match="timed out"), running(lambda: started, 0.5) as interpreter:
        interpreter.execute("while True: pass")
    assert process.poll() is not None


def test_with_no_sandbox_the_reasoner_answers(office, lm_server, no_sandbox):
    lm_server.script(answers("Tallinn", "Tallinn"))
    result = RLMMemoryExplorer(office, lm=lm_server.lm(), sandbox=no_sandbox)(question=QUESTION)
    assert (result.answer, result.method) == ("Tallinn [1]", "reasoner (fallback: no sandbox)")


def test_with_no_sandbox_the_reasoner_is_not_asked_twice(office, lm_server, no_sandbox):
    lm_server.script(UNKNOWN)
    result = ProductionRLMMemory(office, lm=lm_server.lm(), explore=True, sandbox=no_sandbox)(
        question=QUESTION
    )
    assert (result.method, len(lm_server.requests)) == ("reasoner (fallback: no sandbox)", 1)


def test_an_interpreter_that_is_no_sandbox_is_refused(office, lm_server):
    with pytest.raises(InvalidInput, match="sandbox"):
        RLMMemoryExplorer(office, lm=lm_server.lm(), sandbox=LocalInterpreter)(question=QUESTION)
    assert lm_server.requests == []
