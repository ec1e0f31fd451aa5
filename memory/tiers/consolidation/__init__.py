"""Consolidation: promoting what matters in turns, summing up, merging, and letting the rest fade."""

from memory.tiers.consolidation.background import Background
from memory.tiers.consolidation.report import ConsolidationReport
from memory.tiers.consolidation.runner import Consolidator

__all__ = ["Background", "ConsolidationReport", "Consolidator"]
