"""The DSPy programs. Importing this package imports DSPy."""

from reasoning.programs.explorer import RLMMemoryExplorer
from reasoning.programs.extractor import StatementExtractor
from reasoning.programs.judges import ConflictJudge, RuleJudge
from reasoning.programs.policies import PolicyDrafter
from reasoning.programs.production import ProductionRLMMemory
from reasoning.programs.reading import TextReader
from reasoning.programs.reasoner import RLMMemoryReasoner
from reasoning.programs.synthesizer import RLMMemorySynthesizer

__all__ = [
    "ConflictJudge",
    "PolicyDrafter",
    "ProductionRLMMemory",
    "RLMMemoryExplorer",
    "RLMMemoryReasoner",
    "RLMMemorySynthesizer",
    "RuleJudge",
    "StatementExtractor",
    "TextReader",
]
