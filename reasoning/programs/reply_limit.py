"""How long one reply may be: as long as the model allows, and no longer than the budget can pay for."""

from __future__ import annotations

from typing import NamedTuple

from dspy.clients.model_metadata import model_info
from dspy.lm15 import Request

USUAL_TOKENS = 4096
"""What a reply is expected to take when nothing tells of the model's limit."""
MOST_THINKING = 32_768
"""The budget that DSPy gives Claude for the highest `reasoning_effort`."""


class ReplyLimit(NamedTuple):
    least: int
    """With fewer tokens than this, the provider would refuse the request."""
    most: int
    """What the reply can cost."""
    unless_short: int | None
    """The `max_tokens` to send if the budget can pay for `most`. None leaves it to the model."""


def reply_limit(request: Request, sent: int) -> ReplyLimit:
    """The caller's own `max_tokens`, or else what DSPy's list of models says, after `sent` tokens."""
    config = request.config
    thinking = (config.extensions or {}).get("thinking")
    least = 1 + (thinking.get("budget_tokens", 0) if isinstance(thinking, dict) else 0)
    if config.max_tokens:
        return ReplyLimit(min(least, config.max_tokens), config.max_tokens, config.max_tokens)
    provider, _, name = request.model.partition("/")
    listed = model_info(provider, name) if name else model_info("openai", provider)
    most = listed.get("max_output_tokens") or least + USUAL_TOKENS
    if context := listed.get("max_input_tokens"):
        most = min(most, context - sent)
    if "claude" in request.model and config.reasoning and not config.reasoning.is_off:
        most -= config.reasoning.thinking_budget or MOST_THINKING  # DSPy adds it to the number that we send
    return ReplyLimit(least, max(most, least), None)
