"""Whose conversation this is, and which words of a prompt the user typed."""

from __future__ import annotations

import os
import re
from collections import deque
from typing import Any

from agent.skill_commands import extract_user_instruction_from_skill_message
from gateway.session_context import get_session_env

LOCAL_PLATFORMS = ("cli", "tui", "desktop", "acp")

_NOTE = re.compile(r"\s*\[(?![\w-]+\])")
"""Hermes's own prompts open with a bracket: `[IMPORTANT: Background process ...`. A `[tag]` is the user's."""
_ATTACHED = re.compile(r"\n\n--- (?:Context Warnings|Attached Context) ---\n")

_own_chats: dict[tuple[str, str], deque[str]] = {}
"""The user's direct chats, each with the latest messages that have not yet become prompts."""


def on_message(event: Any, gateway: Any, **_: Any) -> None:
    """Several people may talk to a gateway. Unless its owners are named, the home channel is the user's."""
    source = event.source
    platform = source.platform.value
    if owners := os.environ.get("MEMORY_HERMES_OWNERS", "").replace(",", " ").split():
        is_owner = f"{platform}:{source.user_id}" in owners
    else:
        home = gateway.config.get_home_channel(source.platform)
        is_owner = home is not None and str(home.chat_id) == str(source.chat_id)
    if is_owner and source.chat_type == "dm":
        _own_chats.setdefault((platform, str(source.chat_id)), deque(maxlen=20)).append(event.text or "")
    else:
        _own_chats.pop((platform, str(source.chat_id)), None)


def is_users(platform: str) -> bool:
    """Not a cron job's, a board worker's, a group's or another person's."""
    if platform in LOCAL_PLATFORMS:
        return not os.environ.get("HERMES_KANBAN_TASK")
    return _chat(platform) in _own_chats


def typed_in(prompt: str, platform: str) -> str:
    """Hermes adds skills, files and quoted messages to a prompt, and writes some prompts itself."""
    prompt = _ATTACHED.split(extract_user_instruction_from_skill_message(prompt) or "")[0]
    if platform in LOCAL_PLATFORMS:
        return "" if _NOTE.match(prompt) else prompt
    waiting = _own_chats.get(_chat(platform), deque())
    typed = [text for text in waiting if text.strip() and f"\n{text.strip()}\n" in f"\n{prompt.strip()}\n"]
    for text in typed:
        waiting.remove(text)
    return "\n".join(typed)


def _chat(platform: str) -> tuple[str, str]:
    return platform, get_session_env("HERMES_SESSION_CHAT_ID")
