"""A repository's own instruction files and policy file, in force and kept in step."""

from memory.repository.facade import Repository
from memory.repository.results import PlacedRule, TrustReport, Waiting

__all__ = ["PlacedRule", "Repository", "TrustReport", "Waiting"]
