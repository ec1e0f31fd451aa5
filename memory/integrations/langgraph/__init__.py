"""LangGraph: a `BaseStore`, and nodes that recall, save and guard."""

from memory.extras import needs_extra

with needs_extra("langgraph"):
    from memory.integrations.langgraph.nodes import MemoryState, guard_node, recall_node, save_node
    from memory.integrations.langgraph.store import MemoryStore

__all__ = ["MemoryState", "MemoryStore", "guard_node", "recall_node", "save_node"]
