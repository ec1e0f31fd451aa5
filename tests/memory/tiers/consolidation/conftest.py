import pytest

from memory import MemoryManager


@pytest.fixture
def manual(store):
    """A manager that consolidates only when it is asked to."""
    with MemoryManager(store, consolidate_turns=0, consolidate_seconds=0) as manager:
        yield manager


@pytest.fixture
def say():
    """Observe a turn, and give its id."""

    def observe(manager, text, role="user", session="chat", **arguments):
        return manager.observe({"role": role, "content": text}, session=session, **arguments).id

    return observe


@pytest.fixture
def claims():
    """The current memories that are neither turns nor extracts of them."""
    return lambda manager: [m for m in manager.list() if m.memory_type not in ("episode", "insight")]


@pytest.fixture
def trip():
    """A session with four things worth telling."""
    return [
        "Hello there!",
        "I volunteer at the Gulbenkian museum.",
        "Nice.",
        "My cousin Marta lives in Coimbra.",
        "Wow, ok.",
        "I sew quilts for the Quixwold charity.",
        "Sure.",
        "I drive a 2014 Volvo.",
    ]
