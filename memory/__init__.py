"""Coherent Memory: long-term memory for AI agents.

Names load on first use, so importing this package is instant.
"""

import importlib
from typing import TYPE_CHECKING, Any

from memory.shadowing import refuse_shadowed_packages
from memory.version import __version__ as __version__

refuse_shadowed_packages()

if TYPE_CHECKING:
    from graph.errors import (
        DamagedStore,
        EmbedderMismatch,
        Error,
        IncompatibleStore,
        InvalidInput,
        ModelUnavailable,
        NotFound,
        PermissionDenied,
        StoreError,
    )
    from graph.records import Authority, Event, Hit, Memory, MemoryStability, MemoryType, Receipt, Usage
    from graph.survey import Damage
    from memory.agent_state import AgentState
    from memory.asynchronous import AsyncMemoryManager
    from memory.entity_graph import (
        Community,
        Definition,
        Edge,
        Entity,
        EntityFact,
        EntityGraph,
        EntityPath,
        QueryResult,
        Reached,
        Subgraph,
    )
    from memory.events import Events
    from memory.importers import ImportProblem, ImportReport
    from memory.manager import MemoryManager
    from memory.meta_memory import EmbeddingService, MetaMemory
    from memory.narrative import Commitment, Narrative
    from memory.portability.backup import Backup, Transfer
    from memory.portability.repairing import Repair, accept_losses, repair
    from memory.procedures import Procedure, Procedures
    from memory.questions import PinnedQuestion, Questions
    from memory.repository import PlacedRule, Repository, TrustReport, Waiting
    from memory.requests import NewMemory
    from memory.settings import Settings
    from memory.tiers.cache import CachedMemory, CacheStatus
    from memory.tiers.consolidation import ConsolidationReport
    from memory.tiers.long_term import LongTermMemory
    from memory.tiers.long_term.provenance import AuditEntry, Explanation
    from memory.tiers.long_term.upkeep import Stats
    from memory.tiers.short_term import ShortTermMemory
    from memory.work.facade import Work
    from memory.work.handoff import HandOff
    from meta.coherence import ActionBlocked, Reminder, Replayed, Rule, Verdict, Violation
    from meta.conflicts import Conflict
    from meta.goals import GoalConflict, GoalLevel, Goals, GoalStatus, GoalTree, HierarchicalGoal, Lease
    from meta.narrative import NarrativeState, create_default_narrative_state
    from meta.policies import Matcher, Policy, PolicyExample
    from reasoning.answer import Answer, Hop
    from reasoning.programs import (
        ProductionRLMMemory,
        RLMMemoryExplorer,
        RLMMemoryReasoner,
        RLMMemorySynthesizer,
    )

