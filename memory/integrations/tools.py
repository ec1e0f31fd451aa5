"""Plain typed functions with docstrings, which DSPy's ReAct and most other frameworks accept as tools."""

from collections.abc import Callable

from graph.errors import InvalidInput
from memory.house_rules import under_house_rules
from memory.manager import MemoryManager
from memory.runs import Run


def memory_tools(manager: MemoryManager, *, per_user: bool = False) -> list[Callable[..., str]]:
    """Tools for one namespace. They write with `agent` authority, so they can add a rule and not lift one.

    With `per_user`, it is that of the user whom the LangGraph run names in its context or config.
    """

    def mem() -> MemoryManager:
        if not per_user:
            return manager
        if (user := Run.of({}).user) is None:
            raise InvalidInput("The run names no user. Give `user_id` in its context or its `configurable`.")
        return manager.scope(user)

    def remember(text: str) -> str:
        """Store one lasting fact, preference or rule, written as a full sentence that stands alone."""
        receipt = mem().remember(text, authority="agent")
        lines = [f"Stored as {receipt.memory_type} {receipt.id}."]
        lines += [f"It replaces: {mem().get(key).text}" for key in receipt.superseded]
        lines += [f"It conflicts with: {mem().get(key).text}" for key in receipt.conflicts]
        return "\n".join(lines)

    def recall(query: str, k: int = 5) -> str:
        """Search long-term memory. Gives the best k memories, one a line, each with its id and date."""
        hits = mem().recall(query, k)
        lines = [f"{hit.id} ({hit.at:%Y-%m-%d}): {' '.join(hit.text.split())}" for hit in hits]
        return "\n".join(lines) or "Nothing found."

    def check_action(action: str) -> str:
        """Check a planned action or shell command against remembered rules. Do not go on after a block."""
        verdict = under_house_rules(manager.long_term, mem().long_term).check(action)
        return f"{verdict.decision}: {verdict.reasoning}"

    def reason(question: str) -> str:
        """Answer a question that takes several memories together, by following the links between them."""
        return mem().reason(question).text

    def forget(memory_id: str) -> str:
        """Remove one memory, by the id that recall gave. Only the user can remove a rule."""
        return "Forgotten." if mem().forget(memory_id, authority="agent") else "No memory has that id."

    return [remember, recall, check_action, reason, forget]
