"""Why a language model gave nothing usable, in words that quote neither a memory nor a reply."""

from __future__ import annotations

from importlib.util import find_spec

import dspy
from dspy.utils.exceptions import AdapterParseError

from graph.errors import ModelUnavailable

TIMED_OUT = "the language model timed out"
NEEDS_LITELLM = (
    "the language model's provider or options need LiteLLM: check its name, "
    'or run pip install "dspy[litellm]"'
)

_REASONS: tuple[tuple[type[Exception], str], ...] = (
    (AdapterParseError, "the language model's reply was malformed"),
    (dspy.LMTimeoutError, TIMED_OUT),
    (dspy.LMTransportError, "the language model could not be reached"),
    (dspy.LMAuthError, "the language model's key is missing or was refused"),
    (dspy.LMRateLimitError, "the language model is rate-limited"),
    (dspy.ContextWindowExceededError, "the prompt was too long for the language model"),
    (dspy.LMConfigurationError, "the language model is not set up: check its name and key"),
)


class ProgramFailure(ModelUnavailable):
    """A program has no result. Its message is safe to log and to store, so a purge need not reach it."""


def failure_from(error: Exception) -> ProgramFailure:
    if isinstance(error, ImportError) and error.name:
        return ProgramFailure(f"the language model needs the module {error.name}, which is not installed")
    if isinstance(error, ImportError) and not find_spec("litellm"):
        return ProgramFailure(NEEDS_LITELLM)
    reasons = (reason for kind, reason in _REASONS if isinstance(error, kind))
    return ProgramFailure(next(reasons, f"the language model failed with {type(error).__name__}"))