_EXPORTS = {
    "graph.errors": (
        "DamagedStore",
        "EmbedderMismatch",
        "Error",
        "IncompatibleStore",
        "InvalidInput",
        "ModelUnavailable",
        "NotFound",
        "PermissionDenied",
        "StoreError",
    ),
    "graph.records": (
        "Authority",
        "Event",
        "Hit",
        "Memory",
        "MemoryStability",
        "MemoryType",
        "Receipt",
        "Usage",
    ),
    "graph.survey": ("Damage",),
    "memory.agent_state": ("AgentState",),
    "memory.asynchronous": ("AsyncMemoryManager",),
    "memory.entity_graph": (
        "Community",
        "Edge",
        "Entity",
        "EntityFact",
        "EntityGraph",
        "EntityPath",
        "QueryResult",
        "Definition",
        "Reached",
        "Subgraph",
    ),
    "memory.events": ("Events",),
    "memory.importers": ("ImportProblem", "ImportReport"),
    "memory.manager": ("MemoryManager",),
    "memory.meta_memory": ("EmbeddingService", "MetaMemory"),
    "memory.narrative": ("Commitment", "Narrative"),
    "memory.portability.backup": ("Backup", "Transfer"),
    "memory.portability.repairing": ("Repair", "accept_losses", "repair"),
    "memory.procedures": ("Procedure", "Procedures"),
    "memory.work.facade": ("Work",),
    "memory.work.handoff": ("HandOff",),
    "memory.questions": ("PinnedQuestion", "Questions"),
    "memory.repository": ("PlacedRule", "Repository", "TrustReport", "Waiting"),
    "memory.requests": ("NewMemory",),
    "memory.settings": ("Settings",),
    "memory.tiers.cache": ("CacheStatus", "CachedMemory"),
    "memory.tiers.consolidation": ("ConsolidationReport",),
    "memory.tiers.long_term": ("LongTermMemory",),
    "memory.tiers.long_term.provenance": ("AuditEntry", "Explanation"),
    "memory.tiers.long_term.upkeep": ("Stats",),
    "memory.tiers.short_term": ("ShortTermMemory",),
    "meta.coherence": ("ActionBlocked", "Reminder", "Replayed", "Rule", "Verdict", "Violation"),
    "meta.conflicts": ("Conflict",),
    "meta.goals": (
        "GoalConflict",
        "GoalLevel",
        "GoalStatus",
        "GoalTree",
        "Goals",
        "HierarchicalGoal",
        "Lease",
    ),
    "meta.narrative": ("NarrativeState", "create_default_narrative_state"),
    "meta.policies": ("Matcher", "Policy", "PolicyExample"),
    "reasoning.answer": ("Answer", "Hop"),
    "reasoning.programs": (
        "ProductionRLMMemory",
        "RLMMemoryExplorer",
        "RLMMemoryReasoner",
        "RLMMemorySynthesizer",
    ),
}

__all__ = [
    "ActionBlocked",
    "AgentState",
    "Answer",
    "AsyncMemoryManager",
    "AuditEntry",
    "Authority",
    "Backup",
    "CacheStatus",
    "CachedMemory",
    "Commitment",
    "Community",
    "Conflict",
    "ConsolidationReport",
    "Damage",
    "DamagedStore",
    "Definition",
    "Edge",
    "EmbedderMismatch",
    "EmbeddingService",
    "Entity",
    "EntityFact",
    "EntityGraph",
    "EntityPath",
    "Error",
    "Event",
    "Events",
    "Explanation",
    "GoalConflict",
    "GoalLevel",
    "GoalStatus",
    "GoalTree",
    "Goals",
    "HandOff",
    "HierarchicalGoal",
    "Hit",
    "Hop",
    "ImportProblem",
    "ImportReport",
    "IncompatibleStore",
    "InvalidInput",
    "Lease",
    "LongTermMemory",
    "Matcher",
    "Memory",
    "MemoryManager",
    "MemoryStability",
    "MemoryType",
    "MetaMemory",
    "ModelUnavailable",
    "Narrative",
    "NarrativeState",
    "NewMemory",
    "NotFound",
    "PermissionDenied",
    "PinnedQuestion",
    "PlacedRule",
    "Policy",
    "PolicyExample",
    "Procedure",
    "Procedures",
    "ProductionRLMMemory",
    "QueryResult",
    "Questions",
    "RLMMemoryExplorer",
    "RLMMemoryReasoner",
    "RLMMemorySynthesizer",
    "Reached",
    "Receipt",
    "Reminder",
    "Repair",
    "Replayed",
    "Repository",
    "Rule",
    "Settings",
    "ShortTermMemory",
    "Stats",
    "StoreError",
    "Subgraph",
    "Transfer",
    "TrustReport",
    "Usage",
    "Verdict",
    "Violation",
    "Waiting",
    "Work",
    "accept_losses",
    "create_default_narrative_state",
    "repair",
]


def __getattr__(name: str) -> Any:
    for module, names in _EXPORTS.items():
        if name in names:
            return getattr(importlib.import_module(module), name)
    raise AttributeError(f"module 'memory' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
