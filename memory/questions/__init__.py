"""Pinned questions, whose answers are kept current."""

from memory.questions.facade import PinnedQuestion, Questions

__all__ = ["PinnedQuestion", "Questions"]
